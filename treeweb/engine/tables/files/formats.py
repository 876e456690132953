"""Which kind of file this is, judged by its bytes: names are often wrong."""

import re
from pathlib import Path

from treeweb.engine.errors import InputError
from treeweb.engine.i18n import gettext_noop, message
from treeweb.engine.progress import Progress
from treeweb.engine.scratch import scratch_folder
from treeweb.engine.tables.files.archives import ZIP, is_archive, unpack
from treeweb.engine.tables.files.delimited import read_delimited, split_lines
from treeweb.engine.tables.files.encodings import encoding_name
from treeweb.engine.tables.files.grid import Grid
from treeweb.engine.tables.limits import check_file_size
from treeweb.engine.tables.options import ReadingOptions
from treeweb.engine.tables.report import Format, StatisticsFormat
lazy from treeweb.engine.tables.files.parquet import read_parquet
lazy from treeweb.engine.tables.files.statistics import read_statistics
lazy from treeweb.engine.tables.files.workbook import read_workbook

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_MARKUP = (
    rb"(?is)[\s\xbb\xbf\xef\xfe\xff]*"
    rb"<(?:\?xml|!doctype|html|head>|meta |style|workbook |(?:.*<)?table[\s>])"
)
_STATISTICS: dict[bytes, StatisticsFormat] = {
    rb"\$FL[23]@\(#\)": "sav",
    # Before Stata 13: the release, the byte order and the file type.
    rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01": "dta",
    rb"\0{12}\xc2\xea\x81\x60": "sas7bdat",
    rb"HEADER RECORD\*{7}LIB": "xpt",
}
_ARCHIVE = gettext_noop("This is a compressed archive. Unpack it and upload the table inside.")
_NOT_TABLES = {
    rb"%PDF-": gettext_noop(
        "This is a PDF, not a table. Upload the spreadsheet it was made from, or paste its cells."
    ),
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": gettext_noop(
        "This is a picture, not a table. Upload a CSV file or a workbook."
    ),
    rb"(?s)7z\xbc\xaf|Rar!\x1a|\xfd7zXZ|BZh\d1AY|.{257}ustar[\0 ][0 ]": _ARCHIVE,
    rb"\0{12}\xc2\xea\x81\x63|\*\*COMPRESSED\*\*|\x1c\0{7}ENCRYPTED": gettext_noop(
        "This is a SAS catalogue, a CPORT file or an SPSS file with a password. "
        "Save the data as .sas7bdat, .xpt, plain .sav or CSV."
    ),
    rb".{40}ASCII SPSS PORT FILE": gettext_noop(
        "This is an SPSS portable file. Save it from SPSS as .sav, and upload that."
    ),
    rb"MIME-Version:": gettext_noop(
        "This is a web archive, whatever its name says. "
        "Open it in a spreadsheet program and save it as XLSX or CSV."
    ),
    rb"(?i)(\s*%.*\n)*\s*@relation\s": gettext_noop(
        "This is Weka's ARFF format. Save it from Weka as CSV, and upload that."
    ),
    rb'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:': gettext_noop(
        "This is a JSON file, not a table. Upload a CSV file or a workbook."
    ),
}


def open_grid(path: Path, options: ReadingOptions, progress: Progress) -> Grid:
    grid = _read_cells(path, options, progress)
    used = encoding_name(grid.report.encoding or "utf-8")
    if not options.encoding and not used.startswith("UTF"):
        text = message(
            "The text was read as %(encoding)s. If letters look wrong, choose another encoding.",
            encoding=used,
        )
        grid.note(text)
    one_column = grid.columns and all(column.is_empty().all() for column in grid.columns[1:])
    is_unsplit = one_column and grid.names is None and options.separator is None
    return split_lines(grid) if is_unsplit else grid


def _read_cells(path: Path, options: ReadingOptions, progress: Progress) -> Grid:
    check_file_size(path.stat().st_size)
    if not is_archive(path, start := _start(path)):
        return _read_table_file(path, start, options, progress)
    with scratch_folder() as folder:
        passed_over = unpack(path, start, inner := Path(folder, "table"))
        if is_archive(inner, start := _start(inner)):
            raise InputError(_ARCHIVE)
        grid = _read_table_file(inner, start, options, progress)
    if passed_over:
        grid.note(passed_over, "sheet", warning=False)
    return grid


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        if start := file.read(4096):
            return start
    raise InputError("The file is empty.")


def _read_table_file(path: Path, start: bytes, options: ReadingOptions, progress: Progress) -> Grid:
    for signature, refusal in _NOT_TABLES.items():
        if re.match(signature, start.removeprefix(b"\xef\xbb\xbf")):
            raise InputError(refusal)

    if kind := _workbook_kind(start):
        return read_workbook(path, kind, options, progress)
    if start.startswith(b"PAR1\x15"):
        return read_parquet(path)
    for signature, program in _STATISTICS.items():
        if re.match(signature, start):
            return read_statistics(path, program, options, progress)
    return read_delimited(path, options, progress)


def _workbook_kind(start: bytes) -> Format | None:
    """Every ZIP archive is "xlsx" until it is opened."""
    if start.startswith((ZIP, _COMPOUND_FILE)):
        return "xlsx" if start.startswith(ZIP) else "xls"
    # Without its zeros, a tag in UTF-16 looks like any other.
    tags = start.replace(b"\0", b"")
    if re.match(_MARKUP, tags):
        return "xml" if re.search(rb"[<:]Workbook\s", tags) else "html"
    return None
