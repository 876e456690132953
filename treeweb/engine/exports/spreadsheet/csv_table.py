"""A table of any size as CSV."""

from collections.abc import Iterator
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc

from treeweb.engine.exports.spreadsheet.cells import (
    Columns,
    Renderer,
    TextColumn,
    by_label,
    column_list,
    constant,
    joined,
    line_blocks,
    number_texts,
)
from treeweb.engine.exports.spreadsheet.csv_rows import (
    FORMULA_START,
    NEEDS_QUOTES,
    SIGNED_NUMBER,
    csv_bytes,
)
from treeweb.engine.progress import Progress, no_progress
from treeweb.engine.tables.table import Column


def write_csv(
    out: IO[bytes], columns: Columns, for_excel: bool = True, progress: Progress = no_progress
) -> None:
    out.writelines(csv_pieces(columns, for_excel, progress))


def csv_pieces(
    columns: Columns, for_excel: bool = True, progress: Progress = no_progress
) -> Iterator[bytes]:
    """The file a few megabytes at a time. `for_excel` starts it with a byte order mark."""
    listed = column_list(columns)
    yield csv_bytes([[column.name for column in listed]], for_excel)
    renderers = [_renderer(column) for column in listed]
    rows = range(len(listed[0]) if listed else 0)
    for block in line_blocks(renderers, _line, rows, progress):
        yield block.to_pybytes()


def _line(cells: list[pa.Array]) -> pa.Array:
    if len(cells) == 1:
        # A bare empty line would be skipped as no row at all.
        cells = [pc.if_else(pc.equal(cells[0], constant("")), constant('""'), cells[0])]
    return joined(*cells[:-1], joined(cells[-1], "\r\n"), separator=",")


def _renderer(column: Column | TextColumn) -> Renderer:
    if isinstance(column, TextColumn):
        return lambda start, stop: _escaped(column.block(start, stop))
    if column.kind == "number":
        return lambda start, stop: pc.coalesce(number_texts(column.data[start:stop]), constant(""))
    return by_label(column.as_category(), _escaped)


def _escaped(texts: pa.Array) -> pa.Array:
    if not pc.any(pc.match_substring_regex(texts, r"[^-0-9.A-Za-z]|^-.*[^0-9.]")).as_py():
        return texts
    formula = pc.and_not(
        pc.match_substring_regex(texts, FORMULA_START),
        pc.match_substring_regex(texts, SIGNED_NUMBER),
    )
    if pc.any(formula).as_py():
        texts = pc.if_else(formula, joined("'", texts), texts)
    quoted = pc.match_substring_regex(texts, NEEDS_QUOTES)
    if pc.any(quoted).as_py():
        texts = pc.if_else(quoted, joined('"', pc.replace_substring(texts, '"', '""'), '"'), texts)
    return texts
