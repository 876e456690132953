"""MySQL and MariaDB, through PyMySQL, which needs no compiler."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa
import pymysql
from pymysql.constants import CR, FIELD_TYPE, FLAG
from pymysql.cursors import SSCursor
from sqlglot import exp

from treeweb.engine.sources.database import CONNECT_SECONDS, Database, as_pieces
from treeweb.engine.sources.queries import too_powerful
from treeweb.engine.sources.shape import CellType, StoredColumn

_INTEGERS = ("TINY", "SHORT", "INT24", "LONG", "LONGLONG", "YEAR", "BIT")
_NAMED: dict[str, CellType] = {
    **dict.fromkeys(_INTEGERS, "integer"),
    **{"DOUBLE": "double", "FLOAT": "single", "NEWDECIMAL": "decimal", "GEOMETRY": "other"},
    **{"DATE": "day", "DATETIME": "moment", "TIMESTAMP": "moment"},
}
_TYPES = {getattr(FIELD_TYPE, name): kind for name, kind in _NAMED.items()}
_SECONDS = "(TIMESTAMPDIFF(MICROSECOND, '1970-01-01', {}) / 1e6)"


class MySQL(Database):
    dialect = "mysql"
    spellings = Database.spellings | {
        "integer": "CAST({} AS SIGNED)",
        "decimal": "CAST({} AS CHAR)",
        "by digits": "CAST(CAST({} AS CHAR) AS DOUBLE)",
        "day": _SECONDS,
        "moment": _SECONDS,
        # As bytes: the usual collations ignore case, accents and spaces at the end.
        "text": "CAST(CONVERT({} USING utf8mb4) AS BINARY)",
        "folded": "LOWER(TRIM(CONVERT({} USING utf8mb4)))",
        "hash": "CAST(CONV(LEFT(SHA2(JSON_ARRAY({}), 256), 12), 16, 10) AS SIGNED)",
    }

    def _opened(self) -> pymysql.Connection:
        address = self.address
        options: dict[str, Any] = {n: v for n, v in address.options.items() if n.startswith("ssl")}
        return pymysql.connect(
            host=address.host,
            port=address.port or 3306,
            user=address.user,
            password=address.password.encode(),
            database=address.path or None,
            connect_timeout=CONNECT_SECONDS,
            read_timeout=self.guard.seconds + CONNECT_SECONDS,
            **options,
        )

    def _connect(self) -> None:
        self._connection = self._opened()
        is_mariadb = "MariaDB" in self._connection.get_server_info()
        seconds = round(self.guard.seconds) + 1
        limit = f"max_statement_time = {seconds}"
        limit = limit if is_mariadb else f"max_execution_time = {1000 * seconds}"
        # The modes decide what quotation marks and backslashes mean.
        self._rows(f"SET time_zone = '+00:00', sql_mode = '', net_write_timeout = 600, {limit}")
        self._rows("SET SESSION TRANSACTION READ ONLY")
        self._rows("START TRANSACTION READ ONLY")

    def _rows(self, query: str) -> list[tuple]:
        with self._connection.cursor() as cursor:
            cursor.execute(query)
            return list(cursor)

    def _close(self) -> None:
        self._connection.close()

    def _interrupt(self) -> None:
        with self._opened() as other, other.cursor() as cursor:
            cursor.execute("KILL QUERY %s", [self._connection.thread_id()])

    def _is_lost(self, error: Exception) -> bool:
        is_gone = error.args[:1] in ((CR.CR_SERVER_LOST,), (CR.CR_SERVER_GONE_ERROR,))
        return is_gone or not self._connection.open

    def _check_query(self, query: exp.Query) -> None:
        grants = "\n".join(row[0] for row in self._rows("SHOW GRANTS"))
        if self.guard.is_for_others and re.search(r"\b(FILE|ALL PRIVILEGES)\b.* ON \*\.\*", grants):
            raise too_powerful()

    def _tables(self) -> Iterable[tuple[str, ...]]:
        listed = self._rows(
            "SELECT table_schema <=> DATABASE(), table_schema, table_name "
            "FROM information_schema.tables WHERE table_schema "
            "NOT IN ('mysql', 'sys', 'information_schema', 'performance_schema')"
        )
        return [tuple(parts[is_current:]) for is_current, *parts in listed]

    def _columns(self, table: str) -> list[StoredColumn]:
        with self._connection.cursor() as cursor:
            cursor.execute(f"SELECT * FROM {table} source LIMIT 0")
            # The public description does not say which integers are unsigned.
            return list(map(_stored, cursor._result.fields))

    def _pieces(self, query: str, schema: pa.Schema) -> Iterator[pa.Table]:
        cursor = self._connection.cursor(SSCursor)
        cursor.execute(query)
        try:
            yield from as_pieces(cursor, schema)
        finally:
            # Left to itself the cursor would read a stopped query to its end.
            if cursor._result:
                cursor._result.unbuffered_active = False


def _stored(field: Any) -> StoredColumn:
    kind = _TYPES.get(field.type_code, "text")
    if field.type_code == FIELD_TYPE.LONGLONG and field.flags & FLAG.UNSIGNED:
        return StoredColumn(field.name, "decimal", (20, 0))
    digits = (field.length, field.scale) if kind == "decimal" else (0, 0)
    return StoredColumn(field.name, kind, digits)
