"""`auto` with the aim `rates`."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from treeweb.engine import threads
from treeweb.engine.tables.table import Column, Table
from treeweb.engine.trees.prediction import leaf_positions
from treeweb.engine.trees.sampling import make_sample
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.training import train

TOWNS = tuple(f"town {n}" for n in range(12))


def customers(seed, rows, chance, classes=("no", "yes")):
    """The table, and each row's true chance of the last class."""
    random = np.random.default_rng(seed)
    age, bill = random.integers(18, 80, rows).astype(float), random.lognormal(4, 1, rows)
    town = random.integers(len(TOWNS), size=rows)
    chances = np.broadcast_to(chance(age, town), rows)
    others = random.integers(len(classes) - 1, size=rows)
    y = np.where(random.random(rows) < chances, len(classes) - 1, others)
    inputs = Column("age", "number", age), Column("bill", "number", bill)
    inputs += (Column.from_codes("town", town, TOWNS),)
    return Table((*inputs, Column.from_codes("y", y, classes))), chances


def fitted(table, **options):
    settings = Settings("y", ("age", "bill", "town"), **options).looking_for("yes")
    return train(make_sample(table, settings), settings)


def rates(tree, table):
    return np.array([tree.target.rate(node) for node in tree.nodes])[leaf_positions(tree, table)]


def planted(age, town):
    return np.select([(age < 30) & (town < 3), age < 30, town < 3], [0.41, 0.11, 0.08], 0.03)


@pytest.mark.parametrize("classes", [("no", "yes"), ("maybe", "never", "no", "yes")])
def test_segments_are_found_where_one_class_is_the_likeliest_everywhere(classes):
    tree = fitted(customers(0, 8000, planted, classes)[0])
    new, chances = customers(1, 20_000, planted, classes)
    found = new["y"].data == len(classes) - 1
    assert 3 <= len(tree.leaves) <= 8
    assert roc_auc_score(found, rates(tree, new)) > roc_auc_score(found, chances) - 0.01
    best = max(tree.leaves, key=tree.target.rate)
    assert tree.target.rate(best) == pytest.approx(0.41, abs=0.06)
    assert {condition.column for condition in tree.path(best.id)} == {"age", "town"}


@pytest.mark.parametrize(("rows", "rate"), [(120, 0.5), (600, 0.1), (3000, 0.3)])
def test_a_random_outcome_gives_the_root(rows, rate):
    sizes = [len(fitted(customers(s, rows, lambda *_: rate)[0]).leaves) for s in range(12)]
    assert sorted(sizes)[-2] == 1 and max(sizes) <= 12


def test_a_rare_outcome_in_a_tall_table_keeps_its_small_segment():
    table, _ = customers(
        2, 120_000, lambda age, town: np.where((age > 77) & (town == 5), 0.3, 0.002)
    )
    tree = fitted(table)
    best = max(tree.leaves, key=tree.target.rate)
    assert tree.root.rows == 120_000
    assert tree.target.rate(best) > 0.25 and 150 < best.rows < 450


def test_a_rule_without_exceptions_is_found_whole():
    table, _ = customers(3, 1000, lambda age, town: (age >= 60) ^ (town == 4))
    tree = fitted(table)
    assert np.array_equal(rates(tree, table), table["y"].data)
    assert len(tree.leaves) == 4


def test_the_limits_hold_for_real_rows():
    table, _ = customers(4, 3000, lambda age, town: (age + 3 * town) / 130)
    assert min(leaf.rows for leaf in fitted(table, min_samples_leaf=200, prune=False).leaves) >= 200
    assert len(fitted(table, max_rules=3).leaves) == 3
    assert max(fitted(table, max_depth=2).depths.values()) == 2


def test_the_size_curve_foretells_the_auc_on_new_rows():
    tree = fitted(customers(5, 6000, planted)[0])
    new, _ = customers(6, 30_000, planted)
    curve = {point.rules: point.auc for point in tree.size_curve}
    assert curve[1] == 0.5
    actual = roc_auc_score(new["y"].data, rates(tree, new))
    assert curve[len(tree.leaves)] == pytest.approx(actual, abs=0.04)


def test_too_few_of_the_outcome_give_the_root():
    table, _ = customers(7, 200, lambda age, _town: np.arange(len(age)) < 2)
    assert [(leaf.rows, leaf.sums) for leaf in fitted(table).leaves] == [(200, (198, 2))]


def test_the_tree_is_the_same_on_any_number_of_threads(monkeypatch):
    table, _ = customers(8, 3000, planted)
    monkeypatch.setattr(threads, "CORES", 3)
    usual = fitted(table)
    monkeypatch.setattr(threads, "CORES", 1)
    assert fitted(table) == usual
