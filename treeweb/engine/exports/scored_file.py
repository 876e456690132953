"""A scored file: its own columns unchanged, then the tree's."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from treeweb.engine.exports.spreadsheet.cells import TextColumn
from treeweb.engine.exports.spreadsheet.xlsx import Sheet
from treeweb.engine.exports.spreadsheet.xlsx_cells import Style
from treeweb.engine.i18n import gettext as _
from treeweb.engine.tables.arrays import to_arrow, to_numpy
from treeweb.engine.tables.options import DecimalMark
from treeweb.engine.tables.table import Column
from treeweb.engine.threads import parallel_map

_DATE = r"^\d{4}-\d\d-\d\d( \d\d:\d\d:\d\d)?$"
_CONFIDENCE = 1


def scored_columns(cells: pa.Table, results: Sequence[Column]) -> list[Column | TextColumn]:
    return [*map(TextColumn, cells.column_names, cells.columns), *results]


def scored_sheet(cells: pa.Table, results: Sequence[Column], decimal: DecimalMark | None) -> Sheet:
    """In a workbook a column of plain numbers or dates must be one, or Excel cannot sum or sort."""
    own = parallel_map(lambda name: _typed(name, cells[name], decimal or "."), cells.column_names)
    return Sheet(_("Predictions"), [*own, *results], {len(own) + _CONFIDENCE: Style.PERCENT})


def _typed(name: str, cells: pa.ChunkedArray, decimal: DecimalMark) -> Column | TextColumn:
    filled = to_numpy(pc.utf8_length(pc.utf8_trim_whitespace(cells))) > 0
    texts = cells.filter(to_arrow(filled))
    values = np.full(len(cells), np.nan)
    # No leading zeros, and no more digits than Excel keeps: those are codes.
    if _all_match(texts, rf"^-?(0|[1-9]\d{{0,14}})([{decimal}]\d+)?([eE][-+]\d\d)?$"):
        values[filled] = to_numpy(pc.replace_substring(texts, ",", ".").cast(pa.float64()))
        # 1.1 beside 1.10 are codes too.
        if len(np.unique(values[filled])) == len(pc.unique(texts)):
            return Column(name, "number", values)
    elif _all_match(texts, _DATE):
        with suppress(pa.ArrowInvalid):
            values[filled] = to_numpy(texts.cast(pa.timestamp("s")).cast(pa.int64()))
            return Column(name, "date", values)
    return TextColumn(name, cells)


def _all_match(texts: pa.ChunkedArray, pattern: str) -> bool:
    return bool(pc.all(pc.match_substring_regex(texts, pattern)).as_py())
