"""Rows that can be asked questions in SQL."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

import numpy as np
import pyarrow as pa

from treeweb.engine.sources.address import Address, Guard
from treeweb.engine.sources.database import Database
from treeweb.engine.sources.shape import StoredColumn
lazy from treeweb.engine.sources.engines.embedded import DuckDB

LARGEST = sys.float_info.max
# A column with more values than this is not listed in a query.
MOST_VALUES = 5_000
_GLANCE = 100_000

type Cell = str | float | None
type Pieces = Iterator[pa.Table]


@dataclass(frozen=True)
class Relation:
    """Those rows of `table`, a piece of SQL, that pass `tests`.

    Where many rows are the same in every column, their hashes would be too, and all of them would
    be sampled or set aside together. With `repeats` the copies of a row are numbered.
    """

    database: Database
    table: str
    columns: tuple[StoredColumn, ...]
    tests: tuple[str, ...] = ()
    repeats: bool = False

    # How many rows `values` looks at, in turn.
    _glances: ClassVar[Sequence[str]] = (f" LIMIT {_GLANCE}", "")

    def stored(self, place: int) -> str:
        return f"source.{self.database.name(self.columns[place].name)}"

    def cell(self, place: int) -> str:
        """As its carrier."""
        return self.database.spell(self.columns[place].type, self.stored(place))

    def key(self, place: int) -> str:
        """The cell, or NULL where it is one that cannot be written in a query."""
        cell = self.cell(place)
        return finite(cell) if self.columns[place].carrier == pa.float64() else cell

    @cached_property
    def _content_hash(self) -> str:
        return self.database.hash_of(list(map(self.stored, range(len(self.columns)))))

    @property
    def row_hash(self) -> str:
        if not self.repeats:
            return self._content_hash
        return self.database.hash_of(["source.treeweb_hash", "source.treeweb_copy"])

    def select(self, values: Sequence[str], *tests: str, hashed: bool = False) -> str:
        """`hashed` says that the values or tests use `row_hash`."""
        table, named = self.table, (f"{value} AS v{n}" for n, value in enumerate(values))
        if hashed and self.repeats:
            copy = f"ROW_NUMBER() OVER (PARTITION BY {self._content_hash} ORDER BY (SELECT 0))"
            added = f"{self._content_hash} AS treeweb_hash, {copy} AS treeweb_copy"
            table = f"(SELECT source.*, {added} FROM {table} source)"
        where = " AND ".join(f"({test})" for test in (*self.tests, *tests))
        return f"SELECT {', '.join(named)} FROM {table} source{' WHERE ' * bool(where)}{where}"

    def ask(self, query: str, types: Sequence[pa.DataType], fits: bool = True) -> Pieces:
        """A key can come in more than one piece of a grouped answer. Its figures then add up."""
        return self.database.ask(query, schema_of(types), fits)

    def cells(self, places: Sequence[int], *numbers: str) -> Pieces:
        """These columns of every row, and after them these whole numbers."""
        query = self.select([*map(self.cell, places), *numbers], hashed=bool(numbers))
        types = [self.columns[place].carrier for place in places] + [pa.int64()] * len(numbers)
        return self.ask(query, types, fits=False)

    def count(self) -> int:
        answer = self.ask(self.select(["COUNT(*)"]), [pa.int64()])
        return sum(row[0] for row in rows_of(answer))

    def values(
        self, key: str, kind: pa.DataType, most: int = MOST_VALUES
    ) -> dict[Cell, int] | None:
        """How many rows have each value, or None if there are too many values.

        The first rows show that for most columns, at no cost.
        """
        counts: dict[Cell, int] = {}
        for limit in self._glances:
            query = f"SELECT v0, COUNT(*) FROM ({self.select([key])}{limit}) keyed GROUP BY v0"
            counts = {}
            for value, rows in rows_of(self.ask(f"{query} LIMIT {most + 1}", [kind, pa.int64()])):
                counts[value] = counts.get(value, 0) + rows
                if len(counts) > most:
                    return None
            if sum(counts.values()) < _GLANCE:
                break
        return counts

    def where(self, *tests: str) -> Relation:
        return replace(self, tests=(*self.tests, *tests))

    def with_values(self, values: Mapping[str, str]) -> Relation:
        """With these pieces of SQL as more columns."""
        added = "".join(f", {value} AS {name}" for name, value in values.items())
        return replace(self, table=f"(SELECT source.*{added} FROM {self.table} source)")

    def sifted(self, passes: Callable[[pa.Table], np.ndarray]) -> Streamed:
        """The rows that pass a test which SQL cannot make."""

        def pieces() -> Pieces:
            for piece in self.cells(range(len(self.columns)), self.row_hash):
                yield piece.filter(passes(piece))

        return Streamed(
            local_engine(self.database), "piece", self.columns, read=pieces, hashed=True
        )


@dataclass(frozen=True, kw_only=True)
class Streamed(Relation):
    """Rows that come a piece at a time, as carriers. The embedded engine answers for each piece.

    With `hashed`, each piece ends in the hashes that its rows had where they came from.
    """

    read: Callable[[], Pieces]
    hashed: bool = False

    _glances = ("",)

    def stored(self, place: int) -> str:
        return f"source.c{place}"

    def cell(self, place: int) -> str:
        return self.stored(place)

    @property
    def row_hash(self) -> str:
        if self.hashed:
            return self.stored(len(self.columns))
        return self.database.hash_of(["source.number"]) if self.repeats else self._content_hash

    def select(self, values: Sequence[str], *tests: str, hashed: bool = False) -> str:
        return super().select(values, *tests)

    def ask(self, query: str, types: Sequence[pa.DataType], fits: bool = True) -> Pieces:
        assert isinstance(self.database, DuckDB)
        done = 0
        for piece in self.read():
            named = piece.rename_columns([f"c{place}" for place in range(piece.num_columns)])
            numbers = pa.array(np.arange(done, done := done + len(piece)))
            self.database.hold(self.table, named.append_column("number", numbers))
            yield from super().ask(query, types)


def local_engine(beside: Database) -> DuckDB:
    """An embedded engine that is closed when `beside` is, and stops when it would."""
    engine = DuckDB(Address("duckdb"), Guard(beside.guard.seconds, folders=()))
    engine.heartbeat = lambda: beside.heartbeat()
    return beside.helpers.enter_context(engine)


def finite(number: str) -> str:
    """NULL for NaN and infinity, which the reader takes for blanks."""
    return f"CASE WHEN {number} BETWEEN {-LARGEST} AND {LARGEST} THEN {number} END"


def schema_of(types: Sequence[pa.DataType]) -> pa.Schema:
    return pa.schema([(f"v{place}", kind) for place, kind in enumerate(types)])


def rows_of(pieces: Pieces) -> Iterator[tuple]:
    for piece in pieces:
        yield from zip(*(column.to_pylist() for column in piece.columns), strict=True)
