"""Rows of cells as CSV. It needs neither numpy nor Arrow, so that small exports start quickly."""

import codecs
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from functools import cached_property
from itertools import islice
from typing import Self

from treeweb.engine.i18n import local_marks
from treeweb.engine.tables.values import number_text

Cell = str | int | float | datetime | time | timedelta | None

CELLS_IN_A_BLOCK = 100_000
# LibreOffice parts cells at commas, semicolons and tabs alike. A decimal comma can stay bare.
_QUOTED = r'[;"\t\r\n]|,(?!\d)'

# These two mean the same to Python and to Arrow. The second spares most numbers a closer look.
FORMULA_START = r"[\t\r]|[ \t\r\n]*[-=+@]"
PLAIN_NEGATIVE = r"-[0-9]+(?:[.,][0-9]+)?(?:[eE][-+]?[0-9]+)?"
_GROUPED = r"\d{1,3}(?P<mark>[., \xa0\u202f'])\d{2,3}((?P=mark)\d{2,3})*(?!(?P=mark)\d)"
_DIGITS = rf"({_GROUPED}|\d*)([.,]\d*)?([eE][-+]?\d+)?"
_UNIT = r"[ \xa0]?[%$€£¥₫]?[ \xa0]?"
# -5, +1,200.50, -3e-4, -12%, -$5, or a lone dash.
_SIGNED_NUMBER = re.compile(rf" *[-+]{_UNIT}{_DIGITS}{_UNIT} *", re.ASCII)
# However it is spaced, this is text: as a number it would lose its plus sign.
_PHONE_NUMBER = re.compile(r" *\+( ?\d){8,} *", re.ASCII)
_starts_formula = re.compile(FORMULA_START).match
_holds_formula_start = re.compile(rf"\0(?!{PLAIN_NEGATIVE}(\0|\Z))({FORMULA_START})").search


def needs_apostrophe(text: str) -> bool:
    """Whether the text starts as a formula does, and is not just a number with a sign."""
    if not _starts_formula(text):
        return False
    return not _SIGNED_NUMBER.fullmatch(text) or bool(_PHONE_NUMBER.fullmatch(text))


@dataclass
class GuardedCells:
    """How many of the cells written so far got an apostrophe."""

    count: int = 0


@dataclass(frozen=True)
class CsvDialect:
    separator: str
    decimal: str

    @classmethod
    def with_decimal(cls, decimal: str) -> Self:
        """As Excel has it: semicolons wherever the comma is the decimal mark."""
        return cls(";" if decimal == "," else ",", decimal)

    @classmethod
    def of_language(cls) -> Self:
        return cls.with_decimal(local_marks("."))

    def lines(self, rows: Sequence[Sequence[Cell]], guarded: GuardedCells | None = None) -> str:
        guarded = guarded or GuardedCells()
        columns = (self._fields(cells, guarded) for cells in zip(*rows, strict=True))
        # A bare empty line would be skipped as no row at all.
        lines = [line or '""' for line in map(self.separator.join, zip(*columns, strict=True))]
        return "\r\n".join([*lines, ""])

    def _fields(self, cells: Sequence[Cell], guarded: GuardedCells) -> Sequence[str]:
        """A column at a time, since one search shows that most need no escaping."""
        texts = [cell if type(cell) is str else self._text(cell) for cell in cells]
        whole = "\0".join(["", *texts])
        # A cell that holds a NUL of its own could pass for a plain number.
        if _holds_formula_start(whole) or whole.count("\0") > len(texts):
            for place in [i for i, text in enumerate(texts) if needs_apostrophe(text)]:
                texts[place] = f"'{texts[place]}"
                guarded.count += 1
        if self._needs_quotes.search(whole):
            texts = [_quoted(text) if self._needs_quotes.search(text) else text for text in texts]
        return texts

    @cached_property
    def _needs_quotes(self) -> re.Pattern[str]:
        return re.compile(f"{_QUOTED}|{re.escape(self.separator)}")

    def _text(self, cell: Cell) -> str:
        if isinstance(cell, float):
            return number_text(cell).replace(".", self.decimal)
        return cell_text(cell)


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def cell_text(cell: Cell) -> str:
    if cell is None:
        return ""
    if isinstance(cell, bool):
        return str(cell).upper()
    return str(cell).removesuffix(" 00:00:00") if isinstance(cell, datetime) else str(cell)


def csv_bytes(rows: Iterable[Sequence[Cell]], for_excel: bool = True) -> bytes:
    """The first row is the header. Separator and decimal mark follow the language."""
    return b"".join(csv_pieces(rows, CsvDialect.of_language(), for_excel))


def csv_pieces(
    rows: Iterable[Sequence[Cell]],
    dialect: CsvDialect,
    for_excel: bool = True,
    guarded: GuardedCells | None = None,
) -> Iterator[bytes]:
    """The file a block of rows at a time, starting with the header."""
    remaining = iter(rows)
    header = next(remaining)
    # Excel reads UTF-8 only after a byte order mark.
    yield codecs.BOM_UTF8 * for_excel + dialect.lines([header], guarded).encode()
    while block := list(islice(remaining, CELLS_IN_A_BLOCK // len(header) + 1)):
        yield dialect.lines(block, guarded).encode()
