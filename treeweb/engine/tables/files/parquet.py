"""Parquet files from other programs."""

import json
from pathlib import Path
from uuid import UUID

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
lazy import pandas as pd

from treeweb.engine.errors import InputError
from treeweb.engine.i18n import message
from treeweb.engine.tables import limits
from treeweb.engine.tables.arrays import text_array, to_numpy
from treeweb.engine.tables.files.columns import from_arrow
from treeweb.engine.tables.files.described import notes_of, variable_of
from treeweb.engine.tables.files.grid import Grid
from treeweb.engine.tables.report import Report

_TEXTS = (pa.string(), pa.large_string(), pa.binary())


def read_parquet(path: Path) -> Grid:
    grid, types, names = Grid([], Report(format="parquet")), [], []
    try:
        table = _load(path)
        grid.notes += notes_of(table.schema)
        for field, stored in zip(table.schema, table.columns, strict=True):
            if pa.types.is_nested(getattr(field.type, "storage_type", field.type)):
                text = message("Column “%(name)s” holds lists and was skipped.", name=field.name)
                grid.note(text, "skipped")
                continue
            if pa.types.is_duration(field.type):
                text = message("The durations in “%(name)s” were read as hours.", name=field.name)
                grid.note(text, "type", warning=False)
            column, cell_type = from_arrow(_readable(field, stored))
            grid.columns.append(column)
            types.append(np.broadcast_to(np.int8(cell_type), len(column)))
            names.append(field.name)
            grid.variables.append(variable_of(field))
    except InputError:
        raise
    except pa.ArrowException, OSError, ValueError, KeyError:
        raise InputError("The Parquet file is damaged or of a kind that cannot be read.") from None
    grid.names, grid.types = names, types
    return grid


def _load(path: Path) -> pa.Table:
    with pq.ParquetFile(path) as file:
        schema, metadata = file.schema_arrow, file.metadata
    limits.check_shape(metadata.num_rows, metadata.num_columns)
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    limits.check_unpacked_size(sum(group.total_byte_size for group in groups))
    # As dictionaries, so that one long text repeated in every row is measured before it is.
    texts = [f.name for f in schema if f.type in _TEXTS]
    with pq.ParquetFile(path, read_dictionary=texts) as file:
        table = file.read([name for name in schema.names if not name.startswith("__index_level_")])
    table.validate(full=True)
    chunks = (c for column in table.columns for c in column.chunks if _is_coded_text(c.type))
    lengths = (pc.binary_length(chunk.dictionary).take(chunk.indices) for chunk in chunks)
    limits.check_unpacked_size(sum(pc.sum(chunk, min_count=0).as_py() for chunk in lengths))
    while any(map(pa.types.is_struct, table.schema.types)):
        table = table.flatten()
    return table


def _is_coded_text(kind: pa.DataType) -> bool:
    return pa.types.is_dictionary(kind) and kind.value_type in _TEXTS


def _readable(field: pa.Field, column: pa.ChunkedArray) -> pa.ChunkedArray:
    """The column in a type whose numbers or text are its meaning, not just its storage."""
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    kind, metadata = column.type, field.metadata or {}
    extension = getattr(kind, "extension_name", metadata.get(b"ARROW:extension:name", b"").decode())
    column = column.cast(getattr(kind, "storage_type", kind))
    if extension == "pandas.period":
        unit = (
            getattr(kind, "freq", "") or json.loads(metadata[b"ARROW:extension:metadata"])["freq"]
        )
        periods = pd.PeriodIndex.from_ordinals(to_numpy(column, pd.NaT.value), freq=unit)
        return pa.chunked_array([text_array(periods.astype(str).fillna("").tolist())])
    if pa.types.is_duration(kind):
        hour = np.timedelta64(1, "h") / np.timedelta64(1, kind.unit)
        return pc.divide(column.cast(pa.int64()).cast(pa.float64(), safe=False), hour)
    if "binary" in str(column.type):
        cells = column.to_pylist()
        if extension == "arrow.uuid":
            texts = [str(UUID(bytes=cell)) if cell else "" for cell in cells]
        elif all(map(_is_text, filter(None, cells))):
            texts = [cell.decode() if cell else "" for cell in cells]
        else:
            texts = [f"0x{cell.hex()}" if cell else "" for cell in cells]
        return pa.chunked_array([text_array(texts)])
    return pc.local_timestamp(column) if getattr(kind, "tz", None) else column


def _is_text(cell: bytes) -> bool:
    text = cell.decode(errors="surrogateescape")
    return "".join(text.split()).isprintable()
