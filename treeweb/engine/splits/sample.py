"""The rows and columns that a tree learns from."""

import copy
import threading
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from treeweb.engine.errors import InputError
from treeweb.engine.splits.folds import set_aside_rows, stratified_folds
from treeweb.engine.splits.grouping import design_effect, group_numbers
from treeweb.engine.splits.measures import count_classes
from treeweb.engine.splits.split import Split
from treeweb.engine.tables.table import Column, Table

if TYPE_CHECKING:
    from treeweb.engine.splits.encoding import Encoding

MAX_CLASSES = 1000


def _class_column(column: Column) -> Column:
    """The target as a category that has only the labels in use."""
    column = column.as_category()
    used = column.codes_in_use()
    if not len(used):
        raise InputError(
            "“%(name)s” has no values, so there is nothing to predict.", name=column.name
        )
    if len(used) > MAX_CLASSES:
        raise InputError(
            "“%(name)s” has %(count)s different values, too many to predict. "
            "Band it into ranges, merge its values, or choose another column.",
            name=column.name,
            count=len(used),
        )
    if len(used) == len(column.labels):
        return column
    renumbered = np.full(len(column.labels) + 1, -1, dtype=np.int16)
    renumbered[used] = np.arange(len(used))
    return Column.from_codes(column.name, renumbered[column.data], [column.labels[i] for i in used])


class Sample:
    """A table with a target, input columns and, perhaps, rows that are set aside.

    `y` is each row's index into `classes`, or -1 for a blank target; such a row is in neither
    `train_rows` nor `aside_rows`. A sample keeps its encodings, so keep it between searches; one
    that is made for `one_tree` lets that tree use them up, which saves a copy. `sources` are the
    columns that preparation steps read, as they were before. With `all_labels`, a label of the
    target is a class even if no row has it. Rows with one value of `group` are set aside and
    folded together.
    """

    def __init__(
        self,
        table: Table,
        target: str,
        columns: Sequence[str],
        set_aside: float = 0.0,
        sources: Sequence[Column] = (),
        all_labels: bool = False,
        one_tree: bool = False,
        group: Column | None = None,
    ) -> None:
        self.group = group
        self.table, self.sources, self._one_tree = table, tuple(sources), one_tree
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
        self._encodings: dict[frozenset[str], Encoding] = {}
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

    def of_other_columns(self, columns: Sequence[str]) -> Sample:
        """The same target and rows, without the work of dealing them again."""
        other = copy.copy(self)
        other.columns, other._encodings, other._lock = tuple(columns), {}, threading.Lock()
        for cached in ("inputs", "_distinct"):
            other.__dict__.pop(cached, None)
        return other

    def of_other_rows(self, inputs: Sequence[Column], y: np.ndarray) -> Sample:
        """A sample with the same columns and classes, whose trees also fit this one."""
        table = Table((*inputs, Column.from_codes(self.target, y, self.classes)))
        return Sample(table, self.target, self.columns, all_labels=True, one_tree=True)

    def part(self, rows: np.ndarray) -> Sample:
        part = self.of_other_rows([column.take(rows) for column in self.inputs], self.y[rows])
        part.group = self.group and self.group.take(rows)
        return part

    def encoding(self, as_labels: Collection[str] = (), last_use: bool = False) -> Encoding:
        """`last_use` is for the growth that a method does last."""
        # Imported here so that work on counts alone does not wait for numba.
        from treeweb.engine.splits.encoding import encode

        key = frozenset(as_labels)
        with self._lock:
            if key not in self._encodings:
                self._encodings[key] = encode(self.inputs, self.y, len(self.classes), key)
            if last_use and self._one_tree:
                return replace(self._encodings.pop(key), disposable=True)
            return self._encodings[key]

    @property
    def nbytes(self) -> int:
        """The memory held beyond the table's, once the columns are encoded."""
        encoded = sum(encoding.nbytes for encoding in list(self._encodings.values()))
        return max(encoded, 4 * len(self.y) * len(self.columns)) + 10 * len(self.y)

    @cached_property
    def _distinct(self) -> dict[str, int]:
        return dict(zip(self.columns, self.encoding().distinct.tolist(), strict=True))

    def distinct(self, name: str) -> int:
        """How many different values the column has in the whole table, blanks apart."""
        if name in self._distinct:
            return self._distinct[name]
        column = self.table[name]
        return len(np.unique(column.data[~column.is_blank()]))

    def class_counts(self, rows: np.ndarray) -> np.ndarray:
        return count_classes(self.y[rows], len(self.classes))

    def cross_counts(self, codes: np.ndarray, size: int, rows: np.ndarray) -> np.ndarray:
        """The class counts, (size, classes), of rows that have the given codes below `size`."""
        classes = len(self.classes)
        cells = codes.astype(np.int64) * classes + self.y[rows]
        return np.bincount(cells, minlength=size * classes).reshape(size, classes)

    def branch_counts(self, split: Split, rows: np.ndarray) -> np.ndarray:
        branches = split.branches(self.table[split.column].take(rows))
        return self.cross_counts(branches, split.branch_count, rows)
