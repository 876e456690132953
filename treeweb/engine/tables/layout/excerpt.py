"""The rows around the start and the end of a table, for the user to check the layout by."""

import numpy as np

from treeweb.engine.tables.files.grid import Grid
from treeweb.engine.tables.layout.locate import Layout
from treeweb.engine.tables.report import FileRow

_OUTSIDE = 8
_INSIDE = 3
_COLUMNS = 12
_CHARACTERS = 60


def excerpt(grid: Grid, layout: Layout) -> tuple[FileRow, ...]:
    if grid.names is not None:
        return ()
    filled = grid.filled_rows()
    first, last = np.searchsorted(filled, layout.rows[[0, -1]]).tolist()
    inside = min(_INSIDE, (last - first + 1) // 2)
    start = range(max(first - _OUTSIDE, 0), first + inside)
    end = range(last + 1 - max(inside, 1), min(last + 1 + _OUTSIDE, len(filled)))
    shown = [*start, *end]
    left = layout.columns[0] if layout.columns[0] >= _COLUMNS // 2 else 0
    narrow = Grid(grid.columns[left : left + _COLUMNS], grid.report)
    is_data = np.isin(filled[shown], layout.rows)
    return tuple(
        FileRow(
            number=int(filled[index]) + grid.first_row,
            role="data" if data else "header" if filled[index] in layout.header_rows else "skipped",
            cells=[cell[:_CHARACTERS].replace("\0", "") for cell in cells],
            at_start=index in start,
            after_gap=index > 0 and index - 1 not in shown,
        )
        for index, data, cells in zip(shown, is_data, narrow.rows(filled[shown]), strict=True)
    )
