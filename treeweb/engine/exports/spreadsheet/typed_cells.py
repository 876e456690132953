"""A file's text as the numbers, dates and truth values that it stands for in a workbook."""

from collections.abc import Callable
from datetime import datetime, time, timedelta

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from treeweb.engine.exports.spreadsheet.csv_rows import Cell
from treeweb.engine.exports.spreadsheet.table_rows import ColumnCells
from treeweb.engine.tables.arrays import matches, to_arrow, to_numpy
from treeweb.engine.tables.files.cell_types import CellType
from treeweb.engine.tables.options import DecimalMark

_DATE = r"^\d{4}-\d\d-\d\d( \d\d:\d\d:\d\d)?$"


def plain_types(texts: pa.ChunkedArray, decimal: DecimalMark, is_data: np.ndarray) -> np.ndarray:
    """Each cell's type in a column of a text file, so that Excel can sum and sort it.

    A column is numbers or dates only if its cells in the rows of data all plainly are.
    """
    filled = is_data & matches(texts, r"\S")
    # No leading zeros, and no more digits than Excel keeps: those are codes.
    numbers = matches(texts, rf"^-?(0|[1-9]\d{{0,14}})([{decimal}]\d+)?([eE][-+]\d\d)?$")
    if numbers[filled].all():
        spellings = pc.unique(texts.filter(to_arrow(filled)))
        values = to_numpy(pc.replace_substring(spellings, ",", ".").cast(pa.float64()))
        # 1.1 beside 1.10 are codes too.
        return (numbers & (len(np.unique(values)) == len(values))) * np.int8(CellType.NUMBER)
    dates = matches(texts, _DATE)
    return (dates & dates[filled].all()) * np.int8(CellType.DATE)


def with_decimal_mark(texts: pa.ChunkedArray, types: np.ndarray, decimal: str) -> pa.ChunkedArray:
    """The cells as text, with this mark in those that are numbers."""
    is_number = to_arrow(types == CellType.NUMBER)
    return pc.if_else(is_number, pc.replace_substring(texts, ".", decimal), texts)


def typed_cells(texts: pa.ChunkedArray, types: np.ndarray | None = None) -> ColumnCells:
    """Without `types` every cell is text."""
    if types is None or not types.any():
        return lambda rows: texts[rows].to_pylist()
    return lambda rows: list(
        map(_value, texts[rows].to_pylist(), types[rows].tolist(), strict=True)
    )


def _value(text: str, cell_type: int) -> Cell:
    try:
        return _PARSERS[cell_type](text) if text else None
    except ValueError:
        return text


def _time(text: str) -> time | timedelta:
    hours, minutes, seconds = text.split(":")
    if len(hours) == 2 and "00" <= hours < "24":
        return time.fromisoformat(text)
    length = timedelta(hours=abs(int(hours)), minutes=int(minutes), seconds=float(seconds))
    return -length if text.startswith("-") else length


_PARSERS: dict[int, Callable[[str], Cell]] = {
    CellType.TEXT: str,
    CellType.NUMBER: lambda text: float(text.replace(",", ".")),
    CellType.TRUTH: lambda text: text == "TRUE",
    CellType.DATE: datetime.fromisoformat,
    CellType.TIME: _time,
}
