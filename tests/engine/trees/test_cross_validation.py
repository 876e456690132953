from typing import get_args

import numpy as np
import pytest
from sklearn import metrics

from treeweb.engine.errors import Cancelled, InputError
from treeweb.engine.splits.folds import stratified_folds
from treeweb.engine.splits.sample import Sample
from treeweb.engine.tables.table import Column, Table
from treeweb.engine.trees.prediction import predict_classes
from treeweb.engine.trees.quality.cross_validation import cross_validate
from treeweb.engine.trees.quality.evaluation import training_evaluation
from treeweb.engine.trees.quality.ranking import rank
from treeweb.engine.trees.settings import Method, Settings
from treeweb.engine.trees.training import train


def sample_of(x, y):
    columns = [Column(f"x{j}", "number", values) for j, values in enumerate(np.array(x, float).T)]
    target = Column.from_codes("y", np.array(y), "abc")
    return Sample(Table((*columns, target)), "y", [column.name for column in columns])


def settings_for(sample, **choices):
    return Settings("y", sample.columns, **choices)


def test_each_row_is_predicted_by_a_tree_trained_without_it():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(200, 3))
    sample = sample_of(x, np.digitize(x[:, 0] + rng.normal(size=200), [-1, 1]))
    settings = settings_for(sample, method="c45")
    result = cross_validate(sample, settings)

    folds = stratified_folds(sample.y, 10, 0)
    for fold in range(10):
        tree = train(sample_of(x[folds != fold], sample.y[folds != fold]), settings)
        expected = predict_classes(tree, sample.table)[folds == fold]
        assert (result.predicted[folds == fold] == expected).all()
    expected = metrics.confusion_matrix(sample.y, result.predicted)
    assert (result.evaluation.confusion == expected).all()


def test_a_tree_that_memorised_noise_is_found_out():
    rng = np.random.default_rng(1)
    sample = sample_of(rng.normal(size=(300, 4)), rng.integers(2, size=300))
    settings = settings_for(sample, method="cart", prune=False)
    assert training_evaluation(train(sample, settings)).accuracy > 0.95
    assert not cross_validate(sample, settings).evaluation.beats_baseline


@pytest.mark.parametrize("method", get_args(Method))
def test_a_class_of_one_row_and_blank_targets(method):
    y = [0] + [1] * 6 + [2] * 6 + [-1]
    sample = sample_of([[label] for label in y], y)
    limits = {"min_samples_leaf": 1, "min_samples_split": 2, "alpha_split": 0.5}
    settings = settings_for(sample, method=method, **limits if method == "chaid" else {})
    result = cross_validate(sample, settings)
    assert result.predicted[1:].tolist() == y[1:-1]
    assert [score.hits for score in result.evaluation.class_scores] == [0, 6, 6]


def test_a_fold_may_be_left_with_a_single_class():
    sample = sample_of([[1], [2], [3], [4], [5]], [0, 1, 1, 1, 1])
    assert cross_validate(sample, settings_for(sample)).predicted[0] == 1


def test_too_few_rows_are_refused():
    sample = sample_of([[1], [2]], [0, 1])
    with pytest.raises(InputError, match="at least 4 rows"):
        cross_validate(sample, settings_for(sample))


def test_it_can_be_cancelled():
    def cancel(share):
        raise Cancelled

    sample = sample_of([[i] for i in range(8)], [0, 1] * 4)
    with pytest.raises(Cancelled):
        cross_validate(sample, settings_for(sample, method="id3"), cancel)


@pytest.mark.parametrize("found", [1, 3, 13])
def test_a_tree_that_tells_nothing_has_an_auc_of_a_half_however_rare_the_outcome(found):
    sample = sample_of(np.zeros((120, 1)), np.arange(120) < found)
    evaluation = cross_validate(sample, settings_for(sample).looking_for("b")).evaluation
    assert rank(evaluation, 1).auc == 0.5
