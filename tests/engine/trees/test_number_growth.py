"""Trees for a number: exact splits, precision, skew and size."""

import numpy as np
import pytest
from sklearn.datasets import make_friedman1
from sklearn.metrics import r2_score
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from tests.engine.splits.random_tables import random_sample, two_way_splits
from tests.engine.trees.test_growth import trained
from treeweb.engine.splits.flat import branches_of
from treeweb.engine.splits.sample import Sample
from treeweb.engine.splits.search import cut_table, rank_splits
from treeweb.engine.splits.weights import Weights
from treeweb.engine.tables.table import Column, Table
from treeweb.engine.trees.prediction import leaf_positions
from treeweb.engine.trees.schema_checks import check_tree


def number_sample(values, y, weights=None, as_number=True):
    inputs = [Column(f"x{j}", "number", column.copy()) for j, column in enumerate(values.T)]
    table = Table((*inputs, Column("y", "number", np.asarray(y, dtype=float))))
    names = [column.name for column in inputs]
    return Sample(table, "y", names, as_number=as_number, weights=Weights(sampling=weights))


def regression(sample, **options):
    return trained(sample, aim="number", **options)


def friedman(rows, seed=0):
    values, y = make_friedman1(rows, 8, noise=1, random_state=seed)
    return values.astype(np.float32), y


def error_of(y, weights, sides):
    parts = [(y[side], weights[side]) for side in (sides, ~sides) if side.any()]
    return sum(w @ (part - np.average(part, weights=w)) ** 2 for part, w in parts)


@pytest.mark.parametrize("min_leaf", [1, 8])
@pytest.mark.parametrize("kind", ["number", "weighted number", "skewed number", "weighted class"])
def test_cart_picks_scikit_learns_splits(kind, min_leaf):
    """Allowed differences: which of two tied splits wins, and where between two values a cut is."""
    values, y = friedman(5000)
    y = {"skewed number": np.exp(y / 3), "weighted class": y > 14}.get(kind, y).astype(float)
    weights = np.random.default_rng(0).lognormal(size=len(y)) if "weighted" in kind else None
    sample = number_sample(values, y, weights, as_number="number" in kind)
    grow = regression if "number" in kind else trained
    ours = grow(sample, method="cart", prune=False, min_samples_leaf=min_leaf)
    peer = DecisionTreeRegressor if "number" in kind else DecisionTreeClassifier
    theirs = peer(min_samples_leaf=min_leaf, random_state=0).fit(values, y, weights).tree_
    same, pending = 0, [(ours.root, 0, sample.train_rows)]
    while pending:
        node, index, rows = pending.pop()
        if node.split is None:
            assert theirs.children_left[index] < 0 or not np.ptp(y[rows])
            continue
        assert theirs.children_left[index] >= 0
        right = branches_of(sample.table, node.split, rows) == 1
        their_right = values[rows, theirs.feature[index]] > theirs.threshold[index]
        if (right == their_right).all():
            same += 1
            children = theirs.children_left[index], theirs.children_right[index]
            below = map(ours.by_id.get, node.children)
            pending += zip(below, children, (rows[~right], rows[right]), strict=True)
        else:
            # For two classes Gini is twice the squared error.
            own = y[rows], sample.weights_of(rows)
            assert error_of(*own, right) == pytest.approx(error_of(*own, their_right), rel=1e-8)
    assert same > 100


@pytest.mark.parametrize("seed", range(6))
def test_every_kind_of_column_gets_the_split_of_least_squared_error(seed):
    base, random = random_sample(seed, 600, blanks=0.15 * (seed % 2)), np.random.default_rng(seed)
    y = random.lognormal(base.y, 1 + seed % 3 / 2)
    weights = random.lognormal(size=len(y)) if seed > 2 else None
    table = base.table.with_column(Column("y", "number", y))
    sample = Sample(table, "y", base.columns, as_number=True, weights=Weights(sampling=weights))
    rows = sample.train_rows
    each, ranked = sample.weights_of(rows), rank_splits(sample, rows)
    whole, gains = error_of(y, each, rows >= 0), [found.measures.gain for found in ranked]
    assert len(ranked) == len(base.columns) and gains == sorted(gains, reverse=True)
    for found in ranked:
        column = table[found.split.column]
        least = min(error_of(y, each, sides) for sides in two_way_splits(column))
        assert found.measures.squared_error == pytest.approx(whole)
        assert found.measures.squared_error_left == pytest.approx(least)
        assert found.measures.gain == pytest.approx(1 - least / whole)
        if column.kind != "category" and not column.blanks:
            assert cut_table(sample, column.name, rows).gain.max() == pytest.approx(
                1 - least / whole
            )


@pytest.mark.parametrize("options", [{"prune": False, "method": "cart"}, {"method": "cart"}, {}])
@pytest.mark.parametrize(("offset", "unit"), [(2.0**45, 1), (0, 2.0**-70), (-(2.0**80), 2.0**60)])
def test_an_offset_or_a_unit_changes_no_split(options, offset, unit):
    values, y = friedman(800)
    y = np.round(y * 10)
    plain, moved = (regression(number_sample(values, v), **options) for v in (y, offset + y * unit))
    assert len(plain.leaves) > 5
    assert [node.split for node in moved.nodes] == [node.split for node in plain.nodes]


def test_one_vast_value_does_not_blur_the_rest():
    values, y = friedman(1000)
    values[0], y[0] = -1, 1e13
    tree = regression(number_sample(values, y), method="cart", prune=False, max_depth=6)
    rest = regression(number_sample(values[1:], y[1:]), method="cart", prune=False, max_depth=5)
    assert [node.split for node in tree.nodes[2:]] == [node.split for node in rest.nodes]


def claims(seed, rows=6000):
    """Nine in ten are 0, and a few are thousands of times the usual. The young claim more often."""
    random = np.random.default_rng(seed)
    values = random.random((rows, 6))
    has_claim = random.random(rows) < np.where(values[:, 0] < 0.2, 0.3, 0.05)
    y = has_claim * random.lognormal(7, 1, rows)
    y[random.choice(rows, 3)] = 2e6, 5e6, 3e7
    return number_sample(values, y)


@pytest.mark.parametrize("seed", range(3))
def test_a_few_huge_claims_get_no_leaves_of_their_own(seed):
    assert min(leaf.rows for leaf in regression(claims(seed), method="cart").leaves) >= 7
    tree = regression(claims(seed))
    assert min(leaf.rows for leaf in tree.leaves) >= 25 and len(tree.leaves) <= 8
    assert tree.root.split.column == "x0" and tree.root.split.cuts[0] == pytest.approx(
        0.2, abs=0.03
    )


@pytest.mark.parametrize("rows", [20, 60, 400, 3000])
@pytest.mark.parametrize("draw", ["normal", "lognormal"])
def test_a_random_target_gives_the_root(rows, draw):
    def leaves(seed):
        random = np.random.default_rng([rows, seed])
        sample = number_sample(random.random((rows, 6)), getattr(random, draw)(size=rows))
        return len(regression(sample).leaves)

    sizes = sorted(map(leaves, range(8)))
    assert sizes[-2] == 1 and sizes[-1] <= 4


@pytest.mark.parametrize("method", ["auto", "cart"])
def test_the_size_curve_tells_how_the_tree_does_on_new_rows(method):
    tree = regression(number_sample(*friedman(3000)), method=method)
    check_tree(tree)
    values, y = friedman(5000, seed=1)
    means = np.array([tree.target.value(node) for node in tree.nodes])
    found = r2_score(y, means[leaf_positions(tree, number_sample(values, y).table)])
    curve = {point.rules: point.r2 for point in tree.size_curve}
    assert list(curve) == sorted(curve) and curve[1] == 0
    assert found > 0.7 and curve[len(tree.leaves)] == pytest.approx(found, abs=0.04)


@pytest.mark.parametrize("method", ["auto", "cart", "chaid"])
@pytest.mark.parametrize("y", [[3.3], [0.1] * 40, [0] * 39 + [5], [1, 2]])
def test_nothing_to_learn_gives_the_root(method, y):
    tree = regression(number_sample(np.arange(len(y), dtype=float)[:, None], y), method=method)
    check_tree(tree)
    assert len(tree.leaves) == 1 and tree.target.value(tree.root) == pytest.approx(np.mean(y))


def test_a_clear_step_is_found_in_a_dozen_rows():
    y = [10, 12, 11, 9, 10, 11, 30, 31, 29, 32, 30, 28]
    tree = regression(number_sample(np.arange(12.0)[:, None], y))
    assert [leaf.rows for leaf in tree.leaves] == [6, 6]
