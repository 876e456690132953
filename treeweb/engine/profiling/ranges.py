"""The groups in which a column's values are compared: each value, or ranges of a number."""

import numpy as np

from treeweb.engine.profiling.probe import WIDE_ROWS, scattered
from treeweb.engine.tables.table import Column

# A number or date with more values is taken in ranges.
MOST_BARS = 24


def tenth_edges(column: Column) -> np.ndarray:
    """The lowest values of about ten ranges of as many rows.

    A value that fills a tenth by itself, as 0 often does, is a range of its own.
    """
    filled = column.data[~column.is_blank()]
    probed = np.sort(filled[scattered(len(filled), WIDE_ROWS)])
    starts, times = np.unique(probed[np.arange(10) * len(probed) // 10], return_counts=True)
    after = np.searchsorted(probed, starts[times > 1], side="right")
    return np.unique([filled.min(), *starts[1:], *probed[after[after < len(probed)]]])


def value_groups(column: Column, cases: np.ndarray) -> np.ndarray:
    """Each row's group; blanks are group 0. `cases` has each row as often as it counts."""
    if column.kind == "category":
        return column.data + np.int32(1)
    blank = column.is_blank()
    is_many = column.distinct > MOST_BARS
    edges = tenth_edges(column.take(cases)) if is_many else np.unique(column.data[~blank])
    return np.where(blank, 0, np.searchsorted(edges, column.data, side="right"))
