"""What mistakes cost, and so which class a node predicts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from treeweb.engine.errors import InputError
from treeweb.engine.splits.chunks import chunks
from treeweb.engine.splits.flat import FlatTree
from treeweb.engine.tables.values import listed
from treeweb.engine.trees.settings import Settings

_TIE = 1e-9


@dataclass(frozen=True, eq=False)
class Stakes:
    """`losses[actual, predicted]`, scaled so that the average row weighs 1."""

    losses: np.ndarray

    @cached_property
    def weights(self) -> np.ndarray:
        """What a row of each class counts for in growth: its average cost of being mistaken."""
        if len(self.losses) < 2:
            return np.ones(len(self.losses))
        return self.losses.sum(axis=1) / (len(self.losses) - 1)

    @cached_property
    def _by_class_alone(self) -> bool:
        return bool(
            np.allclose(self.losses, self.weights[:, None] * (1 - np.eye(len(self.losses))))
        )

    def risks(self, counts: np.ndarray) -> np.ndarray:
        """The loss of predicting each class, for class counts along the last axis."""
        if self._by_class_alone:
            weighted = counts * self.weights
            return weighted.sum(axis=-1, keepdims=True) - weighted
        return counts @ self.losses

    def least_risks(self, tree: FlatTree) -> np.ndarray:
        parts = chunks(*tree.counts.shape)
        return np.concatenate([self.risks(tree.counts[part]).min(axis=1) for part in parts])

    def _cheapest(self, counts: np.ndarray) -> np.ndarray:
        risks = self.risks(counts)
        return risks <= risks.min(axis=-1, keepdims=True) * (1 + _TIE)

    def label(self, counts: Sequence[int] | np.ndarray, parent_label: int | None) -> int:
        """The class that costs least; in a tie, the parent's."""
        cheapest = self._cheapest(np.asarray(counts))
        if parent_label is not None and cheapest[parent_label]:
            return parent_label
        return int(cheapest.argmax())

    def labels(self, tree: FlatTree, parent_label: int | None = None) -> np.ndarray:
        """`label` for every node."""
        cheapest = np.empty(tree.counts.shape, dtype=bool)
        for part in chunks(*tree.counts.shape):
            cheapest[part] = self._cheapest(tree.counts[part])
        first = cheapest.argmax(axis=1)
        labels = first.copy()
        labels[0] = self.label(tree.counts[0], parent_label)
        tied = np.flatnonzero(cheapest[1:].sum(axis=1) > 1) + 1
        while True:
            inherited = labels[tree.parents[tied]]
            settled = np.where(cheapest[tied, inherited], inherited, first[tied])
            if np.array_equal(settled, labels[tied]):
                return labels
            labels[tied] = settled


def _checked(value: float) -> float:
    if not math.isfinite(value) or value < 0:
        raise InputError("A weight or a cost must be a number of 0 or more.")
    return value


def refuse_unknown_classes(settings: Settings, classes: Sequence[str]) -> None:
    """For settings that a user wrote. `stakes_of` passes over them, as a fold may lack a class."""
    named = [*settings.class_weight] if isinstance(settings.class_weight, dict) else []
    for actual, row in (settings.costs or {}).items():
        named += [actual, *row]
    for label in named:
        if label not in classes:
            raise InputError(
                "The target has no class “%(label)s”. Its classes are: %(classes)s.",
                label=label,
                classes=listed(classes, 30),
            )


def stakes_of(settings: Settings, classes: Sequence[str], counts: np.ndarray) -> Stakes:
    """`counts` are the classes' rows in the whole training sample."""
    losses = 1 - np.eye(len(classes))
    if not settings.costs and not settings.class_weight:
        return Stakes(losses)
    index = {label: i for i, label in enumerate(classes)}
    for actual, row in (settings.costs or {}).items():
        for predicted, cost in row.items():
            if actual != predicted and actual in index and predicted in index:
                losses[index[actual], index[predicted]] = _checked(cost)
    if isinstance(settings.class_weight, dict):
        losses *= np.array([[_checked(settings.class_weight.get(c, 1.0))] for c in classes])
    elif settings.class_weight:
        losses /= np.maximum(counts, 1)[:, None]
    if len(classes) < 2:
        return Stakes(losses)
    if not losses.any():
        raise InputError("At least one kind of mistake must cost more than 0.")
    # A class that weighs nothing at all would make its nodes look empty.
    losses = np.maximum(losses, 1e-9 * losses.max() * (1 - np.eye(len(classes))))
    return Stakes(losses / np.average(Stakes(losses).weights, weights=np.maximum(counts, 1)))
