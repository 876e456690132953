"""What every engine does: run a query that can be stopped, and spell a few things in SQL."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from itertools import batched
from typing import Any, Self

import pyarrow as pa
from sqlglot import exp

from treeweb.engine.errors import InputError
from treeweb.engine.sources.address import Address, Guard
from treeweb.engine.sources.queries import checked_query
from treeweb.engine.sources.shape import CellType, StoredColumn

HASH_RANGE = 2**48
CELLS_IN_A_PIECE = 2_000_000
CONNECT_SECONDS = 10
_SECONDS_BETWEEN_LOOKS = 0.2
_HASHED_AT_ONCE = 100


class SourceError(InputError):
    """The source could not answer. Nothing that was made from it earlier is affected."""


class Database:
    """An open connection that only reads.

    `spellings` are templates of SQL. There is one for each CellType, which gives the cell as its
    carrier: a date as seconds since 1970, and a text so that it equals only the same characters.
    "hash" gives a whole number below HASH_RANGE for a list of columns.
    """

    dialect = ""
    # False for an engine that only hands over its rows.
    counts = True
    spellings = {
        "integer": "{}",
        "double": "CAST({} AS DOUBLE)",
        "single": "CAST({} AS DOUBLE)",
        "truth": "CAST({} AS INTEGER)",
        "as double": "CAST({} AS DOUBLE)",
        # The reader takes a float32 or a decimal by its digits, so that 5.1 stays 5.1.
        "by digits": "CAST(CAST({} AS TEXT) AS DOUBLE)",
        "folded": "LOWER(TRIM({}))",
    }

    def __init__(self, address: Address, guard: Guard) -> None:
        self.address, self.guard = address, guard
        # Called while a query is awaited. What it raises stops the query.
        self.heartbeat: Callable[[], None] = lambda: None
        # What is closed with this connection.
        self.helpers = ExitStack()
        self._thread = ThreadPoolExecutor(1, "source")

    def __enter__(self) -> Self:
        try:
            self._thread.submit(self._connect).result()
        except Exception as error:
            self.__exit__()
            if isinstance(error, InputError):
                raise
            raise SourceError(
                "The database cannot be reached: %(cause)s", cause=self._cause(error)
            ) from None
        return self

    def __exit__(self, *_error: object) -> None:
        # A connection that is lost, or was never made, cannot be closed either.
        self._thread.submit(self._close).exception()
        self._thread.shutdown()
        self.helpers.close()

    def _connect(self) -> None:
        raise NotImplementedError

    def _close(self) -> None:
        raise NotImplementedError

    def _interrupt(self) -> None:
        """Called from another thread than the query's."""
        raise NotImplementedError

    def _tables(self) -> Iterable[tuple[str, ...]]:
        """Each table's name, after that of its schema unless it is the usual one."""
        raise NotImplementedError

    def _columns(self, table: str) -> list[StoredColumn]:
        raise NotImplementedError

    def _pieces(self, query: str, schema: pa.Schema) -> Iterator[pa.Table]:
        raise NotImplementedError

    def _whole(self, query: str, schema: pa.Schema) -> Iterator[pa.Table]:
        """For an answer that is known to fit in memory."""
        return self._pieces(query, schema)

    def _is_lost(self, error: Exception) -> bool:
        return False

    def _check_query(self, query: exp.Query) -> None:
        """Refuse what would let a user's query reach beyond the tables of this engine."""

    def tables(self) -> dict[str, tuple[str, ...]]:
        found = self._awaited(lambda: list(self._tables()), self._deadline())
        return dict(sorted((".".join(parts), parts) for parts in found))

    def table_named(self, name: str) -> str:
        """What follows FROM. The name is matched in any letter case where that leaves no doubt."""
        tables = self.tables()
        alike = [name] if name in tables else [n for n in tables if n.lower() == name.lower()]
        if len(alike) != 1:
            raise SourceError(
                "There is no table “%(name)s”, or this account may not read it. It may have been "
                "dropped or renamed.",
                name=name,
            )
        return ".".join(map(self.name, tables[alike[0]]))

    def table_of(self, query: str) -> str:
        parsed = checked_query(query, self.dialect)
        self._awaited(lambda: self._check_query(parsed), self._deadline())
        return f"({parsed.sql(self.dialect, comments=False, normalize_functions=False)})"

    def columns(self, table: str) -> list[StoredColumn]:
        return self._awaited(lambda: self._columns(table), self._deadline())

    def ask(self, query: str, schema: pa.Schema, fits: bool = True) -> Iterator[pa.Table]:
        """The answer, piece by piece. Say if it may not fit in memory."""
        deadline = self._deadline()
        pieces = self._whole(query, schema) if fits else self._pieces(query, schema)
        while (piece := self._awaited(lambda: next(pieces, None), deadline)) is not None:
            yield piece

    def _deadline(self) -> float:
        return time.monotonic() + self.guard.seconds

    def _awaited[T](self, call: Callable[[], T], deadline: float) -> T:
        """Drivers block, so they run on a thread of their own while this one keeps watch."""
        future = self._thread.submit(call)
        try:
            while True:
                self.heartbeat()
                is_done = wait([future], _SECONDS_BETWEEN_LOOKS).done
                if time.monotonic() > deadline:
                    raise SourceError(
                        "The query was stopped at its time limit of %(limit)s seconds. Choose "
                        "fewer rows or columns, or raise the limit (--time-limit).",
                        limit=round(self.guard.seconds),
                    )
                if is_done:
                    break
        finally:
            # Again and again, since an interrupt is lost if the query has not yet begun.
            while not future.done():
                with suppress(Exception):
                    self._interrupt()
                wait([future], _SECONDS_BETWEEN_LOOKS)
        try:
            return future.result()
        except InputError, MemoryError:
            raise
        except Exception as error:
            cause = self._cause(error)
            if self._is_lost(error):
                raise SourceError(
                    "The connection to the database was lost. Nothing was changed; try again when "
                    "it is back. It said: %(cause)s",
                    cause=cause,
                ) from None
            raise SourceError("The database refused the query: %(cause)s", cause=cause) from None

    def _cause(self, error: Exception) -> str:
        """The first line: the others repeat the query, or are a trace."""
        text = self.address.without_secrets(str(error).strip() or type(error).__name__)
        return text.splitlines()[0][:300]

    def name(self, name: str) -> str:
        return exp.to_identifier(name, quoted=True).sql(self.dialect)

    def literal(self, value: str | float) -> str:
        if isinstance(value, str):
            return exp.Literal.string(value).sql(self.dialect)
        # With an exponent a number is a double everywhere, and not a decimal.
        text = repr(value)
        return text if isinstance(value, int) or "e" in text else f"{text}e0"

    def spell(self, what: str, operand: str) -> str:
        return self.spellings[what].format(operand)

    def hash_of(self, columns: Sequence[str]) -> str:
        chunks = batched(columns, _HASHED_AT_ONCE, strict=False)
        parts = [self.spell("hash", ", ".join(some)) for some in chunks]
        return self.hash_of(parts) if parts[1:] else parts[0]


def rows_in_a_piece(columns: int) -> int:
    return min(CELLS_IN_A_PIECE // columns, 100_000)


def as_pieces(rows: Iterable[Sequence[Any]], schema: pa.Schema) -> Iterator[pa.Table]:
    """A driver's rows. Those are Python objects, so fewer are held at once."""
    for some in batched(rows, rows_in_a_piece(len(schema)) // 4, strict=False):
        columns = zip(zip(*some, strict=True), schema.types, strict=True)
        yield pa.table([pa.array(cells, kind) for cells, kind in columns], schema=schema)


def column_of(name: str, kind: pa.DataType) -> StoredColumn:
    """For an engine that describes its columns in Arrow's types."""
    types = pa.types
    if types.is_decimal(kind):
        return StoredColumn(name, "decimal", (kind.precision, kind.scale))
    if kind == pa.uint64():
        return StoredColumn(name, "decimal", (20, 0))
    tests: dict[CellType, Callable[[pa.DataType], bool]] = {
        "integer": types.is_integer,
        "double": types.is_float64,
        "single": types.is_floating,
        "day": types.is_date,
        "moment": types.is_timestamp,
        "truth": types.is_boolean,
        "other": types.is_nested,
    }
    return StoredColumn(name, next((each for each, test in tests.items() if test(kind)), "text"))
