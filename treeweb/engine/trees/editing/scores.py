"""How good a split is, by each of the measures that the methods use."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from treeweb.engine.splits.chaid import Grouping, Test
from treeweb.engine.splits.kernels.search import GAIN_SLACK
from treeweb.engine.splits.kernels.significance import compare_groups
from treeweb.engine.splits.measures import (
    Measures,
    entropy,
    expected_entropy,
    explained_shares,
    measure,
    measure_number,
)
from treeweb.engine.splits.split import Split
from treeweb.engine.splits.totals import Totals

# Gain beyond luck, gain, gain ratio, the fall in Gini impurity, and chi-square or F.
Order = Literal["lasting", "gain", "ratio", "gini", "test"]

# Gains below this are rounding error.
NO_GAIN = 1e-12


def gains(sums: np.ndarray, is_number: bool) -> np.ndarray:
    """Of splits (..., branches, classes or 3): information, or the share of variance explained."""
    if is_number:
        return explained_shares(sums)
    return np.maximum(entropy(sums.sum(axis=-2)) - expected_entropy(sums), 0)


@dataclass(frozen=True, eq=False)
class ScoredSplit:
    """A split with the `totals` of its branches. The fields after `scale` take the node's rows.

    A test sees the sums times `scale`, which brings them to the effective size. `luck` is the
    gain that a column of as many values stays under, 19 times in 20, when it has nothing to do
    with the target. The split is the best of so many `ways` to part the column's values. It
    `is_corrected` where C4.5 charges it for that choice.
    """

    split: Split
    totals: Sequence[Totals]
    is_number: bool
    scale: float = 1.0
    luck: float | None = None
    ways: int | None = None
    is_corrected: bool = False
    grouping: Grouping | None = None

    @cached_property
    def sums(self) -> np.ndarray:
        return np.array([each.sums for each in self.totals], dtype=float)

    @cached_property
    def sizes(self) -> np.ndarray:
        return self.sums[:, 0] if self.is_number else self.sums.sum(axis=1)

    @property
    def size(self) -> float:
        return float(self.sizes.sum())

    @cached_property
    def measures(self) -> Measures:
        return (measure_number if self.is_number else measure)(self.sums)

    @property
    def gain(self) -> float:
        return self.measures.gain

    @property
    def lasting_gain(self) -> float:
        """The gain beyond luck, which can be counted on to hold on new rows."""
        return max(round(self.gain - (self.luck or 0), 10), 0.0)

    @property
    def correction(self) -> float:
        """The bits for each case that it takes to say which cut was chosen."""
        return math.log2(self.ways or 1) / (self.size * self.scale) if self.is_corrected else 0.0

    @property
    def net_gain(self) -> float:
        return self.gain - self.correction

    @property
    def ratio(self) -> float:
        return self.net_gain / (self.measures.split_information or math.inf)

    @cached_property
    def test(self) -> Test:
        filled = np.flatnonzero(self.sizes)
        return Test(*compare_groups(self.sums * self.scale, filled, self.is_number))

    @property
    def log_p(self) -> float:
        """Adjusted for the `ways`."""
        return min(self.test.log_p + math.log(self.ways or 1), 0.0)

    def score(self, order: Order) -> float:
        """Higher is better."""
        match order:
            case "lasting":
                return self.lasting_gain
            case "gain":
                return self.gain
            case "ratio":
                return self.ratio
            case "gini":
                return self.measures.gini_gain
            case "test":
                return -self.log_p


def average_gain(splits: Sequence[ScoredSplit]) -> float:
    """C4.5's. It leaves out a cut of whose gain the correction leaves nothing."""
    counted = [s.net_gain for s in splits if not s.is_corrected or s.net_gain > NO_GAIN]
    return sum(counted) / (len(counted) or 1)


def reaches(split: ScoredSplit, average: float) -> bool:
    """Whether C4.5 considers the split."""
    return split.net_gain > NO_GAIN and split.net_gain >= average - GAIN_SLACK


def in_order(splits: Sequence[ScoredSplit], order: Order) -> list[ScoredSplit]:
    """Best first. Splits that differ only by rounding keep their order."""
    average = average_gain(splits) if order == "ratio" else 0.0

    def place(split: ScoredSplit) -> tuple[float, ...]:
        score = -float(f"{round(split.score(order), 10):.9e}")
        if order == "lasting":
            # Where nothing lasts, a split loses on new rows about what luck gave it on these.
            return score, round(2 * (split.luck or 0) - split.gain, 10)
        return order == "ratio" and not reaches(split, average), score

    return sorted(splits, key=place)
