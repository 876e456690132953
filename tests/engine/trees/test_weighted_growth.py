"""Frequencies act as the table written out in full; sampling weights have no scale."""

import tracemalloc
from dataclasses import astuple

import numpy as np
import pytest

from tests.engine.splits.random_tables import random_sample
from tests.engine.trees.test_growth import trained
from treeweb.engine.splits.sample import Sample
from treeweb.engine.splits.search import cut_table, rank_splits, value_counts
from treeweb.engine.splits.weights import NO_WEIGHTS, Weights
from treeweb.engine.tables.table import Column, Table
from treeweb.engine.trees.fitting.tuning import make_folds
from treeweb.engine.trees.schema_checks import check_tree

WITHOUT_FOLDS = [
    ("class", {"method": "id3"}),
    ("class", {"method": "threshold-id3"}),
    ("class", {"method": "c45"}),
    ("class", {"method": "c45", "class_weight": "balanced", "min_samples_leaf": 6}),
    ("class", {"method": "cart", "prune": False}),
    ("class", {"method": "cart", "prune": False, "min_samples_leaf": 9, "max_rules": 12}),
    ("class", {"method": "chaid"}),
    ("amount", {"method": "cart", "prune": False}),
    ("amount", {"method": "cart", "prune": False, "min_samples_leaf": 9, "max_rules": 12}),
    ("amount", {"method": "chaid"}),
]
WITH_FOLDS = [
    ("class", {"method": "cart"}),
    ("class", {"method": "auto"}),
    ("class", {"method": "auto", "aim": "rates", "outcome": "c1"}),
    ("amount", {"method": "cart"}),
    ("amount", {"method": "auto"}),
]


def table_for(seed, rows=400):
    base = random_sample(seed, rows, classes=2 + seed % 2, blanks=0.1 * (seed % 3 > 0))
    amount = 100 * base.y + np.random.default_rng(seed).integers(150, size=rows)
    return base.table.with_column(Column("amount", "number", amount.astype(float)))


def weighted(table, target, weights=NO_WEIGHTS):
    columns = [name for name in table.names if name not in ("class", "amount")]
    return Sample(table, target, columns, as_number=target == "amount", weights=weights)


def grown(sample, options):
    aim = {"aim": "number"} if sample.number is not None else {}
    return trained(sample, **options, **aim)


def counted_and_written_out(seed, target):
    table = table_for(seed)
    counts = np.random.default_rng(seed).choice([0, 1, 1, 2, 3, 11], size=len(table))
    written_out = table.take(np.repeat(np.arange(len(table)), counts))
    return weighted(table, target, Weights(counts.astype(float))), weighted(written_out, target)


def assert_same_tree(tree, other, scale=1.0):
    assert [(n.split, n.label) for n in tree.nodes] == [(n.split, n.label) for n in other.nodes]
    sums = [np.array([node.sums for node in each.nodes]) for each in (tree, other)]
    np.testing.assert_allclose(sums[0] / scale, sums[1], rtol=1e-9, atol=1e-7)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(("target", "options"), WITHOUT_FOLDS)
def test_frequencies_give_the_tree_of_the_table_written_out(seed, target, options):
    counted, written_out = counted_and_written_out(seed, target)
    tree = grown(counted, options)
    assert len(tree.leaves) > 2 and tree.root.rows == len(counted.train_rows)
    assert_same_tree(tree, grown(written_out, options))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("target", "options"), WITHOUT_FOLDS + WITH_FOLDS)
def test_scaling_sampling_weights_changes_nothing(seed, target, options):
    table = table_for(seed)
    weights = np.random.default_rng(seed).choice([0.5, 1, 1.3, 2], size=len(table))
    tree = grown(weighted(table, target, Weights(sampling=weights)), options)
    for scale in (1e-13 / 3, 7e9 / 3):
        scaled = grown(weighted(table, target, Weights(sampling=weights * scale)), options)
        assert_same_tree(scaled, tree, scale)


@pytest.mark.parametrize("target", ["class", "amount"])
@pytest.mark.parametrize("criterion", ["entropy", "gini"])
def test_ranked_splits_and_their_working_follow_the_frequencies(target, criterion):
    def figures(sample):
        rows = sample.train_rows
        ranked = rank_splits(sample, rows, "each-value", criterion)
        for each in ranked:
            assert each.counts == pytest.approx(sample.branch_sums(each.split, rows))
        numbers = [astuple(each.measures) for each in ranked]
        numbers += [*astuple(cut_table(sample, "tied", rows))]
        numbers += [value_counts(sample, "colour", rows).counts]
        return [each.split for each in ranked], np.concatenate([np.ravel(n) for n in numbers])

    (splits, numbers), expected = map(figures, counted_and_written_out(1, target))
    assert splits and splits == expected[0]
    np.testing.assert_allclose(numbers, expected[1], atol=1e-7)


@pytest.mark.parametrize(
    ("target", "options"), WITHOUT_FOLDS[4:5] + WITHOUT_FOLDS[7:8] + WITH_FOLDS
)
def test_under_sampling_weights_smallest_sizes_count_real_rows(target, options):
    table = table_for(2, rows=1500)
    weights = Weights(sampling=np.random.default_rng(0).lognormal(5, 1, len(table)))
    tree = grown(weighted(table, target, weights), {**options, "min_samples_leaf": 40})
    assert len(tree.leaves) > 1 and min(leaf.rows for leaf in tree.leaves) >= 40


def test_with_both_kinds_of_weight_each_does_its_own_part():
    table, random = table_for(1), np.random.default_rng(1)
    counts, sampling = random.integers(1, 5, len(table)), random.uniform(0.1, 3, len(table))
    cases = np.repeat(np.arange(len(table)), counts)
    for target, options in WITHOUT_FOLDS:
        both = weighted(table, target, Weights(counts.astype(float), sampling))
        written_out = weighted(table.take(cases), target, Weights(sampling=sampling[cases]))
        assert_same_tree(grown(both, options), grown(written_out, options))


def huge_counts():
    """24 rows for 24 billion cases. Only the town matters, and by a hair."""
    town, shop, bought = (each.ravel() for each in np.indices((3, 4, 2)))
    counts = 1e9 + 1e7 * town * (2 * bought - 1)
    columns = [Column.from_codes(n, c, list("abcd")[: c.max() + 1]) for n, c in
               (("town", town), ("shop", shop), ("class", bought))]  # fmt: skip
    return weighted(Table(tuple(columns)), "class", Weights(counts))


def test_folds_deal_out_the_cases_of_a_row():
    sample = huge_counts()
    folds = make_folds(sample, sample.train_rows, 5)
    held_out = [fold.test_sample.weights.frequencies for fold in folds]
    assert (sum(held_out) == sample.weights.frequencies).all()
    for fold, cases in zip(folds, held_out, strict=True):
        assert (fold.sample.weights.frequencies + cases == sample.weights.frequencies).all()
        assert fold.share == pytest.approx(0.8, abs=1e-4)


@pytest.mark.parametrize("options", [options for _, options in WITH_FOLDS[:2]])
def test_billions_of_cases_need_no_memory(options):
    sample = huge_counts()
    grown(sample, options)
    tracemalloc.start()
    tree = trained(sample, weight="count", **options)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    check_tree(tree)
    assert peak < 5_000_000 and sum(tree.root.sums) == 24e9


@pytest.mark.parametrize("cases", [20, 700, 10**9])
@pytest.mark.parametrize("target", ["class", "amount"])
def test_auto_finds_the_segments_in_a_table_of_counts(target, cases):
    town, shop, bought = (each.ravel() for each in np.indices((3, 4, 2)))
    chances = np.array([0.1, 0.5, 0.9])[town]
    counts = np.round(2 * cases * np.where(bought, chances, 1 - chances))
    table = Table(
        (
            Column.from_codes("town", town, list("abc")),
            Column.from_codes("shop", shop, list("abcd")),
            Column.from_codes("class", bought, ["no", "yes"]),
            Column("amount", "number", 50.0 * bought),
        )
    )
    aim = {"aim": "rates", "outcome": "yes"} if target == "class" else {}
    tree = grown(weighted(table, target, Weights(counts)), aim)
    assert tree.used_columns == ("town",) and len(tree.leaves) == 3
