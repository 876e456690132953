"""Which columns of new rows look different from the rows that a tree learned from."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
lazy from scipy.special import chdtrc

from treeweb.engine.splits.measures import shares
from treeweb.engine.tables.conditions import Condition
from treeweb.engine.tables.table import Column, Table
from treeweb.engine.trees.redaction import rounded_cuts
from treeweb.engine.trees.tree import Histogram, Tree

SAMPLE_ROWS = 4_000
RANGES = 10
COMMON_VALUES = 20
# A shift is reported when this share of the rows has moved, and chance would do that less than
# once in 1,000 times.
LEAST_MOVED = 0.1
_RISK = 0.001


@dataclass(frozen=True)
class Shift:
    """`condition` names the values whose share changed most, from `before` to `now`."""

    moved: float
    condition: Condition
    before: float
    now: float


def histograms(columns: Iterable[Column], rows: np.ndarray) -> dict[str, Histogram]:
    """By column name, from a bounded sample of the rows that is the same for the same input."""
    rows = _sampled(rows)
    return {column.name: _histogram(column.take(rows)) for column in columns}


def find_shifts(tree: Tree, table: Table, rows: np.ndarray) -> list[Shift] | None:
    """For the used columns of a prepared table, largest first. None if the tree cannot tell."""
    known = [(name, h) for name in tree.used_columns if (h := tree.column_by_name[name].histogram)]
    if not known or not len(rows):
        return None
    rows = _sampled(rows)
    shifts = [_shift(histogram, table[name].take(rows)) for name, histogram in known]
    return sorted(filter(None, shifts), key=lambda shift: -shift.moved)


def _sampled(rows: np.ndarray) -> np.ndarray:
    if len(rows) <= SAMPLE_ROWS:
        return rows
    return rows[np.sort(np.random.default_rng(0).choice(len(rows), SAMPLE_ROWS, replace=False))]


def _histogram(column: Column) -> Histogram:
    filled = column.data[~column.is_blank()]
    cuts: tuple[float, ...] = ()
    values: tuple[str, ...] = ()
    if column.kind == "category":
        counts = np.bincount(filled)
        common = np.argsort(-counts, kind="stable")[:COMMON_VALUES]
        # A value seen once says nothing of its share.
        values = tuple(column.labels[code] for code in common if counts[code] > 1)
    elif len(filled):
        filled.sort()
        deciles = filled[np.arange(1, RANGES) * len(filled) // RANGES]
        # The value after each decile parts a heap of equal values, such as zeros, from the rest.
        heaps = deciles[1:][deciles[1:] == deciles[:-1]]
        after = filled[np.searchsorted(filled, heaps, side="right").clip(max=len(filled) - 1)]
        cuts = rounded_cuts(sorted({*deciles.tolist(), *after.tolist()}), column.kind)
    rows = tuple(_count(column, cuts, values).tolist())
    return Histogram(rows, cuts, values, rounded=column.kind != "category")


def _count(column: Column, cuts: tuple[float, ...], values: tuple[str, ...]) -> np.ndarray:
    blank = len(cuts) + len(values) + 1
    if column.kind == "category":
        place = {value: i for i, value in enumerate(values)}
        bins = np.array([*(place.get(label, blank - 1) for label in column.labels), blank])
        return np.bincount(bins[column.data], minlength=blank + 1)
    ranges = np.searchsorted(np.array(cuts, dtype=float), column.data, side="right")
    return np.bincount(np.where(column.is_blank(), blank, ranges), minlength=blank + 1)


def _shift(histogram: Histogram, column: Column) -> Shift | None:
    counts = _count(column, histogram.cuts, histogram.values)
    if len(counts) != len(histogram.counts) or not any(histogram.counts):
        return None
    both = np.array([histogram.counts, counts], dtype=float)
    before, now = shares(both)
    moved = float(np.abs(now - before).sum() / 2)
    if moved < LEAST_MOVED or not _beyond_chance(both[:, both.any(axis=0)]):
        return None
    name = column.name
    if column.kind == "category":
        conditions = [Condition(name, values=(value,)) for value in histogram.values]
        conditions.append(Condition(name, excluded=histogram.values))
        parts = [slice(i, i + 1) for i in range(len(conditions))]
    else:
        conditions = [Condition(name, low=cut) for cut in histogram.cuts]
        parts = [slice(i + 1, -1) for i in range(len(conditions))]
    conditions.insert(0, Condition(name, values=(), blank=True))
    parts.insert(0, slice(-1, None))
    changes = [round(abs(now[part].sum() - before[part].sum()), 9) for part in parts]
    # Blanks that take rows from every range are the cause, not the ranges.
    largest = 0 if changes[0] >= moved / 2 else changes.index(max(changes))
    part = parts[largest]
    return Shift(moved, conditions[largest], float(before[part].sum()), float(now[part].sum()))


def _beyond_chance(counts: np.ndarray) -> bool:
    """Pearson's test of two rows of counts."""
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    # The continuity correction keeps a handful of new rows from raising an alarm.
    statistic = ((np.abs(counts - expected) - 0.5).clip(0) ** 2 / expected.clip(1)).sum()
    return bool(chdtrc(counts.shape[1] - 1, statistic) < _RISK)
