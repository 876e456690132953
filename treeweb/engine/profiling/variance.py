"""The share of a number's variance that a column explains, beyond what its values get by luck."""

import math
from dataclasses import dataclass

import numpy as np
lazy from scipy.special import betaincinv

from treeweb.engine.profiling.chance import RISK
from treeweb.engine.splits.sample import Sample


@dataclass(frozen=True)
class Variance:
    """Shares of the target's variance, for rows in `groups` groups.

    `between` lies between the groups' means. An unrelated column gets `by_luck` on average, and
    stays under `luck_limit` 19 times in 20. `spread_left` is the standard deviation within groups.
    """

    groups: int
    between: float = 0.0
    by_luck: float = 0.0
    luck_limit: float = 0.0
    spread_left: float = 0.0

    def beyond_luck(self, share: float) -> float:
        """Without weights this is the adjusted R², or Kelley's epsilon squared."""
        return max(share - self.by_luck, 0.0) / (1 - self.by_luck) if self.by_luck < 1 else 0.0

    @property
    def explained(self) -> float:
        return self.beyond_luck(self.between)


class VarianceAnalysis:
    """One-way analyses of variance of a sample's number, on its training rows or some of them."""

    def __init__(self, sample: Sample, rows: np.ndarray | None = None) -> None:
        assert sample.number is not None
        rows = sample.train_rows if rows is None else rows
        weights = sample.weights.take(rows)
        self.weights = np.ones(len(rows)) if weights.combined is None else weights.combined
        self.squares = self.weights if weights.sampling is None else self.weights * weights.sampling
        distances = sample.number[rows] - sample.offset
        distances -= np.average(distances, weights=self.weights)
        self.spread = math.sqrt(np.average(distances**2, weights=self.weights))
        scores = distances / (self.spread or 1)
        self.weighted_scores = self.weights * scores
        self.kurtosis = max(float(np.average((scores**2) ** 2, weights=self.weights)) - 3, 0.0)

    def of(self, codes: np.ndarray, design_effect: float = 1.0) -> Variance:
        """`codes` (rows,) is each row's group."""
        sums = [np.bincount(codes, w) for w in (self.weights, self.squares, self.weighted_scores)]
        sizes, squares, scores = (each[sums[0] > 0] for each in sums)
        groups, size = len(sizes), float(sizes.sum())
        # A group's mean takes up one row's worth of variance; the mean of all has taken one.
        taken = float(squares.sum()) / size
        if groups < 2 or not self.spread or taken >= size:
            return Variance(groups, spread_left=self.spread)
        between = min(float(scores @ (scores / sizes)) / size, 1.0)
        by_luck = design_effect * (float((squares / sizes).sum()) - taken) / (size - taken)
        by_luck = min(round(by_luck, 14), 1.0)
        limit = self._luck_limit(by_luck, sizes * sizes / squares)
        return Variance(groups, between, by_luck, limit, self.spread * math.sqrt(1 - between))

    def _luck_limit(self, mean: float, sizes: np.ndarray) -> float:
        """The F test's critical value, raised where a few huge values can fall in small groups.

        It is read from a beta distribution with the mean and variance that luck gives.
        """
        if not 0 < mean < 1:
            return mean
        groups, rows = len(sizes), float(sizes.sum())
        variance = 2 * mean * (1 - mean) / ((groups - 1) / mean + 2)
        variance += self.kurtosis * (float((1 / sizes).sum()) - groups**2 / rows) / rows**2
        scale = mean * (1 - mean) / variance - 1
        return float(betaincinv(mean * scale, (1 - mean) * scale, 1 - RISK)) if scale > 0 else 1.0
