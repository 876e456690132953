"""The process that reads one sheet of a workbook. It imports little, to start quickly."""

import re
import zipfile
from array import array
from collections import defaultdict
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from functools import partial
from itertools import compress, islice
from pathlib import Path
from typing import Any

import msgspec
import python_calamine as calamine

from treeweb.engine.errors import InputError
from treeweb.engine.helper_process import cap_memory
from treeweb.engine.i18n import Message, message
from treeweb.engine.tables import limits
from treeweb.engine.tables.files import ods
from treeweb.engine.tables.files.cell_types import CellType
from treeweb.engine.tables.files.encodings import text_blocks
from treeweb.engine.tables.files.markup import read_sheets
from treeweb.engine.tables.files.sheet_choice import Sheet, choose_sheet, sheet_rows

_BATCH_CELLS = 20_000
_TYPES: dict[type, CellType] = defaultdict(lambda: CellType.TEXT, {bool: CellType.TRUTH})
_TYPES |= dict.fromkeys((int, float), CellType.NUMBER)
_TYPES |= dict.fromkeys((date, datetime), CellType.DATE)
_TYPES |= dict.fromkeys((time, timedelta), CellType.TIME)
_UTF16_XML = tuple("\ufeff<?xml".encode(order) for order in ("utf-16-le", "utf-16-be"))
_MERGED_RANGE = re.compile(rb"[<:]mergeCell ")
_SPANNED_ROWS = re.compile(rb'number-rows-spanned="(?!1")')
# As programs that write workbooks leave it. Excel gives a formula that shows "" a type.
_UNCALCULATED = re.compile(rb'<c r="\w+"(?: s="\d+")?><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')


class Request(msgspec.Struct):
    path: str
    kind: str
    size: int
    sheet: str | None
    scratch: str
    # Set for HTML and XML.
    encoding: str | None


class PackedColumn(msgspec.Struct):
    """A CellType for each cell; the doubles of those that are numbers; the others' label codes."""

    types: bytearray = bytearray()
    numbers: bytearray = bytearray()
    codes: bytearray = bytearray()
    labels: dict[str, int] = msgspec.field(default_factory=lambda: {"": 0})
    # The first and the last row of each range that is merged down the column.
    merged: list[tuple[int, int]] = []

    def extend(self, cells: Sequence[Any]) -> None:
        types, labels = bytes(map(_TYPES.__getitem__, map(type, cells))), self.labels
        self.types += types
        self.numbers += array("d", compress(cells, map(CellType.NUMBER.__eq__, types)))
        others = map(_text, compress(cells, map(CellType.NUMBER.__ne__, types)))
        self.codes += array("i", [labels.setdefault(text, len(labels)) for text in others])


class Answer(msgspec.Struct):
    refusal: Message | None = None
    sheets: list[str] = []
    sheet: str = ""
    other_tables: bool = False
    top: int = 0
    left: int = 0
    uncalculated: bool = False
    columns: list[PackedColumn] = []


def damaged() -> InputError:
    return InputError(
        "The workbook is damaged or is no spreadsheet. "
        "Open it in a spreadsheet program and save it again."
    )


def _text(cell: object) -> str:
    if isinstance(cell, str):
        duration = cell.startswith(("PT", "-PT")) and ods.DURATION.fullmatch(cell)
        return duration.expand(r"\1\2:\3:\4") if duration else cell
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, calamine.CellError):
        return cell.value
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(round(abs(cell.total_seconds())), 60)
        return f"{'-' * (cell.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(cell)


def _repack(request: Request) -> tuple[Path, bool, bool]:
    """An uncompressed copy, and whether it has merged cells and formulas without a result.

    calamine refuses zip headers that disagree and XML in UTF-16, which Excel accepts; and zipfile
    holds each part to its declared size, on which the limit was checked.
    """
    path, merged = Path(request.scratch, f"workbook.{request.kind}"), request.kind == "xlsb"
    uncalculated = False
    with zipfile.ZipFile(request.path) as source, zipfile.ZipFile(path, "w") as copy:
        for entry in source.infolist():
            if "/media/" in entry.filename or "pivotCacheRecords" in entry.filename:
                continue
            with source.open(entry) as part, copy.open(entry.filename, "w") as written:
                end = b""
                while block := part.read(2**20):
                    if not end and block.startswith(_UTF16_XML):
                        block = (block + part.read()).decode("utf-16").partition("?>")[2].encode()
                    written.write(block)
                    end = end[-(2**20) :] + block
                    merged = merged or (request.kind == "ods" and bool(_SPANNED_ROWS.search(end)))
                merged = merged or bool(_MERGED_RANGE.search(end))
                uncalculated = uncalculated or bool(_UNCALCULATED.search(end))
    return path, merged, uncalculated


def _rename(request: Request) -> Path:
    """Where the name says nothing, calamine tries each format and hides a password as the cause."""
    path, data = Path(request.scratch, "workbook.xls"), Path(request.path).read_bytes()
    if "EncryptedPackage".encode("utf-16-le") in data:
        raise calamine.PasswordError
    path.write_bytes(data)
    return path


def _open_sheet(request: Request, answer: Answer) -> tuple[Sheet, list[ods.Range]]:
    """The sheet to read and its merged ranges. What is learned of the workbook goes in `answer`."""
    if request.encoding:
        sheets = read_sheets(text_blocks(Path(request.path), request.encoding))
        answer.sheets, hidden = list(sheets), dict.fromkeys(sheets, False)
        sheet, answer.other_tables = choose_sheet(hidden, sheets.__getitem__, request.sheet)
        return sheet, sheet.merged_cell_ranges
    is_ods = request.kind == "ods"
    path, merged, answer.uncalculated = (
        (_rename(request), True, False) if request.kind == "xls" else _repack(request)
    )
    with calamine.load_workbook(path) as book:
        worksheets = (s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet)
        hidden = {s.name: s.visible != calamine.SheetVisibleEnum.Visible for s in worksheets}
        load = partial(book.get_sheet_by_name, load_merged_cells=merged and not is_ods)
        answer.sheets = list(hidden)
        sheet, answer.other_tables = choose_sheet(hidden, load, request.sheet)
    if not merged:
        return sheet, []
    return sheet, list(ods.merged_ranges(path, sheet.name) if is_ods else sheet.merged_cell_ranges)


def _read(request: Request) -> Answer:
    sheet, ranges = _open_sheet(request, answer := Answer())
    if sheet.width > limits.MAX_COLUMNS:
        raise InputError(
            "The sheet is filled across %(columns)s columns, and the limit is %(limit)s. "
            "Remove columns, or look for a stray cell far from the table (Ctrl+End).",
            columns=sheet.width,
            limit=limits.MAX_COLUMNS,
        )
    limits.check_shape(sheet.height, sheet.width)
    answer.sheet, answer.columns = sheet.name, [PackedColumn() for _column in range(sheet.width)]
    rows = sheet_rows(sheet)
    while batch := list(islice(rows, max(_BATCH_CELLS // sheet.width, 100))):
        for packed, cells in zip(answer.columns, zip(*batch, strict=True), strict=True):
            packed.extend(cells)
    top, left = answer.top, answer.left = sheet.start
    for (first, column), (last, last_column) in ranges:
        inside = top <= first < top + sheet.height and left <= column < left + sheet.width
        # A range across columns is a title or a group of headers, and no value of each row.
        if inside and first < last and column == last_column:
            answer.columns[column - left].merged.append((first - top, last - top))
    return answer


def read_sheet(fields: object) -> Answer:
    """Runs in a helper process, whose memory it caps."""
    request = msgspec.convert(fields, Request)
    # Room for any sheet that the file can really hold, but not for a vast empty range.
    cap_memory(limits.GIB + 16 * request.size)
    try:
        return _read(request)
    except calamine.PasswordError:
        text = message(
            "The workbook is protected by a password. Save a copy without one, and upload that."
        )
        return Answer(refusal=text)
    except InputError as error:
        return Answer(refusal=error.message)
