"""CSV and its relatives, parsed by Arrow into columns of text."""

import csv
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import count
from pathlib import Path

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.csv as arrow_csv

from treeweb.engine.errors import InputError
from treeweb.engine.i18n import message
from treeweb.engine.progress import Progress, no_progress
from treeweb.engine.tables import limits
from treeweb.engine.tables.arrays import text_scalar, to_arrow
from treeweb.engine.tables.files.columns import PADDING, RawColumn, TextColumn
from treeweb.engine.tables.files.dialect import (
    LONGEST_ROW,
    NO_SEPARATOR,
    SEPARATORS,
    Dialect,
    choose_dialect,
)
from treeweb.engine.tables.files.encodings import (
    UTF8_SUBSETS,
    choose_encoding,
    guess_warnings,
    text_blocks,
)
from treeweb.engine.tables.files.grid import Grid
from treeweb.engine.tables.options import ReadingOptions
from treeweb.engine.tables.report import Note, Report


def read_delimited(path: Path, options: ReadingOptions, progress: Progress) -> Grid:
    encoding = choose_encoding(path, options.encoding)
    head = next(text_blocks(path, encoding), "")
    dialect = choose_dialect(head, options.separator)
    sample = dialect.sample(head)
    if not sample:
        raise InputError("The file is empty.")
    limits.check_shape(1, max(map(len, sample)))
    separator = None if dialect.separator == NO_SEPARATOR else dialect.separator
    notes = tuple(Note("layout", text) for text in guess_warnings(encoding, options.encoding))
    report = Report(format="text", encoding=encoding, separator=separator, notes=notes)
    with tempfile.TemporaryDirectory(prefix="treeweb-") as folder:
        if encoding not in UTF8_SUBSETS:
            path = _transcode(path, encoding, Path(folder, "utf-8"))
        progress(0.2)
        grid = _parse_checked(path, dialect, sample, report, Path(folder))
    grid.start = int(dialect.declared)
    return grid


def split_lines(grid: Grid) -> Grid:
    """A CSV file opened in Excel under another list separator has whole lines in column A."""
    head = "\n".join(cells[0] for cells in grid.rows(np.arange(min(len(grid), 100))))
    dialect = choose_dialect(head, None)
    if dialect.separator not in SEPARATORS or len(dialect.sample(head)[0]) < 3:
        return grid
    lines = [""] * (grid.first_row - 1) + grid.columns[0].as_text().to_pylist()
    with tempfile.TemporaryDirectory(prefix="treeweb-") as folder:
        path = Path(folder, "lines")
        path.write_text("\n".join(lines), encoding="utf-8", newline="")
        options = ReadingOptions(encoding="utf-8", separator=dialect.separator)
        split = read_delimited(path, options, no_progress)
    text = message(
        "Each row was in a single cell, and was split at “%(separator)s”.",
        separator=dialect.separator,
    )
    notes = (*grid.report.notes, Note("layout", text))
    split.report = msgspec.structs.replace(grid.report, separator=dialect.separator, notes=notes)
    return split


def _parse_checked(
    path: Path, dialect: Dialect, sample: list[list[str]], report: Report, scratch: Path
) -> Grid:
    usual = Counter(map(len, sample)).most_common(1)[0][0]
    lines, lone_quotes = _survey(path, dialect, usual)
    try:
        standard = _standardise(path, dialect, scratch / "standard")
        grid = _parse(*standard, usual, max(map(len, sample)), report)
    except (pa.ArrowInvalid, csv.Error):
        _check_quotes(path, dialect, usual)
        raise InputError(
            "A row is longer than the limit of %(limit)s MiB. Is this file a table?",
            limit=LONGEST_ROW // 2**20,
        ) from None
    if lone_quotes or (len(grid) < lines and _holds_rows(grid, dialect, usual)):
        _check_quotes(path, dialect, usual)
    return grid


def _survey(path: Path, dialect: Dialect, width: int) -> tuple[int, bool]:
    """The count of lines, and whether a quotation mark stands alone in a cell.

    One pass in constant memory, so that a file past the limits is never loaded.
    """
    lines, separators, lone_quotes, last = 0, 0, False, "\n"
    for block in text_blocks(path, "utf-8"):
        lines += block.count("\n") or block.count("\r")
        separators += block.count(dialect.separator)
        lone_quotes |= dialect.quote.center(3, dialect.separator) in block
        # Quoted cells can hold line ends or separators, but hardly both by the million.
        limits.check_shape(min(lines, (separators + lines) // width), width)
        last = block[-1]
    return lines + (last not in "\r\n"), lone_quotes


def _transcode(path: Path, encoding: str, destination: Path) -> Path:
    with destination.open("w", encoding="utf-8", errors="replace", newline="") as file:
        file.writelines(block.lstrip("\ufeff") for block in text_blocks(path, encoding))
    return destination


def _standardise(path: Path, dialect: Dialect, destination: Path) -> tuple[Path, Dialect]:
    """Rewrite the dialects that Arrow does not know."""
    if not (dialect.padded or dialect.escape) and dialect.separator.isascii():
        return path, dialect
    with (
        path.open(encoding="utf-8-sig", newline="") as source,
        destination.open("w", encoding="utf-8", newline="") as file,
    ):
        csv.writer(file).writerows(dialect.records(line.rstrip(" \r\n") + "\n" for line in source))
    return destination, Dialect(",")


def _parse(path: Path, dialect: Dialect, usual: int, widest: int, report: Report) -> Grid:
    """Arrow takes rows of one width, so the others are set aside and parsed width by width."""
    ragged: dict[int, dict[int, str]] = defaultdict(dict)

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        ragged[row.actual_columns][row.number - 1] = row.text
        return "skip"

    with pa.OSFile(str(path)) as file:
        regular = _read(file, dialect, usual, set_aside)
    if not ragged:
        return Grid([TextColumn(column) for column in regular], report)
    widths = np.full(len(regular[0]) + sum(map(len, ragged.values())), usual, dtype=np.int32)
    limits.check_shape(len(widths), widest)
    groups, overflowing = {usual: regular}, []
    for width, rows in ragged.items():
        limits.check_shape(1, width)
        widths[list(rows)] = width
        lines = "".join(text + "\n" for text in rows.values())
        with pa.BufferReader(lines.encode()) as file:
            try:
                groups[width] = _read(file, dialect, width)
            except pa.ArrowInvalid:
                raise _unclosed_quote(min(rows) + 1) from None
        beyond = [~TextColumn(column).is_empty() for column in groups[width][widest:]]
        if beyond:
            overflowing += np.array(list(rows))[np.any(beyond, axis=0)].tolist()
    return Grid(_interleave(groups, widths, widest), report, widths=widths, overflowing=overflowing)


def _read(
    file: pa.NativeFile, dialect: Dialect, width: int, on_ragged: object = None
) -> list[pa.ChunkedArray]:
    names = [str(position) for position in range(width)]
    return arrow_csv.read_csv(
        file,
        # The threaded parser cannot tell a ragged row's number.
        arrow_csv.ReadOptions(column_names=names, block_size=LONGEST_ROW, use_threads=False),
        arrow_csv.ParseOptions(
            delimiter=dialect.separator,
            quote_char=dialect.quote,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=on_ragged,
        ),
        arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    ).columns


def _interleave(
    groups: dict[int, list[pa.ChunkedArray]], widths: np.ndarray, widest: int
) -> list[RawColumn]:
    """Put the rows of every width back in the file's order, padded with empty cells."""
    source = np.empty(len(widths), dtype=np.int64)
    source[np.concatenate([np.flatnonzero(widths == w) for w in groups])] = np.arange(len(widths))
    order = to_arrow(source)
    heights = {width: len(group[0]) for width, group in groups.items()}
    columns: list[RawColumn] = []
    for _position in range(widest):
        chunks: list[pa.Array] = []
        for width, group in groups.items():
            # Popping frees each column as soon as its copy is made.
            chunks += group.pop(0).chunks if group else [pa.repeat(text_scalar(""), heights[width])]
        columns.append(TextColumn(pa.chunked_array(chunks, pa.string()).take(order)))
    return columns


def _holds_rows(grid: Grid, dialect: Dialect, width: int) -> bool:
    """Whether a cell seems to have swallowed rows, as it does after a quote left open."""
    mark = rf"\x{{{ord(dialect.separator):x}}}"
    pattern = rf"[\r\n](?:[^\r\n]*{mark}){{{min(width - 1, 3)}}}|{mark}[^\r\n]*[\r\n]"
    return any(column.has_words(pattern).any() for column in grid.columns)


def _check_quotes(path: Path, dialect: Dialect, width: int) -> None:
    """Refuse a quotation mark that joins rows, whether it is left open or meets another."""
    written: list[str] = []

    def lines() -> Iterator[str]:
        with path.open(encoding="utf-8-sig", newline="") as file:
            for line in file:
                written.append(line)
                yield line.rstrip(PADDING) + "\n"

    records = dialect.records(lines(), strict=True)
    for row in count(1):
        written.clear()
        try:
            if (cells := next(records, None)) is None:
                return
            joins = (len(written) > 1 or len(cells) < width) and _are_rows(written, dialect, width)
        except csv.Error as error:
            # A stray quote within one line loses nothing.
            joins = len(written) > 1 or "end of data" in str(error)
        if joins:
            raise _unclosed_quote(row)


def _are_rows(lines: list[str], dialect: Dialect, width: int) -> bool:
    """Whether the lines of one record are whole rows, once its quotation marks count as text."""
    rows = [line.rstrip("\r\n").split(dialect.separator) for line in lines]
    if any(len(row) != width for row in rows):
        return False
    dittos = dialect.quote in rows[0] and dialect.quote in rows[-1]
    # An address of a few lines can have as many commas by chance, but has spaces after them.
    prose = any(cell.startswith(" ") for row in rows for cell in row)
    return width > 1 and (dittos or (len(rows) > 1 and len(rows) * (width - 1) >= 6 and not prose))


def _unclosed_quote(row: int) -> InputError:
    return InputError(
        "A quotation mark in row %(row)s is never closed, so the rows after it would be lost. "
        "Close or remove it.",
        row=str(row),
    )
