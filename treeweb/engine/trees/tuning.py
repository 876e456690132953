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
_CLASSES_AT_ONCE = 32

Grower = Callable[[np.ndarray, Progress], Ladder]


@dataclass(frozen=True, eq=False)
class Trial:
    """A tree grown on `share` of the rows, with each node's class and its loss on held-out rows.

    Those rows reached `leaves` and have the classes `actual`. Every fold's trial is kept until
    the end, so none holds a count for each node and class.
    """

    ladder: Ladder
    share: float
    labels: np.ndarray
    losses: np.ndarray
    leaves: np.ndarray
    actual: np.ndarray

    @classmethod
    def of(
        cls, ladder: Ladder, sample: Sample, stakes: Stakes, held_out: np.ndarray, share: float
    ) -> Trial:
        tree, labels = ladder.tree, stakes.labels(ladder.tree)
        leaves, actual = tree.leaves_of(sample.inputs, held_out), sample.y[held_out].astype(int)
        losses = np.zeros(len(tree))
        for first in range(0, len(sample.classes), _CLASSES_AT_ONCE):
            costs = stakes.losses[first : first + _CLASSES_AT_ONCE]
            among = (first <= actual) & (actual < first + len(costs))
            counts = tree.totals(leaves[among], actual[among] - first, len(costs))
            losses += np.einsum("nc,nc->n", counts, costs.T[labels])
        return cls(
            Ladder(tree.without_counts(), ladder.risk), share, labels, losses, leaves, actual
        )

    def confusion(self, price: float, classes: int) -> np.ndarray:
        """The held-out rows by predicted and actual class, at the whole tree's price."""
        predicted = self.labels[self.ladder.leaf_above(price * self.share)[self.leaves]]
        cells = np.bincount(predicted * classes + self.actual, minlength=classes**2)
        return cells.reshape(classes, classes)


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

    if len(rows) * max(len(sample.columns), len(sample.classes)) <= _CELLS_SIDE_BY_SIDE:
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
    prices, held_out = _rung_prices(ladder), sum(len(trial.actual) for trial in trials)
    loss = sum(trial.ladder.losses(trial.losses, prices * trial.share) for trial in trials)
    return Curve(prices, ladder.sizes(prices), np.divide(loss, held_out))
