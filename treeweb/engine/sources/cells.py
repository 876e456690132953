"""From an engine's cells to a typed table. The one reader decides what every cell means."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from treeweb.engine.progress import no_progress
from treeweb.engine.sources.shape import DATES, StoredColumn
from treeweb.engine.tables.files.columns import from_arrow
from treeweb.engine.tables.options import ReadingOptions
from treeweb.engine.tables.reading import Reading
from treeweb.engine.tables.report import Report, unanswered
from treeweb.engine.tables.table import Table
from treeweb.engine.tables.typing.respelling import respell
from treeweb.engine.tables.typing.whole_table import Untyped, type_columns
from treeweb.engine.tables.values import spelling_key
from treeweb.engine.threads import parallel_map
from treeweb.engine.trees.tree import ColumnInfo

# The years 1 to 9999, in seconds since 1970.
FIRST_MOMENT, LAST_MOMENT = -62_135_596_800.0, 253_402_300_800.0


def own_type(cells: pa.ChunkedArray, column: StoredColumn) -> pa.ChunkedArray:
    """Carriers in the Arrow type that a Parquet file would have for the column."""
    if column.type in DATES:
        is_date = pc.and_(pc.greater_equal(cells, FIRST_MOMENT), pc.less(cells, LAST_MOMENT))
        micros = pc.round(pc.multiply(pc.if_else(is_date, cells, None), 1e6))
        moments = micros.cast(pa.int64(), safe=False).cast(pa.timestamp("us"))
        return moments.cast(pa.date32()) if column.type == "day" else moments
    if column.type == "decimal":
        wide = column.digits[0] > 38
        return cells.cast((pa.decimal256 if wide else pa.decimal128)(*column.digits))
    return cells.cast({"single": pa.float32(), "truth": pa.bool_()}.get(column.type, cells.type))


def as_carrier(cells: pa.ChunkedArray, column: StoredColumn) -> pa.ChunkedArray:
    """The reverse of `own_type`."""
    if column.type in DATES:
        micros = cells.cast(pa.timestamp("us", getattr(cells.type, "tz", None)), safe=False)
        return pc.divide(micros.cast(pa.int64()).cast(pa.float64(), safe=False), 1e6)
    return cells.cast(column.carrier)


def _untyped(cells: Mapping[str, pa.ChunkedArray], report: Report) -> Untyped:
    rows = 1 + np.arange(len(next(iter(cells.values()))))
    columns = [column for column, _type in parallel_map(from_arrow, cells.values())]
    return Untyped(dict(zip(cells, columns, strict=True)), report, rows, {})


def read_afresh(
    cells: Mapping[str, pa.ChunkedArray],
    report: Report,
    options: ReadingOptions,
    headers: Mapping[str, str],
    can_ask: bool,
) -> Reading:
    """`headers` has the source's own name for each column whose name was tidied."""
    untyped = replace(_untyped(cells, report), untidy_headers=dict(headers))
    table, report = type_columns(untyped, options, no_progress)
    if report.questions and not can_ask:
        raise unanswered(report.questions[0])
    return Reading(table, msgspec.structs.replace(report, last_row=len(table)), untyped.row_numbers)


def read_as_known(
    cells: Mapping[str, pa.ChunkedArray],
    report: Report,
    options: ReadingOptions,
    known: Mapping[str, ColumnInfo],
) -> Reading:
    """As new rows are read for scoring: with the known types, notations and spellings."""
    infos: Sequence[ColumnInfo] = [known[name] for name in cells]
    options = msgspec.structs.replace(options, types={info.name: info.kind for info in infos})
    notations = {spelling_key(info.name): info.notation for info in infos}
    untyped = _untyped(cells, report)
    table, report = type_columns(untyped, options, no_progress, notations)
    if report.questions:
        raise unanswered(report.questions[0])
    columns = tuple(
        replace(respell(column, info.labels) if info.labels else column, notation=info.notation)
        for column, info in zip(table.columns, infos, strict=True)
    )
    return Reading(Table(columns), report, untyped.row_numbers)
