"""The target and the gain along a number or date, at a size that does not grow with the rows."""

import math
from dataclasses import dataclass

import numpy as np

from treeweb.engine.splits.sample import Sample
from treeweb.engine.splits.thresholds import cuts_between, upper_edge
from treeweb.engine.tables.values import DAY

BARS = 40
STOPS = 160
# The share at each end that is drawn in the outermost bar when it lies far from the rest.
TAIL = 0.005


@dataclass(frozen=True, eq=False)
class CutChart:
    """The axis runs from `low` to `high`; `edges` (bars + 1,) bound the sums of the bars.

    `stops` are the cuts to which a dragged cut snaps, with their `gains`.
    """

    low: float
    high: float
    edges: np.ndarray
    bars: np.ndarray
    stops: np.ndarray
    gains: np.ndarray
    clipped: bool

    def place(self, value: float) -> float:
        """Where the value lies along the axis, from 0 to 1."""
        return min(max((value - self.low) / (self.high - self.low), 0.0), 1.0)


def cut_chart(
    sample: Sample, column: str, rows: np.ndarray, best: tuple[float, ...] = ()
) -> CutChart | None:
    """None where fewer than two values are present. The cuts in `best` are always stops."""
    source = sample.table[column]
    data = source.data[rows]
    ordered = np.sort(data)
    ordered = ordered[: np.searchsorted(ordered, np.nan)]
    if len(ordered) < 2 or ordered[0] == ordered[-1]:
        return None
    low, high, clipped = _span(ordered)
    steps = np.flatnonzero(ordered[:-1] < ordered[1:])
    is_date = source.kind == "date"
    if len(steps) <= STOPS:
        stops = cuts_between(upper_edge(ordered[steps]), ordered[steps + 1].astype(float), is_date)
    else:
        stops = _round_stops(low, high, is_date)
    stops = np.unique(np.concatenate([stops, best]))
    stops = stops[(stops > ordered[0]) & (stops <= ordered[-1])]

    unit = DAY if is_date else 1
    if high - low < 2**31 * unit and not np.any(ordered[steps[:STOPS]] % unit):
        # Whole numbers get bars of whole width, or the bars would alternate in height.
        width = math.ceil((high - low + unit) / unit / BARS) * unit
        edges = low + width * np.arange((high - low) // width + 2)
    else:
        edges = np.linspace(low, high, BARS + 1)

    bounds = np.unique(np.concatenate([stops, edges[1:-1]]))
    cells = np.where(np.isnan(data), len(bounds) + 1, np.searchsorted(bounds, data, side="right"))
    counts = sample.cross_sums(cells, len(bounds) + 2, rows)
    below, blank, whole = counts[:-1].cumsum(axis=0), counts[-1], counts.sum(axis=0)
    running = np.vstack([0 * blank, below[np.searchsorted(bounds, edges[1:-1])], below[-1]])
    left = below[np.searchsorted(bounds, stops)]
    gains = np.maximum(sample.cut_gains(left, whole), sample.cut_gains(left + blank, whole))
    bars = np.diff(running, axis=0)
    return CutChart(float(edges[0]), float(edges[-1]), edges, bars, stops, gains, clipped)


def _span(ordered: np.ndarray) -> tuple[float, float, bool]:
    """The axis, without outliers that would squeeze all other rows into a bar or two."""
    tail = int(len(ordered) * TAIL)
    first, low, high, last = ordered[[0, tail, -tail - 1, -1]].tolist()
    if low == high or last - first < 2 * (high - low):
        return first, last, False
    return low, high, True


def _round_stops(low: float, high: float, is_date: bool) -> np.ndarray:
    """Evenly spaced values of few digits."""
    rough = (high - low) / STOPS
    if is_date:
        unit = next((unit for unit in (DAY, 3600, 60) if high - low > 10 * unit), 1)
        step = float(math.ceil(rough / unit) * unit)
        return np.arange(math.ceil(low / step), math.floor(high / step) + 1) * step
    exponent = math.floor(math.log10(rough))
    digit = next(digit for digit in (1, 2, 5, 10) if digit * 10.0**exponent >= rough * 0.999)
    step = digit * 10.0**exponent
    multiples = range(math.ceil(low / step), math.floor(high / step) + 1)
    return np.array([float(f"{multiple * digit}e{exponent}") for multiple in multiples])
