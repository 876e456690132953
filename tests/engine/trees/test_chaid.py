import itertools
import math

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

from treeweb.engine.splits.chaid import best_grouping, multiplier
from treeweb.engine.splits.flat import partition
from treeweb.engine.splits.kernels.significance import compare_groups
from treeweb.engine.tables.table import Column, Table
from treeweb.engine.trees.advised import Request, train_tree
from treeweb.engine.trees.document import dump_tree, load_tree
from treeweb.engine.trees.fitting.chaid import ChaidSearch
from treeweb.engine.trees.prediction import leaf_positions, rows_at
from treeweb.engine.trees.sampling import make_sample
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.training import train

# R. Dawson, Journal of Statistics Education 3, 1995. The class changes fastest, then sex and age.
DIED = [0, 0, 35, 0, 0, 0, 17, 0, 118, 154, 387, 670, 4, 13, 89, 3]
SURVIVED = [5, 11, 13, 0, 1, 13, 14, 0, 57, 14, 75, 192, 140, 80, 76, 20]
TITANIC = Settings("Survived", ("Class", "Sex", "Age"), method="chaid", weight="Freq")


def titanic():
    row = np.arange(32)
    return Table(
        (
            Column.from_codes("Class", row % 4, ("1st", "2nd", "3rd", "Crew")),
            Column.from_codes("Sex", row // 4 % 2, ("Male", "Female")),
            Column.from_codes("Age", row // 8 % 2, ("Child", "Adult")),
            Column.from_codes("Survived", row // 16, ("No", "Yes")),
            Column("Freq", "number", np.array(DIED + SURVIVED, dtype=float)),
        )
    )


@pytest.mark.parametrize(
    ("sex", "place", "groups", "chi_square", "ways", "p"),
    [
        (None, 0, {"Female": 470, "Male": 1731}, 456.874, 1, 2.3e-101),
        (None, 1, {"1st": 325, "2nd": 285, "3rd Crew": 1591}, 190.117, 6, 3.12e-41),
        ("Female", 0, {"1st": 145, "2nd Crew": 129, "3rd": 196}, 130.686, 6, 2.51e-28),
        ("Male", 0, {"Adult": 1667, "Child": 64}, 23.125, 1, 1.52e-06),
        ("Male", 1, {"1st": 180, "2nd 3rd": 689, "Crew": 862}, 28.994, 6, 3.03e-06),
    ],
)
def test_the_titanic_has_its_reference_values(sex, place, groups, chi_square, ways, p):
    sample = make_sample(titanic(), TITANIC)
    rows = sample.train_rows
    if sex:
        rows = rows[np.array(sample.table["Sex"].texts()) == sex]
    found = ChaidSearch(sample, sample.train_rows, TITANIC).ranked(rows)[place]
    names = map(" ".join, found.split.groups)
    assert dict(zip(names, found.sums.sum(axis=1), strict=True)) == groups
    assert (round(found.test.statistic, 3), found.multiplier) == (chi_square, ways)
    assert math.exp(found.log_p) == pytest.approx(p, rel=0.005, abs=0)


def test_the_titanic_tree_looks_for_survivors_and_splits_men_by_age():
    tree = load_tree(dump_tree(train_tree(titanic(), Request(TITANIC)).tree()))
    men, women = (tree.by_id[child] for child in tree.root.children)
    assert (tree.target.outcome, tree.root.sums) == ("Yes", (1490, 711))
    assert [node.split.column for node in (tree.root, men, women)] == ["Sex", "Age", "Class"]


@pytest.mark.parametrize("seed", range(40))
def test_both_tests_agree_with_scipy(seed):
    rng = np.random.default_rng(seed)
    groups, size = int(rng.integers(2, 12)), int(rng.choice([4, 40, 400]))
    counts = rng.integers(1, size, (groups, rng.integers(2, 6))) + rng.choice([0.0, 3 * size])
    expected = stats.chi2_contingency(counts, correction=False)
    statistic, degrees, _, log_p = compare_groups(counts, np.arange(groups), False)
    assert (statistic, degrees) == pytest.approx((expected.statistic, expected.dof))
    assert math.exp(log_p) == pytest.approx(expected.pvalue, rel=1e-8, abs=1e-300)

    values = [rng.normal(rng.normal(0, 0.2), 1, size) for _ in range(groups)]
    sums = np.array([[len(each), each.sum(), each @ each] for each in values])
    statistic, *_, log_p = compare_groups(sums, np.arange(groups), True)
    assert (statistic, math.exp(log_p)) == pytest.approx(stats.f_oneway(*values), rel=1e-8, abs=0)


def test_a_p_too_small_for_a_float_keeps_its_logarithm():
    counts = np.array([[900_000.0, 100_000], [500_000, 500_000]])
    statistic, *_, log_p = compare_groups(counts, np.arange(2), False)
    assert log_p == pytest.approx(math.log(2) + special.log_ndtr(-math.sqrt(statistic)))


def test_multipliers_count_the_groupings():
    assert multiplier(10, 4, True, False) == 84
    assert multiplier(10, 4, False, False) == 34105
    assert multiplier(4, 2, True, True) == 5  # 2 cuts x 2 sides for the blanks, and blanks alone


def plain_p(parts, is_number):
    if is_number:
        return stats.f_oneway(*parts).pvalue
    counts = np.array([np.bincount(part, minlength=3) for part in parts])
    counts = counts[:, counts.any(axis=0)]
    return stats.chi2_contingency(counts, correction=False).pvalue


def plain_grouping(levels, y, ordered, is_number, min_leaf):
    """CHAID's merging as its definition reads. The level 99 is the blanks."""
    groups = [[level] for level in np.unique(levels)]
    values, has_blanks = len(groups), groups[-1] == [99]

    def part(group):
        return y[np.isin(levels, group)]

    def likeness(pair):
        return round(plain_p([part(groups[i]) for i in pair], is_number), 10)

    def pairs():
        every = itertools.combinations(range(len(groups)), 2)
        return [(i, j) for i, j in every if not ordered or j == i + 1 or groups[j] == [99]]

    while len(groups) > 2 and likeness(pair := max(pairs(), key=likeness)) > 0.05:
        groups[pair[0]] += groups.pop(pair[1])
    while len(groups) > 1 and min(sizes := [len(part(g)) for g in groups]) < min_leaf:
        pair = max((each for each in pairs() if np.argmin(sizes) in each), key=likeness)
        groups[pair[0]] += groups.pop(pair[1])
    if (r := len(groups)) < 2:
        return math.inf, groups
    ways = special.stirling2(values, r, exact=True)
    if ordered:
        ways = math.comb(values - 1, r - 1)
        if has_blanks:
            ways = math.comb(values - 2, r - 2) + r * math.comb(values - 2, r - 1)
    return plain_p(list(map(part, groups)), is_number) * ways, groups


def plain_leaves(levels, y, rows, is_number, depth=3):
    if depth and len(rows) >= 60:
        found = {
            name: plain_grouping(own[rows], y[rows], name != "town", is_number, 20)
            for name, own in levels.items()
        }
        name = min(found, key=lambda each: found[each][0])
        if found[name][0] <= 0.05:
            parts = [rows[np.isin(levels[name][rows], group)] for group in found[name][1]]
            return [x for p in parts for x in plain_leaves(levels, y, p, is_number, depth - 1)]
    return [frozenset(rows.tolist())]


def random_table(seed, target, rows=400):
    rng = np.random.default_rng(seed)
    income, town, grade = rng.normal(size=rows), rng.integers(0, 6, rows), rng.integers(0, 5, rows)
    visits = np.where(rng.random(rows) < 0.15, np.nan, rng.integers(0, 4, rows))
    y = rng.normal(size=6)[town] / 2 + abs(income) + grade / 4 + np.nan_to_num(visits, nan=2) / 3
    y += rng.normal(size=rows)
    classes = np.searchsorted(np.quantile(y, [0.7] if target == "rates" else [0.3, 0.7]), y)
    table = Table(
        (
            Column("visits", "number", visits),
            Column.from_codes("grade", grade, tuple("ABCDE"), ordered=True),
            Column.from_codes("town", town, tuple("uvwxyz")),
            Column("income", "number", income),
            Column("y", "number", y)
            if target == "number"
            else Column("y", "number", classes * 1.0),
        )
    )
    levels = {"visits": np.nan_to_num(visits, nan=99), "grade": grade, "town": town}
    levels["income"] = pd.qcut(income, 10, labels=False)
    limits = {"min_samples_split": 60, "min_samples_leaf": 20}
    aim = "number" if target == "number" else "classes"
    settings = Settings("y", tuple(levels), method="chaid", aim=aim, **limits)
    return table, settings, levels, y if target == "number" else classes


@pytest.mark.parametrize("target", ["rates", "classes", "number"])
@pytest.mark.parametrize("seed", range(4))
def test_the_tree_is_that_of_a_plain_implementation(seed, target):
    table, settings, levels, y = random_table(seed, target)
    tree = train(make_sample(table, settings), settings)
    everyone = np.arange(len(table))
    leaves = {frozenset(rows_at(tree, leaf.id, table, everyone).tolist()) for leaf in tree.leaves}
    assert len(leaves) > 2
    assert leaves == set(plain_leaves(levels, y, everyone, target == "number"))


def splits_of(table, settings, **changes):
    settings = Settings(**{f: getattr(settings, f) for f in settings.__struct_fields__} | changes)
    return [node.split for node in train(make_sample(table, settings), settings).nodes]


@pytest.mark.parametrize("target", ["rates", "number"])
@pytest.mark.parametrize("seed", range(3))
def test_frequencies_are_the_table_written_out_and_weights_have_no_scale(seed, target):
    table, settings, *_ = random_table(seed, target)
    counts = np.random.default_rng(seed).integers(0, 4, len(table))
    weighted = table.with_column(Column("w", "number", counts * 1.0))
    written_out = table.take(np.repeat(np.arange(len(table)), counts))
    assert splits_of(weighted, settings, weight="w") == splits_of(written_out, settings)
    scaled = table.with_column(Column("w", "number", counts * 1234.5))
    expected = splits_of(weighted, settings, sampling_weight="w")
    assert len(expected) > 1
    assert splits_of(scaled, settings, sampling_weight="w") == expected


def test_rows_of_one_person_are_not_taken_for_evidence():
    rng = np.random.default_rng(0)
    person = np.repeat(np.arange(80), 25)
    own = [Column(f"x{j}", "number", rng.normal(size=80)[person]) for j in range(3)]
    outcome = Column.from_codes("y", rng.integers(0, 2, 80)[person], ("no", "yes"))
    table = Table((*own, outcome, Column("person", "number", person * 1.0)))
    settings = Settings("y", ("x0", "x1", "x2"), method="chaid")
    assert len(splits_of(table, settings)) > 1
    assert splits_of(table, settings, group="person") == [None]


def test_a_best_grouping_has_at_most_five_bands_and_tells_its_merges():
    x = np.arange(5000.0)
    table = Table((Column("x", "number", x), Column("y", "number", x + x % 7)))
    sample = make_sample(table, Settings("y", ("x",), aim="number"))
    found = best_grouping(sample, "x", sample.train_rows)
    assert found.start.cuts == tuple(range(500, 5000, 500))
    assert [merge.reason for merge in found.merges] == ["too many"] * 5
    sizes = [len(part) for part in partition(table, found.split, sample.train_rows)]
    assert sizes == [500 * len(group) for group in found.groups]
    assert len(sizes) == 5


def test_thousands_of_values_are_grouped_and_every_row_is_routed():
    rng = np.random.default_rng(0)
    shop = np.minimum(rng.zipf(1.2, 20_000), 3000) - 1
    bought = rng.random(len(shop)) < np.where(shop % 2, 0.1, 0.5)
    labels = [f"shop {i}" for i in range(3000)]
    table = Table((Column.from_codes("shop", shop, labels), Column("y", "number", bought * 1.0)))
    settings = Settings("y", ("shop",), method="chaid", max_depth=1)
    tree = train(make_sample(table, settings), settings)
    reached = np.bincount(leaf_positions(tree, table))[1:]
    assert reached.tolist() == [leaf.rows for leaf in tree.leaves]
    assert not any({"shop 0", "shop 1"} <= set(group) for group in tree.root.split.groups)
