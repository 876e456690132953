import numpy as np
import pytest
from sklearn.datasets import make_classification

from tests.engine.splits.random_tables import random_sample
from tests.engine.splits.test_search import sample_of
from tests.engine.trees.test_growth import trained
from tests.nodes import with_counts
from treeweb.engine import TreeClassifier, threads
from treeweb.engine.trees.document import dump_tree
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.training import grow

# Too few rows to validate, taught by forests, and grown from the rows alone.
SIZES = [24, 400, 4000]


@pytest.mark.parametrize("rows", [30, 100, 500, 2000, 10_000])
@pytest.mark.parametrize("classes", [2, 3])
def test_a_random_target_gives_the_root_or_little_more(rows, classes):
    rng = np.random.default_rng([rows, classes])
    columns = {f"x{j}": rng.normal(size=rows) for j in range(5)}
    towns = rng.integers(40, size=rows).astype(str)
    sample = sample_of(rng.integers(classes, size=rows).astype(str), town=towns, **columns)
    assert len(trained(sample).leaves) <= 3


@pytest.mark.parametrize("rows", [200, 2000, 20_000])
def test_a_rule_under_noise_is_found_and_nothing_more(rows):
    rng = np.random.default_rng(rows)
    age, plan = rng.integers(18, 70, size=rows), rng.choice(list("abcd"), size=rows)
    leaves = ((age < 45) & (plan > "b")) ^ (rng.random(rows) < 0.05)
    tree = trained(sample_of(leaves.astype(str), age=age, plan=plan, noise=rng.random(rows)))
    assert (set(tree.used_columns), len(tree.leaves)) == ({"age", "plan"}, 3)


@pytest.mark.parametrize("rows", SIZES)
@pytest.mark.parametrize("options", [{}, {"prune": False}, {"class_weight": "balanced"}])
def test_the_result_is_an_ordinary_tree_of_the_real_rows(rows, options):
    sample = random_sample(rows, rows, classes=3, blanks=0.1)
    tree = trained(sample, **options)
    assert len(tree.leaves) > 1
    assert tree == with_counts(tree, sample)
    assert all(node.rows for node in tree.nodes)
    for node in tree.nodes:
        leaves = [tree.by_id[child] for child in node.children if not tree.by_id[child].children]
        assert len({leaf.label for leaf in leaves}) == len(leaves)


@pytest.mark.parametrize("rows", SIZES)
def test_limits_hold_on_the_real_rows(rows):
    tree = trained(random_sample(1, rows), prune=False, max_depth=4, min_samples_leaf=7)
    assert 1 <= max(tree.depths.values()) <= 4
    assert min(leaf.rows for leaf in tree.leaves) >= 7


@pytest.mark.parametrize("rows", SIZES[1:])
def test_a_size_on_the_curve_can_be_picked_or_set_as_a_cap(rows):
    sample = random_sample(2, rows)
    tree = trained(sample)
    sizes = [point.rules for point in tree.size_curve]
    assert sizes[0] == 1 and len(tree.leaves) in sizes
    larger = min(size for size in sizes if size > len(tree.leaves))
    assert len(trained(sample, max_rules=larger, prune=False).leaves) == larger
    assert trained(sample, max_rules=larger).nodes == tree.nodes
    assert len(trained(sample, max_rules=2).leaves) == 2


def test_the_same_input_gives_the_same_tree_on_any_number_of_threads(monkeypatch):
    trees = set()
    for cores in (1, 3):
        monkeypatch.setattr(threads, "CORES", cores)
        trees.add(dump_tree(trained(random_sample(3, 500, blanks=0.1))))
    assert len(trees) == 1


def test_a_table_too_large_for_every_fold_still_gets_its_true_size():
    rng = np.random.default_rng(5)
    x, z, noise = rng.random((3, 150_000))
    y = ((x > 0.5) & (z > 0.3)) ^ (rng.random(len(x)) < 0.1)
    tree = trained(sample_of(y.astype(str), x=x, z=z, noise=noise))
    assert (len(tree.leaves), tree.root.rows) == (3, 150_000)


def test_a_subtree_keeps_the_classes_that_its_rows_lack():
    sample = random_sample(4, 600, classes=3)
    rows = np.flatnonzero(sample.y > 0)
    nodes = grow(sample, rows, Settings(sample.target, sample.columns))
    assert nodes[0].sums == tuple(sample.sums(rows))
    assert {node.label for node in nodes} == {1, 2}


def test_numbers_near_the_largest_float_are_nudged_without_overflow():
    x = np.linspace(-1, 1, 100) * 1e308
    assert len(trained(sample_of((x > 0).astype(str), x=x)).leaves) == 2


def test_small_tables_are_predicted_better_than_by_pruned_cart():
    scores = {"auto": 0.0, "cart": 0.0}
    for seed in range(4):
        x, y = make_classification(3300, 10, n_informative=6, flip_y=0.05, random_state=seed)
        for name in scores:
            scores[name] += TreeClassifier(name).fit(x[:300], y[:300]).score(x[300:], y[300:])
    assert scores["auto"] > scores["cart"]
