"""How well a tree does, worked out from class counts alone: no figure here needs the rows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import msgspec
import numpy as np

from treeweb.engine.splits.measures import crosstab, shares
from treeweb.engine.trees.quality.intervals import Interval, wilson_interval
from treeweb.engine.trees.tree import Tree

Source = Literal["training", "set-aside", "cross-validation", "file"]


@dataclass(frozen=True)
class ClassScore:
    """`rows` have the class, `predicted` were given it, and `hits` are both."""

    index: int
    label: str
    rows: int
    predicted: int
    hits: int

    @property
    def precision(self) -> float | None:
        return self.hits / self.predicted if self.predicted else None

    @property
    def recall(self) -> float | None:
        return self.hits / self.rows if self.rows else None

    @property
    def f1(self) -> float | None:
        total = self.rows + self.predicted
        return 2 * self.hits / total if total else None


class Evaluation(msgspec.Struct, frozen=True, dict=True):
    """Rows with a known class, counted by the leaf they reached; the leaves may be of many trees.

    Leaf i predicts `labels[i]`, learned from the class counts `trained[i]` and was tried on
    `tested[i]`. Classes that only the tested rows have come after the tree's own. Where the rows
    come in groups by the column `group`, `design_effect` of them are worth one independent row.
    In cross-validation, leaf i is of a tree that learned from the class counts `wholes[folds[i]]`.
    """

    source: Source
    classes: tuple[str, ...]
    labels: list[int]
    trained: list[list[int | float]]
    tested: list[list[int]]
    group: str = ""
    design_effect: float = 1.0
    folds: list[int] = []
    wholes: list[list[int | float]] = []

    def priorities(self, index: int) -> np.ndarray:
        """What each leaf is ranked by: its training rate of a class or, among folds, its lift.

        A fold that tests more of the class learned from less of it, so rates would rank it last.
        """
        rates = shares(self.trained)[:, index]
        if not self.wholes:
            return rates
        overall = shares(self.wholes)[self.folds, index]
        return np.divide(rates, overall, out=np.ones(len(rates)), where=overall > 0)

    @property
    def is_test(self) -> bool:
        return self.source != "training"

    @cached_property
    def confusion(self) -> np.ndarray:
        """Rows by (actual class, predicted class)."""
        by_prediction = np.zeros((len(self.classes),) * 2, dtype=np.int64)
        np.add.at(by_prediction, self.labels, self.tested)
        return by_prediction.T

    @cached_property
    def class_scores(self) -> list[ClassScore]:
        rows, predicted = self.confusion.sum(axis=1), self.confusion.sum(axis=0)
        return [
            ClassScore(i, label, int(rows[i]), int(predicted[i]), int(self.confusion[i, i]))
            for i, label in enumerate(self.classes)
        ]

    @property
    def rows(self) -> int:
        return int(self.confusion.sum())

    @property
    def hits(self) -> int:
        return int(self.confusion.trace())

    @property
    def accuracy(self) -> float:
        return self.hits / max(self.rows, 1)

    @property
    def effective_rows(self) -> float:
        return self.rows / self.design_effect

    @property
    def effective_hits(self) -> float:
        return self.hits / self.design_effect

    @property
    def interval(self) -> Interval:
        return wilson_interval(self.effective_hits, self.effective_rows)

    @property
    def baseline_class(self) -> str:
        """The commonest class among the tested rows, which is the best single guess."""
        return max(self.class_scores, key=lambda score: score.rows).label

    @property
    def baseline(self) -> float:
        return max(score.rows for score in self.class_scores) / max(self.rows, 1)

    @property
    def beats_baseline(self) -> bool:
        return self.is_test and self.interval[0] > self.baseline

    @property
    def _present(self) -> list[ClassScore]:
        return [score for score in self.class_scores if score.rows]

    @property
    def balanced_accuracy(self) -> float:
        """The mean recall: every class counts alike, however rare."""
        return sum(score.hits / score.rows for score in self._present) / len(self._present)

    @property
    def balanced_baseline(self) -> float:
        return 1 / len(self._present)

    @property
    def beats_balanced_baseline(self) -> bool:
        # The classes' Wilson margins are independent, so they add in squares.
        margins = [
            s.hits / s.rows - wilson_interval(s.hits, s.rows, self.design_effect)[0]
            for s in self._present
        ]
        lowest = self.balanced_accuracy - math.hypot(*margins) / len(margins)
        return self.is_test and lowest > self.balanced_baseline

    def mean_costs(self, costs: dict[str, dict[str, float]]) -> tuple[float, float]:
        """What mistakes cost for each row: the tree's, and those of the cheapest single guess."""
        table = np.array(
            [
                [costs.get(actual, {}).get(guess, float(guess != actual)) for guess in self.classes]
                for actual in self.classes
            ]
        )
        guessing = (self.confusion.sum(axis=1) @ table).min()
        return float((self.confusion * table).sum()) / self.rows, float(guessing) / self.rows


def evaluate(
    tree: Tree, source: Source, tested: np.ndarray, other_classes: Sequence[str] = ()
) -> Evaluation:
    """From the tested rows' counts, of shape (leaves, the tree's and the other classes)."""
    padding = [0] * len(other_classes)
    trained = []
    for node in tree.leaves:
        while not node.rows and node.id in tree.parents:
            node = tree.parents[node.id][0]
        trained.append([*node.sums, *padding])
    labels = [leaf.label for leaf in tree.leaves]
    classes, group = (*tree.classes, *other_classes), tree.settings.group or ""
    return Evaluation(source, classes, labels, trained, tested.tolist(), group, tree.design_effect)


def count_by_leaf(
    tree: Tree, positions: np.ndarray, actual: np.ndarray, classes: int
) -> np.ndarray:
    """Counts of shape (leaves, classes), from each row's index in `tree.nodes` and its class."""
    by_node = crosstab(positions, actual, (len(tree.nodes), classes))
    return by_node[[node.split is None for node in tree.nodes]]


def leaf_places(tree: Tree, positions: np.ndarray) -> np.ndarray:
    """From indexes into `tree.nodes` to indexes into `tree.leaves`."""
    return np.cumsum([node.split is None for node in tree.nodes])[positions] - 1


def leaf_sums(tree: Tree, aside: bool = False) -> np.ndarray:
    """The sums of the training or the set-aside rows, of shape (leaves, classes)."""
    none = (0,) * len(tree.root.sums)
    return np.array([leaf.aside_sums or none if aside else leaf.sums for leaf in tree.leaves])


def training_evaluation(tree: Tree) -> Evaluation:
    return evaluate(tree, "training", leaf_sums(tree))


def stored_evaluation(tree: Tree) -> Evaluation:
    """On the set-aside rows if the tree has any, or else on the training rows."""
    if not tree.root.aside_rows:
        return training_evaluation(tree)
    return evaluate(tree, "set-aside", leaf_sums(tree, aside=True))


def column_importance(tree: Tree) -> dict[str, float]:
    """Each used column's share of the impurity that the splits remove, largest first."""
    impurity = dict(zip(tree.by_id, tree.target.impurity(tree.nodes).tolist(), strict=True))
    removed = dict.fromkeys(tree.used_columns, 0.0)
    for node in tree.nodes:
        if node.split:
            gain = impurity[node.id] - sum(impurity[child] for child in node.children)
            removed[node.split.column] += max(gain, 0.0)
    importance = zip(removed, shares(list(removed.values())).tolist(), strict=True)
    return dict(sorted(importance, key=lambda pair: -pair[1]))


def never_predicted(tree: Tree) -> dict[str, float]:
    """The classes that have training rows but no rule, each with its share of those rows."""
    predicted = set(map(tree.target.prediction, tree.leaves))
    return {
        c: share for c, rows, share in tree.target.mix(tree.root) if rows and c not in predicted
    }
