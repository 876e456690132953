"""The rows around the ends of a table and those skipped within it, to check the layout by."""

import zlib

import msgspec
import numpy as np

from treeweb.engine.tables.files.grid import Grid
from treeweb.engine.tables.layout.locate import TableLocation
from treeweb.engine.tables.report import FileRow, Report

_OUTSIDE, _INSIDE, _SKIPPED = 8, 3, 200
_COLUMNS, _CHARACTERS = 12, 60


def with_excerpt(grid: Grid, layout: TableLocation) -> Report:
    filled = grid.filled_rows()
    first, last = np.searchsorted(filled, layout.rows[[0, -1]]).tolist()
    inside = min(_INSIDE, (last - first + 1) // 2)
    start = range(max(first - _OUTSIDE, 0), first + inside)
    end = range(last + 1 - max(inside, 1), min(last + 1 + _OUTSIDE, len(filled)))
    is_data, is_header = np.isin(filled, layout.rows), np.isin(filled, layout.header_rows)
    shown = sorted({*start, *end, *np.flatnonzero(~is_data & ~is_header)[:_SKIPPED].tolist()})
    left = layout.columns[0] if layout.columns[0] >= _COLUMNS // 2 else 0
    narrow = Grid(grid.columns[left : left + _COLUMNS], grid.report)
    excerpt = tuple(
        FileRow(
            number=int(filled[index]) + grid.first_row,
            role="data" if is_data[index] else "header" if is_header[index] else "skipped",
            cells=[cell[:_CHARACTERS].replace("\0", "") for cell in cells],
            at_start=index < start.stop and grid.names is None,
            after_gap=index > 0 and index - 1 not in shown,
            at_end=index >= end.start and grid.names is None,
        )
        for index, cells in zip(shown, narrow.rows(filled[shown]), strict=True)
    )
    kept = np.zeros(len(grid) + grid.first_row, dtype=bool)
    kept[layout.rows + grid.first_row] = True
    packed = zlib.compress(np.packbits(kept).tobytes())
    return msgspec.structs.replace(grid.report, excerpt=excerpt, kept=packed)
