from collections.abc import Sequence
from functools import cached_property

import msgspec
from cachetools import cached
from django.db import models
from django.urls import reverse

from apps.accounts.access import Owned
from apps.connections.models import Connection
from apps.datasets.cache import loading, sized_cache
from apps.jobs.files import unique_path
from treeweb.engine.errors import InputError
from treeweb.engine.sources.shape import Shape
from treeweb.engine.tables.options import ReadingOptions
from treeweb.engine.tables.parquet import DamagedTable, load_columns
from treeweb.engine.tables.report import Report
from treeweb.engine.tables.table import Table
from treeweb.engine.tables.values import Kind

CACHED_BYTES = 512 * 2**20


def _table_bytes(table: Table) -> int:
    return sum(column.nbytes + 1000 for column in table.columns)


_tables = sized_cache(CACHED_BYTES, _table_bytes)


class TableLost(InputError):
    """The stored table is damaged and cannot be rebuilt."""


class ColumnSummary(msgspec.Struct, frozen=True):
    name: str
    kind: Kind
    blanks: int
    label: str = ""


class Dataset(Owned):
    """An uploaded file, or a connection's `table` or `query`. It has at least one version."""

    original = models.FileField(upload_to=unique_path, blank=True)
    original_name = models.CharField(max_length=200)
    original_bytes = models.PositiveBigIntegerField()
    connection = models.ForeignKey(Connection, models.SET_NULL, null=True, related_name="+")
    table = models.TextField(blank=True, default="", db_default="")
    query = models.TextField(blank=True, default="", db_default="")

    class Meta:
        ordering = ["-updated", "-pk"]

    def get_absolute_url(self) -> str:
        return reverse("datasets:detail", args=[self.pk])

    @property
    def is_fetched(self) -> bool:
        return bool(self.table or self.query)

    @cached_property
    def current(self) -> DatasetVersion:
        return self.versions.latest("pk")

    def _lock(self) -> None:
        super()._lock()
        list(self.versions.select_for_update().values("pk"))


class DatasetVersion(models.Model):
    """One reading of the file. It never changes, so a tree can keep the one it was trained on.

    Of a large source, which has a `shape` and `source_rows`, it holds only a random sample.
    """

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="versions")
    created = models.DateTimeField(auto_now_add=True)
    parquet = models.FileField(upload_to=unique_path)
    # Of the values. Blank for a table that was damaged before digests were kept.
    digest = models.CharField(max_length=64, blank=True)
    rows = models.PositiveIntegerField()
    column_count = models.PositiveIntegerField()
    stored_columns = models.TextField()
    stored_options = models.TextField()
    stored_report = models.TextField()
    stored_shape = models.TextField(blank=True, default="", db_default="")
    source_rows = models.PositiveBigIntegerField(default=0, db_default=0)

    def __str__(self) -> str:
        return f"version {self.pk} of dataset {self.dataset_id}"

    @cached_property
    def columns(self) -> list[ColumnSummary]:
        return msgspec.json.decode(self.stored_columns, type=list[ColumnSummary])

    @cached_property
    def options(self) -> ReadingOptions:
        return msgspec.json.decode(self.stored_options, type=ReadingOptions)

    @cached_property
    def report(self) -> Report:
        return msgspec.json.decode(self.stored_report, type=Report)

    @cached_property
    def shape(self) -> Shape | None:
        return msgspec.json.decode(self.stored_shape, type=Shape) if self.source_rows else None

    @property
    def all_rows(self) -> int:
        return self.source_rows or self.rows

    def table(self) -> Table:
        """Nothing is learned from a table while a row or a column can be read in two ways."""
        if self.report.questions and not self.report.questions[0].column:
            raise InputError(
                "Row %(row)s can be read in two ways. Say which is right on the Data page first.",
                row=str(self.report.questions[0].row),
            )
        if self.report.questions:
            raise InputError(
                "“%(column)s” can be read in two ways. Say which is right on the Data page first.",
                column=self.report.questions[0].column,
            )
        return self._whole_table()

    @cached(_tables, key=lambda version: version.parquet.name, condition=loading)
    def _whole_table(self) -> Table:
        return self.load()

    def load(self, places: Sequence[int] | None = None, rows: slice | None = None) -> Table:
        """All or part of the table, past the cache. A column that is in question is text."""
        try:
            return self._read(places, rows)
        except DamagedTable, FileNotFoundError:
            from apps.datasets.rebuilding import recover

            recover(self)
            return self._read(places, rows)

    def _read(self, places: Sequence[int] | None, rows: slice | None) -> Table:
        with self.parquet.storage.open(self.parquet.name or "", "rb") as file:
            table = Table(tuple(load_columns(file, places, rows)))
        # The file's own description of its columns has no checksum.
        expected = [self.columns[place] for place in places or range(self.column_count)]
        if [(c.name, c.kind) for c in table.columns] != [(c.name, c.kind) for c in expected]:
            raise DamagedTable
        return table

    def has_trees(self) -> bool:
        """Whether anything that outlives the dataset was made from this version."""
        return any(
            getattr(self, link.get_accessor_name() or "").exists()
            for link in self._meta.related_objects
            if link.on_delete is models.SET_NULL
        )


def _forget_table(instance: DatasetVersion, **_: object) -> None:
    with loading:
        _tables.pop(instance.parquet.name, None)


models.signals.post_delete.connect(_forget_table, DatasetVersion)
