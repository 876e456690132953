import numpy as np
import pytest

from tests.weighted import loan_settings, loans
from treeweb.engine.splits.split import CutSplit
from treeweb.engine.tables.dates import parse_date
from treeweb.engine.tables.table import Column, Table
from treeweb.engine.trees.editing import edits
from treeweb.engine.trees.editing.cut_ranges import CutRange, cut_range
from treeweb.engine.trees.editing.rounding import round_cuts, roundest, rows_moved
from treeweb.engine.trees.sampling import make_sample
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.training import bare_root, recounted, train


def span(cut, below, above):
    return CutRange(cut, below, above, below, above)


@pytest.mark.parametrize(
    ("cut", "below", "above", "rounded"),
    [
        (823, 700, 1100, 800),
        (823, 810, 870, 850),
        (823, 822, 823, 823),
        (14.5, 0, 99, 15),
        (14.5, 14, 15, 15),
        (1795, 1600, 2200, 1800),
        (-823, -900, 0, -800),
        (0.287, 0.2, 0.4, 0.3),
        (1987, 1980, 1993, 1990),
        (800, 0, 9999, 800),
        (0, -5, 5, 0),
    ],
)
def test_a_number_moves_to_the_roundest_that_is_near_and_in_range(cut, below, above, rounded):
    assert roundest(span(float(cut), below, above), is_date=False) == rounded


def test_a_cut_does_not_meet_or_pass_one_below_it():
    assert roundest(span(823.0, 700, 840), False, [800.0]) == 820


@pytest.mark.parametrize(
    ("below", "above", "rounded"),
    [
        ("2023-11-01", "2024-06-01", "2024-01-01"),
        ("2024-01-05", "2024-06-01", "2024-04-01"),
        ("2024-01-05", "2024-03-20", "2024-03-01"),
        ("2024-02-10", "2024-02-25", "2024-02-20"),
    ],
)
def test_a_date_moves_to_the_start_of_a_year_quarter_or_month(below, above, rounded):
    found = roundest(span(*map(parse_date, ("2024-02-20", below, above))), is_date=True)
    assert found == parse_date(rounded)


def cut_at_823(y):
    x = np.arange(float(len(y)))
    settings = Settings("y", ("x",), aim="number")
    sample = make_sample(Table((Column("x", "number", x), Column("y", "number", y))), settings)
    return edits.split_node(
        bare_root(sample, settings), sample, 0, CutSplit("x", (823.0,), 0)
    ), sample


def test_the_range_is_where_nineteen_twentieths_of_the_gain_are_kept():
    tree, sample = cut_at_823(np.arange(2000.0))
    found = cut_range(sample, sample.train_rows, tree.root.split, 0)
    # On a straight line, a cut at c explains in proportion to c × (2000 − c).
    cuts = np.arange(1, 2000)
    kept = cuts[cuts * (2000 - cuts) >= 0.95 * 823 * 1177]
    assert (found.low, found.high) == (kept[0], kept[-1])
    rounded, [move] = round_cuts(tree, sample, 0)
    assert (move.to, rounded.by_id[1].rows) == (800, 800)
    assert rows_moved(tree, rounded, sample) == 23 / 2000


def test_a_sharp_edge_moves_little_and_a_locked_cut_not_at_all():
    tree, sample = cut_at_823(1.0 * (np.arange(1000) >= 823))
    assert round_cuts(tree, sample, 0)[0].root.split.cuts == (820,)
    locked = edits.set_lock(tree, 0, True)
    assert round_cuts(locked, sample, 0) == (locked, [])


@pytest.mark.parametrize("target", ["status", "spend"])
def test_a_whole_tree_is_rounded_and_counted_anew(target):
    settings = loan_settings(target, method="cart", prune=False, max_depth=4, set_aside=0.25)
    sample = make_sample(loans(rows=2000), settings)
    tree = train(sample, settings)
    rounded, moves = round_cuts(tree, sample, 0)
    assert len(moves) > 2
    assert all(move.to in rounded.by_id[move.node_id].split.cuts for move in moves)
    for node, again in zip(rounded.nodes, recounted(rounded, sample).nodes, strict=True):
        assert node.train.numbers == pytest.approx(again.train.numbers)
        assert node.aside.numbers == pytest.approx(again.aside.numbers)
