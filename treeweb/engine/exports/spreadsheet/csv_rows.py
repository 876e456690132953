"""CSV from rows of Python values. For whole tables, `csv_table` is far quicker."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Sequence

from treeweb.engine.tables.values import number_text

Cell = str | int | float | None

# Both patterns mean the same to Python and to Arrow.
FORMULA_START = r"^([\t\r]|[ \t\r\n]*[-=+@])"
# A sign before nothing but a number or an amount: -5, +1,200.50, -3e-4, -12%, -$5, a lone dash.
SIGNED_NUMBER = r"^ *[-+][0-9.,% $€£¥₫]*([0-9][eE][-+]?[0-9]+)?$"

_starts_formula = re.compile(FORMULA_START).match
_is_signed_number = re.compile(SIGNED_NUMBER).fullmatch


def safe_text(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    return f"'{text}" if _starts_formula(text) and not _is_signed_number(text) else text


def csv_bytes(rows: Iterable[Sequence[Cell]], for_excel: bool = True) -> bytes:
    """The first row is the header. Excel reads UTF-8 only after a byte order mark."""
    text = io.StringIO()
    csv.writer(text).writerows([_cell(value) for value in row] for row in rows)
    return (codecs.BOM_UTF8 if for_excel else b"") + text.getvalue().encode()


def _cell(value: Cell) -> Cell:
    if isinstance(value, str):
        return safe_text(value)
    return number_text(value) if isinstance(value, float) else value
