"""Ranges for a number: round cuts that share the rows evenly, and names for the ranges."""

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from treeweb.engine.errors import InputError
from treeweb.engine.i18n import gettext as _
from treeweb.engine.i18n import local_marks
from treeweb.engine.profiling.probe import WIDE_ROWS, scattered
from treeweb.engine.tables.dates import parse_date
from treeweb.engine.tables.numbers import parse_number
from treeweb.engine.tables.steps import BandNumber
from treeweb.engine.tables.table import Column, Table, as_floats
from treeweb.engine.tables.values import DAY, value_text

MOST_BANDS = 20
USUAL_BANDS = 3


def row_weights(table: Table, names: Iterable[str | None]) -> np.ndarray | None:
    """The product of these weights. Training refuses a bad one; here it counts for nothing."""
    columns = [c for name in names if name and (c := table.find(name)) and c.kind == "number"]
    return np.prod([np.fmax(as_floats(c), 0) for c in columns], axis=0) if columns else None


def _typical_values(column: Column, weights: np.ndarray | None) -> np.ndarray:
    """Rising. With weights, a value is there as often as its share of them."""
    if weights is None:
        values = as_floats(column, scattered(len(column), WIDE_ROWS))
        return np.sort(values[~np.isnan(values)])
    rows = np.flatnonzero(~column.is_blank() & (weights > 0))
    values = as_floats(column, rows)
    if not len(rows):
        return values
    shares = (np.arange(WIDE_ROWS) + 0.5) / WIDE_ROWS
    return np.quantile(values, shares, weights=weights[rows], method="inverted_cdf")


def even_cuts(column: Column, bands: int, weights: np.ndarray | None = None) -> tuple[float, ...]:
    """Cuts for up to that many ranges, none of them empty."""
    values = _typical_values(column, weights)
    if not len(values) or values[0] == values[-1]:
        return ()
    slack = len(values) // (12 * bands)
    # Where most rows share the lowest value, such as zero, the first cut goes just above it.
    lowest_cut = int(np.searchsorted(values, values[0], side="right"))
    cuts_by_rows_below: dict[int, float] = {}
    for band in range(1, bands):
        middle = max(len(values) * band // bands, lowest_cut)
        low = values[max(middle - slack, lowest_cut) - 1]
        high = values[min(middle + slack, len(values) - 1)]
        unit = DAY if column.kind == "date" else 1
        cut = _roundest(low / unit, values[middle] / unit, high / unit, unit == DAY) * unit
        cuts_by_rows_below.setdefault(int(np.searchsorted(values, cut)), cut)
    return tuple(cut for rows, cut in sorted(cuts_by_rows_below.items()) if 0 < rows < len(values))


def _roundest(low: float, aim: float, high: float, whole: bool) -> float:
    """The number nearest `aim` among the shortest in low < x <= high."""
    first = 0 if whole else -math.floor(math.log10(max(abs(low), abs(high), 1e-300)))
    for decimals in range(first, first + 16):
        if low < (rounded := round(float(aim), decimals)) <= high:
            return rounded + 0.0
    return float(aim)


def bands_at(column: Column, limits: Sequence[str], weights: np.ndarray | None) -> BandNumber:
    """The step for limits as they were typed. With none, three ranges share the rows evenly."""
    if column.kind == "category":
        raise InputError("“%(name)s” holds text, so it cannot be banded.", name=column.name)
    read = parse_date if column.kind == "date" else parse_number
    cuts = map(read, limits) if limits else even_cuts(column, USUAL_BANDS, weights)
    return band_step(column, cuts)


def band_step(column: Column, cuts: Iterable[float]) -> BandNumber:
    """The step that bands the column at these cuts, with labels in the reader's language."""
    rising = tuple(sorted(set(cuts)))
    if not 1 <= len(rising) < MOST_BANDS:
        raise InputError("Give between 1 and %(most)s limits.", most=MOST_BANDS - 1)
    texts = [value_text(column.kind, cut) for cut in rising]
    if column.kind == "date":
        first, between, last = _("before %(high)s"), _("%(low)s until %(high)s"), _("%(low)s on")
    else:
        texts = [local_marks(text) for text in texts]
        first, between = _("under %(high)s"), _("%(low)s to under %(high)s")
        last = _("%(low)s and over")
    labels = (
        first % {"high": texts[0]},
        *(between % {"low": low, "high": high} for low, high in pairwise(texts)),
        last % {"low": texts[-1]},
    )
    return BandNumber(column.name, rising, labels)
