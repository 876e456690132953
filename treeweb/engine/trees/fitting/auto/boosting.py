"""Gradient boosting that tells what to expect of each row, for one tree to learn from."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
lazy from scipy.special import expit, logit

from treeweb.engine.progress import Progress
from treeweb.engine.splits.flat import FlatTree, cells_of
from treeweb.engine.splits.kernels.structures import TWO_GROUPS
from treeweb.engine.splits.policy import make_policy, split_kinds
from treeweb.engine.splits.sample import Sample
from treeweb.engine.splits.weights import Weights
from treeweb.engine.threads import parallel_map
from treeweb.engine.trees.fitting.growth import grow_tree
from treeweb.engine.trees.fitting.tuning import Fold, make_folds

_FOLDS = 4
_ROUNDS, _PATIENCE = 60, 8
_LEARNING_RATE = 0.2
_DEPTH, _MIN_LEAF = 4, 10
_ROW_SHARE, _COLUMN_SHARE = 0.5, 0.5
_L2_PENALTY = 5.0
_MDL_PENALTY = 0.25

# A tree, and what each of its nodes adds to the score.
_Stage = tuple[FlatTree, np.ndarray]


class _LeastSquares:
    """For a number, whose scores are the expected values themselves."""

    def score(self, mean: float) -> float:
        return mean

    def expected(self, scores: np.ndarray) -> np.ndarray:
        return scores

    def curvature(self, expected: np.ndarray) -> np.ndarray:
        return np.ones(len(expected))

    def loss(self, y: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return (y - scores) ** 2

    def to_grow_on(self, sample: Sample, errors: np.ndarray) -> Sample:
        return sample.with_number(errors)


class _LogLoss:
    """For the classes 0 and 1, whose scores are log odds."""

    def score(self, mean: float) -> float:
        return float(logit(mean))

    def expected(self, scores: np.ndarray) -> np.ndarray:
        return expit(scores)

    def curvature(self, expected: np.ndarray) -> np.ndarray:
        return expected * (1 - expected)

    def loss(self, y: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return np.logaddexp(0, (1 - 2 * y) * scores)

    def to_grow_on(self, sample: Sample, errors: np.ndarray) -> Sample:
        """With rows weighted by their errors, a node's mix of classes is its gradient. Squared
        error would instead chase single rows of a rare outcome."""
        sizes, sampling = np.abs(errors) + 1e-9, sample.weights.sampling
        sizes *= (1 if sampling is None else sampling) / sizes.max()
        return sample.with_weights(Weights(sample.weights.frequencies, sizes))


type _Objective = _LeastSquares | _LogLoss


class HeldOut(NamedTuple):
    """The tested rows, each with what the model that did not learn from it expected."""

    actual: np.ndarray
    expected: np.ndarray
    weights: np.ndarray

    @property
    def unexplained(self) -> float:
        """The share of the variance that is missed."""
        error = np.average((self.actual - self.expected) ** 2, weights=self.weights)
        return float(error / np.cov(self.actual, ddof=0, aweights=self.weights))

    @property
    def correlation(self) -> float:
        if not np.ptp(self.expected):
            return 0.0
        covariances = np.cov(self.actual, self.expected, ddof=0, aweights=self.weights)
        return float(covariances[0, 1] / np.sqrt(covariances.diagonal().prod()))


@dataclass(frozen=True, eq=False)
class Boosting:
    """The mean of one model for each of the `folds`."""

    objective: _Objective
    start: float
    folds: list[Fold]
    models: list[list[_Stage]]
    held_out: HeldOut

    def of_fold(self, fold: int) -> Boosting:
        """The model that did not learn from that fold's held-out rows."""
        return replace(self, folds=[self.folds[fold]], models=[self.models[fold]])

    def predict(self, cells: np.ndarray) -> np.ndarray:
        """For each row of `cells_of`."""

        def total(stages: list[_Stage]) -> np.ndarray:
            steps = (values[tree.leaves_at(cells)] for tree, values in stages)
            return sum(steps, np.zeros(cells.shape[1]))

        totals = parallel_map(total, self.models)
        return self.objective.expected(self.start + np.mean(totals, axis=0))


def boost(sample: Sample, progress: Progress) -> Boosting:
    """On all rows of a sample of a number about 0, or of the classes 0 and 1."""
    objective = _LogLoss() if sample.number is None else _LeastSquares()
    rows, y = sample.train_rows, sample.y.astype(float) if sample.number is None else sample.number
    start = objective.score(float(np.average(y, weights=sample.row_weights)))
    cells = cells_of(sample.inputs, range(len(sample.columns)), rows)
    folds = make_folds(sample, rows, _FOLDS)
    models = parallel_map(lambda f: _boost_fold(f, y, cells, objective, start), folds, progress)
    held_out = HeldOut(*map(np.concatenate, zip(*(tested for _, tested in models), strict=True)))
    return Boosting(objective, start, folds, [stages for stages, _ in models], held_out)


def _drawn(
    sample: Sample, rows: np.ndarray, random: np.random.Generator
) -> tuple[Sample, np.ndarray]:
    """A random share of the rows or, with frequencies, of each row's cases."""
    if sample.weights.frequencies is None:
        return sample, rows[random.random(len(rows)) < _ROW_SHARE]
    return sample.with_cases(rows, random.binomial(sample.cases_of(rows), _ROW_SHARE))


def _boost_fold(
    fold: Fold, y: np.ndarray, cells: np.ndarray, objective: _Objective, start: float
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
        own, drawn = _drawn(sample, rows, random)
        own_policy = policy._replace(seed=int(random.integers(1 << 62)))
        tree = grow_tree(objective.to_grow_on(own, errors), drawn, own_policy)
        leaves = tree.leaves_at(cells)
        pull, resistance = (
            np.bincount(leaves, a * weights, len(tree)) for a in (errors, curvature)
        )
        stages.append((tree, _LEARNING_RATE * pull / (resistance + _L2_PENALTY)))
        scores = scores + stages[-1][1][leaves]
    return stages[: best[1]], HeldOut(y[tested], objective.expected(best[2][tested]), test_weights)
