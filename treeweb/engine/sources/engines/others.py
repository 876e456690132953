"""Any other engine that Ibis has. It only hands over its rows, which are counted here."""

from collections.abc import Iterable, Iterator

import ibis
import pyarrow as pa
from sqlglot import exp

from treeweb.engine.errors import InputError
from treeweb.engine.sources.database import Database, column_of, rows_in_a_piece
from treeweb.engine.sources.engines import missing_driver
from treeweb.engine.sources.shape import StoredColumn


class OtherEngine(Database):
    """A query is answered with its columns as they are, whatever schema is asked for."""

    counts = False

    def _connect(self) -> None:
        engine = self.address.engine
        if engine not in {point.name for point in ibis.util.backend_entry_points()}:
            raise InputError("There is no engine “%(name)s”.", name=engine)
        try:
            self._backend = ibis.connect(self.address.url(with_secrets=True))
        except ImportError:
            raise missing_driver(engine) from None
        self.dialect = self._backend.dialect

    def _close(self) -> None:
        self._backend.disconnect()

    def _interrupt(self) -> None:
        self._backend.disconnect()

    def _check_query(self, query: exp.Query) -> None:
        if self.guard.is_for_others:
            raise InputError(
                "TreeWeb cannot make this engine read-only, so it runs no queries there. Choose a "
                "table or a view."
            )

    def _tables(self) -> Iterable[tuple[str, ...]]:
        return [(name,) for name in self._backend.list_tables()]

    def _columns(self, table: str) -> list[StoredColumn]:
        schema = self._backend.sql(f"SELECT * FROM {table} source").schema().to_pyarrow()
        return [column_of(field.name, field.type) for field in schema]

    def _pieces(self, query: str, schema: pa.Schema) -> Iterator[pa.Table]:
        size = rows_in_a_piece(len(schema))
        for batch in self._backend.sql(query).to_pyarrow_batches(chunk_size=size):
            yield pa.table(batch.columns, schema.names)
