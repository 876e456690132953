import pytest

from treeweb.cli import main
from treeweb.engine.trees.document import load_tree


@pytest.fixture
def train(tmp_path):
    lines = (f"{'abc'[n % 3]},{n % 3 // 2},{n % 2}x" for n in range(30))
    (tmp_path / "rows.csv").write_text("\n".join(["q1,y,secret", *lines]))
    command = ["train", str(tmp_path / "rows.csv"), "--target", "y", "--columns", "q1"]
    return lambda *options: main([*command, "--out", str(tmp_path / "tree.json"), *options])


def test_rules_read_in_labels_and_a_column_left_out_has_none(train, tmp_path, capfd):
    options = ["--label", "Q1", "Region", "--value-label", "q1", "c", "South"]
    options += ["--value-label", "y", "1", "Yes", "--value-label", "secret", "0x", "Hidden"]
    assert train(*options) == 0
    assert main(["rules", str(tmp_path / "tree.json")]) == 0
    assert "If Region is South, then y is Yes" in capfd.readouterr().out
    assert set(load_tree((tmp_path / "tree.json").read_bytes()).settings.captions) == {"q1", "y"}


def test_a_label_for_nothing_or_like_another_name_is_refused(train, capfd):
    assert train("--value-label", "q1", "z", "West") and train("--label", "q1", "Y")
    errors = capfd.readouterr().err
    assert "“q1” has no value “z”" in errors and "would both read “Y”" in errors
