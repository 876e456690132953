"""How near a tree's predictions of a number come, worked out from each leaf's mean and spread."""

import math
from functools import cached_property

import numpy as np

from treeweb.engine.splits.totals import Totals
from treeweb.engine.tables.units import Unit
from treeweb.engine.trees.quality.empty_leaves import nearest_with_rows
from treeweb.engine.trees.quality.intervals import student_95
from treeweb.engine.trees.quality.tested_rows import BaseEvaluation, Source, Weighting
from treeweb.engine.trees.target import NumberTarget, number
from treeweb.engine.trees.tree import Tree

# As a share of the typical error.
_LEAST_BIAS = 0.2


class NumberEvaluation(BaseEvaluation, frozen=True):
    """Rows with a known value of `name`, by the leaf they reached; the leaves may be of many trees.

    Each of `leaves` is a prediction, then the tested rows' weight, their mean, and the weighted sum
    of their squared distances from that mean. `is_amount` is as in `NumberInfo`.
    """

    name: str
    unit: Unit
    is_amount: bool
    leaves: list[tuple[float, float, float, float]]

    @classmethod
    def of_leaves(
        cls,
        tree: Tree,
        target: NumberTarget,
        source: Source,
        tested: list[Totals],
        weighting: Weighting | None,
    ) -> NumberEvaluation:
        figures = [(target.size(t), target.value(t), target.squared_error(t)) for t in tested]
        return cls._of(tree, source, leaf_predictions(tree), np.array(figures).T, weighting)

    @classmethod
    def of_rows(
        cls,
        tree: Tree,
        source: Source,
        predicted: np.ndarray,
        actual: np.ndarray,
        weights: np.ndarray | None,
        weighting: Weighting | None,
    ) -> NumberEvaluation:
        """From each row's prediction and value. Rows with one prediction are kept as one leaf."""
        predictions, first, leaf = np.unique(predicted, return_index=True, return_inverse=True)
        weights = np.ones(len(actual)) if weights is None else weights
        sizes = np.bincount(leaf, weights)
        # About one of the leaf's own values, so that equal values have no spread at all.
        distances = actual - actual[first][leaf]
        shifts = np.bincount(leaf, weights * distances) / sizes
        squares = np.bincount(leaf, weights * (distances - shifts[leaf]) ** 2)
        figures = np.stack([sizes, actual[first] + shifts, squares])
        return cls._of(tree, source, predictions, figures, weighting, number.is_amount(actual))

    @classmethod
    def _of(
        cls,
        tree: Tree,
        source: Source,
        predictions: np.ndarray,
        figures: np.ndarray,
        weighting: Weighting | None,
        is_amount: bool = True,
    ) -> NumberEvaluation:
        assert tree.number is not None
        reached = np.vstack([predictions, figures]).T[figures[0] > 0]
        return cls(
            tree.target.caption,
            tree.number.unit,
            is_amount and tree.number.is_amount,
            list(map(tuple, reached.tolist())),
            source=source,
            group=tree.settings.group or "",
            chosen_by=tree.settings.test_rows.column if tree.settings.test_rows else "",
            design_effect=tree.design_effect,
            weighting=weighting,
        )

    @cached_property
    def by_leaf(self) -> np.ndarray:
        """`leaves` as an array of shape (4, leaves)."""
        return np.array(self.leaves).T

    @cached_property
    def rows(self) -> float:
        return float(self.by_leaf[1].sum())

    @property
    def effective_rows(self) -> float:
        return self.rows / self.effect()

    @cached_property
    def mean(self) -> float:
        """That of the tested rows, which is the best single guess."""
        means = self.by_leaf[2]
        return float(means[0] + self._average(means - means[0]))

    @property
    def has_total(self) -> bool:
        return self.is_amount and self.mean > 0

    def _average(self, by_leaf: np.ndarray) -> float:
        return float(self.by_leaf[1] @ by_leaf / self.rows)

    def _error(self, guesses: np.ndarray | float) -> float:
        _predicted, sizes, means, squares = self.by_leaf
        return math.sqrt(self._average(squares / sizes + (means - guesses) ** 2))

    @property
    def typical_error(self) -> float:
        """The root of the mean squared error."""
        return self._error(self.by_leaf[0])

    @cached_property
    def baseline_error(self) -> float:
        """That of always guessing the mean."""
        return self._error(self.mean)

    @property
    def r2(self) -> float | None:
        """The share of the variance that is explained. None where all values are equal."""
        return 1 - (self.typical_error / self.baseline_error) ** 2 if self.baseline_error else None

    @property
    def bias(self) -> float:
        """By how much the predictions are too high on average."""
        return self._average(self.by_leaf[0] - self.by_leaf[2])

    @property
    def is_biased(self) -> bool:
        """Whether a file's bias is beyond chance, and large enough to matter."""
        margin = student_95(self.effective_rows - 1) / math.sqrt(self.effective_rows)
        least = max(margin, _LEAST_BIAS) * self.typical_error
        return self.source == "file" and abs(self.bias) > least

    @cached_property
    def _advantage(self) -> tuple[float, float]:
        """The squared error saved on a row against guessing the mean, and its 95% margin."""
        predicted, sizes, means, squares = self.by_leaf
        # Within a leaf the saving is linear in the row's value, so its spread is known too.
        step = (predicted - self.mean) / (self.baseline_error or 1)
        saved = step * ((means - predicted) + (means - self.mean))
        average, freedom = self._average(saved), self.effective_rows - 1
        variance = self._average((saved - average) ** 2 + 4 * step**2 * squares / sizes)
        margin = student_95(freedom) * math.sqrt(variance / freedom) if freedom > 0 else math.inf
        return average, margin

    @property
    def beats_baseline(self) -> bool:
        """By a paired test of the rows' squared errors."""
        return self.is_test and self._advantage[0] > self._advantage[1]

    @property
    def trails_baseline(self) -> bool:
        return self.is_test and -self._advantage[0] > self._advantage[1]

    def text(self, value: float) -> str:
        return self.unit.text(value, 10 * self.baseline_error or None)

    def distance_text(self, distance: float) -> str:
        return self.unit.distance_text(distance)


def leaf_predictions(tree: Tree) -> np.ndarray:
    """For each of a number tree's leaves."""
    known = (nearest_with_rows(tree, leaf.id) for leaf in tree.leaves)
    return np.array(list(map(tree.target.prediction, known)), dtype=float)
