"""A column's best grouping, as CHAID finds it: like values merged, and the result tested."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple

import numpy as np

from treeweb.engine.splits.kernels.merging import MERGE, Groups, merge_groups
from treeweb.engine.splits.kernels.significance import compare_groups
from treeweb.engine.splits.levels import MOST_LEVELS, Levels
from treeweb.engine.splits.sample import Sample
from treeweb.engine.splits.split import Split

ALPHA = 0.05
MOST_BANDS = 5

type Reason = Literal["alike", "too small", "too many"]
_REASONS: tuple[Reason, ...] = ("alike", "too small", "too many")


class Test(NamedTuple):
    """Chi-square with `degrees` or, for a number, F with `degrees` and `error_degrees`."""

    statistic: float
    degrees: float
    error_degrees: float
    log_p: float


class Merge(NamedTuple):
    """Two groups of branches of `Grouping.start`, and the p of the difference between them."""

    first: tuple[int, ...]
    second: tuple[int, ...]
    log_p: float
    reason: Reason


@dataclass(frozen=True, eq=False)
class Grouping:
    """`start_sums` and `start_cases` have a row for each level that is `present`.

    The test saw the sums times `scale`, which brings them to the effective size.
    """

    levels: Levels
    present: np.ndarray
    start_sums: np.ndarray
    start_cases: np.ndarray
    steps: np.ndarray
    scale: float
    test: Test
    multiplier: int

    @cached_property
    def log_p(self) -> float:
        """Adjusted for the number of ways in which the groups could have been made."""
        return min(self.test.log_p + math.log(self.multiplier), 0.0)

    @cached_property
    def _history(self) -> tuple[list[Merge], list[tuple[int, ...]]]:
        groups: dict[int, tuple[int, ...]] = {i: (i,) for i in range(len(self.present))}
        merges = []
        for into, gone, reason, log_p in self.steps.tolist():
            merges.append(Merge(groups[into], groups[gone], log_p, _REASONS[reason]))
            groups[into] = tuple(sorted(groups[into] + groups.pop(gone)))
        return merges, [*groups.values()]

    @property
    def merges(self) -> list[Merge]:
        return self._history[0]

    @property
    def groups(self) -> list[tuple[int, ...]]:
        """For each branch of `split`, the branches of `start` that it holds."""
        return self._history[1]

    @property
    def sums(self) -> np.ndarray:
        return np.array([self.start_sums[list(group)].sum(axis=0) for group in self.groups])

    @property
    def start(self) -> Split:
        """The split before any merge."""
        return self._split([(i,) for i in range(len(self.present))])

    @cached_property
    def split(self) -> Split:
        return self._split(self.groups)

    def _split(self, groups: list[tuple[int, ...]]) -> Split:
        largest = np.argmax([self.start_cases[list(group)].sum() for group in groups])
        return self.levels.split([self.present[list(g)].tolist() for g in groups], int(largest))


@lru_cache(maxsize=1024)
def multiplier(values: int, groups: int, ordered: bool, has_blanks: bool) -> int:
    """Bonferroni's: the number of ways to make so many groups of so many values."""
    if not ordered:  # Stirling's number of the second kind
        ways = ((-1) ** i * math.comb(groups, i) * (groups - i) ** values for i in range(groups))
        return sum(ways) // math.factorial(groups)
    if has_blanks:
        return math.comb(values - 2, groups - 2) + groups * math.comb(values - 2, groups - 1)
    return math.comb(values - 1, groups - 1)


def effective_share(sample: Sample, rows: np.ndarray) -> float:
    """The rows' effective size over their weight: 1 without sampling weights."""
    weights = sample.weights.take(rows)
    if weights.sampling is None or weights.combined is None:
        return 1.0
    return float(weights.combined.sum() / (weights.combined @ weights.sampling))


def group_levels(
    sample: Sample,
    levels: Levels,
    codes: np.ndarray,
    rows: np.ndarray,
    scale: float,
    alpha: float,
    min_leaf: int,
    most: int = MOST_LEVELS,
) -> Grouping | None:
    """`codes` (rows,) are the rows' levels. None if fewer than two groups are left."""
    sums, frequencies = sample.cross_sums(codes, levels.count, rows), sample.weights.frequencies
    if sample.weights.sampling is None:
        cases = sample.sizes(sums)
    else:
        cases = np.bincount(codes, None if frequencies is None else frequencies[rows], levels.count)
    (present,) = cases.nonzero()
    if len(present) < 2:
        return None
    sums, is_number = sums[present], not sample.classes
    has_blanks = bool(cases[-1])
    floating = len(present) - 1 if has_blanks else -1
    groups = Groups(sums * scale, cases[present].astype(float), levels.ordered, floating, is_number)
    steps = np.empty(len(present), dtype=MERGE)
    steps = steps[: merge_groups(groups, math.log(alpha), float(min_leaf), most, steps)]
    (left,) = groups.cases.nonzero()
    if len(left) < 2:
        return None
    test = Test(*compare_groups(groups.sums, left, is_number))
    ways = multiplier(len(present), len(left), levels.ordered, has_blanks)
    return Grouping(levels, present, sums, cases[present], steps, scale, test, ways)


def best_grouping(
    sample: Sample, column: str, rows: np.ndarray, alpha: float = ALPHA, min_leaf: int = 1
) -> Grouping | None:
    """For one node: a number is cut at the tenths of these rows, and ends in up to five bands."""
    levels = Levels.of(sample, column, rows)
    codes = levels.codes(rows)
    scale = effective_share(sample, rows) / sample.design_effect(rows, codes)
    most = MOST_LEVELS if levels.column.kind == "category" else MOST_BANDS
    return group_levels(sample, levels, codes, rows, scale, alpha, min_leaf, most)
