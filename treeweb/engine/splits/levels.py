"""The groups of values that CHAID starts from: a category's labels, or a number's tenths."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from treeweb.engine.splits.policy import has_order
from treeweb.engine.splits.sample import Sample
from treeweb.engine.splits.split import CutSplit, GroupSplit, Split
from treeweb.engine.splits.thresholds import cuts_between, upper_edge
from treeweb.engine.tables.table import Column

PARTS = 10
# Every pair of unordered values is tested. Past this many, the rarest start as one group.
MOST_LEVELS = 500


@dataclass(frozen=True, eq=False)
class Levels:
    """Level i of a number is the range below `cuts[i]`. Label j of a category has the level
    `of_label[j]`. The blanks have the last level, `count - 1`."""

    column: Column
    count: int
    cuts: np.ndarray
    of_label: np.ndarray

    @classmethod
    def of(cls, sample: Sample, name: str, rows: np.ndarray) -> Levels:
        column, weights = sample.table[name], sample.weights.take(rows)
        if column.kind != "category":
            cuts = _tenths(column.data[rows], weights.combined, column.kind == "date")
            return cls(column, len(cuts) + 2, cuts, np.empty(0, dtype=np.int16))
        of_label = np.arange(len(column.labels))
        if len(of_label) > MOST_LEVELS and column.ordered:
            of_label = of_label * MOST_LEVELS // len(of_label)
        elif len(of_label) > MOST_LEVELS:
            codes = column.data[rows] + np.int32(1)
            sizes = np.bincount(codes, weights.frequencies, len(of_label) + 1)[1:]
            common = np.sort(np.argsort(-sizes, kind="stable")[: MOST_LEVELS - 1])
            of_label[:] = len(common)
            of_label[common] = np.arange(len(common))
        return cls(column, int(of_label.max(initial=0)) + 2, np.empty(0), of_label)

    @property
    def ordered(self) -> bool:
        return has_order(self.column)

    def codes(self, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Each row's level."""
        data = self.column.data[rows]
        if self.column.kind == "category":
            return np.append(self.of_label, self.count - 1).astype(np.int16)[data]
        codes = np.isnan(data) * np.int16(self.count - 1)
        for cut in self.cuts:  # With so few cuts this is quicker than a bisection.
            codes += data >= cut
        return codes

    def split(self, groups: Sequence[Sequence[int]], largest: int) -> Split:
        """A branch for each group of levels. Groups are in the order of their first levels.

        What is in no group goes with its lower neighbour or, without an order, to `largest`.
        """
        name, blank = self.column.name, self.count - 1
        branch_of = {level: branch for branch, group in enumerate(groups) for level in group}
        blank_branch = branch_of.get(blank, largest)
        starts = [group[0] for group in groups[1:] if group[0] != blank]
        if self.column.kind != "category":
            return CutSplit(name, tuple(float(self.cuts[s - 1]) for s in starts), blank_branch)
        values: list[list[str]] = [[] for _ in groups]
        for label, level in zip(self.column.labels, self.of_label.tolist(), strict=True):
            if self.ordered or level in branch_of:
                values[bisect_right(starts, level) if self.ordered else branch_of[level]].append(
                    label
                )
        return GroupSplit(name, tuple(map(tuple, values)), blank_branch, largest)


def _tenths(data: np.ndarray, weights: np.ndarray | None, is_date: bool) -> np.ndarray:
    """The cuts between neighbouring values that come nearest to each tenth of the weight."""
    filled = ~np.isnan(data)
    sizes: np.ndarray
    if weights is None:
        values, sizes = np.unique(data[filled], return_counts=True)
    else:
        values, places = np.unique(data[filled], return_inverse=True)
        sizes = np.bincount(places, weights[filled])
    gaps = np.arange(max(len(values) - 1, 0))
    if len(values) > PARTS:
        below, wanted = np.cumsum(sizes[:-1]) / sizes.sum(), np.arange(1, PARTS) / PARTS
        # A tenth in the very middle between two gaps takes the lower, whatever the rounding.
        gaps = np.unique(np.searchsorted((below[:-1] + below[1:]) / 2, wanted - 1e-12))
    return cuts_between(
        upper_edge(values[gaps]).astype(float), values[gaps + 1].astype(float), is_date
    )
