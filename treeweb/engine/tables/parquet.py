"""A typed table, stored as Parquet and loaded again exactly as it was.

A category takes two fields: its codes, and its labels with label i in row i. So a page of rows
needs only the row groups that hold it and its labels. Fields are padded with nulls to one length.
Release 0.1.0 wrote one row group, and a category as one dictionary field.
"""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from treeweb.engine.tables.arrays import text_array, to_arrow, to_numpy
from treeweb.engine.tables.labels import PackedLabels
from treeweb.engine.tables.notation import Notation
from treeweb.engine.tables.table import BLANK_CODE, Column, Table

ROWS_IN_A_GROUP = 2**15

Source = str | Path | IO[bytes]


class DamagedTable(Exception):
    """The file is not what `store_table` wrote."""


def store_table(table: Table, destination: Source) -> None:
    fields = [field for column in table.columns for field in _fields(column)]
    schema = pa.schema(fields, metadata={"rows": str(len(table))})
    length = max([len(table), *(len(column.labels) for column in table.columns)])
    with pq.ParquetWriter(
        destination,
        schema,
        use_dictionary=[field.name for field in fields if pa.types.is_integer(field.type)],
        write_statistics=False,
        write_page_checksum=True,
    ) as writer:
        for start in range(0, length, ROWS_IN_A_GROUP):
            group = slice(start, min(start + ROWS_IN_A_GROUP, length))
            arrays = [
                pa.concat_arrays([array, pa.nulls(group.stop - start - len(array), array.type)])
                for column in table.columns
                for array in _arrays(column, group)
            ]
            writer.write_batch(pa.RecordBatch.from_arrays(arrays, schema=schema))


def _fields(column: Column) -> Iterator[pa.Field]:
    facts = {"kind": column.kind, "notation": msgspec.json.encode(column.notation).decode()}
    if column.label:
        facts["label"] = column.label
    if column.kind == "category":
        facts |= {"labels": str(len(column.labels)), "ordered": "yes" if column.ordered else ""}
    yield pa.field(column.name, pa.from_numpy_dtype(column.data.dtype), metadata=facts)
    if column.kind == "category":
        yield pa.field(f"{column.name}\nlabels", pa.string())


def _arrays(column: Column, group: slice) -> Iterator[pa.Array]:
    yield to_arrow(column.data[group])
    if column.kind == "category":
        yield text_array(column.labels[group])


def load_table(source: Source) -> Table:
    return Table(tuple(load_columns(source)))


def load_columns(
    source: Source, places: Sequence[int] | None = None, rows: slice | None = None
) -> Iterator[Column]:
    """One at a time. Given `rows`, a category has only the labels of those rows."""
    try:
        with pq.ParquetFile(source, page_checksum_verification=True) as parquet:
            file = _StoredFile(parquet)
            for place in range(len(file.firsts)) if places is None else places:
                yield file.column(file.firsts[place], rows)
    except MemoryError:
        raise
    except (pa.ArrowException, OSError, LookupError, ValueError) as error:
        # Arrow gives no error number where it is the content that is wrong.
        if getattr(error, "errno", None):
            raise
        raise DamagedTable(str(error)) from error


class _StoredFile:
    def __init__(self, parquet: pq.ParquetFile) -> None:
        self._reader, schema = parquet.reader, parquet.schema_arrow
        self._fields = list(schema)
        # For each column, the number of its first field.
        self.firsts = [number for number, field in enumerate(self._fields) if field.metadata]
        self._rows = int((schema.metadata or {}).get(b"rows", parquet.metadata.num_rows))
        groups = map(parquet.metadata.row_group, range(parquet.num_row_groups))
        self._starts = np.cumsum([0, *(group.num_rows for group in groups)])

    def column(self, number: int, rows: slice | None) -> Column:
        field = self._fields[number]
        kind = field.metadata[b"kind"].decode()
        notation = msgspec.json.decode(field.metadata[b"notation"], type=Notation)
        label = field.metadata.get(b"label", b"").decode()
        cells = self._read(number, *(rows or slice(None)).indices(self._rows)[:2])
        if kind != "category":
            return Column(field.name, kind, to_numpy(cells, np.nan), notation=notation, label=label)
        if pa.types.is_dictionary(field.type):
            cells = cells.combine_chunks()
            labels, ordered = PackedLabels(cells.dictionary), field.type.ordered
            column = Column.from_codes(field.name, to_numpy(cells.indices, BLANK_CODE), labels)
            column = column.without_unused_labels() if rows else column
            return Column(field.name, kind, column.data, column.labels, ordered, notation)
        codes, ordered = to_numpy(cells), bool(field.metadata[b"ordered"])
        if rows:
            used = np.unique(codes[codes != BLANK_CODE])
            codes = np.where(codes == BLANK_CODE, BLANK_CODE, np.searchsorted(used, codes))
            texts = self._pick(number + 1, used)
        else:
            texts = self._read(number + 1, 0, int(field.metadata[b"labels"]))
        return Column(field.name, kind, codes, PackedLabels(texts), ordered, notation, label)

    def _read(self, number: int, start: int, stop: int) -> pa.ChunkedArray:
        groups = np.flatnonzero((self._starts[:-1] < stop) & (self._starts[1:] > start)).tolist()
        # A group at a time, or Arrow's buffers would grow by doubling.
        chunks = [chunk for group in groups for chunk in self._group(number, group).chunks]
        cells = pa.chunked_array(chunks, self._fields[number].type)
        return cells.slice(start - self._starts[groups[0]], stop - start) if groups else cells

    def _pick(self, number: int, rows: np.ndarray) -> pa.ChunkedArray:
        """The cells in these rising rows, read one group at a time."""
        picked, groups = [], np.searchsorted(self._starts, rows, side="right") - 1
        for group in np.unique(groups).tolist():
            within = rows[groups == group] - self._starts[group]
            picked += self._group(number, group).take(to_arrow(within)).chunks
        return pa.chunked_array(picked, self._fields[number].type)

    def _group(self, number: int, group: int) -> pa.ChunkedArray:
        return self._reader.read_row_group(group, [number], use_threads=False).column(0)


def digest_of(columns: Iterable[Column]) -> str:
    """Equal for two tables with the same names, kinds and values, however a file wrote them."""
    digest = hashlib.sha256()
    for column in columns:
        digest.update(msgspec.json.encode([column.name, column.kind, column.ordered]))
        digest.update(np.where(column.is_blank(), np.nan, column.data).astype("<f8"))
        for start in range(0, len(column.labels), ROWS_IN_A_GROUP):
            digest.update(msgspec.json.encode(column.labels[start : start + ROWS_IN_A_GROUP]))
    return digest.hexdigest()
