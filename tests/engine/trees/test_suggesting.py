"""The studio's suggestions and their working follow the tree's method."""

import numpy as np
import pytest
from scipy import stats

from tests.weighted import loan_settings, loans
from treeweb.engine.exports import working
from treeweb.engine.tables.table import Column, Table
from treeweb.engine.trees.editing.structure import training_rows
from treeweb.engine.trees.editing.suggesting import Search, suggest_splits
from treeweb.engine.trees.sampling import make_sample
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.training import bare_root, train

# Quinlan's fourteen days of golf.
HUMIDITY = 85, 90, 86, 96, 80, 70, 65, 95, 70, 80, 70, 90, 75, 91
WEATHER = Table(
    (
        Column.from_codes("outlook", np.array([*map(int, "22011102212001")]), ("o", "r", "s")),
        Column("humidity", "number", np.array(HUMIDITY, dtype=float)),
        Column.from_codes("windy", np.array([*map(int, "01000110001101")]), ("no", "yes")),
        Column.from_codes("play", np.array([*map(int, "00111010111110")]), ("no", "yes")),
    )
)


def mixed_table(seed):
    rng = np.random.default_rng(seed)
    x, few, town = rng.normal(size=500), rng.integers(4, size=500), rng.integers(5, size=500)
    y = (x + (town % 2) + few / 3 + rng.normal(size=500)).clip(0, 2).astype(int)
    x[rng.random(500) < 0.1 * (seed % 2)] = np.nan
    return Table(
        (
            Column("x", "number", x.round(1)),
            Column("few", "number", few.astype(float)),
            Column.from_codes("town", town, tuple("ABCDE")),
            Column.from_codes("flag", rng.integers(2, size=500), ("a", "b")),
            Column("weight", "number", rng.integers(1, 4, size=500).astype(float)),
            Column.from_codes("y", y, ("p", "q", "r")),
        )
    )


def lines(steps):
    parts = [part for step in steps for part in step.parts]
    formulas = [
        f"{p.name} = {' '.join(p.terms)} = {p.result}" for p in parts if p.kind == "formula"
    ]
    rows = [" | ".join(row) for p in parts if p.kind == "table" for row in p.rows]
    return "\n".join([*formulas, *rows, *(p.text for p in parts if p.kind == "words")])


@pytest.mark.parametrize("method", ["id3", "threshold-id3", "c45", "cart", "chaid"])
@pytest.mark.parametrize(
    ("seed", "weights"),
    [(0, {}), (1, {}), (2, {"weight": "weight"}), (3, {"sampling_weight": "weight"})],
)
def test_the_first_suggestion_is_the_split_that_the_method_took(method, seed, weights):
    small = {"min_samples_leaf": 15, "min_samples_split": 30} if method == "chaid" else {}
    columns = ("x", "few", "town", "flag")
    settings = Settings("y", columns, method=method, prune=False, max_depth=4, **small, **weights)
    sample = make_sample(mixed_table(seed), settings)
    tree = train(sample, settings)
    inner = [node for node in tree.nodes if node.split][:25]
    assert len(inner) > 1
    for node in inner:
        rows = training_rows(tree, sample, node.id)
        assert suggest_splits(sample, rows, Search.of(tree))[0].split == node.split


def test_the_working_of_c45_has_its_correction_and_its_average():
    settings = Settings("play", ("outlook", "humidity", "windy"), method="c45")
    sample = make_sample(WEATHER, settings)
    tree = train(sample, settings)
    ranked = suggest_splits(sample, sample.train_rows, Search.of(tree))
    assert [each.split.column for each in ranked] == ["outlook", "windy", "humidity"]
    assert "Gain ratio = 0.2467 / 1.5774 = 0.1564" in lines(
        working.split_steps(tree, ranked[0], "ratio")
    )
    assert "0.1518 − log₂(9)/14 = -0.0746" in lines(working.split_steps(tree, ranked[2], "ratio"))
    choice = lines([working.choice_step(tree, ranked, "ratio")])
    assert "Average gain =  = 0.1474" in choice
    assert "windy | 0.0481 | No | 0.0488" in choice

    [sunny] = (node for node in tree.nodes if node.split and node.split.column == "humidity")
    cut = working.cut_step(
        tree, sample, training_rows(tree, sample, sunny.id), sunny.split, "ratio"
    )
    assert "“< 80” in another way: “≤ 70”, “≤ 75”, “≤ 77.5”." in lines([cut])


@pytest.mark.parametrize("target", ["status", "spend"])
def test_a_test_is_that_of_scipy_times_the_ways_to_cut(target):
    settings = loan_settings(target)
    sample = make_sample(loans(), settings)
    search = Search.of(bare_root(sample, settings), "binary", "test")
    best = suggest_splits(sample, sample.train_rows, search)[0]
    age = sample.table["age"].data
    low = age < best.split.cuts[0]
    if target == "spend":
        p = stats.f_oneway(sample.number[low], sample.number[~low]).pvalue
    else:
        p = stats.chi2_contingency(stats.contingency.crosstab(low, sample.y).count, False).pvalue
    assert best.log_p == pytest.approx(np.log(p * (len(set(age)) - 1)))


@pytest.mark.parametrize("style", ["binary", "grouped"])
@pytest.mark.parametrize("weights", [{}, {"weight": "count"}, {"sampling_weight": "wgt"}])
@pytest.mark.parametrize("target", ["status", "spend"])
def test_only_a_related_column_gains_beyond_luck(target, weights, style):
    settings = loan_settings(target, **weights)
    sample = make_sample(loans(rows=2000, scale=1e-3), settings)
    search = Search.of(bare_root(sample, settings), style)
    first, second = suggest_splits(sample, sample.train_rows, search)
    assert (first.split.column, first.lasting_gain > 0) == ("age", True)
    # Counted cases are taken to be independent, though these are copies of their rows.
    assert second.lasting_gain < (0.01 if "weight" in weights else 1e-9)
    assert [each.rows for each in first.totals] == [
        each.rows for each in sample.branch_totals(first.split, sample.train_rows)
    ]


def test_one_huge_value_gets_no_branch_of_its_own():
    x = np.arange(1000.0)
    claims = np.where(x == 999, 1e6, x % 7)
    settings = Settings("claim", ("x",), aim="number")
    sample = make_sample(
        Table((Column("x", "number", x), Column("claim", "number", claims))), settings
    )
    [best] = suggest_splits(sample, sample.train_rows, Search.of(bare_root(sample, settings)))
    assert min(each.rows for each in best.totals) == 50
