"""SQLite files. They may be uploaded, so nothing in one is trusted."""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator

import pyarrow as pa

from treeweb.engine.sources.database import Database, as_pieces
from treeweb.engine.sources.shape import CellType, StoredColumn

_READING = {
    *(sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ),
    *(sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE),
}
_TABLES = (
    "SELECT name FROM sqlite_schema WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'"
)
_LONGEST_CELL = 16 * 2**20
# From the narrowest to the widest.
_TYPES: tuple[CellType, ...] = ("integer", "double", "text")


def _hash(*cells: object) -> int:
    return int.from_bytes(hashlib.blake2b(repr(cells).encode(), digest_size=6).digest())


class SQLite(Database):
    dialect = "sqlite"
    spellings = Database.spellings | {
        # Beside a column of numbers, SQLite would turn the text '007' into one. A cast prevents it.
        "text": "(CAST(CASE TYPEOF({0}) WHEN 'blob' THEN '0x' || LOWER(HEX({0})) ELSE {0} END "
        "AS TEXT) COLLATE BINARY)",
        "hash": "TREEWEB_HASH({})",
    }

    def _connect(self) -> None:
        uri = f"{self.guard.checked(self.address.path).as_uri()}?mode=ro"
        # A file that nobody else has open needs no locks, which are files beside it.
        uri += "&immutable=1" * ("immutable" in self.address.options)
        self._connection = connection = sqlite3.connect(uri, uri=True, check_same_thread=False)
        connection.text_factory = lambda cell: cell.decode(errors="replace")
        connection.setconfig(sqlite3.SQLITE_DBCONFIG_DEFENSIVE, True)
        connection.setconfig(sqlite3.SQLITE_DBCONFIG_TRUSTED_SCHEMA, False)
        # Or a column that is gone would be read as its name.
        connection.setconfig(sqlite3.SQLITE_DBCONFIG_DQS_DML, False)
        connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _LONGEST_CELL)
        connection.create_function("treeweb_hash", -1, _hash, deterministic=True)
        connection.set_authorizer(
            lambda action, *_: sqlite3.SQLITE_OK if action in _READING else sqlite3.SQLITE_DENY
        )

    def _close(self) -> None:
        self._connection.close()

    def _interrupt(self) -> None:
        self._connection.interrupt()

    def _tables(self) -> Iterable[tuple[str, ...]]:
        return self._connection.execute(_TABLES)

    def largest_table(self) -> str:
        """Views aside. Empty if there are only those."""

        def rows(name: str) -> int:
            return self._connection.execute(f"SELECT COUNT(*) FROM {self.name(name)}").fetchone()[0]

        def largest() -> str:
            listed = self._connection.execute(f"{_TABLES} AND sql NOT LIKE 'CREATE VI%'").fetchall()
            return max((name for (name,) in listed), key=rows, default="")

        return self._awaited(largest, self._deadline())

    def _columns(self, table: str) -> list[StoredColumn]:
        """Any column can hold any type, whatever it declares, so the cells are asked."""
        described = self._connection.execute(f"SELECT * FROM {table} source LIMIT 0").description
        names = [each[0] for each in described]
        widest = ", ".join(
            f"MAX(CASE TYPEOF({self.name(name)}) WHEN 'real' THEN 1 WHEN 'text' THEN 2 "
            "WHEN 'blob' THEN 2 ELSE 0 END)"
            for name in names
        )
        found = self._connection.execute(f"SELECT {widest} FROM {table} source").fetchone()
        return [StoredColumn(n, _TYPES[rank or 0]) for n, rank in zip(names, found, strict=True)]

    def _pieces(self, query: str, schema: pa.Schema) -> Iterator[pa.Table]:
        yield from as_pieces(self._connection.execute(query), schema)
