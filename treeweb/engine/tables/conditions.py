"""The one condition type behind branches, rules, row filters and every export."""

from collections.abc import Iterable

import msgspec
lazy import numpy as np

lazy from treeweb.engine.tables.table import Column

# A category's label, or a number (dates are seconds since 1970).
Value = str | float


class Condition(msgspec.Struct, frozen=True, omit_defaults=True, gc=False, cache_hash=True):
    """A test of one column.

    A blank passes when `blank` is set. Any other value must lie in `low <= x < high` and be
    admitted: by being one of `values` or, where `values` is None, by not being `excluded`.
    So `values=()` with `blank=True` reads "is blank".
    """

    column: str
    low: float | None = None
    high: float | None = None
    values: tuple[Value, ...] | None = None
    excluded: tuple[Value, ...] = ()
    blank: bool = False

    def accepts(self, value: Value | None) -> bool:
        if value is None:
            return self.blank
        admitted = value not in self.excluded if self.values is None else value in self.values
        return admitted and _within(value, self.low, self.high)

    def matches(self, column: Column) -> np.ndarray:
        """For each row of the column, whether it passes."""
        named = self.excluded if self.values is None else self.values
        if column.kind == "category":
            names = set(named)
            admitted = [(label in names) != (self.values is None) for label in column.labels]
            return np.array([*admitted, self.blank])[column.data]
        passes = np.isin(column.data, np.array(named, dtype=float), invert=self.values is None)
        # As float64, or numpy would round the bound to a float32 column's precision.
        if self.low is not None:
            passes &= column.data >= np.float64(self.low)
        if self.high is not None:
            passes &= column.data < np.float64(self.high)
        return np.where(column.is_blank(), self.blank, passes)

    def __and__(self, other: Condition) -> Condition:
        """The condition that passes what both pass. Both test the same column."""
        low, high = self.low, self.high
        if low is None or (other.low is not None and other.low > low):
            low = other.low
        if high is None or (other.high is not None and other.high < high):
            high = other.high
        excluded = self.excluded + other.excluded
        excluded = excluded and tuple(dict.fromkeys(excluded))
        blank = self.blank and other.blank
        if self.values is None and other.values is None:
            if low is not None and high is not None and low >= high:
                return Condition(self.column, values=(), blank=blank)
            return Condition(self.column, low, high, None, excluded, blank)
        lists = [c.values for c in (self, other) if c.values is not None]
        allowed = set(lists[-1]).difference(excluded)
        values = tuple(v for v in lists[0] if v in allowed and _within(v, low, high))
        return Condition(self.column, values=values, blank=blank)


def _within(value: Value, low: float | None, high: float | None) -> bool:
    if isinstance(value, str):
        return True
    return (low is None or low <= value) and (high is None or value < high)


def merge_conditions(conditions: Iterable[Condition]) -> tuple[Condition, ...]:
    """One condition a column, in the order in which the columns first appear."""
    merged: dict[str, Condition] = {}
    for condition in conditions:
        earlier = merged.get(condition.column)
        merged[condition.column] = condition if earlier is None else earlier & condition
    return tuple(merged.values())
