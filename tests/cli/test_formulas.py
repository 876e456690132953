"""Formula columns, from `train` to a scored file."""

import csv
import io

import pytest

from treeweb.cli import main
from treeweb.engine.trees.document import load_tree


@pytest.fixture
def train(tmp_path):
    lines = (f"{n % 17},{n % 5},{['Huế', 'Hà Nội', 'Vinh'][n % 3]}" for n in range(255))
    (tmp_path / "rows.csv").write_text("\n".join(["debt,net income,city", *lines]), "utf-8")

    def run(target, *formulas, options=()):
        out = tmp_path / "tree.json"
        command = ["train", str(tmp_path / "rows.csv"), "--target", target, "--out", str(out)]
        command += [part for formula in formulas for part in ("--formula", formula)]
        return load_tree(out.read_bytes()) if main([*command, *options]) == 0 else None

    return run


@pytest.fixture
def predict(tmp_path, capfd):
    def run(*lines):
        (tmp_path / "new.csv").write_text("\n".join(lines), "utf-8")
        capfd.readouterr()
        assert (
            main(["predict", str(tmp_path / "tree.json"), str(tmp_path / "new.csv"), "--notes"])
            == 0
        )
        return list(csv.DictReader(io.StringIO(capfd.readouterr().out.lstrip("\ufeff"))))

    return run


def test_raw_columns_are_scored_through_the_formulas(train, predict):
    options = ["--columns", "ratio", "--aim", "classes"]
    train("high", "ratio = debt/[net income]", "high = IFERROR(ratio; 0) > 2,5", options=options)
    rows = predict("debt,net income,ratio", "9,1,0", "1,4,99", "5,0,99", "5,lots,99")
    assert [row["prediction"] for row in rows] == ["TRUE", "FALSE", "FALSE", "FALSE"]
    assert rows[2]["note"] == "“ratio” is blank."
    assert rows[3]["note"] == "“net income” could not be read and counts as blank."


def test_text_from_a_formula_is_matched_in_any_case(train, predict):
    options = ["--columns", "start", "--aim", "classes"]
    train("north", "start = LEFT(city, 2)", 'north = city = "hà nội"', options=options)
    rows = predict("city,id", "HÀ NAM,1", "HUẾ,2")
    assert [row["prediction"] for row in rows] == ["TRUE", "FALSE"]


def test_a_formula_can_be_a_weight_and_an_amount(train):
    options = ["--weight", "cases", "--amount", "owed"]
    tree = train("city", "cases = [net income] + 1", "owed = debt * 10", options=options)
    assert tree.target.size(tree.root) == 255 * 3
    assert tree.target.amounts(tree.root)[0].total == 255 * 3 * 80


def test_a_formula_on_the_target_is_left_out_and_a_fault_is_placed(train, capfd):
    assert "share" not in train("debt", "share = debt / [net income]").settings.columns
    assert "calculated from “debt”, the column to predict" in capfd.readouterr().err
    assert train("debt", "share = debt / income") is None
    assert "at character 8 (“income”)" in capfd.readouterr().err
