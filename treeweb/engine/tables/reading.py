"""From a file to a typed table, with a report of how it was read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa

from treeweb.engine.progress import Progress, no_progress, stage
from treeweb.engine.tables.files.formats import open_grid
from treeweb.engine.tables.files.grid import Grid, Variable
from treeweb.engine.tables.layout.excerpt import with_excerpt
from treeweb.engine.tables.layout.locate import Locator, TableLocation
from treeweb.engine.tables.notation import Notation
from treeweb.engine.tables.options import ReadingOptions
from treeweb.engine.tables.report import Report, unanswered
from treeweb.engine.tables.table import Column, Table, no_such_column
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
    # Only `read_columns` keeps the rest. The cells are as the file has them, as text.
    cells: pa.Table | None = None
    # For each row of the table, its index in `cells`.
    positions: np.ndarray | None = None
    # For each column of `cells`, their CellTypes, if the format stores any.
    cell_types: list[np.ndarray] | None = None


def read_table(path: str | Path, options: ReadingOptions | None = None, **fields: Any) -> Table:
    """The table in a text, workbook, Parquet, SPSS, Stata or SAS file, which may be zipped.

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
    grid = open_grid(Path(path), options, stage(progress, 0, _PARSED))
    layout = Locator(grid, options, for_scoring=False).locate()
    if grid.questions and not can_ask:
        raise unanswered(grid.questions[0])
    if can_ask:
        grid.report = with_excerpt(grid, layout)
    untyped = _untyped(grid, layout, layout.rows)
    keys = {spelling_key(name) for name in untyped.columns}
    for name in [*options.types, *options.keep_spellings, *options.merge_spellings]:
        if spelling_key(name) not in keys and not can_ask:
            raise no_such_column(name, list(untyped.columns))
    table, report = _typed(untyped, grid, options, stage(progress, _PARSED, 1))
    if report.questions and not can_ask:
        raise unanswered(report.questions[0])
    report = msgspec.structs.replace(report, questions=(*grid.questions, *report.questions))
    return Reading(table, report, untyped.row_numbers)


def read_columns(
    path: str | Path,
    kinds: Mapping[str, Kind],
    labels: Mapping[str, Sequence[str]] | None = None,
    options: ReadingOptions | None = None,
    progress: Progress = no_progress,
    notations: Mapping[str, Notation] | None = None,
    every_row: bool = False,
) -> Reading:
    """Read new rows for a tree: the columns in `kinds` as those kinds, and every cell as text.

    Names match in any letter case, and a column that the file lacks is missing from the table.
    A category's values are spelled as in `labels` wherever they stand for one of them.
    `notations` are those of the training file. They settle what this one leaves open.
    With `every_row`, the table has its empty rows too, and the cells also those that were skipped.
    """
    options = options or ReadingOptions()
    options = msgspec.structs.replace(options, types={**options.types, **kinds})
    grid = open_grid(Path(path), options, stage(progress, 0, _PARSED))
    layout = Locator(grid, options, for_scoring=every_row).locate()
    rows = shown = layout.rows
    if every_row:
        # Rows in doubt are scored like the others, but misread letters match no category.
        if grid.questions and grid.questions[0].option == "encoding":
            raise unanswered(grid.questions[0])
        shown = np.arange(min(max(layout.header_rows, default=rows[0]) + 1, rows[0]), rows[-1] + 1)
        shown = shown[~np.isin(shown, layout.header_rows)]
        rows = shown[np.isin(shown, rows) | ~np.isin(shown, grid.filled_rows())]
    texts = parallel_map(lambda column: grid.columns[column].take(shown).as_text(), layout.columns)
    cells = pa.Table.from_arrays(texts, layout.names)
    types = grid.types and [grid.types[column][shown] for column in layout.columns]
    untyped = _untyped(grid, layout, rows)
    wanted = {spelling_key(name) for name in kinds}
    known = {spelling_key(name): values for name, values in (labels or {}).items()}
    earlier = {spelling_key(name): each for name, each in (notations or {}).items()}
    # The other columns are typed too: they can show the file's conventions.
    table, report = _typed(untyped, grid, options, stage(progress, _PARSED, 1), earlier)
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
    positions = np.searchsorted(shown, rows)
    return Reading(Table(tuple(columns)), report, untyped.row_numbers, cells, positions, types)


def _typed(
    untyped: Untyped,
    grid: Grid,
    options: ReadingOptions,
    progress: Progress,
    earlier: Mapping[str, Notation] | None = None,
) -> tuple[Table, Report]:
    """What the file says of its variables comes before any guess."""
    variables = dict(zip(untyped.columns, grid.variables, strict=False))
    labelled = [name for name, variable in variables.items() if variable.levels is not None]
    kinds = {name: variable.kind for name, variable in variables.items() if variable.kind}
    options = msgspec.structs.replace(
        options,
        types=kinds | dict.fromkeys(labelled, "category") | options.types,
        keep_spellings=(*options.keep_spellings, *labelled),
    )
    table, report = type_columns(untyped, options, progress, earlier)
    columns = (_described(c, variables[c.name]) if variables else c for c in table.columns)
    return Table(tuple(columns)), report


def _described(column: Column, variable: Variable) -> Column:
    if variable.levels and column.kind == "category":
        places = {level: place for place, level in enumerate(variable.levels)}
        labels = sorted(column.labels, key=lambda label: places.get(label, len(places)))
        in_order = column.relabel(labels, column.labels, variable.ordered)
        column = replace(in_order, notation=column.notation)
    if variable.notation and variable.kind == column.kind:
        column = replace(column, notation=variable.notation)
    return replace(column, label=variable.label)


def _untyped(grid: Grid, layout: TableLocation, rows: np.ndarray) -> Untyped:
    """Empties the grid, so that the cells are never in memory twice."""
    row_numbers = rows + grid.first_row
    report = msgspec.structs.replace(
        grid.report,
        header_row=layout.header_rows[-1] + grid.first_row if layout.header_rows else 0,
        last_row=int(row_numbers[-1]),
        notes=tuple(grid.notes),
    )
    columns, headers = {}, layout.untidy_headers(grid)
    for name, position in reversed(list(zip(layout.names, layout.columns, strict=True))):
        columns[name] = grid.columns[position].take(rows)
        del grid.columns[position:]
    return Untyped(dict(reversed(columns.items())), report, row_numbers, headers)
