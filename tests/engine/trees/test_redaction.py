from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.nodes import make_node
from treeweb.engine import TreeClassifier
from treeweb.engine.rules.wording import branch_text, condition_text
from treeweb.engine.scoring.case import score_case
from treeweb.engine.splits.split import GroupSplit
from treeweb.engine.tables.conditions import Condition
from treeweb.engine.tables.reading import read_table
from treeweb.engine.tables.steps import FilterRows, MergeCategories
from treeweb.engine.tables.table import Column, Table
from treeweb.engine.tables.values import DAY
from treeweb.engine.trees.document import dump_tree, load_tree
from treeweb.engine.trees.redaction import redacted, rounded_cuts
from treeweb.engine.trees.sampling import make_sample
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.training import train
from treeweb.engine.trees.tree import ColumnInfo, Histogram, Tree

FAULTS = Path(__file__).parents[2] / "faults"


def trained(table, *settings, **options):
    chosen = Settings(*settings, **options)
    return train(make_sample(table, chosen), chosen)


def tree_on(column, groups, steps=(), sources=()):
    """The first group, and any unseen value, is "no"."""
    nodes = (
        make_node(0, (5, 5), 0, GroupSplit("x", groups, 0, 0), (1, 2)),
        make_node(1, (5, 0), 0),
        make_node(2, (0, 5), 1),
    )
    settings = Settings("y", ("x",), steps)
    return Tree(
        settings=settings, classes=("no", "yes"), columns=(column,), sources=sources, nodes=nodes
    )


def test_a_filter_on_addresses_leaves_none_in_the_tree():
    table = read_table(FAULTS / "emails.csv")
    tree = trained(table, "y", ("age",), (FilterRows(Condition("email")),))
    assert b"@" not in dump_tree(tree)
    assert (tree.sources[0].labels, tree.sources[0].unnamed) == ((), 540)


def test_a_label_that_no_split_names_is_only_counted():
    histogram = Histogram((6, 2, 1, 1, 3), values=("c", "a", "d"))
    column = ColumnInfo("x", "category", ("a", "b", "c", "d"), histogram=histogram)
    tree = redacted(tree_on(column, (("a",), ("b",))))
    assert tree.columns[0].labels == ("a", "b")
    assert tree.columns[0].unnamed == 2
    assert tree.columns[0].histogram == Histogram((2, 8, 3), values=("a",))
    assert load_tree(dump_tree(tree)) == tree


def test_a_step_keeps_the_values_that_it_names():
    steps = (MergeCategories("x", ("b", "c"), "bc"),)
    source = ColumnInfo("x", "category", ("a", "b", "c", "d"))
    column = ColumnInfo("x", "category", ("a", "bc", "d"))
    tree = redacted(tree_on(column, (("a",), ("bc",)), steps, (source,)))
    assert tree.sources[0].labels == ("a", "b", "c")
    assert [score_case(tree, {"x": x}).prediction for x in "aBd"] == ["no", "yes", "no"]


@pytest.mark.parametrize(("named", "other"), [("Hue", "HUE"), ("007", "7")])
def test_a_value_stays_if_it_would_pass_for_a_named_one(named, other):
    whole = tree_on(ColumnInfo("x", "category", ("a", named, other, "z")), (("a",), (named,)))
    tree = redacted(whole)
    assert "z" not in tree.columns[0].labels
    for value in (named, other, "z"):
        answers = (score_case(each, {"x": value}).prediction for each in (tree, whole))
        assert len(set(answers)) == 1


@pytest.mark.parametrize(
    ("condition", "words"),
    [
        (Condition("x", excluded=("a",)), "x is not a"),
        (Condition("x", excluded=tuple("abcdef")), "x is none of a, b, c, d, e, f"),
        (Condition("x", values=tuple("abcde")), "x is a, b, c, d or e"),
        (
            Condition("x", excluded=tuple("bcdef")),
            "x is a (or a value that the tree does not name)",
        ),
    ],
)
def test_sentences_are_true_of_unnamed_values_too(condition, words):
    column = ColumnInfo("x", "category", tuple("abcdef"), ordered=True, unnamed=1)
    assert condition_text(condition, column) == words


def test_a_branch_that_unnamed_values_do_not_take_is_not_called_all_but():
    column = ColumnInfo("x", "category", tuple("abcde"), unnamed=1)
    assert branch_text(GroupSplit("x", (tuple("abcd"), ("e",)), 1, 1), 0, column) == "a, b, c, d"


def test_a_histogram_quotes_no_cell_of_a_number_column():
    incomes = np.random.default_rng(0).lognormal(10, 1, 300).round(2)
    classes = Column.from_codes("y", (incomes > 20_000).astype(int), ("no", "yes"))
    tree = trained(Table((Column("x", "number", incomes), classes)), "y", ("x",), method="c45")
    histogram = tree.columns[0].histogram
    assert len(histogram.cuts) == 9
    assert not set(histogram.cuts) & set(incomes)
    assert histogram.counts[0] == (incomes < histogram.cuts[0]).sum()


@pytest.mark.parametrize(
    ("kind", "cuts", "rounded"),
    [
        ("number", (0, 7), (0, 7)),
        ("number", (-0.3456, 0.3123, 1234.5), (-0.35, 0.31, 1200)),
        ("number", (119.2, 119.5), (119.2, 119.5)),
        ("number", (987_654.3,), (980_000,)),
        ("date", (123.5 * DAY, 456.5 * DAY), (120 * DAY, 450 * DAY)),
    ],
)
def test_rounded_cuts_keep_nearly_the_same_ranges(kind, cuts, rounded):
    assert rounded_cuts(cuts, kind) == rounded


def test_the_classifiers_tree_follows_the_same_rule():
    frame = pd.DataFrame({"age": np.arange(90) % 30, "team": ["hush-a", "hush-b", "hush-c"] * 30})
    model = TreeClassifier("c45").fit(frame, (frame.age > 11) ^ (frame.index % 31 == 0))
    assert "hush" not in repr(model.tree_)
    assert model.tree_.column_by_name["age"].histogram
