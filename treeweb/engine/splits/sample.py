"""The rows and columns that a tree learns from."""

import threading
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from treeweb.engine.errors import InputError
from treeweb.engine.splits.folds import set_aside_rows, stratified_folds
from treeweb.engine.splits.grouping import design_effect, group_numbers
from treeweb.engine.splits.measures import crosstab
from treeweb.engine.splits.split import Split
from treeweb.engine.tables.table import Column, Table
lazy from treeweb.engine.splits.encoding import encode
lazy from treeweb.engine.splits.flat import branches_of
lazy from treeweb.engine.splits.kernels.structures import SortedColumns

MAX_CLASSES = 1000


def _class_column(column: Column) -> Column:
    """The target as a category that has only the labels in use."""
    column = column.as_category()
    if not column.distinct:
        raise InputError(
            "“%(name)s” has no values, so there is nothing to predict.", name=column.name
        )
    if column.distinct > MAX_CLASSES:
        raise InputError(
            "“%(name)s” has %(count)s different values, too many to predict. "
            "Band it into ranges, merge its values, or choose another column.",
            name=column.name,
            count=column.distinct,
        )
    return column.without_unused_labels()


class Sample:
    """A table with a target, input columns and, perhaps, rows that are set aside.

    `y` is each row's index into `classes`, or -1 for a blank target; such a row is in neither
    `train_rows` nor `aside_rows`. A sample keeps its sorted columns, so keep it between searches.
    `sources` are the columns that preparation steps read, as they were before. With `all_labels`,
    a label of the target is a class even if no row has it. Rows with one value of `group` are set
    aside and folded together.
    """

    def __init__(
        self,
        table: Table,
        target: str,
        columns: Sequence[str],
        set_aside: float = 0.0,
        sources: Sequence[Column] = (),
        all_labels: bool = False,
        group: Column | None = None,
    ) -> None:
        self.table, self.sources, self.group = table, tuple(sources), group
        self.target = table[target].name
        self.columns = tuple(dict.fromkeys(table[name].name for name in columns))
        if self.target in self.columns:
            raise InputError("“%(name)s” cannot be used to predict itself.", name=self.target)
        labelled = table[target] if all_labels else _class_column(table[target])
        self.classes, self.y = tuple(labelled.labels), labelled.data
        rows = np.flatnonzero(self.y >= 0)
        self.blank_targets = len(table) - len(rows)
        self.train_rows, self.aside_rows = rows, rows[:0].copy()
        if set_aside:
            aside = set_aside_rows(self.y[rows], set_aside, self.groups_of(rows))
            self.train_rows, self.aside_rows = rows[~aside], rows[aside]
        self._sorted: SortedColumns | None = None
        self._lock = threading.Lock()

    @cached_property
    def inputs(self) -> tuple[Column, ...]:
        return self.table.select(self.columns).columns

    @cached_property
    def train_counts(self) -> np.ndarray:
        return self.class_counts(self.train_rows)

    def groups_of(self, rows: np.ndarray) -> np.ndarray | None:
        """None if the rows are not grouped, or are all of one group and so can only be parted."""
        groups = None if self.group is None else group_numbers(self.group.take(rows))
        return groups if groups is not None and groups.any() else None

    def folds(self, rows: np.ndarray, folds: int) -> np.ndarray:
        """A fold for each of these rows. Few rows or groups fill only the first folds."""
        return stratified_folds(self.y[rows], folds, groups=self.groups_of(rows))

    def design_effect(self, rows: np.ndarray, *others: np.ndarray) -> float:
        """How many of these rows are worth one independent row: see `grouping.design_effect`."""
        groups = self.groups_of(rows)
        return 1.0 if groups is None else design_effect(groups, self.y[rows], *others)

    def of_other_rows(self, inputs: Sequence[Column], y: np.ndarray) -> Sample:
        """A sample with the same columns and classes, whose trees also fit this one."""
        table = Table((*inputs, Column.from_codes(self.target, y, self.classes)))
        return Sample(table, self.target, self.columns, all_labels=True)

    def part(self, rows: np.ndarray) -> Sample:
        part = self.of_other_rows([column.take(rows) for column in self.inputs], self.y[rows])
        part.group = self.group and self.group.take(rows)
        return part

    @property
    def sorted_columns(self) -> SortedColumns:
        with self._lock:
            if self._sorted is None:
                self._sorted = encode(self.inputs, self.y, len(self.classes))
            return self._sorted

    @property
    def nbytes(self) -> int:
        """The most memory held beyond the table's, once the columns are sorted."""
        # An entry and a rank for each cell; a class and a row number for each row.
        return (5 * len(self.columns) + 10) * len(self.y)

    def distinct(self, name: str) -> int:
        """How many different values the column has in the whole table, blanks apart."""
        if name in self.columns:
            return int(self.sorted_columns.distinct[self.columns.index(name)])
        return self.table[name].distinct

    def class_counts(self, rows: np.ndarray) -> np.ndarray:
        return np.bincount(self.y[rows], minlength=len(self.classes))

    def cross_counts(self, codes: np.ndarray, size: int, rows: np.ndarray) -> np.ndarray:
        """The class counts, (size, classes), of rows that have the given codes below `size`."""
        return crosstab(codes, self.y[rows], (size, len(self.classes)))

    def branch_counts(self, split: Split, rows: np.ndarray) -> np.ndarray:
        return self.cross_counts(branches_of(self.table, split, rows), split.branch_count, rows)
