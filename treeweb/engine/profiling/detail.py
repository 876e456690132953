"""One column close up: the target along its values and the gain at each cut, at a bounded size."""

import math
from dataclasses import dataclass, replace

import numpy as np

from treeweb.engine.profiling.cases import case_rows
from treeweb.engine.profiling.probe import WIDE_ROWS, scattered
from treeweb.engine.profiling.ranges import MOST_BARS, range_edges
from treeweb.engine.splits.sample import Sample
from treeweb.engine.splits.search import CutTable, cut_table
from treeweb.engine.splits.totals import Totals
from treeweb.engine.tables.conditions import Value
from treeweb.engine.tables.table import Column
from treeweb.engine.tables.values import DAY

MOST_CUTS = 200


@dataclass(frozen=True, eq=False)
class Tally:
    """The totals of the rows with each of `values`, with any other value, and with a blank."""

    values: list[Value]
    totals: list[Totals]
    others: Totals
    blank: Totals


def _tally(sample: Sample, values: list[Value], codes: np.ndarray, column: Column) -> Tally:
    """`codes` index `values` for each row of the table, and are one past the end for others."""
    codes = np.where(column.is_blank(), len(values) + 1, codes)[sample.train_rows]
    *totals, others, blank = sample.cross_totals(codes, len(values) + 2, sample.train_rows)
    return Tally(values, totals, others, blank)


def commonest(column: Column, most: int, weights: np.ndarray | None = None) -> np.ndarray:
    """The numbers, or label codes, that most rows have; the commonest first."""
    filled = ~column.is_blank()
    levels, codes = np.unique(column.data[filled], return_inverse=True)
    sizes = np.bincount(codes, None if weights is None else weights[filled])
    return levels[np.argsort(-sizes, kind="stable")[:most]]


def top_values(sample: Sample, name: str, most: int, in_order: bool = False) -> Tally:
    """The commonest values, the commonest first unless they are wanted in the column's order."""
    column = sample.table[name]
    rows = sample.train_rows
    top = commonest(column.take(rows), most, sample.weights.take(rows).combined)
    top = np.sort(top) if in_order else top
    codes = np.full(len(column), len(top))
    for place, level in enumerate(top):
        codes[column.data == level] = place
    values = [column.labels[code] for code in top] if column.kind == "category" else top.tolist()
    return _tally(sample, values, codes, column)


def histogram(sample: Sample, name: str) -> Tally:
    """Ranges of equal width, each named by its lower end; the first and last take the outliers."""
    column = sample.table[name]
    filled = column.data[~column.is_blank()]
    filled = filled[scattered(len(filled), WIDE_ROWS)].astype(float)
    low, high = np.quantile(filled, [0.005, 0.995])
    if low == high:
        low, high = filled.min(), filled.max()
    unit = DAY if column.kind == "date" and high - low > MOST_BARS * DAY else 1
    least = (high / MOST_BARS - low / MOST_BARS) / unit or 1.0
    power = math.floor(math.log10(least))
    width = next(step * 10.0**power for step in (1, 2, 5, 10) if step * 10.0**power >= least)
    steps = range(math.floor(low / unit / width), math.floor(high / unit / width) + 1)
    edges = sorted({round(step * width, -power) * unit for step in steps})
    return _tally(sample, [*edges], np.searchsorted(edges[1:], column.data, side="right"), column)


def tenths(sample: Sample, name: str) -> Tally:
    """About ten ranges of as many cases, each named by its lowest value."""
    column = sample.table[name]
    edges = range_edges(column.take(case_rows(sample.table, sample.weights)))
    ranges = np.searchsorted(edges[1:], column.data, side="right")
    return _tally(sample, edges.tolist(), ranges, column)


@dataclass(frozen=True, eq=False)
class GainCurve(CutTable):
    """The cuts that are shown, each as `x < value` at an observed value.

    `best` and `at_mean` are positions among them: the highest gain, and the customary cut at the
    value nearest below the mean, where there is one. Unless `complete`, other cuts lie between.
    """

    mean: float
    best: int
    at_mean: int | None
    complete: bool

    def positions(self, most: int) -> list[int]:
        """About that many cuts, evenly spaced, the two marked ones among them."""
        spaced = np.linspace(0, len(self.values) - 1, most).round().astype(int).tolist()
        return sorted({*spaced, self.best, self.best if self.at_mean is None else self.at_mean})


def gain_curve(sample: Sample, name: str, best_cut: float | None) -> GainCurve | None:
    """None for a column with no cut. The profile's `best_cut` is kept when cuts are thinned."""
    column, rows = sample.table[name], sample.train_rows
    known = rows[~column.is_blank()[rows]]
    filled = column.data[known].astype(float)
    levels = np.unique(filled)
    if len(levels) < 2:
        return None
    mean = float(np.average(filled / len(filled), weights=sample.weights.take(known).combined))
    mean *= len(filled)
    below_mean = levels[max(int(np.searchsorted(levels, mean, side="right")) - 1, 0)]
    complete = len(levels) <= MOST_CUTS + 1
    if not complete:
        # Each value moves down to a kept one, which leaves the gain at every kept cut exact.
        above_best = levels[0 if best_cut is None else np.searchsorted(levels, best_cut)]
        spaced = levels[np.linspace(0, len(levels) - 1, MOST_CUTS).astype(int)]
        kept = np.unique([*spaced, above_best, below_mean])
        moved = kept[np.searchsorted(kept, column.data, side="right") - 1]
        column = replace(column, data=np.where(column.is_blank(), np.nan, moved))
        sample = Sample(
            sample.table.with_column(column), sample.target, [name], weights=sample.weights
        )
    cuts = cut_table(sample, name, rows)
    at_mean = np.flatnonzero(cuts.values == below_mean)
    return GainCurve(
        **vars(cuts),
        mean=mean,
        best=int(cuts.gain.round(10).argmax()),
        at_mean=int(at_mean[0]) if len(at_mean) else None,
        complete=complete,
    )
