"""PostgreSQL, through psycopg."""

from collections.abc import Iterable, Iterator

import psycopg
import pyarrow as pa
from sqlglot import exp

from treeweb.engine.sources.database import CONNECT_SECONDS, HASH_RANGE, Database, as_pieces
from treeweb.engine.sources.queries import too_powerful
from treeweb.engine.sources.shape import CellType, StoredColumn

_TYPES: dict[str, CellType] = {
    **dict.fromkeys(("int2", "int4", "int8"), "integer"),
    **dict.fromkeys(("timestamp", "timestamptz"), "moment"),
    **{"float8": "double", "float4": "single", "numeric": "decimal"},
    **{"date": "day", "bool": "truth"},
}
_ANY_DECIMAL = (76, 30)
_FILE_ROLES = ["pg_read_server_files", "pg_write_server_files", "pg_execute_server_program"]


class PostgreSQL(Database):
    dialect = "postgres"
    spellings = Database.spellings | {
        **dict.fromkeys(("double", "single", "as double"), "CAST({} AS DOUBLE PRECISION)"),
        **dict.fromkeys(("day", "moment"), "CAST(EXTRACT(EPOCH FROM {}) AS DOUBLE PRECISION)"),
        "by digits": "CAST(CAST({} AS TEXT) AS DOUBLE PRECISION)",
        "decimal": "CASE WHEN ABS({0}) < 1e46 THEN CAST(TRIM_SCALE(ROUND({0}, 30)) AS TEXT) END",
        "text": '(CAST({} AS TEXT) COLLATE "C")',
        "hash": f"(HASHTEXTEXTENDED(CAST(ROW({{}}) AS TEXT), 0) & {HASH_RANGE - 1})",
    }

    def _connect(self) -> None:
        address = self.address
        given = {"host": address.host, "port": address.port, "dbname": address.path}
        given |= {"user": address.user, "password": address.password}
        usual = {"connect_timeout": CONNECT_SECONDS, "application_name": "TreeWeb"}
        options: dict = usual | {name: value for name, value in given.items() if value}
        options |= address.options
        self._connection = psycopg.connect(**options, client_encoding="utf8")
        # All runs in this one transaction, which is never committed. Once it has run a query,
        # nothing can make it writable again.
        self._connection.read_only = True
        settings = {
            "statement_timeout": str(round(1000 * self.guard.seconds) + 1000),
            "standard_conforming_strings": "on",
            "TimeZone": "UTC",
            "extra_float_digits": "1",
            # Compiling the CASE of a large tree takes longer than running it.
            "jit": "off",
        }
        for setting in settings.items():
            self._connection.execute("SELECT set_config(%s, %s, true)", setting)

    def _close(self) -> None:
        self._connection.close()

    def _interrupt(self) -> None:
        self._connection.cancel_safe(timeout=CONNECT_SECONDS)

    def _is_lost(self, error: Exception) -> bool:
        return self._connection.closed

    def _check_query(self, query: exp.Query) -> None:
        roles = "SELECT 1 FROM unnest(%s::text[]) role WHERE pg_has_role(role, 'MEMBER')"
        if self.guard.is_for_others and self._connection.execute(roles, [_FILE_ROLES]).fetchone():
            raise too_powerful()

    def _tables(self) -> Iterable[tuple[str, ...]]:
        listed = self._connection.execute(
            "SELECT pg_table_is_visible(c.oid), nspname, relname FROM pg_class c "
            "JOIN pg_namespace n ON n.oid = relnamespace "
            "WHERE relkind IN ('r', 'v', 'm', 'f', 'p') AND NOT relispartition "
            "AND nspname NOT IN ('pg_catalog', 'information_schema') "
            "AND has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT')"
        )
        return [tuple(parts[is_visible:]) for is_visible, *parts in listed]

    def _columns(self, table: str) -> list[StoredColumn]:
        # A prepared statement cannot be more than one.
        cursor = self._connection.execute(f"SELECT * FROM {table} source LIMIT 0", prepare=True)
        return list(map(_stored, cursor.description or ()))

    def _pieces(self, query: str, schema: pa.Schema) -> Iterator[pa.Table]:
        # Not a named cursor, under which the server would use only one of its cores.
        rows = self._connection.cursor().stream(query, size=5_000)
        yield from as_pieces(rows, schema)


def _stored(column: psycopg.Column) -> StoredColumn:
    if column.type_display.endswith("[]"):
        return StoredColumn(column.name, "other")
    known = psycopg.postgres.types.get(column.type_code)
    kind = _TYPES.get(known.name if known else "", "text")
    if kind != "decimal":
        return StoredColumn(column.name, kind)
    precision, scale = column.precision or 0, column.scale or 0
    return StoredColumn(
        column.name, kind, (precision, scale) if 0 < precision <= 38 else _ANY_DECIMAL
    )
