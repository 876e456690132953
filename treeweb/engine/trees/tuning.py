"""Cross-validation on the training rows, to choose how far a tree is cut back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from treeweb.engine.progress import Progress, no_progress, stage
from treeweb.engine.splits.sample import Sample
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
    """A tree grown on `share` of the rows, with each node's class, held-out counts and loss."""

    ladder: Ladder
    share: float
    labels: np.ndarray
    counts: np.ndarray
    losses: np.ndarray

    @classmethod
    def of(
        cls, ladder: Ladder, sample: Sample, stakes: Stakes, held_out: np.ndarray, share: float
    ) -> "Trial":
        tree, labels = ladder.tree, stakes.labels(ladder.tree)
        leaves = tree.leaves_of(sample.inputs, held_out)
        counts = tree.totals(leaves, sample.y[held_out], len(sample.classes))
        losses = np.einsum("nc,nc->n", counts, stakes.losses.T[labels])
        return cls(ladder, share, labels, counts, losses)

    def confusion(self, price: float) -> np.ndarray:
        """The held-out rows by predicted and actual class, at the whole tree's price."""
        leaves = self.ladder.leaves(price * self.share)
        confusion = np.zeros((self.counts.shape[1],) * 2)
        np.add.at(confusion, self.labels[leaves], self.counts[leaves])
        return confusion


def fold_parts(
    sample: Sample, rows: np.ndarray, folds: int, tried: int | None = None
) -> list[np.ndarray]:
    """Which of the rows are held out, for each fold or for the first that are `tried`."""
    deal = sample.folds(rows, folds)
    return [deal == fold for fold in range(deal.max() + 1)[:tried]]


def run_trials(
    sample: Sample,
    rows: np.ndarray,
    parts: Sequence[np.ndarray],
    grow: Grower,
    stakes: Stakes,
    progress: Progress = no_progress,
) -> list[Trial]:
    def trial(held_out: np.ndarray, progress: Progress = no_progress) -> Trial:
        ladder = grow(rows[~held_out], progress)
        return Trial.of(ladder, sample, stakes, rows[held_out], 1 - held_out.mean())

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

    def best_price(self) -> float:
        """That of the smallest tree with the least loss."""
        return float(self.prices[np.flatnonzero(self.loss <= self.loss.min() + FREE)[-1]])

    def points(self, also_at: float) -> tuple[SizePoint, ...]:
        """A few dozen sizes, closest together among the small ones."""
        wanted = np.geomspace(1, self.leaves[0], _CURVE_POINTS)
        rungs = np.minimum(np.searchsorted(-self.leaves, -wanted), len(self.leaves) - 1)
        rungs = np.unique(np.append(rungs, np.searchsorted(self.prices, also_at)))[::-1]
        right = np.clip(1 - self.loss, 0, 1).round(5)
        return tuple(SizePoint(int(self.leaves[i]), float(right[i])) for i in rungs)


def _rung_prices(ladder: Ladder) -> np.ndarray:
    """One price for each of the ladder's subtrees: the geometric middle of its range."""
    steps = np.unique(np.append(np.maximum(ladder.prices, FREE).round(9), FREE))
    return np.append(np.sqrt(steps[:-1] * steps[1:]), np.inf)


def curve_of(ladder: Ladder, trials: Sequence[Trial]) -> Curve:
    prices, held_out = _rung_prices(ladder), sum(trial.counts[0].sum() for trial in trials)
    loss = sum(trial.ladder.losses(trial.losses, prices * trial.share) for trial in trials)
    return Curve(prices, ladder.sizes(prices), np.divide(loss, held_out))
