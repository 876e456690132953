"""From a file to a typed table, with a report of how it was read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa

from treeweb.engine.progress import Progress, no_progress, stage
from treeweb.engine.tables.files.formats import open_grid
from treeweb.engine.tables.layout.excerpt import excerpt
from treeweb.engine.tables.layout.locate import locate_table
from treeweb.engine.tables.options import ReadingOptions
from treeweb.engine.tables.report import Report, unanswered
from treeweb.engine.tables.table import Table, no_such_column
from treeweb.engine.tables.typing.respelling import respell
from treeweb.engine.tables.typing.whole_table import Untyped, type_columns
from treeweb.engine.tables.values import Kind, spelling_key
from treeweb.engine.threads import parallel_map

_PARSED = 0.55


@dataclass(frozen=True)
class Reading:
    table: Table
    report: Report
    # For each row of the table, its number in the file.
    row_numbers: np.ndarray
    # The table's cells as the file has them, as text. Only `read_columns` keeps them.
    cells: pa.Table | None = None


def read_table(path: str | Path, options: ReadingOptions | None = None, **fields: Any) -> Table:
    """The table in a CSV, TSV, XLSX, XLS, XLSB, ODS, HTML or Parquet file.

    `fields` are those of ReadingOptions. Anything skipped, merged or unreadable is in the report
    that `read_file` gives; cells that can be read in two ways raise InputError.
    """
    return read_file(path, msgspec.structs.replace(options or ReadingOptions(), **fields)).table


def read_file(
    path: str | Path,
    options: ReadingOptions | None = None,
    progress: Progress = no_progress,
    can_ask: bool = False,
) -> Reading:
    """`can_ask` is for a preview: an ambiguous column stays text, and the report has a question
    about it and an excerpt of the file."""
    options = options or ReadingOptions()
    untyped = _open(Path(path), options, progress, preview=can_ask)
    keys = {spelling_key(name) for name in untyped.columns}
    for name in [*options.types, *options.keep_spellings]:
        if spelling_key(name) not in keys and not can_ask:
            raise no_such_column(name, list(untyped.columns))
    table, report = type_columns(untyped, options, stage(progress, _PARSED, 1), {})
    if report.questions and not can_ask:
        raise unanswered(report.questions[0])
    return Reading(table, report, untyped.row_numbers)


def read_columns(
    path: str | Path,
    kinds: Mapping[str, Kind],
    labels: Mapping[str, Sequence[str]] | None = None,
    options: ReadingOptions | None = None,
    progress: Progress = no_progress,
    conventions: Mapping[str, str] | None = None,
) -> Reading:
    """Read new rows for a tree: the columns in `kinds` as those kinds, and every cell as text.

    Names match in any letter case, and a column that the file lacks is missing from the table.
    A category's values are spelled as in `labels` wherever they stand for one of them.
    `conventions` are the columns' decimal marks and date orders, for a file that shows none.
    """
    options = options or ReadingOptions()
    untyped = _open(Path(path), options, progress)
    texts = parallel_map(lambda column: column.as_text(), untyped.columns.values())
    cells = pa.Table.from_arrays(texts, list(untyped.columns))
    del texts
    wanted = {spelling_key(name) for name in kinds}
    known = {spelling_key(name): values for name, values in (labels or {}).items()}
    # The other columns are typed too: they can show the file's conventions.
    options = msgspec.structs.replace(
        options, types={**options.types, **kinds}, keep_spellings=(*options.keep_spellings, *known)
    )
    usual = {spelling_key(name): each for name, each in (conventions or {}).items()}
    table, report = type_columns(untyped, options, stage(progress, _PARSED, 1), usual)
    for asked in report.questions:
        if spelling_key(asked.column) in wanted:
            raise unanswered(asked)
    columns = [
        respell(column, known[key]) if key in known and column.kind == "category" else column
        for column in table.columns
        if (key := spelling_key(column.name)) in wanted
    ]
    notes = [n for n in report.notes if n.column is None or spelling_key(n.column) in wanted]
    report = msgspec.structs.replace(report, notes=tuple(notes), questions=())
    return Reading(Table(tuple(columns)), report, untyped.row_numbers, cells)


def _open(
    path: Path,
    options: ReadingOptions,
    progress: Progress,
    preview: bool = False,
) -> Untyped:
    grid = open_grid(path, options, stage(progress, 0, _PARSED))
    progress(_PARSED)
    layout = locate_table(grid, options)
    row_numbers = layout.rows + grid.first_row
    report = msgspec.structs.replace(
        grid.report,
        header_row=layout.header_rows[-1] + grid.first_row if layout.header_rows else 0,
        excerpt=excerpt(grid, layout) if preview else (),
        last_row=int(row_numbers[-1]),
        notes=(*grid.report.notes, *layout.notes),
    )
    columns, headers = {}, layout.untidy_headers(grid)
    for name, position in reversed(list(zip(layout.names, layout.columns, strict=True))):
        columns[name] = grid.columns[position].take(layout.rows)
        del grid.columns[position:]
    return Untyped(dict(reversed(columns.items())), report, row_numbers, headers)
