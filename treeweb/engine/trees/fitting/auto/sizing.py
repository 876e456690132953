"""How many rules are worth reading."""

import math
from collections.abc import Sequence

import numpy as np

from treeweb.engine.trees.fitting.task import Task
from treeweb.engine.trees.fitting.tuning import FoldFit, ValidationCurve

# The least and most penalty on the log of the leaves. With few rows cross-validation is noisy, so
# the penalty is at its most up to _FEW_ROWS and falls from there.
_SIZE_PENALTY = (0.006, 0.022)
_FEW_ROWS = 2000


def _beats_chance(
    actual: np.ndarray, predicted: np.ndarray, weights: np.ndarray, rows: float, leaves: int
) -> bool:
    """Whether two arrays of classes agree more than luck explains: a test of Cohen's kappa.

    They count as `rows` independent rows. The more leaves there are, the more evidence is asked.
    """
    deviations, classes = 2.3 + 0.5 * math.log(leaves), max(actual.max(), predicted.max()) + 1
    p, q = (np.bincount(y, weights, classes) / weights.sum() for y in (actual, predicted))
    lucky = p @ q
    variance = (lucky + lucky**2 - (p * q) @ (p + q)) / rows
    standard_error = math.sqrt(max(float(variance), 1e-18))
    return bool(
        np.average(actual == predicted, weights=weights) - lucky > deviations * standard_error
    )


def choose_alpha(curve: ValidationCurve, folds: Sequence[FoldFit], task: Task) -> float:
    """The alpha that best trades held-out loss against size, among the trees that beat chance."""
    design_effect = task.sample.design_effect(task.rows)
    scaled = _SIZE_PENALTY[1] * np.sqrt(
        _FEW_ROWS * design_effect / task.sample.effective_size(task.rows)
    )
    # The square root makes a point of accuracy worth more rules at 99% than at 70%.
    score = 2 * np.sqrt(np.maximum(curve.loss, 0))
    score += np.clip(scaled, *_SIZE_PENALTY) * np.log(curve.leaves)
    actual = np.concatenate([fold.actual for fold in folds])
    # Weights are normalised, so they add up to the effective size.
    weights = np.concatenate([fold.weights for fold in folds])
    while (leaves := int(curve.leaves[step := score.argmin()])) > 1:
        alpha = float(curve.alphas[step])
        predicted = np.concatenate([fold.predicted(alpha) for fold in folds])
        if _beats_chance(actual, predicted, weights, weights.sum() / design_effect, leaves):
            return alpha
        # It could be luck, so try the best of the trees of up to half its size.
        score[curve.leaves > leaves / 2] = np.inf
    return np.inf
