"""Small tables on which tree tools go wrong, trained with no choice made."""

import numpy as np
import pandas as pd
import pytest

from treeweb.cli import main
from treeweb.engine import TreeClassifier
from treeweb.engine.trees.document import load_tree

ROWS = 600


@pytest.fixture
def rng():
    return np.random.default_rng(11)


@pytest.fixture
def train(tmp_path):
    def run(columns, *options):
        table, out = tmp_path / "table.csv", tmp_path / "tree.json"
        pd.DataFrame(columns).to_csv(table, index=False)
        status = main(["train", str(table), "--target", "y", "--out", str(out), *options])
        return load_tree(out.read_bytes()) if status == 0 else None

    return run


def noisy(rng, truth):
    return np.where(truth ^ (rng.random(len(truth)) < 0.1), "yes", "no")


def test_running_number_of_rows_sorted_by_class_is_not_learned(rng, train):
    income = 20_000 + rng.permutation(90_000)[:ROWS]
    frame = pd.DataFrame({"a": income, "y": noisy(rng, income > 60_000)}).sort_values("y")
    tree = train(frame.assign(n=range(1, ROWS + 1)))
    assert (tree.used_columns, list(tree.left_out)) == (("a",), ["n"])


def test_command_and_classifier_both_leave_out_a_leak_and_warn(rng, train, capsys):
    tenure = rng.integers(72, size=ROWS)
    y = noisy(rng, tenure < 20)
    dates = pd.Series(pd.to_datetime(rng.integers(19_000, 20_000, ROWS), unit="D"))
    frame = pd.DataFrame({"tenure": tenure, "cancel_date": dates.where(y == "yes")})
    assert train(frame.assign(y=y)).used_columns == ("tenure",)
    assert "likely leak" in capsys.readouterr().err
    with pytest.warns(UserWarning, match="likely leak"):
        assert TreeClassifier().fit(frame, y).score(frame, y) < 0.95


def test_region_codes_marked_as_a_category_part_the_middle_one(rng, train):
    region = rng.integers(1, 4, ROWS)
    tree = train(
        {"region": region, "y": np.where(region == 2, "buys", "no")}, "--type=region=category"
    )
    assert sorted(map(sorted, tree.root.split.groups)) == [["1", "3"], ["2"]]


@pytest.mark.parametrize("method", ["auto", "c45"])
def test_92_towns_do_not_win_by_their_number(rng, train, method):
    size = rng.integers(3, size=ROWS)
    y = np.where(rng.random(ROWS) < 0.35, size, rng.integers(3, size=ROWS))
    towns = [f"Town {n}" for n in rng.integers(92, size=ROWS)]
    tree = train({"town": towns, "size": np.array([*"SML"])[size], "y": y}, "--method", method)
    assert "town" in tree.settings.columns
    assert tree.root.split.column == "size"


def test_blank_income_that_decides_the_class_reads_is_blank(rng, train, tmp_path, capsys):
    blank = rng.random(ROWS) < 0.3
    income = np.where(blank, np.nan, rng.normal(50, 9, ROWS))
    train({"income": income, "age": rng.integers(18, 80, ROWS), "y": np.where(blank, "no", "yes")})
    capsys.readouterr()
    main(["rules", str(tmp_path / "tree.json"), "--format", "text"])
    rules = capsys.readouterr().out
    assert "y is no for 100.0%" in rules and "where income is blank" in rules
    assert "inf" not in rules


@pytest.mark.parametrize(
    "columns",
    [
        {"x": np.arange(40) / 3, "y": ["a"] * 38 + ["b"] * 2},
        {"x": [1.5, 2.5, 4.5], "y": ["a"] * 3},
        {"x": [1.5], "y": ["a"]},
        {"x": [7] * 30, "z": ["k"] * 30, "y": ["a", "b", "a"] * 10},
    ],
    ids=["class of two rows", "single class", "one row", "all constant"],
)
def test_degenerate_table_gives_a_tree_or_a_message(train, capsys, columns):
    if tree := train(columns):
        assert tree.root.rows == len(columns["y"])
    else:
        assert capsys.readouterr().err.splitlines()[-1].startswith("treeweb: ")


def test_target_with_5000_numbers_is_too_many_classes(rng, train, capsys):
    assert train({"x": rng.random(5000), "y": rng.random(5000)}, "--aim", "classes") is None
    assert "Band it into ranges" in capsys.readouterr().err
