"""CSV from rows of Python values. For whole tables, `csv_table` is far quicker."""

import codecs
import re
from collections.abc import Iterable, Sequence

from treeweb.engine.tables.values import number_text

Cell = str | int | float | None

# These patterns mean the same to Python and to Arrow.
FORMULA_START = r"^([\t\r]|[ \t\r\n]*[-=+@])"
# A sign before nothing but a number or an amount: -5, +1,200.50, -3e-4, -12%, -$5, a lone dash.
SIGNED_NUMBER = r"^ *[-+][0-9.,% $€£¥₫]*([0-9][eE][-+]?[0-9]+)?$"
# Semicolons and tabs too, unlike the csv module: LibreOffice parts cells at all three by default.
NEEDS_QUOTES = r'[",;\t\r\n]'

_needs_quotes = re.compile(NEEDS_QUOTES).search
_starts_formula = re.compile(FORMULA_START).match
_is_signed_number = re.compile(SIGNED_NUMBER).fullmatch


def csv_bytes(rows: Iterable[Sequence[Cell]], for_excel: bool = True) -> bytes:
    """The first row is the header. Excel reads UTF-8 only after a byte order mark."""
    # A bare empty line would be skipped as no row at all.
    lines = [(",".join(map(_cell, row)) or '""' * len(row)) + "\r\n" for row in rows]
    return (codecs.BOM_UTF8 if for_excel else b"") + "".join(lines).encode()


def _cell(value: Cell) -> str:
    if isinstance(value, float):
        return number_text(value)
    if not isinstance(value, str):
        return "" if value is None else str(value)
    if _starts_formula(value) and not _is_signed_number(value):
        value = f"'{value}"
    return '"' + value.replace('"', '""') + '"' if _needs_quotes(value) else value
