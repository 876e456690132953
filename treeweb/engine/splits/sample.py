"""The rows and columns that a tree learns from."""

import copy
import math
import threading
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from treeweb.engine.errors import InputError
from treeweb.engine.splits.folds import (
    number_strata,
    set_aside_cases,
    set_aside_rows,
    stratified_folds,
)
from treeweb.engine.splits.grouping import design_effect, group_numbers
from treeweb.engine.splits.measures import (
    Measures,
    crosstab,
    cut_gains,
    cut_shares,
    measure,
    measure_number,
)
from treeweb.engine.splits.split import Split
from treeweb.engine.splits.totals import Totals
from treeweb.engine.splits.weights import NO_WEIGHTS, Weights
from treeweb.engine.tables.conditions import Condition
from treeweb.engine.tables.table import Column, Table
lazy from treeweb.engine.splits.encoding import encode
lazy from treeweb.engine.splits.flat import branches_of
lazy from treeweb.engine.splits.kernels.structures import SortedColumns
lazy from treeweb.engine.splits.tallies import tally

MAX_CLASSES = 1000
_LARGEST_NUMBER = 1e100  # Squares of it still add up.


def _refuse_empty(column: Column) -> None:
    if column.blanks == len(column):
        raise InputError(
            "“%(name)s” has no values, so there is nothing to predict.", name=column.name
        )


def _number_values(column: Column) -> np.ndarray:
    _refuse_empty(column)
    if column.kind == "category":
        raise InputError("“%(name)s” holds text, so it has no mean.", name=column.name)
    values = column.data.astype(float)
    if np.nanmax(np.abs(values)) > _LARGEST_NUMBER:
        raise InputError("“%(name)s” has numbers too large to predict.", name=column.name)
    return values


def _amount_column(column: Column) -> Column:
    if column.kind != "number":
        raise InputError("“%(name)s” does not hold numbers, so it has no total.", name=column.name)
    return column


def _round_mean(values: np.ndarray, weights: np.ndarray | None) -> float:
    """So round that the order of the rows and the way of adding them do not show in it."""
    mean, reach = float(np.average(values, weights=weights)), float(np.ptp(values))
    return round(mean, 3 - math.ceil(math.log10(reach))) if reach else float(values[0])


def _class_column(column: Column, classes: Sequence[str]) -> Column:
    """The target as a category whose labels are these classes, then any others in use."""
    _refuse_empty(column)
    column = column.as_category()
    if column.distinct > MAX_CLASSES:
        raise InputError(
            "“%(name)s” has %(count)s different values, too many to predict. "
            "Band it into ranges, merge its values, or choose another column.",
            name=column.name,
            count=column.distinct,
        )
    column = column.without_unused_labels()
    labels = list(dict.fromkeys((*classes, *column.labels)))
    return column.relabel(labels, column.labels, column.ordered) if classes else column


class Sample:
    """A table with a target, input columns and, perhaps, rows that are set aside.

    `y` is each row's index into `classes`, or -1 for a blank target; such a row is in neither
    `train_rows` nor `aside_rows`. A sample keeps its sorted columns, so keep it between searches.
    `sources` are the columns that preparation steps read, as they were before. Rows with one
    value of `group` are set aside and folded together. `set_aside` is a share of the rows, or a
    condition that picks them. The given `classes` stay classes although no row has them.

    A target taken `as_number` has no classes: its values are in `number`, and `y` only says which
    tenth they lie in. Its sums are taken about `offset`.

    With `weights`, `table` is not row for row the one given: a row of weight 0 is left out, and
    one whose cases are on both sides comes again at the end. `origin` has each row's place in the
    given table, or is None where nothing moved.
    """

    def __init__(
        self,
        table: Table,
        target: str,
        columns: Sequence[str],
        set_aside: float | Condition = 0.0,
        sources: Sequence[Column] = (),
        group: Column | None = None,
        *,
        as_number: bool = False,
        classes: Sequence[str] = (),
        weights: Weights = NO_WEIGHTS,
        amounts: Sequence[str] = (),
    ) -> None:
        self.table, self.sources, self.group, self.weights = table, tuple(sources), group, weights
        self.target = table[target].name
        self.columns = tuple(dict.fromkeys(table[name].name for name in columns))
        if self.target in self.columns:
            raise InputError("“%(name)s” cannot be used to predict itself.", name=self.target)
        self.amounts = tuple(_amount_column(table[name]).name for name in amounts)
        self.blank_targets = table[target].blanks
        self.origin: np.ndarray | None = None
        self.number: np.ndarray | None = None
        self.y, self.offset = np.zeros(len(table), dtype=np.int8), 0.0
        if (combined := weights.combined) is not None and not combined.all():
            self._keep(np.flatnonzero(combined))
            self.table = Table(tuple(c.without_unused_labels() for c in self.table.columns))
        self.classes: tuple[str, ...] = ()
        if as_number:
            self.number = _number_values(self.table[target])
            self.y = number_strata(self.number, self.weights.frequencies)
            filled = np.flatnonzero(self.y >= 0)
            self.offset = _round_mean(self.number[filled], self.weights.take(filled).combined)
        else:
            labelled = _class_column(self.table[target], classes)
            self.classes, self.y = tuple(labelled.labels), labelled.data
        self.train_rows, self.aside_rows = self._dealt(np.flatnonzero(self.y >= 0), set_aside)
        self._sorted: list[SortedColumns] = []  # Copies with the same rows share it.
        self._lock = threading.Lock()

    def _keep(self, rows: np.ndarray) -> None:
        self.table, self.y = self.table.take(rows), self.y[rows]
        self.group, self.weights = self.group and self.group.take(rows), self.weights.take(rows)
        self.number = None if self.number is None else self.number[rows]
        self.origin = rows if self.origin is None else self.origin[rows]

    def _dealt(self, rows: np.ndarray, set_aside: float | Condition) -> tuple[np.ndarray, ...]:
        """The training rows and the set-aside rows among these."""
        if isinstance(set_aside, Condition):
            aside = set_aside.matches(self.table[set_aside.column])[rows]
            if aside.all() or not aside.any():
                raise InputError(
                    "The choice of test rows by “%(name)s” must take some rows and leave some.",
                    name=set_aside.column,
                )
        elif not set_aside:
            return rows, rows[:0].copy()
        elif (cases := self.weights.frequencies) is None or self.groups_of(rows) is not None:
            aside = set_aside_rows(self.y[rows], set_aside, self.groups_of(rows))
        else:
            taken = set_aside_cases(self.y[rows], set_aside, cases[rows])
            aside = taken == cases[rows]
            parted = (taken > 0) & ~aside
            self._keep(np.concatenate([np.arange(len(cases)), rows[parted]]))
            both = self.weights.frequencies
            assert both is not None
            both[rows[parted]] -= taken[parted]
            both[len(cases) :] = taken[parted]
            return rows[~aside], np.concatenate([rows[aside], np.arange(len(cases), len(both))])
        return rows[~aside], rows[aside]

    @cached_property
    def inputs(self) -> tuple[Column, ...]:
        return self.table.select(self.columns).columns

    @cached_property
    def train_sums(self) -> np.ndarray:
        return self.sums(self.train_rows)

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

    def with_inputs(self, inputs: Sequence[Column], rows: np.ndarray) -> Sample:
        """A `part` whose rows have other input cells. Its trees also fit this one."""
        part = self.part(rows)
        part.table = Table((*inputs, part.table[self.target]))
        return part

    def with_weights(self, weights: Weights) -> Sample:
        """The same rows and sorted columns. Rows whose weight is now 0 must not be searched."""
        other = copy.copy(self)
        for cached in ("train_sums", "row_weights"):
            vars(other).pop(cached, None)
        other.weights = weights
        return other

    def with_cases(self, rows: np.ndarray, cases: np.ndarray) -> tuple[Sample, np.ndarray]:
        """A sample in which these rows have so many cases, and those of them that have any."""
        frequencies = np.zeros(len(self.y))
        frequencies[rows] = cases
        return self.with_weights(Weights(frequencies, self.weights.sampling)), rows[cases > 0]

    def with_number(self, number: np.ndarray) -> Sample:
        """The same rows and sorted columns, with these values, which lie about 0, to predict."""
        other = self.with_weights(self.weights)
        if self.classes:  # Its own entries must hold the classes, which the other's would lack.
            other._sorted = list(self._sorted)
        other.number, other.offset, other.classes = number, 0.0, ()
        return other

    def with_outcome(self, found: np.ndarray) -> Sample:
        """The same rows, with the class 1 where the mask `found` is true and 0 elsewhere."""
        other = self.with_weights(self.weights)
        other.y, other.classes, other._sorted = found.astype(np.int8), ("0", "1"), []
        return other

    def part(self, rows: np.ndarray) -> Sample:
        """These rows alone, all for training. A row may come more than once."""
        part = self.with_weights(self.weights)
        vars(part).pop("inputs", None)
        part.table = self.table.select(dict.fromkeys((*self.columns, self.target, *self.amounts)))
        part._keep(rows)
        part.train_rows, part.aside_rows = np.arange(len(rows)), rows[:0].copy()
        part._sorted, part._lock = [], threading.Lock()
        return part

    @property
    def sorted_columns(self) -> SortedColumns:
        with self._lock:
            if not self._sorted:
                y = self.y if self.classes else np.zeros_like(self.y)
                self._sorted.append(encode(self.inputs, y, len(self.classes)))
            return self._sorted[0]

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

    @cached_property
    def row_weights(self) -> np.ndarray | None:
        """What each row counts for in sums. None where every row counts once."""
        return self.weights.combined

    @property
    def has_only_counts(self) -> bool:
        """Whether the rows of each class are all there is to know about a node."""
        return self.number is None and self.row_weights is None and not self.amounts

    def cases(self, rows: np.ndarray) -> int:
        """What smallest sizes count: real rows or, with frequencies, the cases they stand for."""
        frequencies = self.weights.frequencies
        return len(rows) if frequencies is None else int(frequencies[rows].sum())

    def cases_of(self, rows: np.ndarray) -> np.ndarray:
        frequencies = self.weights.frequencies
        return (np.ones(len(rows)) if frequencies is None else frequencies[rows]).astype(np.int64)

    def weights_of(self, rows: np.ndarray) -> np.ndarray:
        return np.ones(len(rows)) if self.row_weights is None else self.row_weights[rows]

    def effective_size(self, rows: np.ndarray) -> float:
        """How many cases of equal weight would tell as much as these rows (Kish)."""
        weights = self.weights.take(rows)
        if weights.sampling is None or not len(rows):
            return self.cases(rows)
        relative = weights.sampling / weights.sampling.max()
        combined = relative if weights.frequencies is None else relative * weights.frequencies
        return float(combined.sum() ** 2 / (combined * relative).sum())

    def normalised(self, rows: np.ndarray) -> Sample:
        """With sampling weights that add up to these rows' effective size, so that whatever takes
        a weight for an amount of evidence is right, and their scale does not matter."""
        if self.row_weights is None or self.weights.sampling is None or not len(rows):
            return self
        factor = self.effective_size(rows) / self.row_weights[rows].sum()
        return self.with_weights(Weights(self.weights.frequencies, self.weights.sampling * factor))

    @property
    def width(self) -> int:
        """How many sums a set of rows has."""
        return len(self.classes) if self.number is None else 3

    def sizes(self, sums: np.ndarray) -> np.ndarray:
        """The weight in each of these sums, (..., width)."""
        return sums.sum(axis=-1) if self.number is None else sums[..., 0]

    def measure(self, sums: np.ndarray) -> Measures:
        """The measures of the split whose branches have these sums, (branches, width)."""
        return measure(sums) if self.number is None else measure_number(sums)

    def cut_gains(self, left: np.ndarray, whole: np.ndarray) -> np.ndarray:
        """`Measures.gain` of parting each of `left` (..., width) from the rest of `whole`."""
        return cut_gains(left, whole) if self.number is None else cut_shares(left, whole)

    def sums(self, rows: np.ndarray) -> np.ndarray:
        """What these rows add up to, as in `Totals.sums`."""
        if self.number is None:
            weights = None if self.row_weights is None else self.row_weights[rows]
            return self.typed(np.bincount(self.y[rows], weights, len(self.classes)))
        weights, distances = self.weights_of(rows), self.number[rows] - self.offset
        first = weights * distances
        return np.array([weights.sum(), first.sum(), (first * distances).sum()])

    def cross_sums(self, codes: np.ndarray, size: int, rows: np.ndarray) -> np.ndarray:
        """The sums, (size, classes or 3), of rows that have the given codes below `size`."""
        weights = None if self.row_weights is None else self.row_weights[rows]
        if self.number is None:
            return self.typed(crosstab(codes, self.y[rows], (size, len(self.classes)), weights))
        distances = self.number[rows] - self.offset
        first = distances if weights is None else weights * distances
        moments = [np.bincount(codes, each, size) for each in (weights, first, first * distances)]
        return np.stack(moments, axis=1, dtype=float)

    def typed(self, sums: np.ndarray) -> np.ndarray:
        """Sums as whole numbers, where they count cases."""
        are_counts = self.number is None and self.weights.sampling is None
        return sums.astype(np.int64 if are_counts else float, copy=False)

    def branch_sums(self, split: Split, rows: np.ndarray) -> np.ndarray:
        return self.cross_sums(branches_of(self.table, split, rows), split.branch_count, rows)

    def totals(self, rows: np.ndarray) -> Totals:
        return self.cross_totals(np.zeros(len(rows), dtype=np.int8), 1, rows)[0]

    def cross_totals(self, codes: np.ndarray, size: int, rows: np.ndarray) -> list[Totals]:
        """All that a segment holds about the rows of each code below `size`."""
        return tally(self, codes, np.full(size, -1), rows)

    def branch_totals(self, split: Split, rows: np.ndarray) -> list[Totals]:
        return self.cross_totals(branches_of(self.table, split, rows), split.branch_count, rows)
