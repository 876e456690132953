"""What a tree is for, from `train` to a scored file."""

import csv
import io
import json
from importlib.resources import files

import pytest

from treeweb.cli import main
from treeweb.engine.trees.document import load_tree


@pytest.fixture
def train(tmp_path):
    def run(*options, rows=100, classes=("no", "no", "yes", "no"), header="x"):
        lines = (f"{'ab'[row % 4 == 2 or row % 7 == 0]},{classes[row % 4]}" for row in range(rows))
        (tmp_path / "rows.csv").write_text("\n".join([f"{header},y", *lines]))
        out = tmp_path / "tree.json"
        command = ["train", str(tmp_path / "rows.csv"), "--target", "y", "--out", str(out)]
        return load_tree(out.read_bytes()) if main([*command, *options]) == 0 else None

    return run


@pytest.fixture
def predict(tmp_path, capfd):
    def run():
        capfd.readouterr()
        assert main(["predict", str(tmp_path / "tree.json"), str(tmp_path / "rows.csv")]) == 0
        return list(csv.DictReader(io.StringIO(capfd.readouterr().out)))

    return run


@pytest.mark.parametrize(
    ("options", "table", "outcome"),
    [
        ((), {}, "yes"),
        ((), {"classes": "baba"}, "b"),
        ((), {"rows": 99}, None),
        ((), {"classes": "aabc"}, None),
        (("--balance",), {}, "yes"),
        (("--method", "cart"), {}, None),
        (("--aim", "classes"), {}, None),
        (("--aim", "rates", "--method", "cart"), {"rows": 20}, "yes"),
        (("--outcome", "no"), {}, "no"),
        (("--outcome", "a", "--method", "c45"), {"classes": "aabc", "rows": 20}, "a"),
    ],
)
def test_the_aim_follows_the_table_unless_it_is_named(train, options, table, outcome):
    assert train(*options, **table).target.outcome == outcome


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--outcome", "yse"), "no class “yse”. Its classes are: no, yes"),
        (("--outcome", "yes", "--aim", "classes"), "looks for no outcome"),
    ],
)
def test_an_outcome_that_cannot_be_is_refused(train, capsys, options, cause):
    assert train(*options) is None
    assert cause in capsys.readouterr().err


def test_the_summary_speaks_of_finding(tmp_path, capsys):
    churn = str(files("treeweb") / "samples" / "churn.csv")
    main(["train", churn, "--target", "Left", "--out", str(tmp_path / "tree.json")])
    said = capsys.readouterr().out
    assert "Looking for “Yes”: 23.5% of the rows." in said and "the top 20% hold" in said


def test_chances_are_real_shares_under_balancing(train, predict):
    train("--balance")
    rows = predict()
    assert sum(float(row["chance"]) for row in rows) == pytest.approx(25, abs=0.001)
    assert all(row["segment"] == f"Segment {row['rule']}" for row in rows)


def test_a_column_called_segment_renames_only_its_namesake(train, predict):
    train(header="Segment")
    assert list(predict()[0])[2:] == ["prediction", "confidence", "rule", "chance", "segment (2)"]


@pytest.mark.parametrize("change", [{"outcome": "yse"}, {"outcome": ""}, {"aim": "classes"}])
def test_a_file_whose_outcome_does_not_fit_is_refused(train, tmp_path, change):
    train()
    document = json.loads((tmp_path / "tree.json").read_bytes())
    document["settings"] |= change
    with pytest.raises(ValueError, match="outcome"):
        load_tree(json.dumps(document).encode())
