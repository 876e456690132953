"""Cross-validation on the training rows, to choose how far a tree is pruned."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from treeweb.engine.progress import Progress, no_progress, stage
from treeweb.engine.splits.sample import Sample
from treeweb.engine.threads import parallel_map
from treeweb.engine.trees.fitting.pruning import ROUNDING, PruningPath
from treeweb.engine.trees.fitting.task import Task
from treeweb.engine.trees.tree import SizePoint

# Above this, folds take turns and each uses all cores, so that only one is in memory.
_CELLS_SIDE_BY_SIDE = 2_000_000
_CURVE_POINTS = 40


@dataclass(frozen=True, eq=False)
class FoldFit:
    """A tree grown on `share` of the rows and tested on the rest. It keeps no sums, to save memory.

    `labels` and `losses` (nodes,) are each node's prediction and its loss on the held-out rows.
    `leaves` and `actual` (held-out rows,) are the leaf that each reached and its true class.
    """

    path: PruningPath
    share: float
    labels: np.ndarray
    losses: np.ndarray
    leaves: np.ndarray
    actual: np.ndarray

    @classmethod
    def of(cls, path: PruningPath, task: Task, held_out: np.ndarray) -> FoldFit:
        """`held_out` is a mask over the task's rows."""
        tree, labels, rows = path.tree, task.loss.labels(path.tree), task.rows[held_out]
        leaves, actual = tree.leaves_of(task.sample.inputs, rows), task.sample.y[rows].astype(int)
        losses, nodes, y = np.zeros(len(tree)), leaves, actual
        while len(nodes):  # Each row adds its loss to every node from its leaf to the root.
            np.add.at(losses, nodes, task.loss.of_rows(y, labels[nodes]))
            below_root = np.flatnonzero(nodes)
            nodes, y = tree.parents[nodes[below_root]], y[below_root]
        light = PruningPath(tree.without_sums(), path.losses)
        return cls(light, 1 - held_out.mean(), labels, losses, leaves, actual)

    def predicted(self, alpha: float) -> np.ndarray:
        """Each held-out row's class. Losses are totals, so `alpha` shrinks with the fold's rows."""
        return self.labels[self.path.leaf_above(alpha * self.share)[self.leaves]]


def held_out_masks(
    sample: Sample, rows: np.ndarray, folds: int, tried: int | None = None
) -> list[np.ndarray]:
    """For each fold, a mask (rows,) of those held out. `tried` keeps only the first folds."""
    fold_of = sample.folds(rows, folds)
    return [fold_of == fold for fold in range(fold_of.max() + 1)[:tried]]


def fit_folds(
    task: Task,
    masks: Sequence[np.ndarray],
    grow: Callable[[np.ndarray, Progress], PruningPath],
    progress: Progress,
) -> list[FoldFit]:
    def fit(held_out: np.ndarray, progress: Progress = no_progress) -> FoldFit:
        return FoldFit.of(grow(task.rows[~held_out], progress), task, held_out)

    width = max(len(task.sample.columns), len(task.sample.classes))
    if len(task.rows) * width <= _CELLS_SIDE_BY_SIDE:
        return parallel_map(fit, masks, progress)
    count = len(masks)
    return [fit(mask, stage(progress, i / count, (i + 1) / count)) for i, mask in enumerate(masks)]


@dataclass(frozen=True, eq=False)
class ValidationCurve:
    """For each step of a pruning path, largest tree first: alpha, leaves and held-out mean loss."""

    alphas: np.ndarray
    leaves: np.ndarray
    loss: np.ndarray

    @classmethod
    def of(cls, path: PruningPath, folds: Sequence[FoldFit]) -> ValidationCurve:
        # As in CART, a step is tested at the geometric middle of its range of alphas.
        steps = np.unique(np.append(np.maximum(path.alphas, ROUNDING).round(9), ROUNDING))
        alphas = np.append(np.sqrt(steps[:-1] * steps[1:]), np.inf)
        loss = sum(fold.path.sum_over_leaves(fold.losses, alphas * fold.share) for fold in folds)
        held_out = sum(len(fold.actual) for fold in folds)
        return cls(alphas, path.leaf_counts(alphas), np.divide(loss, held_out))

    def best_alpha(self) -> float:
        """That of the smallest tree with the least loss."""
        return float(self.alphas[np.flatnonzero(self.loss <= self.loss.min() + ROUNDING)[-1]])

    def points(self, chosen_alpha: float) -> tuple[SizePoint, ...]:
        """The chosen size and a few dozen others, closest together among the small ones."""
        wanted = np.geomspace(1, self.leaves[0], _CURVE_POINTS)
        steps = np.minimum(np.searchsorted(-self.leaves, -wanted), len(self.leaves) - 1)
        steps = np.unique(np.append(steps, np.searchsorted(self.alphas, chosen_alpha)))[::-1]
        right = np.clip(1 - self.loss, 0, 1).round(5)
        return tuple(SizePoint(int(self.leaves[i]), float(right[i])) for i in steps)
