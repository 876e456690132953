import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

from tests.weighted import by_age, leaf_of, loans, written_out
from treeweb.engine.exports.charts.quality import gains_chart, predicted_chart
from treeweb.engine.trees.quality import wording
from treeweb.engine.trees.quality.evaluation import stored_evaluation
from treeweb.engine.trees.quality.number_evaluation import NumberEvaluation
from treeweb.engine.trees.quality.ranking import number_curve, outcome_ranking

WEIGHTINGS = [{}, {"weight": "count"}, {"sampling_weight": "wgt"}]


def set_aside(tree, sample):
    """The set-aside rows, their leaves and their weights."""
    rows = sample.aside_rows
    leaves = [tree.leaves[place] for place in leaf_of(sample, rows)]
    return rows, leaves, None if sample.row_weights is None else sample.row_weights[rows]


@pytest.mark.parametrize("shift", [0, 1e12])
@pytest.mark.parametrize("weighting", WEIGHTINGS)
def test_a_numbers_errors_equal_scikit_learns(weighting, shift):
    tree, sample = by_age(loans(shift=shift), "spend", set_aside=0.4, **weighting)
    rows, leaves, weights = set_aside(tree, sample)
    actual, predicted = sample.number[rows], np.array([*map(tree.target.prediction, leaves)])
    pair = actual - shift, predicted - shift
    by_row = NumberEvaluation.of_rows(tree, "file", predicted, actual, weights, None)
    for ours in stored_evaluation(tree), by_row:
        error = metrics.root_mean_squared_error(*pair, sample_weight=weights)
        assert ours.typical_error == pytest.approx(error)
        assert ours.r2 == pytest.approx(metrics.r2_score(*pair, sample_weight=weights), abs=1e-5)
        assert ours.mean - shift == pytest.approx(np.average(pair[0], weights=weights), abs=1e-3)


def test_beating_the_mean_is_a_paired_t_test():
    verdicts = []
    for seed in range(40):
        tree, sample = by_age(loans(seed, rows=450), "spend", set_aside=0.5)
        rows, leaves, _weights = set_aside(tree, sample)
        actual, predicted = sample.number[rows], [*map(tree.target.prediction, leaves)]
        test = stats.ttest_rel((actual - actual.mean()) ** 2, (actual - predicted) ** 2)
        evaluation = stored_evaluation(tree)
        assert evaluation.beats_baseline == (test.pvalue < 0.05 and test.statistic > 0)
        assert ("That is better" in wording.verdict(tree, evaluation)) == evaluation.beats_baseline
        verdicts.append(evaluation.beats_baseline)
    assert 5 < sum(verdicts) < 35


def test_a_file_whose_values_have_risen_is_told_so():
    tree, _ = by_age(loans(), "spend")
    actual, predicted = loans(1)["spend"].data, np.full(400, tree.target.value(tree.root))
    same, risen = (
        NumberEvaluation.of_rows(tree, "file", predicted, actual + rise, None, None)
        for rise in (0, 30)
    )
    assert "On average" not in wording.verdict(tree, same)
    assert f"{(actual + 30 - predicted).mean():.1f} too low" in wording.verdict(tree, risen)


@pytest.mark.parametrize("weighting", [*WEIGHTINGS, {"true_rate": 0.02, "true_rate_of": "hỏng"}])
def test_weighted_class_metrics_equal_scikit_learns(weighting):
    tree, sample = by_age(loans(), "status", set_aside=0.4, **weighting)
    rows, leaves, weights = set_aside(tree, sample)
    pair, weighted = (sample.y[rows], [leaf.label for leaf in leaves]), {"sample_weight": weights}
    ours = stored_evaluation(tree)
    assert ours.real_rows == len(rows)
    assert ours.accuracy == pytest.approx(metrics.accuracy_score(*pair, **weighted))
    assert ours.balanced_accuracy == pytest.approx(
        metrics.balanced_accuracy_score(*pair, **weighted)
    )
    np.testing.assert_allclose(ours.confusion, metrics.confusion_matrix(*pair, **weighted))
    auc = metrics.roc_auc_score(pair[0], [*map(tree.target.value, leaves)], **weighted)
    assert outcome_ranking(tree, ours).auc == pytest.approx(auc)


def test_a_true_rate_takes_nothing_from_the_evidence_that_a_tree_ranks():
    tree, _ = by_age(loans(), "status", set_aside=0.4, true_rate=0.001, true_rate_of="hỏng")
    ranking = outcome_ranking(tree, stored_evaluation(tree))
    assert ranking.found[-1] < 1 and ranking.beats_chance


def figures(tree):
    evaluation = stored_evaluation(tree)
    if tree.number:
        tenths = [band.rate for band in number_curve(evaluation).tenths()]
        return [evaluation.r2, evaluation.typical_error, evaluation.effective_rows, *tenths]
    ranking = outcome_ranking(tree, evaluation)
    return [*evaluation.interval, ranking.auc, *ranking.interval(ranking.steps()[0])]


@pytest.mark.parametrize("target", ["spend", "status"])
def test_counts_equal_the_table_written_out_and_scaled_weights_change_nothing(target):
    counted, _ = by_age(loans(), target, set_aside=0.3, weight="count")
    assert figures(counted) == pytest.approx(
        figures(by_age(written_out(loans()), target, set_aside=0.3)[0])
    )
    small, large = (
        by_age(loans(scale=scale), target, set_aside=0.3, sampling_weight="wgt")[0]
        for scale in (1e-5, 1e4)
    )
    assert figures(small) == pytest.approx(figures(large))
    assert wording.verdict(small, stored_evaluation(small)) == wording.verdict(
        large, stored_evaluation(large)
    )


def test_a_numbers_charts_are_drawn():
    evaluation = stored_evaluation(by_age(loans(), "spend", set_aside=0.3)[0])
    assert "Actual mean" in predicted_chart(evaluation).svg()
    assert "Share of “spend”" in gains_chart(number_curve(evaluation)).svg()
