"""Large CSV files, a piece at a time, parsed as the reader parses a small one.

The reader looks at each file's start and end. What it would skip anywhere but above the header, a
stream cannot skip, so such a file is refused.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv
from msgspec.structs import replace

from treeweb.engine.errors import InputError
from treeweb.engine.progress import no_progress
from treeweb.engine.scratch import scratch_folder
from treeweb.engine.tables import limits
from treeweb.engine.tables.arrays import literal
from treeweb.engine.tables.files.columns import trim
from treeweb.engine.tables.files.delimited import parse_options
from treeweb.engine.tables.files.dialect import Dialect, choose_dialect
from treeweb.engine.tables.files.encodings import likely_encodings, text_blocks
from treeweb.engine.tables.files.formats import open_grid
from treeweb.engine.tables.layout.locate import Locator
from treeweb.engine.tables.options import ReadingOptions
from treeweb.engine.tables.report import Question, Report, unanswered

_END_BYTES, _END_LINES = 2**16, 50


@dataclass(frozen=True)
class CsvFile:
    """`columns` are the table's places among the `width` cells of a row. It starts below `top`
    rows, of which the last is the `header` if there is one."""

    path: Path
    dialect: Dialect
    report: Report
    names: list[str]
    columns: list[int]
    width: int
    top: int
    header: list[str]

    @classmethod
    def examine(cls, path: Path, options: ReadingOptions) -> CsvFile:
        if options.last_row or options.keep_rows or options.skip_rows or options.skip_long_rows:
            raise InputError("Single rows cannot be kept or skipped in a large file. Use a filter.")
        encoding, *rivals = likely_encodings(path, options.encoding)
        head = next(text_blocks(path, encoding), "")
        if rivals:
            word = next((word for word in head.split() if not word.isascii()), "")
            answers = dict.fromkeys((encoding, *rivals), 0.0)
            raise unanswered(Question("encoding", "", 1, word[:60], answers))
        dialect = choose_dialect(head, options.separator)
        if dialect.padded or not dialect.separator.isascii():
            raise InputError(
                "“%(name)s” has spaces around its cells, or an unusual separator. A large file "
                "must be plain CSV, or Parquet.",
                name=path.name,
            )
        with scratch_folder() as folder:
            excerpt = Path(folder, "excerpt")
            excerpt.write_bytes(_excerpt(path, head, encoding, dialect).encode())
            grid = open_grid(excerpt, replace(options, encoding="utf-8"), no_progress)
        layout = Locator(grid, options, for_scoring=False).locate()
        top = int(layout.rows[0])
        header = grid.rows(np.array(layout.header_rows[-1:]))
        filled = grid.filled_rows()
        skipped = grid.rows(filled[(filled > top) & ~np.isin(filled, layout.rows)])
        if asked := [question for question in grid.questions if question.option == "header_row"]:
            raise unanswered(asked[0])
        if texts := [" ".join(r) for r in skipped if r not in header] + [
            q.cell for q in grid.questions
        ]:
            raise InputError(
                "“%(name)s” has a row that looks like a total or a note: “%(text)s”. Remove it: "
                "a large file can hold nothing but rows of data below its header.",
                name=path.name,
                text=texts[0][:80],
            )
        report = replace(grid.report, encoding=encoding, header_row=top if header else 0)
        width = len(grid.columns) if grid.widths is None else int(grid.widths[top])
        cells = header[0] if header else []
        return cls(path, dialect, report, layout.names, layout.columns, width, top, cells)

    def pieces(self, names: Sequence[str]) -> Iterator[pa.Table]:
        """These columns as text. Empty rows, and a header that comes again, are left out."""
        ragged: list[arrow_csv.InvalidRow] = []

        def judge(row: arrow_csv.InvalidRow) -> str:
            if row.number > self.top and row.text.strip(f" \t\x1a{self.dialect.separator}"):
                ragged.append(row)
                return "error"
            above[0] -= row.number <= self.top
            return "skip"

        # Rows above the table that are still to come. Those of another width never arrive.
        above = [self.top]
        types = dict.fromkeys(map(str, range(self.width)), pa.string())
        reading = arrow_csv.ReadOptions(
            use_threads=False, block_size=limits.MAX_ROW_BYTES, column_names=[*types]
        )
        places = [self.columns[self.names.index(name)] for name in names]
        file = pa.transcoding_input_stream(pa.OSFile(str(self.path)), self.report.encoding, "utf-8")
        converting = arrow_csv.ConvertOptions(column_types=types)
        try:
            with file:
                parsing = parse_options(self.dialect, judge)
                for batch in arrow_csv.open_csv(file, reading, parsing, converting):
                    rows, above[0] = pa.table(batch).slice(above[0]), max(above[0] - len(batch), 0)
                    yield self._only_data(rows).select(places)
        except (pa.ArrowInvalid, UnicodeError) as error:
            if ragged:
                raise InputError(
                    "Row %(row)s of “%(name)s” has %(count)s cells, and the others have "
                    "%(usual)s. Mend or remove it: a large file must have rows of one width.",
                    row=str(ragged[0].number),
                    name=self.path.name,
                    count=ragged[0].actual_columns,
                    usual=self.width,
                ) from None
            if isinstance(error, UnicodeError) or "UTF8" in str(error):
                raise InputError(
                    "Further down, “%(name)s” is not in the encoding of its start. Name its "
                    "encoding (--encoding).",
                    name=self.path.name,
                ) from None
            raise InputError(
                "A quotation mark in “%(name)s” is never closed, so the rows after it would be "
                "lost. Close or remove it.",
                name=self.path.name,
            ) from None

    def _only_data(self, rows: pa.Table) -> pa.Table:
        self._check_quotes(rows)
        for cells in ([""] * self.width, self.header):
            suspects = (
                pc.equal(trim(rows[self.columns[0]]), cells[self.columns[0]]) if cells else None
            )
            if suspects and pc.any(suspects).as_py():
                same = (pc.equal(trim(rows[place]), cells[place]) for place in self.columns)
                rows = rows.filter(pc.invert(reduce(pc.and_, same)))
        return rows

    def _check_quotes(self, rows: pa.Table) -> None:
        """A cell that holds a whole row has swallowed it."""
        mark = literal(self.dialect.separator)
        row = rf"\n[^\n{mark}]*(?:{mark}[^\n{mark}]*){{{min(self.width - 1, 500)}}}\n"
        for cells in rows.columns if self.width > 2 else ():
            has_break = any(b"\n" in chunk.buffers()[2].to_pybytes() for chunk in cells.chunks)
            if has_break and pc.any(pc.match_substring_regex(cells, row)).as_py():
                raise pa.ArrowInvalid


def _excerpt(path: Path, head: str, encoding: str, dialect: Dialect) -> str:
    """The first and the last rows, cut at line ends that lie outside quotation marks."""
    size = path.stat().st_size
    if size < 2**20:
        return head
    start = head[:_END_BYTES].splitlines(keepends=True)[:-1] or head.splitlines(keepends=True)[:-1]
    while start[1:] and "".join(start).count(dialect.quote) % 2:
        start.pop()
    with path.open("rb") as file:
        # A mark of the byte order, if there is one, is needed to decode the end.
        mark = file.read(4)
        file.seek(size - _END_BYTES)
        text = (mark + file.read()).decode(encoding, "replace")
    end = text.splitlines(keepends=True)[1:][-_END_LINES:]
    while "".join(end).count(dialect.quote) % 2:
        end.pop(0)
    return "".join(start + end)


def examine_all(paths: Sequence[Path], options: ReadingOptions) -> list[CsvFile]:
    files = [CsvFile.examine(path, options) for path in paths]
    for file in files:
        if odd := sorted(set(file.names) ^ set(files[0].names)):
            raise InputError(
                "“%(first)s” and “%(name)s” have different columns: only one has “%(column)s”.",
                first=files[0].path.name,
                name=file.path.name,
                column=odd[0],
            )
    return files
