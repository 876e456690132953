import hashlib
from functools import cached_property
from typing import Self

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from django.conf import settings
from django.db import models
from django.shortcuts import get_object_or_404
from django.urls import reverse

from apps.accounts.models import User
from apps.jobs.files import unique_path
from apps.trees.models import StoredTree
from treeweb.engine.exports.scored_file import ScoredTable
from treeweb.engine.scoring.own_amounts import read_amounts
from treeweb.engine.scoring.summary import NO_CASE, Summary
from treeweb.engine.tables.arrays import to_arrow, to_numpy
from treeweb.engine.tables.parquet import load_table
from treeweb.engine.tables.table import Column
from treeweb.engine.tables.units import Unit
from treeweb.engine.tables.values import spelling_key
from treeweb.engine.trees.tree import Tree

ROWS_IN_A_GROUP = 20_000


def fingerprint(tree: Tree) -> str:
    """Changes with any edit that can change a prediction or a chance; not with a name or a note."""
    nodes = [(node.split, node.label, node.sums) for node in tree.nodes]
    outcome = tree.target.outcome
    return hashlib.sha256(msgspec.json.encode((outcome, nodes) if outcome else nodes)).hexdigest()


def rule_column(results: list[Column]) -> Column:
    # The name has a suffix if the file has a column "rule" of its own.
    return next(column for column in results if column.name.split()[0] == "rule")


class ScoredFileQuerySet(models.QuerySet["ScoredFile"]):
    def get_for(self, user: User, pk: int) -> ScoredFile:
        """A file belongs to whoever scored it: not even the tree's owner sees its rows."""
        return get_object_or_404(self, user=user, pk=pk)

    def of(self, user: User, stored: StoredTree) -> Self:
        return self.filter(user=user, tree=stored)

    def current(self, user: User, stored: StoredTree) -> Self:
        """Those scored by the tree as it now is."""
        return self.of(user, stored).filter(fingerprint=fingerprint(stored.tree))

    def tests_of(self, user: User, stored: StoredTree) -> Self:
        return self.current(user, stored).filter(is_test=True)


class ScoredFile(models.Model):
    """A scored file outlives its tree, and its user's access to that tree.

    `cells` is the file's text, `cell_types` what a workbook stored each cell as, and `results` the
    added columns, all as Parquet. The last of the results is each row's true class, as an index
    into the summary's evaluation.
    """

    tree = models.ForeignKey(StoredTree, models.SET_NULL, null=True, related_name="+")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="scored_files")
    name = models.TextField()
    rows = models.PositiveIntegerField()
    fingerprint = models.CharField(max_length=64)
    is_test = models.BooleanField()
    document = models.TextField()
    # How many cells get an apostrophe in CSV; None until they are counted.
    guarded_cells = models.PositiveBigIntegerField(null=True)
    cells = models.FileField(upload_to=unique_path)
    cell_types = models.FileField(upload_to=unique_path, blank=True)
    results = models.FileField(upload_to=unique_path)
    created = models.DateTimeField(auto_now_add=True)

    objects = ScoredFileQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("scoring:file", args=[self.pk])

    def visible_tree(self) -> StoredTree | None:
        """None once the tree is deleted, or no longer shared with the file's user."""
        if self.tree_id is None:
            return None
        return StoredTree.objects.visible_to(self.user).filter(pk=self.tree_id).first()

    @cached_property
    def summary(self) -> Summary:
        return msgspec.json.decode(self.document, type=Summary)

    def count_guarded_cells(self) -> int:
        if self.guarded_cells is None:
            self.guarded_cells = self.read_table().guarded_cells()
            ScoredFile.objects.filter(pk=self.pk).update(guarded_cells=self.guarded_cells)
        return self.guarded_cells

    def cell_count(self) -> int:
        with self.cells.open("rb") as file:
            metadata = pq.read_metadata(file)
        return metadata.num_rows * metadata.num_columns

    def read_table(self) -> ScoredTable:
        results, _actual = self.read_results()
        return ScoredTable(self.read_cells(), self._read_cell_types(), results, self.summary)

    def _read_cell_types(self) -> list[np.ndarray] | None:
        if not self.cell_types:
            return None
        with self.cell_types.open("rb") as file, pq.ParquetFile(file) as parquet:
            return list(map(to_numpy, parquet.read().columns))

    def read_results(self) -> tuple[list[Column], np.ndarray]:
        with self.results.open("rb") as file:
            *results, actual = load_table(file).columns
        return results, actual.data

    def read_rule_numbers(self) -> np.ndarray:
        """0 for a row that is no case for the tree, and so belongs on no list."""
        results, actual = self.read_results()
        return np.where(actual == NO_CASE, 0, np.nan_to_num(rule_column(results).data)).astype(int)

    def read_amounts(self, name: str, unit: Unit, wanted: np.ndarray) -> np.ndarray | None:
        """One of the file's columns as numbers, in the `wanted` rows. None if it has none there."""
        with self.cells.open("rb") as file, pq.ParquetFile(file) as parquet:
            names = parquet.schema_arrow.names
            keys = list(map(spelling_key, names))
            if spelling_key(name) not in keys or not wanted.any():
                return None
            place = names.index(name) if name in names else keys.index(spelling_key(name))
            texts = parquet.read([names[place]]).column(0).filter(to_arrow(wanted))
        types = self._read_cell_types()
        amounts = np.full(len(wanted), np.nan)
        amounts[wanted] = read_amounts(
            name, texts, types[place][wanted] if types else None, self.summary.decimal, unit
        )
        return None if np.isnan(amounts).all() else amounts

    def read_cells(self, rows: np.ndarray | None = None) -> pa.Table:
        """Given rising row numbers, only the groups that hold them are read."""
        with self.cells.open("rb") as file, pq.ParquetFile(file) as parquet:
            if rows is None:
                return parquet.read()
            parts = [
                parquet.read_row_group(group).take(
                    to_arrow(rows[rows // ROWS_IN_A_GROUP == group] % ROWS_IN_A_GROUP)
                )
                for group in np.unique(rows // ROWS_IN_A_GROUP).tolist()
            ]
            return pa.concat_tables(parts) if parts else parquet.schema_arrow.empty_table()
