from itertools import product

import numpy as np
import pytest

from tests.engine.splits.random_tables import random_sample
from tests.engine.splits.test_search import sample_of
from tests.engine.trees.test_growth import trained
from treeweb.engine.splits.flat import branches_of
from treeweb.engine.splits.tallies import counted
from treeweb.engine.trees.fitting.kernels.pessimistic import expected_errors
from treeweb.engine.trees.fitting.pruning import PruningPath
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.training import fit


def grown(seed, method):
    sample = random_sample(seed, 250, classes=3)
    sample = type(sample)(sample.table, sample.target, sample.columns[4:])
    settings = Settings("class", sample.columns, method=method, prune=False, max_depth=4)
    return fit(sample, sample.train_rows, settings)


def least_errors_by_size(tree, node=0):
    """Found by trying every way to cut back."""
    best = {1: tree.sums[node].sum() - tree.sums[node].max()}
    if node in tree.inner:
        below = [least_errors_by_size(tree, child).items() for child in tree.children(node)]
        for choice in product(*below):
            size, errors = (sum(part) for part in zip(*choice, strict=True))
            best[size] = min(best.get(size, errors), errors)
    return best


def errors_of(tree):
    leaves = np.delete(tree.sums, tree.inner, axis=0)
    return (leaves.sum(axis=1) - leaves.max(axis=1)).sum()


@pytest.mark.parametrize("seed", range(5))
def test_the_pruning_path_has_the_best_subtree_for_every_alpha(seed):
    full = grown(seed, "cart")
    path, by_size = PruningPath.of(full.flat, full.loss), least_errors_by_size(full.flat)
    alphas = np.array([1e-6, 0.3, 0.7, 1.1, 1.9, 3.3, 7.1, 500])
    for alpha, size, loss in zip(
        alphas, path.leaf_counts(alphas), path.sum_over_leaves(path.losses, alphas), strict=True
    ):
        tree = path.subtree(alpha)
        assert (tree.leaf_count, errors_of(tree)) == (size, pytest.approx(loss))
        assert loss + alpha * size == pytest.approx(min(e + alpha * s for s, e in by_size.items()))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("limit", [1, 2, 5, 9])
def test_at_most_so_many_leaves_is_the_best_such_subtree(seed, limit):
    full = grown(seed, "cart")
    tree = PruningPath.of(full.flat, full.loss).subtree(max_leaves=limit)
    assert tree.leaf_count <= limit
    assert errors_of(tree) == min(
        e for s, e in least_errors_by_size(full.flat).items() if s <= limit
    )


@pytest.mark.parametrize("method", ["id3", "threshold-id3", "c45", "cart", "auto"])
def test_every_method_keeps_to_a_limit_on_rules(method):
    assert len(trained(random_sample(1, 900), method=method, max_rules=6).leaves) <= 6


@pytest.mark.parametrize(("rows", "share"), [(6, 0.206), (9, 0.143), (1, 0.750)])
def test_expected_errors_of_a_pure_leaf_are_quinlans(rows, share):
    assert expected_errors(np.array([rows, 0]), np.ones(2)) / rows == pytest.approx(share, abs=5e-4)


def plainly_pruned(sample, shape, rows, raised):
    """C4.5 by the book. A shape is None for a leaf, or a split and the shapes of its branches."""

    def parts(shape, rows):
        branches = branches_of(sample.table, shape[0], rows)
        return [(child, rows[branches == i]) for i, child in enumerate(shape[1])]

    def errors(shape, rows):
        if shape is None or not len(rows):
            return expected_errors(sample.sums(rows), np.ones(len(sample.classes)))
        return sum(errors(*part) for part in parts(shape, rows))

    if shape is None:
        return None
    shape = shape[0], [plainly_pruned(sample, *part, raised) for part in parts(shape, rows)]
    largest, _ = max(parts(shape, rows), key=lambda part: len(part[1]))
    as_leaf, as_tree, as_raised = (errors(each, rows) for each in (None, shape, largest))
    if as_leaf <= min(as_tree, as_raised) + 0.1:
        return None
    if as_raised > as_tree + 0.1:
        return shape
    raised.append(largest)
    return plainly_pruned(sample, largest, rows, raised)


@pytest.mark.parametrize("seed", range(6))
def test_c45_raises_subtrees_as_a_plain_recursion_does(seed):
    def shape_of(flat):
        splits = flat.splits(sample.inputs)

        def below(node):
            return (splits[node], list(map(below, flat.children(node)))) if node in splits else None

        return below(0)

    sample, raised = random_sample(seed, 1500, classes=2 + seed % 3, blanks=0.1 * (seed % 2)), []
    rows = sample.train_rows
    whole = fit(sample, rows, Settings("class", sample.columns, method="c45", prune=False))
    pruned = fit(sample, rows, Settings("class", sample.columns, method="c45")).flat
    mending = shape_of(PruningPath.of(whole.flat, whole.loss).subtree())
    assert shape_of(pruned) == plainly_pruned(sample, mending, rows, raised)
    assert raised
    recounted = counted(pruned, sample, rows)
    assert (pruned.cases == recounted.cases).all() and (pruned.sums == recounted.sums).all()


def test_c45_drops_a_split_that_mends_too_little():
    sample = sample_of("d" * 15 + "rr" + "d", x="n" * 6 + "y" * 9 + "uuu")
    assert len(trained(sample, method="c45", prune=False).leaves) == 3
    assert len(trained(sample, method="c45").leaves) == 1


def test_c45_charges_a_number_for_its_many_cuts():
    rng = np.random.default_rng(0)
    sample = sample_of(rng.choice(["a", "b"], 400), noise=rng.random(400))
    assert len(trained(sample, method="c45", prune=False).leaves) == 1


def test_pruned_cart_finds_the_true_size():
    rng = np.random.default_rng(0)
    x, z, noise = rng.random((3, 2000))
    y = ((x > 0.5) & (z > 0.3)) ^ (rng.random(2000) < 0.1)
    tree = trained(sample_of(y.astype(str), x=x, z=z, noise=noise), method="cart")
    assert (len(tree.leaves), set(tree.used_columns)) == (3, {"x", "z"})
    assert max(tree.size_curve, key=lambda point: point.accuracy).rules == 3


@pytest.mark.parametrize("method", ["c45", "cart", "auto"])
@pytest.mark.parametrize(
    "remedy",
    [
        {"class_weight": "balanced"},
        {"class_weight": {"rare": 30}},
        {"costs": {"rare": {"usual": 30}}},
    ],
)
def test_a_rare_class_is_predicted_once_it_weighs_more_and_counts_stay_real(method, remedy):
    risk = ["high"] * 100 + ["low"] * 900
    sample = sample_of(["rare"] * 10 + ["usual"] * 990, risk=risk)
    assert len(trained(sample, method=method).leaves) == 1
    tree = trained(sample, method=method, **remedy)
    assert {tree.classes[leaf.label]: leaf.sums for leaf in tree.leaves} == {
        "rare": (10, 90),
        "usual": (0, 900),
    }
