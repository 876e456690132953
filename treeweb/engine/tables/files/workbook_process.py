"""The process that reads one sheet of a workbook. It imports little, to start quickly."""

import re
import sys
import zipfile
from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import timedelta
from itertools import count, islice
from math import isfinite, nan
from pathlib import Path
from typing import Any

import msgspec
import python_calamine as calamine

from treeweb.engine.errors import InputError
from treeweb.engine.i18n import Message
from treeweb.engine.tables import limits
from treeweb.engine.tables.files import ods
from treeweb.engine.tables.files.sheet_choice import choose_sheet

_BATCH_CELLS = 20_000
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
    """`numbers` are doubles and `codes` are ints into `labels`; either is empty if unused."""

    numbers: bytes
    codes: bytes
    labels: list[str]


class Answer(msgspec.Struct):
    refusal: Message | None = None
    sheets: list[str] = []
    sheet: str = ""
    other_tables: bool = False
    top: int = 0
    left: int = 0
    height: int = 0
    merged_cells: int = 0
    uncalculated: bool = False
    columns: list[PackedColumn] = []


def damaged() -> InputError:
    return InputError(
        "The workbook is damaged or is no spreadsheet. "
        "Open it in a spreadsheet program and save it again."
    )


class _ColumnBuilder:
    def __init__(self) -> None:
        self.numbers, self.codes = array("d"), array("i")
        self.labels: dict[str, int] = defaultdict(count(1).__next__, {"": 0})
        self.has_numbers = False

    def extend(self, cells: Sequence[Any]) -> None:
        kinds = set(map(type, cells))
        self.has_numbers = self.has_numbers or bool(kinds & {float, int})
        if kinds <= {float, int} and isfinite(sum(cells)):
            self.numbers.extend(array("d", cells))
            self.codes.frombytes(bytes(self.codes.itemsize * len(cells)))
        elif kinds == {str}:
            self.numbers.extend(array("d", [nan]) * len(cells))
            self.codes.fromlist(list(map(self.labels.__getitem__, cells)))
        else:
            numbers = [c if type(c) in (float, int) and isfinite(c) else nan for c in cells]
            self.numbers.fromlist(numbers)
            pairs = zip(cells, numbers, strict=True)
            self.codes.fromlist([0 if c is n else self.labels[_text(c)] for c, n in pairs])

    def fill_down(self, top: int, bottom: int) -> None:
        for row in range(top + 1, min(bottom + 1, len(self.codes))):
            self.numbers[row], self.codes[row] = self.numbers[top], self.codes[top]

    def pack(self) -> PackedColumn:
        numbers = self.numbers.tobytes() if self.has_numbers else b""
        codes = self.codes.tobytes() if len(self.labels) > 1 else b""
        return PackedColumn(numbers, codes, list(map(_as_clock, self.labels)))


def _as_clock(text: str) -> str:
    found = text.endswith("S") and ods.DURATION.fullmatch(text)
    return found.expand(r"\1\2:\3:\4") if found else text


def _text(cell: object) -> str:
    if isinstance(cell, str):
        return cell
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


def _convert(request: Request, encoding: str) -> Path:
    from treeweb.engine.tables.files.encodings import text_blocks
    from treeweb.engine.tables.files.markup import write_as_xlsx

    path = Path(request.scratch, "workbook.xlsx")
    write_as_xlsx(text_blocks(Path(request.path), encoding), path)
    return path


def _read(request: Request) -> Answer:
    is_ods, merged, uncalculated = request.kind == "ods", True, False
    if request.encoding:
        path = _convert(request, request.encoding)
    elif request.kind == "xls":
        path = _rename(request)
    else:
        path, merged, uncalculated = _repack(request)
    with calamine.load_workbook(path) as workbook:
        names, sheet, other_tables = choose_sheet(workbook, request.sheet, merged and not is_ods)
    top, left = sheet.start or (0, 0)
    if sheet.width > limits.MAX_COLUMNS:
        raise InputError(
            "The sheet is filled across %(columns)s columns, and the limit is %(limit)s. "
            "Remove columns, or look for a stray cell far from the table (Ctrl+End).",
            columns=sheet.width,
            limit=limits.MAX_COLUMNS,
        )
    limits.check_shape(sheet.height, sheet.width)
    builders = [_ColumnBuilder() for _column in range(sheet.width)]
    # The rows start at the top of the sheet, but at the table's first column.
    rows = islice(sheet.iter_rows(preserve_errors=True), top, None)
    while batch := list(islice(rows, max(_BATCH_CELLS // sheet.width, 100))):
        for builder, cells in zip(builders, zip(*batch, strict=True), strict=True):
            builder.extend(cells)
    merged_cells = 0
    ranges: Iterable[ods.Range] = ()
    if merged:
        ranges = ods.merged_ranges(path, sheet.name) if is_ods else sheet.merged_cell_ranges
    for (first, column), (last, last_column) in ranges:
        inside = top <= first < top + sheet.height and left <= column < left + sheet.width
        # A range across columns is a title or a group of headers, and no value of each row.
        if inside and first < last and column == last_column:
            builders[column - left].fill_down(first - top, last - top)
            merged_cells += 1
    columns = [builder.pack() for builder in builders]
    place = top, left, sheet.height
    return Answer(
        None, names, sheet.name, other_tables, *place, merged_cells, uncalculated, columns
    )


def _answer(request: Request) -> Answer:
    try:
        try:
            return _read(request)
        except calamine.PasswordError:
            raise InputError(
                "The workbook is protected by a password. Save a copy without one, and upload that."
            ) from None
    except InputError as error:
        return Answer(refusal=error.message)


def _cap_memory(unpacked_size: int) -> None:
    """Leave room for any sheet that the file can really hold, but not for a vast empty range."""
    if sys.platform != "win32":
        import resource

        cap = limits.GIB + 16 * unpacked_size
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_AS, (cap, cap))


if __name__ == "__main__":
    _request = msgspec.msgpack.decode(sys.stdin.buffer.read(), type=Request)
    _cap_memory(_request.size)
    sys.stdout.buffer.write(msgspec.msgpack.encode(_answer(_request)))
