import numpy as np
import pytest

from tests.nodes import make_node
from treeweb.engine.splits.split import CutSplit
from treeweb.engine.tables.conditions import Condition
from treeweb.engine.tables.table import Column, Table
from treeweb.engine.trees.quality.drift import SAMPLE_ROWS, find_shifts, histograms
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.tree import ColumnInfo, Tree


def numbers(data):
    return Column("x", "number", np.asarray(data, dtype=float))


def shifts(before, now):
    info = ColumnInfo("x", before.kind, histogram=histograms([before], np.arange(len(before)))["x"])
    root = make_node(0, (1, 1), 0, CutSplit("x", (0.0,), 0))
    tree = Tree(settings=Settings("y", ("x",)), classes=("a", "b"), columns=(info,), nodes=(root,))
    return find_shifts(tree, Table((now,)), np.arange(len(now)))


@pytest.mark.parametrize("rows", [1, 5, 40, 300, 20_000])
def test_rows_from_the_same_source_raise_no_alarm(rows):
    rng = np.random.default_rng(rows)
    labels = [f"town {i}" for i in range(50)]
    for _ in range(20):
        assert shifts(numbers(rng.normal(size=300)), numbers(rng.normal(size=rows))) == []
        towns = (Column.from_codes("x", rng.integers(50, size=n), labels) for n in (3000, rows))
        assert shifts(*towns) == []


def test_a_number_that_rose_is_found():
    rng = np.random.default_rng(0)
    (shift,) = shifts(numbers(rng.normal(size=900)), numbers(rng.normal(1, size=400)))
    assert 0 < shift.condition.low < 1
    assert shift.now - shift.before == pytest.approx(0.38, abs=0.06)


def test_a_column_of_mostly_zeros_that_filled_up_is_found():
    (shift,) = shifts(numbers([0] * 950 + [7] * 50), numbers([0] * 50 + [7] * 50))
    assert (shift.condition, shift.before, shift.now) == (Condition("x", low=7), 0.05, 0.5)


def test_new_blanks_are_named_as_such():
    (shift,) = shifts(numbers(range(1000)), numbers([*range(0, 1000, 10), *[np.nan] * 100]))
    assert (shift.condition, shift.now) == (Condition("x", values=(), blank=True), 0.5)


def test_categories_are_compared_by_label_not_by_code():
    codes = np.repeat([0, 1], [800, 200])
    before = Column.from_codes("x", codes, ["a", "b"])
    assert shifts(before, Column.from_codes("x", 1 - codes, ["b", "a"])) == []
    (shift,) = shifts(before, Column.from_codes("x", codes, ["b", "a"]))
    assert (shift.condition.values, shift.before, shift.now) == (("a",), 0.8, 0.2)


def test_the_summary_comes_from_a_bounded_sample():
    histogram = histograms([numbers(range(50_000))], np.arange(50_000))["x"]
    assert sum(histogram.counts) == SAMPLE_ROWS
