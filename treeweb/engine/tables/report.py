"""How a file was read: what the preview shows and the command line warns of."""

import zlib
from typing import Literal, get_args

import msgspec
import numpy as np

from treeweb.engine.errors import InputError
from treeweb.engine.i18n import Message, gettext_noop
from treeweb.engine.tables.options import DateOrder, DecimalMark
from treeweb.engine.tables.row_ranges import RowRanges, ranges_text, to_ranges
from treeweb.engine.tables.values import Kind

StatisticsFormat = Literal["sav", "dta", "sas7bdat", "xpt"]
Format = Literal[
    "text", "xlsx", "xlsb", "xls", "ods", "html", "xml", "parquet", "database", StatisticsFormat
]
Topic = Literal[
    "sheet", "layout", "skipped", "merged", "apart", "unreadable", "blanks", "type", "combined"
]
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
    """What can be read in two ways. Setting the reading option `option` answers it.

    A question about whole `rows` has no column; "skip_rows" is also answered by "keep_rows", and
    "merge_spellings" by "keep_spellings".
    """

    option: Literal[
        "decimal",
        "date_order",
        "clock",
        "century",
        "merge_spellings",
        "encoding",
        "header_row",
        "skip_rows",
    ]
    column: str
    row: int
    cell: str
    # For each value of the option, what the cell then means.
    readings: dict[str, float]
    rows: RowRanges = ()

    @property
    def rows_in_short(self) -> str:
        return ranges_text(self.rows, 20)


class FileRow(msgspec.Struct, frozen=True):
    """A row of the file, cut short, and what was made of it."""

    number: int
    role: Literal["header", "data", "skipped"]
    cells: list[str]
    at_start: bool
    after_gap: bool
    at_end: bool = True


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
    # For a preview: a bit for each row number, set for the table's rows, and compressed.
    kept: bytes = b""

    def row_numbers(self) -> np.ndarray:
        bits = zlib.decompress(self.kept) if self.kept else b""
        return np.flatnonzero(np.unpackbits(np.frombuffer(bits, np.uint8)))

    @property
    def names_columns(self) -> bool:
        """Whether the format has names and rows of its own, so that no table has to be found."""
        return self.format in ("parquet", "database", *get_args(StatisticsFormat))

    @property
    def skipped_rows(self) -> int:
        return sum(row.role == "skipped" for row in self.excerpt)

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
    error = Unanswered(
        _AMBIGUITIES[question.option],
        cell=question.cell,
        row=str(question.row),
        rows=question.rows_in_short,
        column=question.column,
        names=", ".join(question.readings),
    )
    error.question = question
    return error


_AMBIGUITIES = {
    "encoding": gettext_noop(
        "“%(cell)s” in row %(row)s has other letters in another encoding. Name the one that "
        "the file has, such as %(names)s (--encoding)."
    ),
    "header_row": gettext_noop(
        "Row %(row)s (“%(cell)s”) can hold the names of the columns, or data. Name it as the "
        "header row, or 0 if there is none (--header-row)."
    ),
    "skip_rows": gettext_noop(
        "Row %(rows)s (“%(cell)s”) can be data, or a total or a note. Name it among the rows "
        "to keep or to skip (--keep-rows or --skip-rows)."
    ),
    "decimal": gettext_noop(
        "“%(cell)s” in row %(row)s of “%(column)s” is ambiguous: its mark can set off "
        "decimals or thousands. Name the decimal mark (--decimal point or --decimal comma)."
    ),
    "date_order": gettext_noop(
        "The date “%(cell)s” in row %(row)s of “%(column)s” is ambiguous: the day or the month "
        "can come first. Name the order (--date-order dmy or --date-order mdy)."
    ),
    "clock": gettext_noop(
        "The time “%(cell)s” in row %(row)s of “%(column)s” is ambiguous: it can start with hours "
        "or minutes. Say how times start (--clock hours or --clock minutes)."
    ),
    "century": gettext_noop(
        "The date “%(cell)s” in row %(row)s of “%(column)s” is ambiguous: its year can be of the "
        "1900s or the 2000s. Name the century (--century 1900 or --century 2000)."
    ),
    "merge_spellings": gettext_noop(
        "“%(cell)s” in row %(row)s of “%(column)s” is ambiguous: the column also has it in other "
        "letter case. Say whether those are one value (--merge-spellings or --keep-spellings)."
    ),
}


def row_list(numbers: np.ndarray, most: int = 6) -> str:
    """Rising row numbers as "2–4, 9, …"."""
    return ranges_text(to_ranges(numbers), most)
