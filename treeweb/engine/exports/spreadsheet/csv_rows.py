"""CSV from rows of Python values. For whole tables, `csv_table` is far quicker."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator, Sequence

from treeweb.engine.memo import memoised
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
    """The first row is the header."""
    return csv_of_columns(list(zip(*rows, strict=True)), for_excel)


def csv_of_columns(columns: Sequence[Iterable[Cell]], for_excel: bool = True) -> bytes:
    """Each column starts with its header. Give one of long, different texts as an iterator."""
    cells = (map(_cell if isinstance(c, Iterator) else memoised(_cell), c) for c in columns)
    out = io.BytesIO()
    # Excel reads UTF-8 only after a byte order mark.
    out.write(codecs.BOM_UTF8 * for_excel)
    for line in map(",".join, zip(*cells, strict=True)):
        # A bare empty line would be skipped as no row at all.
        out.write(line.encode() or b'""')
        out.write(b"\r\n")
    return out.getvalue()


def _cell(value: Cell) -> str:
    if not isinstance(value, str):
        return "" if value is None else str(value) if isinstance(value, int) else number_text(value)
    if _starts_formula(value) and not _is_signed_number(value):
        value = f"'{value}"
    for mark in _QUOTED:
        if mark in value:
            return '"' + value.replace('"', '""') + '"'
    return value
