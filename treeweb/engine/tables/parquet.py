"""A typed table, stored as Parquet and loaded again exactly as it was."""

from dataclasses import replace
from pathlib import Path
from typing import IO

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from treeweb.engine.tables.arrays import text_array, to_arrow, to_numpy
from treeweb.engine.tables.notation import Notation
from treeweb.engine.tables.table import BLANK_CODE, Column, Table
from treeweb.engine.tables.values import Kind
from treeweb.engine.threads import parallel_slices

_CELLS_AT_ONCE, _FEWEST_COLUMNS = 1_000_000, 2


def store_table(table: Table, destination: str | Path | IO[bytes]) -> None:
    arrays = [_to_array(column) for column in table.columns]
    fields = [
        pa.field(
            column.name,
            array.type,
            metadata={"kind": column.kind, "notation": msgspec.json.encode(column.notation)},
        )
        for column, array in zip(table.columns, arrays, strict=True)
    ]
    pq.write_table(
        pa.Table.from_arrays(arrays, schema=pa.schema(fields)),
        destination,
        # One row group and no size limit on a dictionary keep the labels and their order.
        row_group_size=max(len(table), 1),
        dictionary_pagesize_limit=2**31 - 1,
        use_dictionary=[column.name for column in table.columns if column.kind == "category"],
        write_statistics=False,
    )


def load_table(source: str | Path | IO[bytes]) -> Table:
    with pq.ParquetFile(source) as file:
        # A part at a time, so that the table is never in memory twice.
        fields, rows = list(file.schema_arrow), file.metadata.num_rows
        step = max(_CELLS_AT_ONCE // (rows + 1), _FEWEST_COLUMNS)
        columns: list[Column] = []
        for start in range(0, len(fields), step):
            part = file.reader.read_all(range(start, min(start + step, len(fields))))
            columns += _to_columns(fields[start : start + step], part)
    return Table(tuple(columns))


def _to_columns(fields: list[pa.Field], part: pa.Table) -> list[Column]:
    columns = part.columns

    def convert(hand: slice) -> None:
        columns[hand] = map(_to_column, fields[hand], columns[hand])

    parallel_slices(convert, len(fields), cells=len(fields) * len(part))
    return columns


def _to_array(column: Column) -> pa.Array:
    if column.kind != "category":
        return to_arrow(column.data, column.is_blank())
    codes = to_arrow(column.data.astype(np.int32), column.is_blank())
    return pa.DictionaryArray.from_arrays(codes, text_array(column.labels), ordered=column.ordered)


def _to_column(field: pa.Field, array: pa.ChunkedArray) -> Column:
    kind: Kind = field.metadata[b"kind"].decode()
    notation = msgspec.json.decode(field.metadata[b"notation"], type=Notation)
    if kind != "category":
        return Column(field.name, kind, to_numpy(array, np.nan), notation=notation)
    encoded = array.combine_chunks()
    codes = to_numpy(encoded.indices, BLANK_CODE)
    labels = encoded.dictionary.to_pylist()
    return replace(
        Column.from_codes(field.name, codes, labels, field.type.ordered), notation=notation
    )
