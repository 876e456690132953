"""Rows of cells as an Excel workbook. Each cell keeps its type, so text is never a formula."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, time, timedelta
from enum import Enum
from itertools import chain, count, islice
from math import ceil
from typing import IO

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from treeweb.engine.errors import InputError
from treeweb.engine.exports.spreadsheet.csv_rows import Cell, cell_text
from treeweb.engine.scratch import scratch_folder

ROWS_IN_A_SHEET = 1_048_575
LONGEST_TEXT = 32_767
# Excel has no earlier dates, and disagrees with the calendar until this day.
_FIRST_EXCEL_DATE = datetime(1900, 3, 1)
# Column widths are in characters, judged from the first rows.
_NARROWEST, _WIDEST, _WIDEST_NUMBER, _WRAPPED = 9, 30, 13, 70
_MEASURED_ROWS = 200
# Row heights are in points.
_LINE, _TALLEST = 15, 409


class Style(Enum):
    """The values are XlsxWriter's format properties."""

    PLAIN = ()
    HEADER = (("bold", True), ("bg_color", "#E7EEF1"), ("text_wrap", True))
    WRAPPED = (("text_wrap", True),)
    PERCENT = (("num_format", "0.00%"),)
    DECIMAL = (("num_format", "0.00"),)
    COUNT = (("num_format", "#,##0"),)
    DATE = (("num_format", "yyyy-mm-dd"),)
    DATE_AND_TIME = (("num_format", "yyyy-mm-dd hh:mm:ss"),)
    TIME = (("num_format", "hh:mm:ss"),)
    DURATION = (("num_format", "[h]:mm:ss"),)


@dataclass(frozen=True)
class Sheet:
    """The first row is the header, and `styles` go by the column's position.

    A `filterable` sheet has Excel's filter buttons. `number_formats` are Excel's own, and take
    the place of a style.
    """

    name: str
    rows: Iterable[Sequence[Cell]]
    styles: Mapping[int, Style] = field(default_factory=dict)
    filterable: bool = True
    number_formats: Mapping[int, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Page:
    """A sheet that is no plain table, and so fills itself, from the top down."""

    name: str
    fill: Callable[[Workbook, Worksheet], None]


class _Exact(float):
    """XlsxWriter formats a number with 16 digits, and some differ only in the 17th."""

    def __format__(self, _spec: str) -> str:
        return repr(self).removesuffix(".0")


def write_xlsx(out: IO[bytes], sheets: Sequence[Sheet | Page]) -> None:
    """Rows past Excel's limit for one sheet go on in further sheets."""
    with scratch_folder() as scratch:
        # Rows go to a temporary file as they are written, so memory stays flat.
        book = Workbook(out, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        # Cells sit at the top of a row that wrapped text has made tall.
        formats = {each: book.add_format(dict(each.value, valign="top")) for each in Style}
        try:
            for sheet in sheets:
                if isinstance(sheet, Page):
                    sheet.fill(book, book.add_worksheet(sheet.name))
                    continue
                for part in _parts(sheet):
                    _write_sheet(book, part, formats)
            book.close()
        except FileCreateError as error:
            # Callers know a full disk by its OSError.
            raise error.args[0] from None
        finally:
            for worksheet in book.worksheets():
                worksheet.row_data_fh.close()


def _parts(sheet: Sheet) -> Iterator[Sheet]:
    """The parts share one iterator, so each must be written before the next is taken."""
    name = re.sub(r"[\x00-\x1f\[\]:*?/\\']", " ", sheet.name)[:25].strip() or "1"
    rows = iter(sheet.rows)
    header = next(rows)
    for number in count(1):
        first = list(islice(rows, 1))
        if number > 1 and not first:
            return
        part = chain([header], first, islice(rows, ROWS_IN_A_SHEET - 1))
        yield replace(sheet, name=f"{name} ({number})" if number > 1 else name, rows=part)


def _write_sheet(book: Workbook, sheet: Sheet, formats: Mapping[Style, Format]) -> None:
    worksheet, rows = book.add_worksheet(sheet.name), iter(sheet.rows)
    header, *first = islice(rows, 1 + _MEASURED_ROWS)
    styles = [sheet.styles.get(column, Style.PLAIN) for column in range(len(header))]
    wrapped = [column for column, style in enumerate(styles) if style is Style.WRAPPED]
    for column, (name, *cells) in enumerate(zip(header, *first, strict=True)):
        width = _WRAPPED if column in wrapped else _width(cell_text(name), cells)
        worksheet.set_column(column, column, width)
        _write_cell(worksheet, 0, column, name, formats[Style.HEADER], formats)
    # A cell without a format is quicker to write.
    usual = [formats[style] if style.value or wrapped else None for style in styles]
    for column, number_format in sheet.number_formats.items():
        usual[column] = book.add_format({"num_format": number_format, "valign": "top"})
    row = 0
    for row, values in enumerate(chain(first, rows), 1):
        if wrapped:
            # LibreOffice would draw wrapped text over the next row.
            lines = ceil(max(len(cell_text(values[column])) for column in wrapped) / _WRAPPED)
            worksheet.set_row(row, min(_LINE * max(lines, 1), _TALLEST))
        for column, cell in enumerate(values):
            if cell is not None and cell != "":
                _write_cell(worksheet, row, column, cell, usual[column], formats)
    worksheet.freeze_panes(1, 0)
    worksheet.set_landscape()
    if wrapped:
        # On paper, a sheet of sentences is one page wide.
        worksheet.fit_to_pages(1, 0)
    if sheet.filterable:
        worksheet.autofilter(0, 0, row, len(header) - 1)


def _write_cell(
    worksheet: Worksheet,
    row: int,
    column: int,
    cell: Cell,
    usual: Format | None,
    formats: Mapping[Style, Format],
) -> None:
    if isinstance(cell, str):
        # XlsxWriter cuts a text that is too long, and says so by its result.
        if worksheet.write_string(row, column, cell, usual):
            raise InputError(
                "A cell has more than the %(limit)s characters that Excel can hold. Choose CSV.",
                limit=LONGEST_TEXT,
            )
    elif isinstance(cell, bool):
        worksheet.write_boolean(row, column, cell, usual)
    elif isinstance(cell, float | int):
        worksheet.write_number(row, column, _Exact(cell), usual)
    elif isinstance(cell, datetime) and cell < _FIRST_EXCEL_DATE:
        worksheet.write_string(row, column, cell_text(cell), usual)
    elif cell is not None:
        worksheet.write_datetime(row, column, cell, formats[_time_style(cell)])


def _time_style(cell: datetime | time | timedelta) -> Style:
    if isinstance(cell, datetime):
        return Style.DATE if cell.time() == time() else Style.DATE_AND_TIME
    return Style.TIME if isinstance(cell, time) else Style.DURATION


def _width(name: str, cells: Sequence[Cell]) -> int:
    lengths = (
        min(len(cell_text(cell)), _WIDEST_NUMBER if isinstance(cell, float) else _WIDEST)
        for cell in cells
    )
    return min(max(max(lengths, default=0) + 2, min(len(name), 20) + 5, _NARROWEST), _WIDEST)
