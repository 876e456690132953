"""A weighted table as the advice sees it: written out, with a row for each case."""

import numpy as np

from treeweb.engine.profiling.identifiers import numbers_rows
from treeweb.engine.splits.weights import Weights
from treeweb.engine.tables.table import Table

# Beyond this many cells the counts are scaled down alike, and every row still comes once.
_CELLS_WRITTEN_OUT = 10_000_000


def case_rows(table: Table, weights: Weights) -> np.ndarray:
    """Each row as often as it has cases. A sampling weight only says whether it comes at all."""
    each = weights.combined
    if each is None:
        return np.arange(len(table))
    if weights.frequencies is None:
        return np.flatnonzero(each)
    times = weights.frequencies * (each > 0)
    scale = min(_CELLS_WRITTEN_OUT / len(table.columns) / times.sum(), 1)
    return np.repeat(np.arange(len(table)), np.ceil(times * scale).astype(np.int64))


def written_out(table: Table, target: str | None, weights: Weights) -> Table:
    """Without the columns that number the rows of counts, which would pass for categories."""
    if weights.combined is None:
        return table
    rows, counted = case_rows(table, weights), weights.frequencies is not None
    kept = [c for c in table.columns if c.name == target or not (counted and numbers_rows(c))]
    if np.array_equal(rows, np.arange(len(table))):
        return Table(tuple(kept))
    return Table(tuple(column.take(rows).without_unused_labels() for column in kept))
