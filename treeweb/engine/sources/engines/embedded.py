"""DuckDB, which runs inside this process."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import duckdb
import pyarrow as pa

from treeweb.engine.scratch import scratch_folder
from treeweb.engine.sources.database import HASH_RANGE, Database, column_of, rows_in_a_piece
from treeweb.engine.sources.shape import StoredColumn

_SETTINGS: dict = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "allow_community_extensions": False,
    "allow_persistent_secrets": False,
    "python_enable_replacements": False,
    # Each query reads its files once, so a cache would only fill the memory.
    "enable_external_file_cache": False,
    "memory_limit": "768MiB",
}
_LONGEST_INTEGERS = ("HUGEINT", "UHUGEINT")


class DuckDB(Database):
    """A database file or, for an address without one, no table but those that it is handed."""

    dialect = "duckdb"
    spellings = Database.spellings | {
        "decimal": "CAST({} AS TEXT)",
        "day": "EPOCH({})",
        "moment": "EPOCH({})",
        "text": '(CAST({} AS TEXT) COLLATE "binary")',
        # The inner hash only joins those of the columns; the outer one mixes their bits.
        "hash": f"CAST(HASH(HASH({{}})) & {HASH_RANGE - 1} AS BIGINT)",
    }

    def _connect(self) -> None:
        self._spill = scratch_folder()
        self._connection = duckdb.connect(config=_SETTINGS | {"temp_directory": self._spill.name})
        run = self._connection.execute
        run("SET TimeZone = 'UTC'")
        run("SET enable_progress_bar = false")
        files = self._attach()
        if self.guard.is_for_others:
            run("SET allowed_paths = ?", [list(map(str, files))])
            run("SET enable_external_access = false")
        run("SET lock_configuration = true")

    def _attach(self) -> Sequence[Path]:
        """Gives the files that queries may read besides."""
        if self.address.path:
            path = self.literal(str(self.guard.checked(self.address.path)))
            self._connection.execute(f"ATTACH {path} AS stored (TYPE duckdb, READ_ONLY)")
            self._connection.execute("USE stored")
        return ()

    def _close(self) -> None:
        with self._spill:
            self._connection.close()

    def _interrupt(self) -> None:
        self._connection.interrupt()

    def _tables(self) -> Iterable[tuple[str, ...]]:
        listed = self._connection.execute(
            "SELECT table_schema, table_name FROM information_schema.tables "
            "WHERE table_catalog = current_database()"
        )
        return [parts[parts[0] == "main" :] for parts in listed.fetchall()]

    def _columns(self, table: str) -> list[StoredColumn]:
        empty = self._connection.sql(f"SELECT * FROM {table} source LIMIT 0")
        return [
            StoredColumn(field.name, "decimal", (39, 0))
            if str(kind) in _LONGEST_INTEGERS
            else column_of(field.name, field.type)
            for field, kind in zip(empty.to_arrow_table().schema, empty.types, strict=True)
        ]

    def _pieces(self, query: str, schema: pa.Schema) -> Iterator[pa.Table]:
        for batch in self._connection.sql(query).to_arrow_reader(rows_in_a_piece(len(schema))):
            yield pa.table(batch.columns, schema.names).cast(schema)

    def _whole(self, query: str, schema: pa.Schema) -> Iterator[pa.Table]:
        # All cores work on an answer that is not streamed.
        answer = self._connection.sql(query).to_arrow_table()
        yield answer.rename_columns(schema.names).cast(schema)

    def hold(self, name: str, rows: pa.Table) -> None:
        """Make these rows the table of that name."""
        self._connection.register(name, rows)
