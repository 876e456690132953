"""A zip or gzip file that holds one table."""

import gzip
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path, PurePosixPath

from treeweb.engine.errors import InputError
from treeweb.engine.i18n import Message, message
from treeweb.engine.tables import limits
from treeweb.engine.tables.values import listed

ZIP, GZIP = b"PK\x03\x04", b"\x1f\x8b"
# The parts that make a zip file a workbook or another document.
_DOCUMENT_PARTS = {"[content_types].xml", "mimetype", "workbook.xml", "workbook.bin", "content.xml"}
_TABLES = ".csv .tsv .xlsx .xlsm .xlsb .xls .ods .parquet .sav .zsav .dta .sas7bdat .xpt .gz"
_NAMES_LISTED = 12
_SAMPLE_BYTES, _SAMPLE_LINES = 2**16, 20


def is_archive(path: Path, start: bytes) -> bool:
    """A damaged zip file is left to the reader of workbooks, as most of them are one."""
    if not start.startswith(ZIP):
        return start.startswith(GZIP)
    try:
        with zipfile.ZipFile(path) as archive:
            return _DOCUMENT_PARTS.isdisjoint(_path(e).name.lower() for e in archive.infolist())
    except zipfile.BadZipFile, ValueError, NotImplementedError, OSError:
        return False


def unpack(path: Path, start: bytes, destination: Path) -> Message | None:
    """Write the table to `destination`. The message is about files that were passed over."""
    with _damage_refused(), destination.open("wb") as table:
        if start.startswith(GZIP):
            with gzip.open(path) as packed:
                # Its stated size cannot be trusted, so it is measured before anything is written.
                _check_size(packed.seek(limits.MAX_FILE_BYTES + 1))
                packed.seek(0)
                shutil.copyfileobj(packed, table)
            return None
        with zipfile.ZipFile(path) as archive:
            entries = [entry for entry in archive.infolist() if _is_users_file(entry)]
            entry = _only_table(archive, entries)
            # zipfile holds an entry to the size that it declares.
            _check_size(entry.file_size)
            with archive.open(entry) as packed:
                shutil.copyfileobj(packed, table)
    if others := [other for other in entries if other is not entry]:
        return message(
            "“%(name)s” was read from the archive, which also holds: %(others)s.",
            name=entry.filename,
            others=_names(others),
        )
    return None


@contextmanager
def _damage_refused() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (
        zipfile.BadZipFile,
        gzip.BadGzipFile,
        zlib.error,
        EOFError,
        NotImplementedError,
        ValueError,
    ):
        raise InputError(
            "The archive is damaged or cut short. Pack it again, or upload the table itself."
        ) from None


def _check_size(size: int) -> None:
    if size > limits.MAX_FILE_BYTES:
        raise InputError(
            "The table in the archive is larger than the limit of %(limit)s GiB. "
            "Remove columns or rows.",
            limit=limits.MAX_FILE_BYTES // limits.GIB,
        )


def _path(entry: zipfile.ZipInfo) -> PurePosixPath:
    return PurePosixPath(entry.filename.replace("\\", "/"))


def _is_users_file(entry: zipfile.ZipInfo) -> bool:
    """Not a folder, nor what macOS, Windows or an open workbook leaves beside the files."""
    path = _path(entry)
    is_litter = path.name.startswith((".", "~$")) or path.name in ("Thumbs.db", "desktop.ini")
    return entry.file_size > 0 and not is_litter and "__MACOSX" not in path.parts


def _names(entries: list[zipfile.ZipInfo]) -> str:
    return listed([entry.filename[-80:] for entry in entries[: _NAMES_LISTED + 1]], _NAMES_LISTED)


def _only_table(archive: zipfile.ZipFile, entries: list[zipfile.ZipInfo]) -> zipfile.ZipInfo:
    if not entries:
        raise InputError("The archive is empty.")
    if any(entry.flag_bits & 1 for entry in entries):
        raise InputError("The archive has a password. Unpack it and upload the table inside.")
    # Other methods are rare, and their decoders do not keep to a limit on memory.
    if any(e.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for e in entries):
        raise InputError(
            "The archive is packed in a way that cannot be read. Unpack it and upload the table "
            "inside."
        )
    found = (entry for entry in entries if len(entries) == 1 or _is_table(archive, entry))
    tables = list(islice(found, _NAMES_LISTED + 1))
    if len(tables) > 1:
        raise InputError(
            "The archive holds several tables: %(names)s. Unpack it and upload one of them.",
            names=_names(tables),
        )
    if not tables:
        raise InputError(
            "No table was found among the archive's files: %(names)s. Unpack it and upload the "
            "table itself.",
            names=_names(entries),
        )
    return tables[0]


def _is_table(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bool:
    """By its name or else, to tell data.txt from readme.txt, by lines with equally many cells."""
    if _path(entry).suffix.lower() in _TABLES.split():
        return True
    with archive.open(entry) as packed:
        lines = packed.read(_SAMPLE_BYTES).split(b"\n")[:-1][:_SAMPLE_LINES]
    counts = ({line.count(mark) for line in lines if line.strip()} for mark in b",;\t|")
    return len(lines) > 1 and any(len(each) == 1 and each != {0} for each in counts)
