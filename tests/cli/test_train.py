from importlib.resources import files

import pytest

from treeweb.cli import main
from treeweb.engine.trees.document import load_tree

PURCHASE = str(files("treeweb") / "samples" / "computer-purchase.csv")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "tree.json"


def train(out, *options):
    return main(["train", PURCHASE, "--target", "muamáy", "--out", str(out), *options])


def test_the_advised_columns_are_used_on_all_rows(out, capsys):
    assert train(out, "--method", "threshold-id3") == 0
    tree = load_tree(out.read_bytes())
    assert (tree.root.rows, len(tree.leaves), len(tree.left_out)) == (14, 5, 3)
    assert "“SốCMND” is left out" in capsys.readouterr().err


def test_a_column_forced_in_is_used_with_a_warning(out, capsys):
    assert (
        train(
            out,
            "--method",
            "threshold-id3",
            "--columns",
            "CôngViệc",
            "NơiSống",
            "SốNgườiGĐ",
            "SốCMND",
        )
        == 0
    )
    assert "SốCMND" in load_tree(out.read_bytes()).used_columns
    assert "“SốCMND” is used against advice" in capsys.readouterr().err


def test_a_column_can_be_dropped_from_the_advised_ones(out):
    assert train(out, "--without", "côngviệc") == 0
    tree = load_tree(out.read_bytes())
    assert tree.settings.columns == ("NơiSống", "SốNgườiGĐ", "ThuNhậpGĐ")
    assert str(tree.left_out["CôngViệc"]) == "It was left out by choice."


def test_a_spread_tree_is_pointed_out(out, capsys):
    assert train(out, "--method", "id3") == 0
    assert "“ThuNhậpGĐ” has 9 branches" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--columns", "Tuổi"], "no column “Tuổi”"),
        (["--max-rules", "0"], "max_rules"),
        (["--without", "MuaMáy"], "cannot be left out"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(out, capsys, options, cause):
    assert train(out, *options) == 2
    assert cause in capsys.readouterr().err
    assert not out.exists()


def test_the_data_is_never_overwritten(tmp_path):
    data = tmp_path / "data.csv"
    data.write_text("x,y\n1,a\n2,b\n")
    assert main(["train", str(data), "--target", "y", "--out", str(data)]) == 2
    assert data.read_text() == "x,y\n1,a\n2,b\n"
