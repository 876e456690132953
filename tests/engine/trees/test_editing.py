import numpy as np
import pytest

from tests.engine.rules.small_trees import tree_of
from tests.nodes import make_node
from treeweb.engine.errors import InputError
from treeweb.engine.i18n import use_language
from treeweb.engine.splits.measures import measure
from treeweb.engine.splits.search import value_counts
from treeweb.engine.splits.split import CutSplit, GroupSplit
from treeweb.engine.tables.table import Column, Table
from treeweb.engine.trees.editing import drafts, edits
from treeweb.engine.trees.editing.cut_chart import STOPS, cut_chart
from treeweb.engine.trees.editing.growing import grow_below, grow_one_level
from treeweb.engine.trees.editing.merging import merge_leaves
from treeweb.engine.trees.prediction import predict_classes
from treeweb.engine.trees.sampling import make_sample
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.training import bare_root, train

ROW = np.arange(600)
AGE = (ROW % 60 + 10).astype(float)
TOWN = ROW // 60 % 3
# The young buy in town A, the others everywhere but in town A.
BUYS = (AGE < 30) == (TOWN == 0)
TABLE = Table(
    (
        Column("age", "number", AGE),
        Column.from_codes("town", TOWN, ("A", "B", "C")),
        Column("income", "number", np.where(ROW % 5 == 0, np.nan, ROW * 7 % 100)),
        Column.from_codes("buys", BUYS.astype(int), ("no", "yes")),
    )
)
SETTINGS = Settings("buys", ("age", "town", "income"), method="cart")
SAMPLE = make_sample(TABLE, SETTINGS)
BY_TOWN = GroupSplit("town", (("A",), ("B",), ("C",)), 0, 0)


def by_age(*cuts):
    return CutSplit("age", cuts, 0)


@pytest.fixture
def root():
    return bare_root(SAMPLE, SETTINGS)


def split(tree, node_id, how):
    return edits.split_node(tree, SAMPLE, node_id, how)


def children(tree, node_id=0):
    return [tree.by_id[child] for child in tree.by_id[node_id].children]


def test_several_cuts_give_a_leaf_for_each_range(root):
    tree = split(root, 0, by_age(18, 35, 65))
    assert [leaf.rows for leaf in children(tree)] == [80, 170, 300, 50]


@pytest.mark.parametrize(
    ("how", "reason"),
    [
        (by_age(5), "Branch 1 would have no rows"),
        (by_age(20.2, 20.7), "Branch 2 would have no rows"),
        (by_age(30, 20), "higher than the one before"),
        (by_age(float("nan")), "must be a number"),
        (by_age(), "at least two branches"),
        (CutSplit("age", (30,), 2), "Branch 3 would have no rows"),
        (CutSplit("town", (1,), 0), "cannot be cut"),
        (CutSplit("buys", (1,), 0), "does not use a column"),
        (GroupSplit("town", (("A", "B"), ("B", "C")), 0, 0), "“B” is in two branches"),
        (GroupSplit("town", (("A",), ("B", "C")), 5, 0), "branches for blanks"),
    ],
)
def test_an_impossible_split_is_explained(root, how, reason):
    with pytest.raises(InputError, match=reason):
        split(root, 0, how)


def test_a_changed_cut_keeps_the_subtree_and_counts_it_anew(root):
    tree = split(split(root, 0, by_age(40)), 1, BY_TOWN)
    tree = edits.describe(tree, 3, "Young in A", "Call first")
    changed = edits.change_split(tree, SAMPLE, 0, by_age(30))
    assert [node.id for node in changed.nodes] == [node.id for node in tree.nodes]
    assert (changed.by_id[3].sums, changed.by_id[3].name) == ((0, 80), "Young in A")


def test_an_added_cut_leaves_each_subtree_with_most_of_its_rows(root):
    tree = split(split(root, 0, by_age(30)), 2, BY_TOWN)
    changed = edits.change_split(tree, SAMPLE, 0, by_age(30, 35))
    assert [child.split for child in children(changed)] == [None, None, BY_TOWN]


@pytest.mark.parametrize(
    ("old", "new", "names"),
    [
        (by_age(16, 22, 34), by_age(12, 16, 22), ["", "0", "1", "3"]),
        (by_age(16, 22, 34), by_age(12, 17, 23), ["", "0", "1", "3"]),
        (by_age(16, 22, 34), by_age(20, 34, 65), ["0", "2", "3", ""]),
        (by_age(60), by_age(20), ["0", "1"]),
        (
            GroupSplit("age", (tuple(range(10, 65)), tuple(range(65, 70))), 0, 0),
            GroupSplit("age", (tuple(range(20, 70)), tuple(range(10, 20))), 0, 0),
            ["1", "0"],
        ),
        (BY_TOWN, GroupSplit("town", (("C",), ("A",), ("B",)), 0, 0), ["2", "0", "1"]),
        (
            GroupSplit("age", ((10,), tuple(range(11, 69)), (69,)), 0, 0),
            GroupSplit("age", ((69,), tuple(range(11, 41)), (10, *range(41, 69))), 0, 0),
            ["2", "1", "0"],
        ),
    ],
)
def test_branches_are_matched_by_their_rows_not_their_place(root, old, new, names):
    tree = split(root, 0, old)
    for branch, child in enumerate(tree.root.children):
        tree = edits.describe(tree, child, str(branch), "")
    assert [child.name for child in children(edits.change_split(tree, SAMPLE, 0, new))] == names


def test_a_lock_and_a_subtree_stay_with_their_range(root):
    tree = edits.set_lock(split(split(root, 0, by_age(16, 22, 34)), 2, BY_TOWN), 2, True)
    changed = edits.change_split(tree, SAMPLE, 0, by_age(13, 16, 22))
    assert (changed.path(2), changed.subtree(2)) == (tree.path(2), tree.subtree(2))


def test_a_lower_split_that_loses_its_rows_is_removed_unless_locked(root):
    tree = split(split(split(root, 0, by_age(50)), 1, by_age(40)), 3, BY_TOWN)
    changed = edits.change_split(tree, SAMPLE, 0, by_age(30))
    assert children(changed)[0].split == BY_TOWN
    with pytest.raises(InputError, match="locked"):
        edits.change_split(edits.set_lock(tree, 1, True, "node"), SAMPLE, 0, by_age(30))


def test_growth_goes_on_below_a_locked_split_even_when_regrowing(root):
    forced = CutSplit("income", (50,), 2)
    tree = edits.set_lock(split(root, 0, forced), 0, True, "node")
    grown = grow_below(tree, SAMPLE, 0, "cart", regrow=True)
    assert grown.root.split == forced
    assert (predict_classes(grown, TABLE) == BUYS).all()
    assert grow_below(split(root, 0, forced), SAMPLE, 0, "cart", regrow=True).root.split != forced


def test_a_locked_subtree_is_neither_regrown_nor_pruned(root):
    tree = edits.set_lock(split(split(root, 0, by_age(40)), 1, BY_TOWN), 1, True)
    grown = grow_below(tree, SAMPLE, 0, "cart", regrow=True)
    assert grown.subtree(1) == tree.subtree(1)
    assert grown.by_id[2].split is not None
    with pytest.raises(InputError, match="locked"):
        edits.prune(tree, 0)
    with pytest.raises(InputError, match="locked"):
        grow_below(tree, SAMPLE, 1, "cart")


@pytest.mark.parametrize("method", ["auto", "cart", "c45", "id3", "threshold-id3"])
def test_growing_a_bare_root_equals_training(root, method):
    trained = train(SAMPLE, Settings("buys", SETTINGS.columns, method=method))
    grown = grow_below(root, SAMPLE, 0, method)
    assert [(n.split, n.sums) for n in grown.nodes] == [(n.split, n.sums) for n in trained.nodes]


def test_one_level_splits_each_leaf_once_and_stops_at_pure_ones(root):
    tree = grow_one_level(split(root, 0, by_age(30)), SAMPLE, 0, "binary")
    assert [child.split.column for child in children(tree)] == ["town", "town"]
    with pytest.raises(InputError, match="nothing was added"):
        grow_one_level(tree, SAMPLE, 0, "binary")


def test_a_chosen_class_survives_new_counts_and_growth_from_above(root):
    tree = edits.set_label(split(root, 0, by_age(40)), 2, 0)
    tree = grow_below(edits.change_split(tree, SAMPLE, 0, by_age(30)), SAMPLE, 0, "cart")
    assert (tree.by_id[2].label, tree.by_id[2].split) == (0, None)
    assert edits.set_label(tree, 2, None).by_id[2].label == 1


def test_merging_joins_leaves_of_one_class_and_keeps_their_names(root):
    tree = split(split(root, 0, by_age(30)), 1, BY_TOWN)
    tree = edits.describe(edits.describe(tree, 4, "B", ""), 5, "C", "")
    merged = merge_leaves(tree, 0)
    assert merged.by_id[1].split.groups == (("A",), ("B", "C"))
    assert children(merged, 1)[1].name == "B / C"


def test_only_neighbouring_ranges_merge(root):
    tree = edits.set_label(split(root, 0, by_age(20, 30, 50)), 4, 0)
    assert merge_leaves(tree, 0).root.split.cuts == (30, 50)


def test_only_edits_of_predictions_mark_a_tree_as_edited():
    trained = train(SAMPLE, SETTINGS)
    assert not edits.set_lock(edits.describe(trained, 0, "Top", ""), 0, True).hand_edited
    assert edits.prune(trained, 0).hand_edited


@pytest.mark.parametrize(
    ("counts", "aside", "marked"),
    [
        ((90, 10), (27, 6), False),
        ((90, 10), (17, 16), True),
        ((9, 0), (0, 2), False),
        ((5100, 4900), (1650, 1680), False),
        ((70, 30), (8, 12), True),
    ],
)
def test_a_node_is_marked_when_set_aside_rows_differ_beyond_chance(counts, aside, marked):
    assert tree_of(counts).target.disagrees(make_node(0, counts, 0, aside=aside)) is marked


@pytest.mark.parametrize(
    ("language", "typed", "cuts"),
    [
        ("en", "18, 35, 65", (18, 35, 65)),
        ("en", "65;18 ; 35,", (18, 35, 65)),
        ("en", "18,35,65", (18, 35, 65)),
        ("en", "18 35", (18, 35)),
        ("en", "1,200, 2,500.5", (1200, 2500.5)),
        ("en", "28,7", (28.7,)),
        ("vi", "28,7; 1.200", (28.7, 1200)),
    ],
)
def test_cuts_are_read_as_people_type_them(language, typed, cuts):
    with use_language(language):
        assert drafts.read_cuts("number", typed) == cuts


@pytest.mark.parametrize("language", ["en", "vi"])
@pytest.mark.parametrize("cut", [1.234, 0.000002, 0.30000000000000004, -1234.5, 16777217, 1e30])
def test_a_cut_reads_back_from_its_text(language, cut):
    with use_language(language):
        assert drafts.read_cuts("number", drafts.cut_text("number", cut)) == (cut,)


@pytest.mark.parametrize(("typed", "reason"), [("18, old", "“old” is not"), ("5; 5", "twice")])
def test_bad_cuts_are_named(typed, reason):
    with pytest.raises(InputError, match=reason):
        drafts.read_cuts("number", typed)


def test_blanks_go_where_they_are_sent_or_where_they_fit_best():
    x = np.array([1, 1, 1, 9, np.nan, np.nan])
    table = Table((Column("x", "number", x), Column("y", "number", np.array([0, 0, 0, 1, 1, 1.0]))))
    sample = make_sample(table, Settings("y", ("x",)))
    rows, present = sample.train_rows, value_counts(sample, "x", sample.train_rows)
    for blanks, branch in (("best", 1), (0, 0), ("own", 2)):
        assert drafts.cut_split(sample, rows, "x", (5,), blanks).blank_branch == branch
        assert (
            drafts.group_split(sample, "x", present, {1: 0, 9: 1}, 2, blanks).blank_branch == branch
        )


@pytest.mark.parametrize(
    "values",
    [
        np.random.default_rng(1).normal(size=5000),
        np.append(np.random.default_rng(2).random(4999), 1e12),
        np.arange(5000.0) % 7,
        np.tile([0.3, 0.30000000000000004], 2500),
        np.tile([1e-7, 2e-7, np.nan, 3e-7], 1250).astype(np.float32),
    ],
)
def test_the_cut_chart_holds_every_filled_row_and_true_gains(values):
    y = (values > np.nanmedian(values)).astype(int)
    table = Table((Column("x", "number", values), Column.from_codes("y", y, ("a", "b"))))
    sample = make_sample(table, Settings("y", ("x",)))
    rows = sample.train_rows
    chart = cut_chart(sample, "x", rows)
    assert chart.bars.sum() == np.count_nonzero(~np.isnan(values))
    assert 0 < len(chart.stops) <= STOPS + 1
    for stop, gain in zip(chart.stops, chart.gains, strict=True):
        at_stop = drafts.cut_split(sample, rows, "x", (stop,), "best")
        assert gain == pytest.approx(measure(sample.branch_sums(at_stop, rows)).gain, abs=1e-9)
