"""Cross-validation on the training rows, to choose how far a tree is pruned."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from treeweb.engine.progress import Progress, no_progress, stage
from treeweb.engine.splits.folds import cases_by_fold
from treeweb.engine.splits.kernels.structures import Policy
from treeweb.engine.splits.sample import Sample
from treeweb.engine.threads import parallel_map
from treeweb.engine.trees.fitting.growth import grow_tree
from treeweb.engine.trees.fitting.losses import Loss
from treeweb.engine.trees.fitting.pruning import ROUNDING, PruningPath
from treeweb.engine.trees.fitting.task import Task
from treeweb.engine.trees.tree import SizePoint

# Above this, folds take turns and each uses all cores, so that only one is in memory.
_CELLS_SIDE_BY_SIDE = 2_000_000
_CURVE_POINTS = 40


@dataclass(frozen=True, eq=False)
class Fold:
    """Rows to learn from and rows to test on. With frequencies a row can be among both, and each
    side has a sample that gives the row its cases on that side."""

    sample: Sample
    rows: np.ndarray
    test_sample: Sample
    test_rows: np.ndarray

    @property
    def share(self) -> float:
        """The part of the cases that is learned from."""
        held_out = self.test_sample.cases(self.test_rows)
        return 1 - held_out / (held_out + self.sample.cases(self.rows))


def make_folds(
    sample: Sample, rows: np.ndarray, folds: int, tried: int | None = None
) -> list[Fold]:
    """`tried` keeps only the first folds. Few rows or groups make fewer."""
    frequencies = sample.weights.frequencies
    if frequencies is None or sample.groups_of(rows) is not None:
        fold_of = sample.folds(rows, folds)
        masks = (fold_of == fold for fold in range(fold_of.max() + 1)[:tried])
        return [Fold(sample, rows[~mask], sample, rows[mask]) for mask in masks]
    side = partial(sample.with_cases, rows)
    dealt = cases_by_fold(sample.y[rows], folds, frequencies[rows])[:tried]
    return [Fold(*side(frequencies[rows] - held), *side(held)) for held in dealt if held.any()]


@dataclass(frozen=True, eq=False)
class FoldFit:
    """A tree grown on `share` of the rows and tested on the rest. It keeps no sums, to save memory.

    `predictions` and `losses` (nodes,) are each node's, the second on the held-out rows. `leaves`,
    `actual` and `weights` (held-out rows,) are the leaf that each reached, its target and weight.
    """

    path: PruningPath
    share: float
    predictions: np.ndarray
    losses: np.ndarray
    leaves: np.ndarray
    actual: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, path: PruningPath, loss: Loss, fold: Fold) -> FoldFit:
        tree, sample, rows = path.tree, fold.test_sample, fold.test_rows
        predictions, leaves = loss.predictions(tree), tree.leaves_of(sample.inputs, rows)
        actual, weights = loss.actual(sample, rows), sample.weights_of(rows)
        losses, nodes, y, each = np.zeros(len(tree)), leaves, actual, weights
        while len(nodes):  # Each row adds its loss to every node from its leaf to the root.
            np.add.at(losses, nodes, each * loss.of_rows(y, predictions[nodes]))
            below_root = np.flatnonzero(nodes)
            nodes, y, each = tree.parents[nodes[below_root]], y[below_root], each[below_root]
        light = PruningPath(tree.without_sums(), path.losses)
        return cls(light, fold.share, predictions, losses, leaves, actual, weights)

    def predicted(self, alpha: float) -> np.ndarray:
        """Each held-out row's. Losses are totals, so `alpha` shrinks with the fold's rows."""
        return self.predictions[self.path.leaf_above(alpha * self.share)[self.leaves]]


def fit_folds(
    task: Task, folds: Sequence[Fold], grow: Callable[[Task], PruningPath], progress: Progress
) -> list[FoldFit]:
    def fit(fold: Fold, progress: Progress = no_progress) -> FoldFit:
        own = replace(task, sample=fold.sample, rows=fold.rows, progress=progress)
        return FoldFit.of(grow(own), task.loss, fold)

    width = max(len(task.sample.columns), len(task.sample.classes))
    if len(task.rows) * width <= _CELLS_SIDE_BY_SIDE:
        return parallel_map(fit, folds, progress)
    count = len(folds)
    return [fit(fold, stage(progress, i / count, (i + 1) / count)) for i, fold in enumerate(folds)]


def grown_path(policy: Policy, task: Task) -> PruningPath:
    return PruningPath.of(grow_tree(task.sample, task.rows, policy, task.progress), task.loss)


def geometric_middles(steps: np.ndarray) -> np.ndarray:
    """As in CART, each step of a pruning path is tested at the middle of its range of alphas."""
    return np.append(np.sqrt(steps[:-1] * steps[1:]), np.inf)


@dataclass(frozen=True, eq=False)
class ValidationCurve:
    """For each step of a pruning path, largest tree first: alpha, leaves and held-out mean loss."""

    alphas: np.ndarray
    leaves: np.ndarray
    loss: np.ndarray

    @classmethod
    def of(cls, path: PruningPath, folds: Sequence[FoldFit]) -> ValidationCurve:
        steps = np.unique(np.append(np.maximum(path.alphas, ROUNDING).round(9), ROUNDING))
        alphas = geometric_middles(steps)
        loss = sum(fold.path.sum_over_leaves(fold.losses, alphas * fold.share) for fold in folds)
        held_out = sum(fold.weights.sum() for fold in folds)
        return cls(alphas, path.leaf_counts(alphas), np.divide(loss, held_out))

    def best_alpha(self) -> float:
        """That of the smallest tree with the least loss."""
        return float(self.alphas[np.flatnonzero(self.loss <= self.loss.min() + ROUNDING)[-1]])

    def points(self, chosen_alpha: float, sample: Sample) -> tuple[SizePoint, ...]:
        """The chosen size and a few dozen others, closest together among the small ones."""
        wanted = np.geomspace(1, self.leaves[0], _CURVE_POINTS)
        steps = np.minimum(np.searchsorted(-self.leaves, -wanted), len(self.leaves) - 1)
        steps = np.unique(np.append(steps, np.searchsorted(self.alphas, chosen_alpha)))[::-1]
        if sample.number is not None:
            explained = (1 - self.loss / (self.loss[-1] or 1)).round(5) * (self.loss[-1] > 0)
            return tuple(SizePoint(int(self.leaves[i]), r2=float(explained[i])) for i in steps)
        right = np.clip(1 - self.loss, 0, 1).round(5)
        return tuple(SizePoint(int(self.leaves[i]), float(right[i])) for i in steps)
