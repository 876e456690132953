"""A Spark cluster. This process is the driver, so it needs Java.

The address names the master. Its path, if it has one, is a folder that every worker can read, in
which each file or folder of Parquet is a table. Its options are Spark's own settings.
"""

import uuid
from collections.abc import Iterable, Iterator

import pyarrow as pa
from pyspark.sql import SparkSession
from pyspark.sql.pandas.types import to_arrow_type
from sqlglot import exp

from treeweb.engine.errors import InputError
from treeweb.engine.sources.database import HASH_RANGE, Database, as_pieces, column_of
from treeweb.engine.sources.shape import StoredColumn

_USUAL = {
    "spark.app.name": "TreeWeb",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.log.level": "OFF",
    "spark.driver.memory": "2g",
    "spark.driver.maxResultSize": "0",
    # The CASE of a tree becomes one long method, which Java would otherwise only interpret.
    "spark.driver.extraJavaOptions": "-XX:-DontCompileHugeMethods",
    "spark.executor.extraJavaOptions": "-XX:-DontCompileHugeMethods",
}
_NEEDED = {
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.variable.substitute": "false",
    "spark.sql.parser.escapedStringLiterals": "false",
}
_RUNNING_CODE = {"reflect", "try_reflect", "java_method", "identifier"}


class Spark(Database):
    dialect = "spark"
    spellings = Database.spellings | {
        "decimal": "CAST({} AS STRING)",
        "by digits": "CAST(CAST({} AS STRING) AS DOUBLE)",
        **dict.fromkeys(("day", "moment"), "CAST(CAST({} AS TIMESTAMP) AS DOUBLE)"),
        "text": "CAST({} AS STRING COLLATE UTF8_BINARY)",
        "hash": f"(XXHASH64({{}}) & {HASH_RANGE - 1})",
    }

    def _connect(self) -> None:
        address = self.address
        # This process looks into the folder too and, without a master, runs the queries.
        if address.path and self._folder.startswith(("/", "file:")):
            self.guard.checked(self._folder.removeprefix("file:"))
        master = f"spark://{address.host}:{address.port or 7077}" if address.host else "local[*]"
        settings: dict = {"spark.master": master} | _USUAL | address.options | _NEEDED
        settings["spark.sql.runSQLOnFiles"] = not self.guard.is_for_others
        self.session = SparkSession.builder.config(map=settings).getOrCreate()
        # Tags belong to a thread, and this one runs every query.
        self._tag = uuid.uuid4().hex
        self.session.sparkContext.addJobTag(self._tag)
        self.session.sparkContext.setInterruptOnCancel(True)

    def _close(self) -> None:
        self.session.stop()

    def _interrupt(self) -> None:
        self.session.sparkContext.cancelJobsWithTag(self._tag)

    def _is_lost(self, error: Exception) -> bool:
        signs = ("SparkContext was shut down", "stopped SparkContext", "masters are unresponsive")
        return isinstance(error, ConnectionError) or any(sign in str(error) for sign in signs)

    def _check_query(self, query: exp.Query) -> None:
        """Spark has no accounts and no read-only mode, and some of its functions run any code."""
        unknown = [each.name for each in query.find_all(exp.Anonymous)]
        unknown += ["TRANSFORM"] * bool(query.find(exp.QueryTransform))
        unknown += (
            i.name for i in query.find_all(exp.Identifier) if i.name.lower() in _RUNNING_CODE
        )
        if unknown and self.guard.is_for_others:
            raise InputError("A query on Spark cannot use “%(name)s”.", name=unknown[0])
        named = {table.name for table in query.find_all(exp.Table)}
        self._make_views(named.intersection(self._paths()))

    @property
    def _folder(self) -> str:
        return self.address.path if ":/" in self.address.path else f"/{self.address.path}"

    def _paths(self) -> dict[str, str]:
        if not self.address.path:
            return {}
        folder = self.session._jvm.org.apache.hadoop.fs.Path(self._folder)  # type: ignore[union-attr]
        listed = folder.getFileSystem(self.session._jsc.hadoopConfiguration()).listStatus(folder)
        paths = {each.getPath().getName(): each.getPath().toString() for each in listed}
        return {n.removesuffix(".parquet"): p for n, p in paths.items() if n[0] not in "._"}

    def _make_views(self, names: Iterable[str]) -> None:
        for name in names:
            self.session.read.parquet(self._paths()[name]).createOrReplaceTempView(self.name(name))

    def table_named(self, name: str) -> str:
        table = super().table_named(name)
        self._awaited(
            lambda: self._make_views(n for n in self._paths() if self.name(n) == table),
            self._deadline(),
        )
        return table

    def _tables(self) -> Iterable[tuple[str, ...]]:
        if self.address.path:
            return [(name,) for name in self._paths()]
        spaces = [row[0] for row in self.session.sql("SHOW NAMESPACES").collect()]
        listed = (self.session.sql(f"SHOW TABLES IN {self.name(s)}").collect() for s in spaces)
        return [tuple(row[row[0] in ("", "default") : 2]) for rows in listed for row in rows]

    def _columns(self, table: str) -> list[StoredColumn]:
        fields = self.session.sql(f"SELECT * FROM {table} source").schema
        return [column_of(field.name, to_arrow_type(field.dataType)) for field in fields]

    def _pieces(self, query: str, schema: pa.Schema) -> Iterator[pa.Table]:
        yield from as_pieces(self.session.sql(query).toLocalIterator(), schema)

    def _whole(self, query: str, schema: pa.Schema) -> Iterator[pa.Table]:
        yield self.session.sql(query).toDF(*schema.names).toArrow().cast(schema)
