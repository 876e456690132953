"""How many rules are worth reading."""

from collections.abc import Sequence

import numpy as np

from treeweb.engine.trees.tuning import Curve, Trial

# What a rule more costs, on a log scale. Cross-validation on few rows is noisy, so more is asked.
_THRIFT = (0.006, 0.022)
_FEW_ROWS = 2000
_DEVIATIONS = 2.5


def _beats_chance(confusion: np.ndarray) -> bool:
    """Whether predicted and actual classes agree more than luck explains: a test of kappa."""
    rows = confusion.sum()
    actual, predicted = confusion.sum(axis=1) / rows, confusion.sum(axis=0) / rows
    lucky = actual @ predicted
    variance = (lucky + lucky**2 - (actual * predicted) @ (actual + predicted)) / rows
    return bool(confusion.trace() / rows - lucky > _DEVIATIONS * np.sqrt(max(variance, 1e-18)))


def worthwhile_price(curve: Curve, trials: Sequence[Trial], rows: int) -> float:
    """The root of the loss makes a point of accuracy worth more rules at 99% than at 70%."""
    thrift = np.clip(_THRIFT[1] * np.sqrt(_FEW_ROWS / rows), *_THRIFT)
    score = 2 * np.sqrt(np.maximum(curve.loss, 0)) + thrift * np.log(curve.leaves)
    price = float(curve.prices[score.argmin()])
    confusion = np.sum([trial.confusion(price) for trial in trials], axis=0)
    return price if _beats_chance(confusion) else np.inf
