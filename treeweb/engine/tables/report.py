"""How a file was read: what the preview shows and the command line warns of."""

from typing import Literal

import msgspec
import numpy as np

from treeweb.engine.errors import InputError
from treeweb.engine.i18n import Message
from treeweb.engine.tables.options import DateOrder, DecimalMark
from treeweb.engine.tables.values import Kind, listed

Format = Literal["text", "xlsx", "xlsb", "xls", "ods", "html", "xml", "parquet"]
Topic = Literal["sheet", "layout", "skipped", "merged", "unreadable", "blanks", "type"]
_GRAVITY: dict[Topic, int] = {"unreadable": 0, "type": 1, "merged": 2}


class Note(msgspec.Struct, frozen=True, omit_defaults=True):
    """Something the reader did. A `warning` is about what was skipped, merged or unreadable."""

    topic: Topic
    message: Message
    column: str | None = None
    warning: bool = True
    # The type that the user may prefer for the column.
    remedy: Kind | None = None

    def __str__(self) -> str:
        return str(self.message)


class Question(msgspec.Struct, frozen=True):
    """Cells that can be read in two ways. Setting the reading option `option` answers it."""

    option: Literal["decimal", "date_order"]
    column: str
    row: int
    cell: str
    # For each value of the option, what the cell then means.
    readings: dict[str, float]


class FileRow(msgspec.Struct, frozen=True):
    """A row from the start or the end of the file, cut short, and what was made of it."""

    number: int
    role: Literal["header", "data", "skipped"]
    cells: list[str]
    at_start: bool
    after_gap: bool


class Report(msgspec.Struct, frozen=True, kw_only=True):
    """Rows count from 1, as a spreadsheet shows them; `header_row` is 0 without a header."""

    format: Format
    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    header_row: int = 1
    last_row: int = 0
    decimal: DecimalMark | None = None
    date_order: DateOrder | None = None
    notes: tuple[Note, ...] = ()
    questions: tuple[Question, ...] = ()
    excerpt: tuple[FileRow, ...] = ()

    @property
    def skipped_rows(self) -> bool:
        return any(row.role == "skipped" for row in self.excerpt)

    @property
    def gravest_first(self) -> list[Note]:
        """What happened to cells comes before what was skipped around the table."""
        return sorted(self.notes, key=lambda note: (not note.warning, _GRAVITY.get(note.topic, 3)))

    @property
    def warnings(self) -> list[Note]:
        return [note for note in self.gravest_first if note.warning]


class Unanswered(InputError):
    """Raised for a caller that cannot ask."""

    question: Question


def unanswered(question: Question) -> Unanswered:
    error = _ambiguity(question)
    error.question = question
    return error


def _ambiguity(question: Question) -> Unanswered:
    if question.option == "decimal":
        return Unanswered(
            "“%(cell)s” in row %(row)s of “%(column)s” is ambiguous: its mark can set off "
            "decimals or thousands. Name the decimal mark (--decimal point or --decimal comma).",
            cell=question.cell,
            row=str(question.row),
            column=question.column,
        )
    return Unanswered(
        "The date “%(cell)s” in row %(row)s of “%(column)s” is ambiguous: the day or the month "
        "can come first. Name the order (--date-order dmy or --date-order mdy).",
        cell=question.cell,
        row=str(question.row),
        column=question.column,
    )


def row_list(numbers: np.ndarray, most: int = 6) -> str:
    """Rising row numbers as "2–4, 9, …"."""
    breaks = np.flatnonzero(np.diff(numbers) > 1)
    firsts = numbers[np.concatenate([[0], breaks[:most] + 1])]
    lasts = numbers[np.concatenate([breaks[:most], [-1]])]
    runs = [str(a) if a == b else f"{a}–{b}" for a, b in zip(firsts, lasts, strict=True)]
    return listed(runs, most)
