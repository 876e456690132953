"""Parquet files from other programs."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from treeweb.engine.errors import InputError
from treeweb.engine.i18n import message
from treeweb.engine.tables import limits
from treeweb.engine.tables.arrays import text_array, text_scalar, to_numpy
from treeweb.engine.tables.files.columns import CodedColumn, RawColumn, TextColumn
from treeweb.engine.tables.files.grid import Grid
from treeweb.engine.tables.report import Note, Report

# From here on a whole number is a code, and a float would lose its last digits.
_LONG_CODE = 1e15


def read_parquet(path: Path) -> Grid:
    try:
        with pq.ParquetFile(path) as file:
            schema, metadata = file.schema_arrow, file.metadata
        limits.check_shape(metadata.num_rows, len(schema))
        groups = map(metadata.row_group, range(metadata.num_row_groups))
        limits.check_unpacked_size(sum(group.total_byte_size for group in groups))
        # As dictionaries, so that one long text repeated in every row is measured before it is.
        texts = [f.name for f in schema if f.type in (pa.string(), pa.large_string(), pa.binary())]
        flat = [f.name for f in schema if not pa.types.is_nested(f.type)]
        with pq.ParquetFile(path, read_dictionary=texts) as file:
            table = file.read([name for name in flat if not name.startswith("__index_level_")])
        table.validate(full=True)
        limits.check_unpacked_size(sum(map(_text_bytes, table.columns)))
        columns = [_raw_column(column) for column in table.columns]
    except (pa.ArrowException, OSError, UnicodeError):
        raise InputError("The Parquet file is damaged or of a kind that cannot be read.") from None
    notes = tuple(
        Note("skipped", message("Column “%(name)s” holds lists and was skipped.", name=name))
        for name in schema.names
        if name not in flat
    )
    return Grid(columns, Report(format="parquet", notes=notes), names=table.column_names)


def _text_bytes(column: pa.ChunkedArray) -> int:
    if column.type.id != pa.dictionary(pa.int32(), pa.string()).id:
        return 0
    lengths = (
        pc.binary_length(chunk.dictionary.cast(pa.string())).take(chunk.indices)
        for chunk in column.chunks
    )
    return sum(int(to_numpy(chunk).sum()) for chunk in lengths)


def _raw_column(column: pa.ChunkedArray) -> RawColumn:
    kind, empty = column.type, text_scalar("")
    if pa.types.is_float32(kind) or pa.types.is_decimal(kind):
        # Through text, so that 5.1 does not become 5.099999904632568.
        column = column.cast(pa.string()).cast(pa.float64())
    if pa.types.is_floating(column.type) or pa.types.is_integer(kind):
        numbers = to_numpy(column.cast(pa.float64(), safe=False), np.nan)
        numbers[np.isinf(numbers)] = np.nan
        if not (pa.types.is_integer(kind) and (np.abs(numbers) >= _LONG_CODE).any()):
            return CodedColumn(text_array([""]), np.isnan(numbers).astype(np.int8) - 1, numbers)
    if pa.types.is_timestamp(kind) and kind.tz:
        column = pc.local_timestamp(column)
    texts = column.cast(pa.string())
    if pa.types.is_boolean(kind):
        texts = pc.ascii_upper(texts)
    return TextColumn(pc.coalesce(texts, empty))
