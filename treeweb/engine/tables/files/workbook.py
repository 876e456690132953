"""XLSX, XLSB, XLS, ODS, and HTML or XML in their place, read in a process of their own.

The parser lays a sheet out densely and aborts when memory runs out, so one stray cell far from the
table would take the server with it. A process can be capped and cancelled.
"""

import re
import zipfile
from contextlib import closing
from pathlib import Path

import numpy as np

from treeweb.engine.errors import InputError
from treeweb.engine.helper_process import Helper, HelperFailed
from treeweb.engine.i18n import message
from treeweb.engine.progress import Progress
from treeweb.engine.scratch import scratch_folder
from treeweb.engine.tables import limits
from treeweb.engine.tables.arrays import text_array, text_buffers
from treeweb.engine.tables.files import workbook_process
from treeweb.engine.tables.files.cell_types import CellType
from treeweb.engine.tables.files.columns import RawColumn
from treeweb.engine.tables.files.encodings import likely_encodings
from treeweb.engine.tables.files.grid import Grid
from treeweb.engine.tables.files.workbook_process import Answer, PackedColumn, Request, damaged
from treeweb.engine.tables.options import ReadingOptions
from treeweb.engine.tables.report import Format, Report
from treeweb.engine.tables.values import listed

_PARTS: dict[str, Format] = {"workbook.xml": "xlsx", "workbook.bin": "xlsb", "content.xml": "ods"}
_BYTES_A_SECOND = 30e6
_TOO_LARGE = re.compile("cell limit exceeded|memory allocation|memoryerror", re.IGNORECASE)


def read_workbook(path: Path, kind: Format, options: ReadingOptions, progress: Progress) -> Grid:
    kind, size = _inspect_zip(path) if kind == "xlsx" else (kind, path.stat().st_size)
    is_text = kind in ("html", "xml")
    encoding = likely_encodings(path, options.encoding, markup=True)[0] if is_text else None
    with scratch_folder() as folder:
        request = Request(str(path.resolve()), kind, size, options.sheet, folder, encoding)
        answer = _run(request, progress)
    if answer.refusal:
        raise InputError(answer.refusal.template, **answer.refusal.values)
    columns, types = map(list, zip(*map(_unpack, answer.columns), strict=True))
    report = Report(format=kind, sheets=(*answer.sheets,), sheet=answer.sheet, encoding=encoding)
    grid = Grid(
        columns, report, answer.top + 1, answer.left, types=types if kind != "html" else None
    )
    if len(answer.sheets) > 1 and options.sheet is None:
        text = message(
            "Sheet “%(sheet)s” was read. The workbook's sheets are: %(sheets)s.",
            sheet=answer.sheet,
            sheets=listed(answer.sheets, 12),
        )
        grid.note(text, "sheet", answer.other_tables)
    if merged := sum(len(column.merged) for column in answer.columns):
        text = message(
            "Cells merged across rows count in each of their rows (merged ranges: %(count)s).",
            count=merged,
        )
        grid.note(text, warning=False)
    if answer.uncalculated:
        text = message(
            "The workbook has formulas whose results were never saved, and they count as blank. "
            "Open it in a spreadsheet program and save it again."
        )
        grid.note(text, "unreadable")
    return grid


def _inspect_zip(path: Path) -> tuple[Format, int]:
    try:
        with zipfile.ZipFile(path) as archive:
            entries = archive.infolist()
    except zipfile.BadZipFile, ValueError, NotImplementedError, OSError:
        raise damaged() from None
    size = sum(entry.file_size for entry in entries)
    limits.check_unpacked_size(size)
    names = {entry.filename.lower().replace("\\", "/").rpartition("/")[2] for entry in entries}
    for part, kind in _PARTS.items():
        if part in names:
            return kind, size
    raise InputError(
        "This is a document, not a workbook. Upload the table itself, as CSV, XLSX or ODS."
    )


def _run(request: Request, progress: Progress) -> Answer:
    half_time = 0.1 + request.size / _BYTES_A_SECOND / 2
    try:
        with closing(Helper(f"{workbook_process.__name__}:read_sheet")) as helper:
            return helper.call(
                request, result_type=Answer, waiting=lambda t: progress(t / (t + half_time))
            )
    except HelperFailed as error:
        if not _TOO_LARGE.search(str(error)):
            raise damaged() from None
    raise InputError(
        "The sheet spans too many cells to be read; the limit is %(limit)s. "
        "Look for a stray cell far from the table (Ctrl+End), or save the table as CSV.",
        limit=limits.MAX_SHEET_CELLS,
    )


def _unpack(column: PackedColumn) -> tuple[RawColumn, np.ndarray]:
    types = np.frombuffer(column.types, np.int8)
    is_number = types == CellType.NUMBER
    codes, numbers = np.zeros(len(types), np.intc), np.full(len(types), np.nan)
    codes[~is_number] = np.frombuffer(column.codes, np.intc)
    numbers[is_number] = np.frombuffer(column.numbers)
    numbers[np.isinf(numbers)] = np.nan
    for top, bottom in column.merged:
        for cells in (types, codes, numbers):
            cells[top : bottom + 1] = cells[top]
    # A long text is stored once, however many cells show it.
    labels = text_array([*column.labels])
    limits.check_unpacked_size(int(np.diff(text_buffers(labels)[0])[codes].sum()))
    return RawColumn.coded(labels, codes, numbers if is_number.any() else None), types
