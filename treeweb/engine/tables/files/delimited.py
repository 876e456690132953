"""CSV and its relatives, parsed by Arrow into columns of text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import count
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv as arrow_csv
from msgspec.structs import replace

from treeweb.engine.errors import InputError
from treeweb.engine.i18n import message
from treeweb.engine.progress import Progress, no_progress
from treeweb.engine.scratch import scratch_folder
from treeweb.engine.tables import limits
from treeweb.engine.tables.arrays import literal, text_scalar, to_arrow
from treeweb.engine.tables.files.columns import PADDING, RawColumn
from treeweb.engine.tables.files.dialect import NO_SEPARATOR, SEPARATORS, Dialect, choose_dialect
from treeweb.engine.tables.files.encodings import likely_encodings, open_text, text_blocks
from treeweb.engine.tables.files.grid import Grid
from treeweb.engine.tables.options import ReadingOptions
from treeweb.engine.tables.report import Question, Report


def read_delimited(path: Path, options: ReadingOptions, progress: Progress) -> Grid:
    encoding, *rivals = likely_encodings(path, options.encoding)
    head = next(text_blocks(path, encoding), "")
    dialect = choose_dialect(head, options.separator)
    widths = Counter(map(len, dialect.sample(head)))
    if not widths:
        raise InputError("The file is empty.")
    limits.check_shape(1, max(widths))
    usual = widths.most_common(1)[0][0]
    lines, lone_quotes = _survey(path, encoding, dialect, usual)
    progress(0.4)
    separator = None if dialect.separator == NO_SEPARATOR else dialect.separator
    report = Report(format="text", encoding=encoding, separator=separator)
    grid = Grid([], report, start=int(dialect.declared))
    grid.questions += _encoding_questions(head, encoding, rivals)
    try:
        _parse(grid, *_for_arrow(path, encoding, dialect), usual, max(widths))
    except pa.ArrowInvalid, csv.Error:
        _check_quotes(path, encoding, dialect, usual, one_break=False)
        raise InputError(
            "A row is longer than the limit of %(limit)s MiB. Is this file a table?",
            limit=limits.MAX_ROW_BYTES // 2**20,
        ) from None
    mark = literal(dialect.separator)
    swallowed = rf"[\r\n](?:[^\r\n]*{mark}){{{min(usual - 1, 3)}}}|{mark}[^\r\n]*[\r\n]"
    joined = len(grid) < lines and any(c.has_words(swallowed).any() for c in grid.columns)
    if lone_quotes or joined:
        _check_quotes(path, encoding, dialect, usual, one_break=len(grid) == lines - 1)
    return grid


def split_lines(grid: Grid) -> Grid:
    """A CSV file opened in Excel under another list separator has whole lines in column A."""
    head = "\n".join(cells[0] for cells in grid.rows(np.arange(min(len(grid), 100))))
    dialect = choose_dialect(head, None)
    if (separator := dialect.separator) not in SEPARATORS or len(dialect.sample(head)[0]) < 3:
        return grid
    lines = [""] * (grid.first_row - 1) + grid.columns[0].as_text().to_pylist()
    with scratch_folder() as folder:
        (path := Path(folder, "lines")).write_bytes("\n".join(lines).encode())
        options = ReadingOptions(encoding="utf-8", separator=separator)
        split = read_delimited(path, options, no_progress)
    split.report = replace(grid.report, separator=separator)
    split.notes, split.questions = grid.notes, grid.questions
    text = message(
        "Each row was in a single cell, and was split at “%(separator)s”.", separator=separator
    )
    split.note(text)
    return split


def _encoding_questions(head: str, encoding: str, rivals: list[str]) -> list[Question]:
    """About the first word that the code pages spell differently, if there is one."""
    for word in re.finditer(r"[^\s,;|\"]+", head if rivals else ""):
        data = word[0].encode(encoding)
        if others := [name for name in rivals if data.decode(name, "replace") != word[0]]:
            row, answers = head.count("\n", 0, word.start()) + 1, [encoding, *others]
            return [Question("encoding", "", row, word[0][:60], dict.fromkeys(answers, 0))]
    return []


def _survey(path: Path, encoding: str, dialect: Dialect, width: int) -> tuple[int, bool]:
    """The count of lines, and whether a quotation mark stands alone in a cell.

    One pass in constant memory, so that a file past the limits is never loaded.
    """
    lines, separators, lone_quotes, last = 0, 0, False, "\n"
    for block in text_blocks(path, encoding):
        lines += block.count("\n") or block.count("\r")
        separators += block.count(dialect.separator)
        lone_quotes |= dialect.quote.center(3, dialect.separator) in block
        # Quoted cells can hold line ends or separators, but hardly both by the million.
        limits.check_shape(min(lines, (separators + lines) // width), width)
        last = block[-1]
    return lines + (last not in "\r\n"), lone_quotes


def _for_arrow(path: Path, encoding: str, dialect: Dialect) -> tuple[pa.NativeFile, Dialect]:
    """The file as UTF-8. Arrow knows no padded cells, and no separator outside ASCII."""
    if dialect.separator.isascii() and not dialect.padded:
        return pa.transcoding_input_stream(pa.OSFile(str(path)), encoding, "utf-8"), dialect
    copy = io.TextIOWrapper(data := io.BytesIO(), "utf-8", "replace", "", write_through=True)
    with open_text(path, encoding) as file:
        lines = (line.rstrip(" \r\n") + "\n" for line in file)
        csv.writer(copy).writerows(dialect.records(lines))
    return pa.BufferReader(data.getvalue()), Dialect(",")


def _parse(grid: Grid, file: pa.NativeFile, dialect: Dialect, usual: int, widest: int) -> None:
    """Arrow takes rows of one width, so the others are set aside, padded and parsed after."""
    ragged: list[arrow_csv.InvalidRow] = []

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        ragged.append(row)
        return "skip"

    columns = _read(file, dialect, usual, set_aside)
    if ragged:
        width = max(widest, *(row.actual_columns for row in ragged))
        limits.check_shape(len(columns[0]) + len(ragged), widest)
        limits.check_shape(len(ragged), width)
        lines = (f"{r.text}{dialect.separator * (width - r.actual_columns)}\n" for r in ragged)
        others = _read(pa.BufferReader("".join(lines).encode()), dialect, width)
        positions = np.array([row.number - 1 for row in ragged])
        grid.widths = np.full(len(columns[0]) + len(ragged), usual, dtype=np.int32)
        grid.widths[positions] = [row.actual_columns for row in ragged]
        for column in others[widest:]:
            grid.overflowing += positions[~RawColumn(column).is_empty()].tolist()
        empty = pa.chunked_array([pa.repeat(text_scalar(""), len(columns[0]))])
        columns += [empty] * (widest - usual)
        order = to_arrow(np.argsort(np.argsort(grid.widths != usual, kind="stable"), kind="stable"))
        for place in range(widest):
            # One at a time, so that the table is never in memory twice.
            joined = pa.chunked_array(columns[place].chunks + others[place].chunks)
            columns[place] = joined.take(order)
            pa.default_memory_pool().release_unused()
    grid.columns = [RawColumn(column) for column in columns]


def _read(
    file: pa.NativeFile, dialect: Dialect, width: int, on_ragged: object = None
) -> list[pa.ChunkedArray]:
    types, size = dict.fromkeys(map(str, range(width)), pa.string()), limits.MAX_ROW_BYTES
    # The threaded parser cannot tell a ragged row's number.
    reading = arrow_csv.ReadOptions(use_threads=False, block_size=size, column_names=[*types])
    converting = arrow_csv.ConvertOptions(column_types=types, check_utf8=False)
    with file:
        return arrow_csv.read_csv(
            file, reading, parse_options(dialect, on_ragged), converting
        ).columns


def parse_options(dialect: Dialect, on_ragged: object) -> arrow_csv.ParseOptions:
    parsing = arrow_csv.ParseOptions(delimiter=dialect.separator, invalid_row_handler=on_ragged)
    parsing.quote_char, parsing.escape_char = dialect.quote, dialect.escape or False
    parsing.newlines_in_values, parsing.ignore_empty_lines = True, False
    return parsing


def _check_quotes(path: Path, encoding: str, dialect: Dialect, width: int, one_break: bool) -> None:
    """Refuse a quotation mark that joins rows, whether it is left open or meets another.

    `one_break` says that the file has just one line break within a cell.
    """
    written: list[str] = []

    def lines() -> Iterator[str]:
        with open_text(path, encoding) as file:
            for line in file:
                written.append(line)
                yield line.rstrip(PADDING) + "\n"

    records = dialect.records(lines(), strict=True)
    for row in count(1):
        written.clear()
        try:
            if (cells := next(records, None)) is None:
                return
            odd = len(written) > 1 or len(cells) < width
            joins = odd and _are_rows(written, dialect, width, one_break)
        except csv.Error as error:
            # A stray quote within one line loses nothing.
            joins = len(written) > 1 or "end of data" in str(error)
        if joins:
            raise InputError(
                "A quotation mark in row %(row)s is never closed, so the rows after it would be "
                "lost. Close or remove it.",
                row=str(row),
            )


def _are_rows(lines: list[str], dialect: Dialect, width: int, one_break: bool) -> bool:
    """Whether the lines of one record are whole rows, once its quotation marks count as text."""
    rows = [line.rstrip("\r\n").split(dialect.separator) for line in lines]
    dittos = dialect.quote in rows[0] and dialect.quote in rows[-1]
    # An address of a few lines can have as many commas by chance, but has spaces after them.
    prose = any(cell.startswith(" ") for row in rows for cell in row)
    # Two short lines prove little, unless they have numbers in the same places.
    places = {tuple(cell[:1].isdecimal() for cell in row) for row in rows}
    alike = one_break and len(places) == 1 and any(*places)
    many = len(rows) > 1 and (len(rows) * (width - 1) >= 6 or alike)
    return width > 1 and {*map(len, rows)} == {width} and (dittos or (many and not prose))
