"""The process that parses an SPSS, Stata or SAS file. The parser is C, and can crash."""

from array import array
from itertools import batched
from math import nan
from pathlib import Path
from typing import Any

import msgspec
lazy import pyreadstat

from treeweb.engine.errors import InputError
from treeweb.engine.helper_process import cap_memory
from treeweb.engine.i18n import Message, message
from treeweb.engine.tables import limits
from treeweb.engine.tables.report import StatisticsFormat

type Code = float | str

_READERS = {"sav": "read_sav", "dta": "read_dta", "sas7bdat": "read_sas7bdat", "xpt": "read_xport"}
# The parser makes an object of each cell, so a large file is read a few variables at a time.
_BATCH_CELLS = 10_000_000
_WESTERN = "WINDOWS-1252"


class StoredVariable(msgspec.Struct):
    """`values` are doubles or, if there are `texts`, indexes into them.

    `missing` has the ranges of codes that the file declares to be no value, both ends included.
    """

    name: str
    label: str
    display_format: str
    is_single_precision: bool
    is_ordinal: bool
    value_labels: list[tuple[Code, str]]
    missing: list[tuple[Code, Code]]
    values: bytes
    texts: list[str] | None


class Answer(msgspec.Struct):
    """`encoding` is set where the file does not name its own."""

    refusal: Message | None = None
    variables: list[StoredVariable] = []
    encoding: str | None = None


def read_variables(path: str, kind: StatisticsFormat, encoding: str | None) -> Answer:
    """Runs in a helper process, whose memory it caps."""
    try:
        try:
            return _read(path, kind, encoding)
        except UnicodeDecodeError:
            return _read(path, kind, encoding or _WESTERN)
    except InputError as error:
        return Answer(refusal=error.message)
    except (pyreadstat.ReadstatError, UnicodeDecodeError) as error:
        if isinstance(error, pyreadstat.ReadstatError) and not _is_about_encoding(error):
            raise
        text = message("The file's text cannot be decoded. Name its encoding (--encoding).")
        return Answer(refusal=text)


def _is_about_encoding(error: Exception) -> bool:
    return "encoding" in str(error) or "character set" in str(error)


def _read(path: str, kind: StatisticsFormat, encoding: str | None) -> Answer:
    parse = getattr(pyreadstat, _READERS[kind])
    options = {"encoding": encoding, "output_format": "dict", "disable_datetime_conversion": True}
    cap_memory(4 * limits.MAX_UNPACKED_BYTES)
    _nothing, header = parse(path, metadataonly=True, **options)
    names = header.column_names
    if not names:
        raise InputError("The file is empty.")
    # A transport file does not say how many rows it has.
    rows = header.number_rows or 0
    limits.check_shape(rows, len(names))
    rows = rows if rows > 0 else Path(path).stat().st_size // (8 * len(names)) + 1
    # SPSS's missing codes are kept here, so that the report can say which were blanked.
    options |= {"user_missing": True} if kind == "sav" else {}
    variables = []
    for batch in batched(names, max(_BATCH_CELLS // rows, 1), strict=False):
        most_rows = limits.MAX_CELLS // len(names) + 1
        cells, meta = parse(path, usecols=list(batch), row_limit=most_rows, **options)
        limits.check_shape(len(cells[batch[0]]), len(names))
        variables += [_packed(name, cells.pop(name), meta) for name in batch]
    if kind == "dta" and not encoding and _is_before_unicode(path):
        encoding = _WESTERN
    return Answer(variables=variables, encoding=encoding)


def _is_before_unicode(path: str) -> bool:
    with Path(path).open("rb") as file:
        start = file.read(31)
    return not start.startswith(b"<stata_dta>") or start.endswith(b"117")


def _packed(name: str, cells: list[Any], meta: Any) -> StoredVariable:
    stored_as = meta.readstat_variable_types[name]
    texts = None
    if stored_as == "string":
        places: dict[str, int] = {}
        values = array(
            "i", [places.setdefault(cell or "", len(places)) for cell in cells]
        ).tobytes()
        texts = list(places)
    else:
        values = array("d", [nan if cell is None else cell for cell in cells]).tobytes()
    labels = meta.variable_value_labels.get(name, {})
    return StoredVariable(
        name,
        meta.column_names_to_labels.get(name) or "",
        meta.original_variable_types.get(name) or "",
        stored_as == "float",
        meta.variable_measure.get(name) == "ordinal",
        # Stata also labels its missing values, .a to .z.
        [(code, text) for code, text in labels.items() if isinstance(code, str) == bool(texts)],
        [(each["lo"], each["hi"]) for each in meta.missing_ranges.get(name, ())],
        values,
        texts,
    )
