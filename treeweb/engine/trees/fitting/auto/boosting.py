"""Gradient boosting that tells what to expect of each row, for one tree to learn from."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
lazy from scipy.special import expit, logit

from treeweb.engine.progress import Progress
from treeweb.engine.splits.flat import FlatTree, cells_of
from treeweb.engine.splits.kernels.structures import TWO_GROUPS
from treeweb.engine.splits.policy import make_policy, split_kinds
from treeweb.engine.splits.sample import Sample
from treeweb.engine.threads import parallel_map
from treeweb.engine.trees.fitting.growth import grow_tree
from treeweb.engine.trees.fitting.tuning import Fold, make_folds

_FOLDS = 4
_ROUNDS, _PATIENCE = 40, 6
_LEARNING_RATE = 0.3
_DEPTH, _MIN_LEAF = 4, 5
_ROW_SHARE, _COLUMN_SHARE = 0.5, 0.5
_L2_PENALTY = 5.0
_MDL_PENALTY = 0.25

# A tree, and what each of its nodes adds to the score.
_Stage = tuple[FlatTree, np.ndarray]


class Objective(NamedTuple):
    """How the scores that the stages add up stand to the expected values, and what they lose."""

    score: Callable[[float], float]
    expected: Callable[[np.ndarray], np.ndarray]
    curvature: Callable[[np.ndarray], np.ndarray]  # of the loss, at these expected values
    loss: Callable[[np.ndarray, np.ndarray], np.ndarray]  # of actual values and scores


SQUARED_ERROR = Objective(float, np.asarray, np.ones_like, lambda y, score: (y - score) ** 2)
LOG_LOSS = Objective(
    lambda rate: logit(rate),
    lambda log_odds: expit(log_odds),
    lambda chance: np.maximum(chance * (1 - chance), 1e-9),
    lambda y, log_odds: np.logaddexp(0, (1 - 2 * y) * log_odds),
)


class HeldOut(NamedTuple):
    """The tested cases, each with what the model that did not learn from it expected."""

    actual: np.ndarray
    expected: np.ndarray
    weights: np.ndarray


@dataclass(frozen=True, eq=False)
class Boosting:
    """The mean of one model for each fold."""

    objective: Objective
    start: float
    stages: list[_Stage]
    models: int
    held_out: HeldOut

    def predict(self, cells: np.ndarray) -> np.ndarray:
        """For each row of `cells_of`."""

        def total(stages: list[_Stage]) -> np.ndarray:
            steps = (values[tree.leaves_at(cells)] for tree, values in stages)
            return sum(steps, np.zeros(cells.shape[1]))

        totals = parallel_map(total, [self.stages[part::_FOLDS] for part in range(_FOLDS)])
        return self.objective.expected(self.start + np.sum(totals, axis=0) / self.models)


def boost(sample: Sample, objective: Objective, progress: Progress) -> Boosting:
    """On all rows of a sample of a number, which for LOG_LOSS is 0 or 1."""
    rows, y = sample.train_rows, sample.number
    assert y is not None
    start = objective.score(float(np.average(y, weights=sample.row_weights)))
    cells = cells_of(sample.inputs, range(len(sample.columns)), rows)
    folds = make_folds(sample, rows, _FOLDS)
    models = parallel_map(lambda f: _boost_fold(f, y, cells, objective, start), folds, progress)
    stages = [each for own, _ in models for each in own]
    held_out = HeldOut(*map(np.concatenate, zip(*(tested for _, tested in models), strict=True)))
    return Boosting(objective, start, stages, len(folds), held_out)


def _boost_fold(
    fold: Fold, y: np.ndarray, cells: np.ndarray, objective: Objective, start: float
) -> tuple[list[_Stage], HeldOut]:
    """The stages up to the one that does best on the held-out rows. Each is a Newton step."""
    sample, rows, tested = fold.sample, fold.rows, fold.test_rows
    random, test_weights = np.random.default_rng(tested[0]), fold.test_sample.weights_of(tested)
    weights = np.bincount(rows, sample.weights_of(rows), len(y))
    policy = make_policy(
        split_kinds(sample.inputs, TWO_GROUPS),
        np.ones(sample.width),
        mdl_penalty=_MDL_PENALTY,
        min_leaf=_MIN_LEAF,
        max_depth=_DEPTH,
    )._replace(max_features=_COLUMN_SHARE)
    stages: list[_Stage] = []
    scores = np.full(len(y), start)
    best = np.inf, 0, scores
    for number in range(_ROUNDS + 1):
        loss = (objective.loss(y[tested], scores[tested]) * test_weights).sum()
        best = min(best, (loss, number, scores), key=lambda each: each[0])
        if number in (_ROUNDS, best[1] + _PATIENCE):
            break
        expected = objective.expected(scores)
        errors, curvature = y - expected, objective.curvature(expected)
        drawn = rows[random.random(len(rows)) < _ROW_SHARE]
        own_policy = policy._replace(seed=int(random.integers(1 << 62)))
        tree = grow_tree(sample.with_number(errors), drawn, own_policy)
        leaves = tree.leaves_at(cells)
        pull, resistance = (
            np.bincount(leaves, a * weights, len(tree)) for a in (errors, curvature)
        )
        stages.append((tree, _LEARNING_RATE * pull / (resistance + _L2_PENALTY)))
        scores = scores + stages[-1][1][leaves]
    return stages[: best[1]], HeldOut(y[tested], objective.expected(best[2][tested]), test_weights)
