"""Cross-validation on the training rows, to choose how far a tree is cut back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from treeweb.engine.progress import Progress, no_progress, stage
from treeweb.engine.splits.sample import Sample, stratified_folds
from treeweb.engine.threads import parallel_map
from treeweb.engine.trees.pruning import FREE, Ladder
from treeweb.engine.trees.stakes import Stakes
from treeweb.engine.trees.tree import SizePoint

# Above this, folds take turns and each uses all cores, so that only one is in memory.
_CELLS_SIDE_BY_SIDE = 2_000_000
_CURVE_POINTS = 40

Grower = Callable[[np.ndarray, Progress], Ladder]


@dataclass(frozen=True, eq=False)
class Trial:
    """A tree grown on `share` of the rows, and how each node does on the `rows` held out."""

    ladder: Ladder
    share: float
    rows: int
    losses: np.ndarray
    hits: np.ndarray


def fold_parts(sample: Sample, rows: np.ndarray, folds: int, repeats: int = 1) -> list[np.ndarray]:
    """For each trial, which of the rows are held out."""
    folds = min(folds, len(rows))
    deals = [stratified_folds(sample.y[rows], folds, seed) for seed in range(repeats)]
    return [deal == fold for deal in deals for fold in range(folds)]


def run_trials(
    sample: Sample,
    rows: np.ndarray,
    parts: Sequence[np.ndarray],
    grow: Grower,
    stakes: Stakes,
    progress: Progress = no_progress,
) -> list[Trial]:
    def trial(held_out: np.ndarray, progress: Progress = no_progress) -> Trial:
        ladder, test = grow(rows[~held_out], progress), rows[held_out]
        tree, labels = ladder.tree, stakes.labels(ladder.tree)
        counts = tree.totals(
            tree.leaves_of(sample.inputs, test), sample.y[test], len(sample.classes)
        )
        losses = np.einsum("nc,nc->n", counts, stakes.losses.T[labels])
        hits = counts[np.arange(len(tree)), labels]
        return Trial(ladder, 1 - len(test) / len(rows), len(test), losses, hits)

    if len(rows) * len(sample.columns) <= _CELLS_SIDE_BY_SIDE:
        return parallel_map(trial, parts, progress)
    count = len(parts)
    return [
        trial(part, stage(progress, i / count, (i + 1) / count)) for i, part in enumerate(parts)
    ]


@dataclass(frozen=True, eq=False)
class Curve:
    """For each rung of a ladder, largest tree first: its price, leaves and held-out results."""

    prices: np.ndarray
    leaves: np.ndarray
    loss: np.ndarray
    accuracy: np.ndarray

    def best_price(self) -> float:
        """That of the smallest tree with the least loss."""
        return float(self.prices[np.flatnonzero(self.loss <= self.loss.min() + FREE)[-1]])

    def points(self, also_at: float) -> tuple[SizePoint, ...]:
        """A few dozen sizes, closest together among the small ones."""
        wanted = np.geomspace(1, self.leaves[0], _CURVE_POINTS)
        rungs = np.minimum(np.searchsorted(-self.leaves, -wanted), len(self.leaves) - 1)
        rungs = np.unique(np.append(rungs, np.searchsorted(self.prices, also_at)))[::-1]
        return tuple(
            SizePoint(int(self.leaves[i]), round(float(self.accuracy[i]), 5)) for i in rungs
        )


def rung_prices(ladder: Ladder) -> np.ndarray:
    """One price for each of the ladder's subtrees: the geometric middle of its range."""
    steps = np.unique(np.append(np.maximum(ladder.prices, FREE).round(9), FREE))
    return np.append(np.sqrt(steps[:-1] * steps[1:]), np.inf)


def curve_of(ladder: Ladder, trials: Sequence[Trial], prices: np.ndarray) -> Curve:
    held_out = sum(trial.rows for trial in trials)
    loss = sum(trial.ladder.losses(trial.losses, prices * trial.share) for trial in trials)
    hits = sum(trial.ladder.losses(trial.hits, prices * trial.share) for trial in trials)
    return Curve(prices, ladder.sizes(prices), np.divide(loss, held_out), np.divide(hits, held_out))
