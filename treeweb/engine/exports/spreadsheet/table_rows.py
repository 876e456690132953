"""A table's columns as rows of cells, made a block at a time so that memory stays flat."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from math import isnan

import numpy as np

from treeweb.engine.exports.spreadsheet.csv_rows import CELLS_IN_A_BLOCK, Cell
from treeweb.engine.progress import Progress, no_progress
from treeweb.engine.tables.table import Column, Table
from treeweb.engine.tables.values import to_datetime

# Gives one column's cells in a stretch of rows.
ColumnCells = Callable[[slice], Sequence[Cell]]


def table_rows(table: Table) -> Iterator[Sequence[Cell]]:
    return rows_of(table.names, [column_cells(column) for column in table.columns], len(table))


def rows_of(
    header: Sequence[str],
    columns: Sequence[ColumnCells],
    length: int,
    progress: Progress = no_progress,
) -> Iterator[Sequence[Cell]]:
    """The header, then each row."""
    yield header
    size = CELLS_IN_A_BLOCK // len(columns) + 1
    for start in range(0, length, size):
        progress(start / length)
        yield from zip(*(cells(slice(start, start + size)) for cells in columns), strict=True)


def column_cells(column: Column) -> ColumnCells:
    if column.kind == "category":
        return partial(_labels, column)
    convert = to_datetime if column.kind == "date" else float
    return lambda rows: [None if isnan(v) else convert(v) for v in column.data[rows].tolist()]


def _labels(column: Column, rows: slice) -> list[Cell]:
    """Only these rows' labels become Python strings: a column can have millions."""
    used, places = np.unique(column.data[rows], return_inverse=True)
    labels = [column.labels[code] if code >= 0 else "" for code in used.tolist()]
    return np.array(labels, dtype=object)[places].tolist()
