import numpy as np
import pytest
from msgspec.structs import replace
from sklearn import metrics

from tests.weighted import by_age, loan_settings, loans, written_out
from treeweb.engine.scoring.comparison import compare_methods, compare_trees
from treeweb.engine.tables.conditions import Condition
from treeweb.engine.tables.steps import FilterRows
from treeweb.engine.tables.table import Column, Table
from treeweb.engine.trees.quality.cross_validation import cross_validate
from treeweb.engine.trees.quality.evaluation import stored_evaluation
from treeweb.engine.trees.quality.ranking import rank
from treeweb.engine.trees.sampling import make_sample
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.training import bare_root, train

x, noise, flip = np.random.default_rng(0).random((3, 400))
TABLE = Table(
    (
        Column("x", "number", x),
        Column("noise", "number", noise),
        Column.from_codes("y", (x > 0.5) ^ (flip < 0.1), ("no", "yes")),
    )
)


def tree(column="x", **choices):
    settings = Settings("y", (column,), method="c45", **choices)
    return train(make_sample(TABLE, settings), settings)


def test_trees_meet_on_the_rows_that_all_of_them_set_aside():
    good, poor = tree(set_aside=0.25), tree("noise", set_aside=0.5)
    comparison = compare_trees(TABLE, [poor, good, good])
    assert (comparison.source, comparison.rows) == ("set-aside", sum(good.root.aside_sums))
    assert [entry.standing for entry in comparison.entries] == ["behind", "best", "level"]
    assert comparison.entries[1].accuracy == pytest.approx(stored_evaluation(good).accuracy)


def test_a_tree_that_learned_from_every_row_makes_it_a_cross_validation():
    whole = tree()
    comparison = compare_trees(TABLE, [tree(set_aside=0.25), whole])
    expected = cross_validate(make_sample(TABLE, whole.settings), whole.settings).evaluation
    assert (comparison.source, comparison.rows) == ("cross-validation", 400)
    assert comparison.entries[1].accuracy == pytest.approx(expected.accuracy)
    assert comparison.entries[1].mean_recall == pytest.approx(expected.balanced_accuracy)


@pytest.mark.parametrize(
    ("first", "second", "problem"),
    [
        ({"set_aside": 0.25}, {}, "learned from the rows of this test"),
        ({"set_aside": 0.25}, {"steps": (FilterRows(Condition("noise", low=0.5)),)}, "filtered"),
    ],
)
def test_a_tree_that_cannot_take_the_test_gets_no_figure(first, second, problem):
    comparison = compare_trees(TABLE, [replace(tree(**first), hand_edited=True), tree(**second)])
    assert [entry.standing for entry in comparison.entries] == ["best", None]
    assert problem in str(comparison.entries[1].problem)


def test_an_edited_tree_is_not_cross_validated():
    comparison = compare_trees(TABLE, [replace(tree(), hand_edited=True), tree()])
    assert "edited by hand" in str(comparison.entries[0].problem)


def test_the_first_trees_costs_decide_the_standing():
    costly, plain = tree(set_aside=0.5, costs={"yes": {"no": 100.0}}), tree(set_aside=0.5)
    by_cost, by_accuracy = (
        compare_trees(TABLE, pair) for pair in ([costly, plain], [plain, costly])
    )
    assert by_cost.by_cost and not by_accuracy.by_cost
    assert by_cost.entries[0].standing == by_accuracy.entries[0].standing == "best"


def test_every_method_is_tried():
    settings = Settings("y", ("x", "noise"), set_aside=0.25, max_rules=1)
    comparison = compare_methods(make_sample(TABLE, settings), settings)
    standings = {entry.method: entry.standing for entry in comparison.entries}
    assert len(standings) == 6
    # With a branch for each number, ID3 has never seen any set-aside row's value.
    assert standings["id3"] == "behind" != standings["auto"]


def test_trees_of_rates_are_ranked_by_auc_though_they_predict_alike():
    x, noise, draw = np.random.default_rng(0).random((3, 4000))
    y = Column.from_codes("y", draw < np.where(x > 0.7, 0.3, 0.02), ("no", "yes"))
    table, trees = Table((Column("x", "number", x), Column("noise", "number", noise), y)), []
    for column in ("noise", "x"):
        settings = Settings("y", (column,), method="cart", max_depth=1, prune=False, set_aside=0.25)
        trees.append(train(make_sample(table, settings), settings.looking_for("yes")))
    poor, good = compare_trees(table, trees).entries
    assert (poor.standing, good.standing) == ("behind", "best")
    assert (poor.beats_guessing, good.beats_guessing) == (False, True)
    assert good.auc == pytest.approx(rank(stored_evaluation(trees[1]), 1).auc)
    assert good.interval[0] < good.auc < good.interval[1]


def test_a_cross_validated_comparison_has_the_auc_of_the_quality_page():
    rates = tree(aim="rates", outcome="yes")
    validated = cross_validate(make_sample(TABLE, rates.settings), rates.settings).evaluation
    assert compare_trees(TABLE, [rates]).entries[0].auc == pytest.approx(rank(validated, 1).auc)


def test_methods_for_a_number_are_ranked_by_weighted_error():
    settings = loan_settings("spend", set_aside=0.4, sampling_weight="wgt")
    sample = make_sample(loans(rows=1500), settings)
    comparison = compare_methods(sample, settings)
    assert {entry.method for entry in comparison.entries} == {"auto", "cart", "chaid"}
    for entry in comparison.entries:
        own = stored_evaluation(train(sample, replace(settings, method=entry.method)))
        assert (entry.error, entry.r2) == pytest.approx((own.typical_error, own.r2))
        assert entry.interval[0] < entry.error < entry.interval[1]
    best = min(comparison.entries, key=lambda entry: entry.error)
    assert best.standing == "best" and comparison.baseline == pytest.approx(own.baseline_error)


@pytest.mark.parametrize("target", ["spend", "status"])
def test_a_comparison_of_counts_equals_that_of_the_table_written_out(target):
    def entries(table, **weighting):
        good, sample = by_age(table, target, set_aside=0.3, **weighting)
        found = compare_trees(table, [bare_root(sample, good.settings), good]).entries
        return [(e.standing, e.beats_guessing, e.auc, e.error, *e.interval) for e in found]

    counted, full = entries(loans(rows=900), weight="count"), entries(written_out(loans(rows=900)))
    assert counted == [pytest.approx(entry) for entry in full]
    assert [entry[0] for entry in counted] == ["behind", "best"]
    small, large = (entries(loans(scale=s), sampling_weight="wgt") for s in (1e-4, 1e5))
    assert small == [pytest.approx(entry) for entry in large]


@pytest.mark.parametrize("target", ["spend", "status"])
def test_cross_validation_deals_out_the_cases_of_a_table_of_counts(target):
    table = loans(rows=150)
    settings = loan_settings(target, method="cart", max_depth=2, prune=False, weight="count")
    sample = make_sample(table, settings)
    trial, counts = cross_validate(sample, settings), table["count"].data
    cases = trial.weights.frequencies
    assert len(trial.rows) > 150 and (np.bincount(trial.rows, cases) == counts).all()
    assert (trial.evaluation.real_rows, trial.evaluation.rows) == (150, counts.sum())
    if target == "spend":
        r2 = metrics.r2_score(sample.number[trial.rows], trial.predicted, sample_weight=cases)
        assert trial.evaluation.r2 == pytest.approx(r2)
    else:
        right = metrics.accuracy_score(sample.y[trial.rows], trial.predicted, sample_weight=cases)
        assert trial.evaluation.accuracy == pytest.approx(right)
