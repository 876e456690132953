import tracemalloc

import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.tree import DecisionTreeClassifier

from tests.engine.splits.random_tables import exhaustive_gain, gain_of, random_sample
from tests.engine.splits.test_search import sample_of
from tests.nodes import matching_rows, with_counts
from treeweb.engine import threads
from treeweb.engine.errors import Cancelled
from treeweb.engine.splits.flat import branches_of
from treeweb.engine.splits.sample import Sample
from treeweb.engine.tables.table import Column, Table, as_floats
from treeweb.engine.trees.document import dump_tree
from treeweb.engine.trees.fitting import growth
from treeweb.engine.trees.prediction import leaf_positions, rows_at
from treeweb.engine.trees.schema_checks import check_tree
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.training import fit, train

METHODS = ["id3", "threshold-id3", "c45", "cart", "auto"]


def trained(sample, progress=lambda share: None, **options):
    return train(sample, Settings(sample.target, sample.columns, **options), progress)


def with_shop(base, columns):
    """A category with more labels than a byte can number. Few are in use, and some are blank."""
    codes = np.random.default_rng(8).choice([-1, 0, 130, 299], size=len(base.y))
    shop = Column.from_codes("shop", codes, [f"shop {i}" for i in range(300)])
    return Sample(base.table.with_column(shop), base.target, columns, set_aside=0.1)


def numeric_sample(rows, classes, seed):
    values, y = make_classification(
        rows, 8, n_informative=5, n_redundant=0, n_classes=classes, flip_y=0.1, random_state=seed
    )
    values = values.astype(np.float32)
    return values, y, sample_of(y.astype(str), **{f"x{j}": values[:, j] for j in range(8)})


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
@pytest.mark.parametrize("classes", [2, 4])
def test_cart_picks_scikit_learns_splits(criterion, classes):
    """Allowed differences: which of two tied splits wins, and where between two values a cut is."""
    values, y, sample = numeric_sample(4000, classes, seed=classes)
    ours = trained(sample, method="cart", prune=False, criterion=criterion)
    theirs = DecisionTreeClassifier(criterion=criterion, random_state=0).fit(values, y).tree_
    same, pending = 0, [(ours.root, 0, sample.train_rows)]
    while pending:
        node, index, rows = pending.pop()
        assert (node.split is None) == (theirs.children_left[index] < 0)
        if node.split is None:
            continue
        right = branches_of(sample.table, node.split, rows) == 1
        their_right = values[rows, theirs.feature[index]] > theirs.threshold[index]
        if (right == their_right).all():
            same += 1
            pending.append(
                (ours.by_id[node.children[0]], theirs.children_left[index], rows[~right])
            )
            pending.append(
                (ours.by_id[node.children[1]], theirs.children_right[index], rows[right])
            )
        else:
            gains = [
                gain_of(sample.cross_sums(side, 2, rows), criterion)
                for side in (right, their_right)
            ]
            assert gains[0] == pytest.approx(gains[1], abs=1e-10)
    assert same > 150


@pytest.mark.parametrize(("classes", "blanks", "min_leaf"), [(2, 0, 1), (2, 0.3, 1), (3, 0.3, 5)])
def test_every_split_equals_an_exhaustive_search(classes, blanks, min_leaf):
    sample = random_sample(5, 1200, classes, blanks)
    columns = sample.columns if min_leaf == 1 else sample.columns[:6]
    sample = type(sample)(sample.table, sample.target, columns)
    tree = trained(sample, method="cart", prune=False, max_depth=9, min_samples_leaf=min_leaf)
    assert len(tree.leaves) > 15
    for node in tree.nodes:
        if node.split:
            rows = rows_at(tree, node.id, sample.table, sample.train_rows)
            gains = [
                exhaustive_gain(sample, name, rows, "gini", min_leaf=min_leaf) for name in columns
            ]
            counts = [tree.by_id[child].sums for child in node.children]
            assert gain_of(counts, "gini") == pytest.approx(max(g for g in gains if g is not None))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("seed", range(4))
def test_every_row_matches_one_leaf_and_counts_are_real(method, seed):
    sample = random_sample(seed, 600, classes=2 + seed, blanks=0.1 * seed, set_aside=0.25)
    tree = trained(sample, method=method, set_aside=0.25)
    check_tree(tree)
    assert with_counts(tree, sample) == tree
    reached = leaf_positions(tree, sample.table)
    for position, node in enumerate(tree.nodes):
        if node.split is None:
            assert (matching_rows(sample.table, tree.path(node.id)) == (reached == position)).all()


@pytest.mark.parametrize("method", METHODS)
def test_the_tree_is_the_same_on_any_number_of_threads(method, monkeypatch):
    def document(cores):
        monkeypatch.setattr(threads, "CORES", cores)
        return dump_tree(trained(random_sample(7, 1500, classes=3, blanks=0.1), method=method))

    alone = document(1)
    monkeypatch.setattr(growth, "_SUBTREE_CELLS", (900, 900))
    monkeypatch.setattr(threads, "_CELLS_A_THREAD", 100)
    assert document(3) == alone


@pytest.mark.parametrize("method", METHODS)
def test_training_leaves_the_sample_as_it_was(method):
    used, fresh = (random_sample(9, 4000, classes=3, blanks=0.1) for _ in range(2))
    trained(used, method="c45")
    assert trained(used, method=method) == trained(fresh, method=method)


@pytest.mark.parametrize("method", METHODS)
def test_children_share_out_their_parents_rows_and_sums(method):
    sample = random_sample(6, 2000, classes=3, blanks=0.1)
    settings = Settings(sample.target, sample.columns, method=method, class_weight="balanced")
    flat = fit(sample, sample.train_rows, settings).flat
    assert len(flat.inner) and flat.cases[0] == 2000
    for node in flat.inner:
        assert flat.cases[flat.children(node)].sum() == flat.cases[node]
        assert (flat.sums[flat.children(node)].sum(axis=0) == flat.sums[node]).all()


def test_an_ordered_category_is_cut_where_its_ranks_would_be():
    base = random_sample(3, 1500, classes=3, blanks=0.1)
    ranks = Column("grade", "number", as_floats(base.table["grade"]))
    tables = base.table, base.table.with_column(ranks)
    trees = [
        trained(Sample(t, "class", ["grade", "few"]), method="cart", prune=False) for t in tables
    ]
    assert len(trees[0].leaves) > 20
    assert (leaf_positions(trees[0], tables[0]) == leaf_positions(trees[1], tables[1])).all()


@pytest.mark.parametrize("column", ["colour", "shop"])
def test_blank_categories_are_routed_as_they_were_grown(column):
    sample = with_shop(random_sample(8, 4000, classes=3, blanks=0.1), [column])
    tree = trained(sample, method="id3")
    assert [node.sums for node in with_counts(tree, sample).nodes] == [
        node.sums for node in tree.nodes
    ]


def test_counts_are_real_in_a_table_whose_nodes_are_shared_among_the_cores():
    rng = np.random.default_rng(10)
    a, b = rng.random((2, 300_000), dtype=np.float32)
    y = Column.from_codes("class", (a + b + rng.random(len(a)) > 1.5).astype(int), ("no", "yes"))
    table = Table((Column("a", "number", a), Column("b", "number", b), y))
    sample = Sample(table, "class", ("a", "b"), set_aside=0.01)
    tree = trained(sample, method="cart", prune=False, max_depth=8)
    assert len(tree.leaves) > 200
    assert with_counts(tree, sample) == tree


def test_id3_gives_an_absent_value_an_empty_leaf_of_the_parents_class():
    tree = trained(sample_of("yynnnnnn", first="aaabbbbb", second="ppqpprrq"), method="id3")
    (empty,) = (leaf for leaf in tree.leaves if not leaf.rows)
    assert [
        condition.accepts(v) for condition, v in zip(tree.path(empty.id), "ar", strict=True)
    ] == [True, True]
    assert tree.classes[empty.label] == "y"


@pytest.mark.parametrize("method", ["id3", "cart"])
def test_a_split_with_no_gain_is_taken_for_what_lies_below(method):
    tree = trained(sample_of("nyyn", a="0011", b="0101"), method=method, prune=False)
    assert [tree.target.confidence(leaf) for leaf in tree.leaves] == [1] * 4


def test_a_tied_leaf_takes_its_parents_class():
    tree = trained(sample_of("abbbb", x="ppqqq"), method="id3")
    assert [tree.classes[leaf.label] for leaf in tree.leaves] == ["b", "b"]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("y", "x"),
    [
        ("a", [1]),
        ("aaaa", [1, 2, 3, 4]),
        ("abab", [7] * 4),
        ("a" * 30 + "bb", range(32)),
        ("ab", [np.nan] * 2),
    ],
    ids=["one row", "one class", "constant", "a class of two rows", "all blank"],
)
def test_degenerate_tables_give_a_tree(method, y, x):
    tree = trained(sample_of(y, x=x), method=method)
    assert sum(leaf.rows for leaf in tree.leaves) == len(y)


def test_a_very_deep_tree_needs_no_recursion():
    tree = trained(sample_of("ab" * 1500, x=range(3000)), method="cart", prune=False)
    assert max(tree.depths.values()) == 2999


@pytest.mark.parametrize("method", METHODS)
def test_progress_rises_and_can_cancel(method):
    shares = []
    trained(random_sample(0), shares.append, method=method)
    assert shares == sorted(shares)
    assert 0.5 < shares[-1] <= 1

    def cancel(share):
        raise Cancelled

    with pytest.raises(Cancelled):
        trained(random_sample(0), cancel, method=method)


def test_memory_stays_in_step_with_the_rows_when_a_split_has_thousands_of_branches():
    rows = 4000
    rng = np.random.default_rng(0)
    columns = {f"x{j}": rng.integers(20, size=rows) for j in range(30)}
    columns["pair"] = np.arange(rows) // 2
    sample = sample_of(rng.integers(2, size=rows).astype(str), **columns)
    trained(sample_of(["a", "b"], x=[1, 2]), method="id3")
    tracemalloc.start()
    try:
        tree = trained(sample, method="id3", max_depth=2)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert len(tree.root.children) == rows // 2
    assert peak < 10_000 * rows
