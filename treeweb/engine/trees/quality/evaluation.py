"""How well a tree does, worked out from its leaves' sums alone: no figure here needs the rows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from msgspec.structs import replace

from treeweb.engine.splits.measures import crosstab, shares
from treeweb.engine.trees.quality.empty_leaves import nearest_with_rows
from treeweb.engine.trees.quality.intervals import Interval, wilson_interval
from treeweb.engine.trees.quality.number_evaluation import NumberEvaluation
from treeweb.engine.trees.quality.tested_rows import BaseEvaluation, Source, Weighting
from treeweb.engine.trees.target import NumberTarget
from treeweb.engine.trees.tree import Tree


@dataclass(frozen=True)
class ClassScore:
    """`rows` have the class, `predicted` were given it, and `hits` are both. All are weighted."""

    index: int
    label: str
    rows: float
    predicted: float
    hits: float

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


class Evaluation(BaseEvaluation, frozen=True):
    """Rows with a known class, counted by the leaf they reached; the leaves may be of many trees.

    Leaf i predicts `labels[i]`, learned from the class counts `trained[i]` and was tried on
    `tested[i]`. Classes that only the tested rows have come after the tree's own.
    In cross-validation, leaf i is of a tree that learned from the class counts `wholes[folds[i]]`.
    """

    classes: tuple[str, ...]
    labels: list[int]
    trained: list[list[int | float]]
    tested: list[list[int | float]]
    folds: list[int] = []
    wholes: list[list[int | float]] = []
    captions: dict[str, str] = {}

    @cached_property
    def class_captions(self) -> list[str]:
        return [self.captions.get(label, label) for label in self.classes]

    def priorities(self, index: int) -> np.ndarray:
        """What each leaf is ranked by: its training rate of a class or, among folds, its lift.

        A fold that tests more of the class learned from less of it, so rates would rank it last.
        """
        rates = shares(self.trained)[:, index]
        if not self.wholes:
            return rates
        overall = shares(self.wholes)[self.folds, index]
        return np.divide(rates, overall, out=np.ones(len(rates)), where=overall > 0)

    @cached_property
    def confusion(self) -> np.ndarray:
        """Rows by (actual class, predicted class)."""
        tested = np.array(self.tested)
        by_prediction = np.zeros((len(self.classes),) * 2, dtype=tested.dtype)
        np.add.at(by_prediction, self.labels, tested)
        return by_prediction.T

    @cached_property
    def class_scores(self) -> list[ClassScore]:
        rows, predicted = self.confusion.sum(axis=1), self.confusion.sum(axis=0)
        return [
            ClassScore(i, label, rows[i].item(), predicted[i].item(), self.confusion[i, i].item())
            for i, label in enumerate(self.class_captions)
        ]

    @property
    def rows(self) -> float:
        return self.confusion.sum().item()

    @property
    def hits(self) -> float:
        return self.confusion.trace().item()

    @property
    def accuracy(self) -> float:
        return min(self.hits / (self.rows or 1), 1.0)

    @property
    def effective_rows(self) -> float:
        squares = sum(score.rows * self.effect(score.index) for score in self.class_scores)
        return self.rows**2 / (squares or 1)

    @property
    def effective_hits(self) -> float:
        return self.accuracy * self.effective_rows

    @property
    def interval(self) -> Interval:
        return wilson_interval(self.effective_hits, self.effective_rows)

    @property
    def baseline_class(self) -> str:
        """The commonest class among the tested rows, which is the best single guess."""
        return max(self.class_scores, key=lambda score: score.rows).label

    @property
    def baseline(self) -> float:
        return max(score.rows for score in self.class_scores) / (self.rows or 1)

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
            s.hits / s.rows - wilson_interval(s.hits, s.rows, self.effect(s.index))[0]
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


type AnyEvaluation = Evaluation | NumberEvaluation


def evaluate(
    tree: Tree,
    source: Source,
    tested: np.ndarray,
    other_classes: Sequence[str] = (),
    weighting: Weighting | None = None,
) -> Evaluation:
    """From the tested rows' sums, of shape (leaves, the tree's and the other classes)."""
    padding = [0] * len(other_classes)
    return Evaluation(
        (*tree.classes, *other_classes),
        [leaf.label for leaf in tree.leaves],
        [[*nearest_with_rows(tree, leaf.id).sums, *padding] for leaf in tree.leaves],
        tested.tolist(),
        source=source,
        group=tree.settings.group or "",
        chosen_by=tree.settings.test_rows.column if tree.settings.test_rows else "",
        design_effect=tree.design_effect,
        weighting=weighting,
        captions=tree.settings.caption_of(tree.target.name).values,
    )


def captioned(evaluation: AnyEvaluation, tree: Tree) -> AnyEvaluation:
    """An evaluation that was kept, or made on other trees, in this tree's present words."""
    if isinstance(evaluation, NumberEvaluation):
        return replace(evaluation, name=tree.target.caption)
    return replace(evaluation, captions=tree.settings.caption_of(tree.target.name).values)


def count_by_leaf(
    tree: Tree,
    positions: np.ndarray,
    actual: np.ndarray,
    classes: int,
    weights: np.ndarray | None = None,
) -> np.ndarray:
    """Sums of shape (leaves, classes), from each row's index in `tree.nodes` and its class."""
    return crosstab(leaf_places(tree, positions), actual, (len(tree.leaves), classes), weights)


def leaf_places(tree: Tree, positions: np.ndarray) -> np.ndarray:
    """From indexes into `tree.nodes` to indexes into `tree.leaves`."""
    return np.cumsum([node.split is None for node in tree.nodes])[positions] - 1


def leaf_sums(tree: Tree, aside: bool = False) -> np.ndarray:
    """The sums of the training or the set-aside rows, of shape (leaves, classes)."""
    none = (0,) * len(tree.root.sums)
    return np.array([leaf.aside_sums or none if aside else leaf.sums for leaf in tree.leaves])


def training_evaluation(tree: Tree) -> AnyEvaluation:
    return _from_leaves(tree, "training")


def stored_evaluation(tree: Tree) -> AnyEvaluation:
    """On the set-aside rows if the tree has any, or else on the training rows."""
    return _from_leaves(tree, "set-aside" if tree.root.aside_rows else "training")


def _from_leaves(tree: Tree, source: Source) -> AnyEvaluation:
    aside = source == "set-aside"
    leaves = [leaf.aside if aside else leaf.train for leaf in tree.leaves]
    weighting = Weighting.of_leaves(tree.settings, leaves, len(tree.classes) or 1)
    if isinstance(tree.target, NumberTarget):
        return NumberEvaluation.of_leaves(tree, tree.target, source, leaves, weighting)
    return evaluate(tree, source, leaf_sums(tree, aside), weighting=weighting)


def column_importance(tree: Tree) -> dict[str, float]:
    """Each used column's share of the impurity that the splits remove, by its caption and
    largest first."""
    impurity = dict(zip(tree.by_id, tree.target.impurity(tree.nodes).tolist(), strict=True))
    removed = dict.fromkeys(tree.used_columns, 0.0)
    for node in tree.nodes:
        if node.split:
            gain = impurity[node.id] - sum(impurity[child] for child in node.children)
            removed[node.split.column] += max(gain, 0.0)
    importance = zip(removed, shares(list(removed.values())).tolist(), strict=True)
    return {tree.caption(name): share for name, share in sorted(importance, key=lambda p: -p[1])}


def never_predicted(tree: Tree) -> dict[str, float]:
    """The classes that have training rows but no rule, each with its share of those rows."""
    target = tree.class_target
    predicted = set(map(target.prediction_text, tree.leaves))
    return {c: share for c, rows, share in target.mix(tree.root) if rows and c not in predicted}
