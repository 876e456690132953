"""An ordinary Parquet file whose metadata say how its columns were first written and read."""

from collections.abc import Sequence
from pathlib import Path
from typing import IO

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from treeweb.engine.i18n import Message
from treeweb.engine.tables.arrays import to_arrow
from treeweb.engine.tables.files.grid import Variable
from treeweb.engine.tables.labels import PackedLabels
from treeweb.engine.tables.report import Note
from treeweb.engine.tables.table import Column, Table
from treeweb.engine.tables.typing.categories import NATURALLY_ORDERED

_KEY = b"treeweb"


def write_described(table: Table, notes: Sequence[Note], destination: Path | IO[bytes]) -> None:
    arrays = list(map(_cells, table.columns))
    fields = [
        pa.field(column.name, cells.type, metadata={_KEY: msgspec.json.encode(_variable(column))})
        for column, cells in zip(table.columns, arrays, strict=True)
    ]
    said = msgspec.json.encode([(note.message, note.warning) for note in notes])
    schema = pa.schema(fields, metadata={_KEY: said})
    pq.write_table(pa.Table.from_arrays(arrays, schema=schema), destination)


def _variable(column: Column) -> Variable:
    levels = None
    if column.kind == "category":
        has_order = column.ordered or len(column.labels) <= NATURALLY_ORDERED
        levels = tuple(column.labels) if has_order else ()
    return Variable(column.label, levels, column.ordered, column.kind, column.notation)


def _cells(column: Column) -> pa.Array | pa.ChunkedArray:
    blank, data = column.is_blank(), column.data
    if column.kind == "date":
        data = np.round(np.where(blank, 0, data) * 1e6).astype(np.int64)
    buffers = [to_arrow(each).buffers()[1] for each in (~blank, data)]
    cells = pa.Array.from_buffers(pa.from_numpy_dtype(data.dtype), len(data), buffers)
    if column.kind == "category":
        return PackedLabels.of(column.labels).texts.cast(pa.large_string()).take(cells)
    return cells.cast(pa.timestamp("us")) if column.kind == "date" else cells


def variable_of(field: pa.Field) -> Variable:
    return msgspec.json.decode((field.metadata or {}).get(_KEY, b"{}"), type=Variable)


def notes_of(schema: pa.Schema) -> list[Note]:
    said = msgspec.json.decode(
        (schema.metadata or {}).get(_KEY, b"[]"), type=list[tuple[Message, bool]]
    )
    return [Note("combined", text, warning=warning) for text, warning in said]
