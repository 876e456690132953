"""CSV from rows of Python values. For whole tables, `csv_table` is far quicker."""

import codecs
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from treeweb.engine.tables.values import number_text

Cell = str | int | float | None

# These patterns mean the same to Python and to Arrow.
FORMULA_START = r"^([\t\r]|[ \t\r\n]*[-=+@])"
# A sign before nothing but a number or an amount: -5, +1,200.50, -3e-4, -12%, -$5, a lone dash.
SIGNED_NUMBER = r"^ *[-+][0-9.,% $€£¥₫]*([0-9][eE][-+]?[0-9]+)?$"
# Semicolons and tabs too, unlike the csv module: LibreOffice parts cells at all three by default.
_QUOTED = ',;"\t\r\n'
NEEDS_QUOTES = f"[{_QUOTED}]"

_starts_formula = re.compile(FORMULA_START).match
_is_signed_number = re.compile(SIGNED_NUMBER).fullmatch


def csv_bytes(rows: Iterable[Sequence[Cell]], for_excel: bool = True) -> bytes:
    """The first row is the header. Excel reads UTF-8 only after a byte order mark."""
    cell = lru_cache(maxsize=4096, typed=True)(_cell)  # Most cells repeat earlier ones.
    # A bare empty line would be skipped as no row at all.
    lines = [((",".join(map(cell, row)) or '""' * len(row)) + "\r\n").encode() for row in rows]
    return b"".join([codecs.BOM_UTF8 * for_excel, *lines])


def _cell(value: Cell) -> str:
    if isinstance(value, float):
        return number_text(value)
    if not isinstance(value, str):
        return "" if value is None else str(value)
    if _starts_formula(value) and not _is_signed_number(value):
        value = f"'{value}"
    for mark in _QUOTED:
        if mark in value:
            return '"' + value.replace('"', '""') + '"'
    return value
