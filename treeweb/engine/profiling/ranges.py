"""The groups in which a column's values are compared: each value, or ranges of a number."""

import math

import numpy as np

from treeweb.engine.profiling.probe import WIDE_ROWS, scattered
from treeweb.engine.tables.table import Column

# A number or date with more values is taken in ranges.
MOST_BARS = 24


def range_edges(column: Column, count: int = 10) -> np.ndarray:
    """The lowest values of about that many ranges of as many rows.

    A value that fills a range by itself, as 0 often does, is a range of its own.
    """
    filled = column.data[~column.is_blank()]
    probed = np.sort(filled[scattered(len(filled), WIDE_ROWS)])
    starts, times = np.unique(probed[np.arange(count) * len(probed) // count], return_counts=True)
    after = np.searchsorted(probed, starts[times > 1], side="right")
    return np.unique([filled.min(), *starts[1:], *probed[after[after < len(probed)]]])


def value_groups(column: Column, cases: np.ndarray) -> np.ndarray:
    """Each row's group; blanks are group 0. `cases` has each row as often as it counts."""
    if column.kind == "category":
        return column.data + np.int32(1)
    blank = column.is_blank()
    if column.distinct > MOST_BARS:
        # More rows bear finer ranges, which catch what happens only at a column's ends.
        edges = range_edges(column.take(cases), min(max(math.isqrt(len(cases)) // 2, 10), 100))
    else:
        edges = np.unique(column.data[~blank])
    return np.where(blank, 0, np.searchsorted(edges, column.data, side="right"))
