"""What mistakes cost: the one place where a node's sums become a prediction and a loss."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from treeweb.engine.errors import InputError
from treeweb.engine.splits.flat import FlatTree
from treeweb.engine.splits.measures import means, squared_error
from treeweb.engine.splits.sample import Sample
from treeweb.engine.tables.values import listed
from treeweb.engine.trees.settings import Settings

_TIE = 1e-9


@dataclass(frozen=True, eq=False)
class LossMatrix:
    """`matrix[actual, predicted]`, scaled so that the average row weighs 1."""

    matrix: np.ndarray

    @cached_property
    def class_weights(self) -> np.ndarray:
        """What a row of each class counts for in growth: its average cost of being mistaken."""
        if len(self.matrix) < 2:
            return np.ones(len(self.matrix))
        return self.matrix.sum(axis=1) / (len(self.matrix) - 1)

    @cached_property
    def _by_class_alone(self) -> bool:
        mistaken = 1 - np.eye(len(self.matrix))
        return bool(np.allclose(self.matrix, self.class_weights[:, None] * mistaken))

    def of_each_label(self, sums: np.ndarray) -> np.ndarray:
        """The loss of predicting each class. Both arrays are (..., classes)."""
        if not self._by_class_alone:
            return sums @ self.matrix
        # The same, without a step for every pair of classes.
        weighted = sums * self.class_weights
        return np.subtract(weighted.sum(axis=-1, keepdims=True), weighted, out=weighted)

    def as_leaf(self, tree: FlatTree) -> np.ndarray:
        """Each node's loss on its own rows, if it were a leaf."""
        return self.of_each_label(tree.sums).min(axis=1)

    def _cheapest(self, sums: np.ndarray) -> np.ndarray:
        losses = self.of_each_label(sums)
        return losses <= losses.min(axis=-1, keepdims=True) * (1 + _TIE)

    def label(self, sums: Sequence[float] | np.ndarray, parent_label: int | None) -> int:
        """The class that costs least; in a tie, the parent's."""
        cheapest = self._cheapest(np.asarray(sums))
        if parent_label is not None and cheapest[parent_label]:
            return parent_label
        return int(cheapest.argmax())

    def labels(self, tree: FlatTree, parent_label: int | None = None) -> np.ndarray:
        """`label` for every node."""
        cheapest = self._cheapest(tree.sums)
        first = cheapest.argmax(axis=1)
        labels = first.copy()
        labels[0] = self.label(tree.sums[0], parent_label)
        tied = np.flatnonzero(cheapest[1:].sum(axis=1) > 1) + 1
        # Each round hands labels one level further down a chain of tied nodes.
        while True:
            inherited = labels[tree.parents[tied]]
            settled = np.where(cheapest[tied, inherited], inherited, first[tied])
            if np.array_equal(settled, labels[tied]):
                return labels
            labels[tied] = settled

    def predictions(self, tree: FlatTree) -> np.ndarray:
        return self.labels(tree)

    def actual(self, sample: Sample, rows: np.ndarray) -> np.ndarray:
        return sample.y[rows].astype(int)

    def of_rows(self, actual: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        return self.matrix[actual, predicted]


@dataclass(frozen=True, eq=False)
class SquaredError:
    """For a number, in units of its `variance`: guessing the mean loses 1 on the average row.

    Values and predictions are distances from the sample's offset.
    """

    variance: float

    @property
    def class_weights(self) -> np.ndarray:
        return np.ones(3)

    def as_leaf(self, tree: FlatTree) -> np.ndarray:
        """What each node would lose as a leaf, beyond the loss of the leaves below it.

        It comes from the means alone, which keep more digits than the sums of squares.
        """
        mean, parents = means(tree.sums), tree.parents[1:]
        between = tree.sums[1:, 0] * (mean[1:] - mean[parents]) ** 2
        return tree.added_up(np.bincount(parents, between, len(tree))) / self.variance

    def labels(self, tree: FlatTree, parent_label: int | None = None) -> np.ndarray:
        return np.zeros(len(tree), dtype=int)

    def predictions(self, tree: FlatTree) -> np.ndarray:
        return means(tree.sums)

    def actual(self, sample: Sample, rows: np.ndarray) -> np.ndarray:
        assert sample.number is not None
        return sample.number[rows] - sample.offset

    def of_rows(self, actual: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        return (actual - predicted) ** 2 / self.variance


type Loss = LossMatrix | SquaredError


def loss_for(sample: Sample, rows: np.ndarray, settings: Settings) -> Loss:
    """For a tree that is grown on these rows."""
    if sample.number is None:
        return loss_matrix(settings, sample.classes, sample.train_sums)
    sums = sample.sums(rows)
    return SquaredError(float(squared_error(sums) / (sums[0] or 1)) or 1.0)


def _checked(value: float) -> float:
    if not math.isfinite(value) or value < 0:
        raise InputError("A weight or a cost must be a number of 0 or more.")
    return value


def refuse_unknown_classes(settings: Settings, classes: Sequence[str]) -> None:
    """For settings that a user wrote. `loss_matrix` ignores them: a fold may lack a class."""
    named = [*settings.class_weight] if isinstance(settings.class_weight, dict) else []
    for actual, row in (settings.costs or {}).items():
        named += [actual, *row]
    named += [settings.outcome] if settings.outcome else []
    for label in named:
        refuse_unknown_class(label, classes)


def refuse_unknown_class(label: str, classes: Sequence[str]) -> None:
    if label not in classes:
        raise InputError(
            "The target has no class “%(label)s”. Its classes are: %(classes)s.",
            label=label,
            classes=listed(classes, 30),
        )


def loss_matrix(settings: Settings, classes: Sequence[str], counts: np.ndarray) -> LossMatrix:
    """`counts` are the classes' weights in the whole training sample."""
    losses = 1 - np.eye(len(classes))
    if not settings.costs and not settings.class_weight:
        return LossMatrix(losses)
    # A class with no rows counts as the smallest there can be.
    counts = np.where(counts > 0, counts, np.min(counts[counts > 0], initial=1))
    index = {label: i for i, label in enumerate(classes)}
    for actual, row in (settings.costs or {}).items():
        for predicted, cost in row.items():
            if actual != predicted and actual in index and predicted in index:
                losses[index[actual], index[predicted]] = _checked(cost)
    if isinstance(settings.class_weight, dict):
        losses *= np.array([[_checked(settings.class_weight.get(c, 1.0))] for c in classes])
    elif settings.class_weight:
        losses /= counts[:, None]
    if len(classes) < 2:
        return LossMatrix(losses)
    if not losses.any():
        raise InputError("At least one kind of mistake must cost more than 0.")
    # A class that weighs nothing at all would make its nodes look empty.
    losses = np.maximum(losses, 1e-9 * losses.max() * (1 - np.eye(len(classes))))
    average = np.average(LossMatrix(losses).class_weights, weights=counts)
    return LossMatrix(losses / average)
