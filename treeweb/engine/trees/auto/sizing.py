"""How many rules are worth reading."""

from collections.abc import Sequence

import numpy as np

from treeweb.engine.trees.task import Task
from treeweb.engine.trees.tuning import Curve, Trial

# What a rule more costs, on a log scale. Cross-validation on few rows is noisy, so more is asked.
_THRIFT = (0.006, 0.022)
_FEW_ROWS = 2000


def _beats_chance(confusion: np.ndarray, leaves: int) -> bool:
    """Whether predicted and actual classes agree more than luck explains: a test of kappa.

    The more rules there are to read, the more evidence is asked.
    """
    deviations = 2.3 + 0.5 * np.log(leaves)
    rows = confusion.sum()
    actual, predicted = confusion.sum(axis=1) / rows, confusion.sum(axis=0) / rows
    lucky = actual @ predicted
    variance = (lucky + lucky**2 - (actual * predicted) @ (actual + predicted)) / rows
    return bool(confusion.trace() / rows - lucky > deviations * np.sqrt(max(variance, 1e-18)))


def worthwhile_price(curve: Curve, trials: Sequence[Trial], task: Task) -> float:
    """The root of the loss makes a point of accuracy worth more rules at 99% than at 70%."""
    rows, classes = len(task.rows), len(task.sample.classes)
    design_effect = task.sample.design_effect(task.rows)
    thrift = np.clip(_THRIFT[1] * np.sqrt(_FEW_ROWS * design_effect / rows), *_THRIFT)
    score = 2 * np.sqrt(np.maximum(curve.loss, 0)) + thrift * np.log(curve.leaves)
    while (leaves := int(curve.leaves[rung := score.argmin()])) > 1:
        price = float(curve.prices[rung])
        confusion = np.sum([trial.confusion(price, classes) for trial in trials], axis=0)
        if _beats_chance(confusion / design_effect, leaves):
            return price
        score[curve.leaves > leaves / 2] = np.inf
    return np.inf
