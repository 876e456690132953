"""Preparation steps, as they are saved with a tree. `preparation` carries them out."""

from typing import Literal

import msgspec

from treeweb.engine.tables.conditions import Condition, Value
from treeweb.engine.tables.values import Kind


class _Step(msgspec.Struct, frozen=True, tag_field="step"):
    pass


class FilterRows(_Step, frozen=True, tag="filter", omit_defaults=True):
    """Learn only from the rows that pass. Scoring never drops a row.

    `kind` is the type that a range's limits were given in, since a date is stored as a number.
    """

    condition: Condition
    kind: Kind | None = None


class MergeCategories(_Step, frozen=True, tag="merge"):
    """Give several values of a category column one label."""

    column: str
    values: tuple[str, ...]
    into: str


class OrderCategories(_Step, frozen=True, tag="order"):
    """Put a category's labels in a meaningful order, lowest first."""

    column: str
    order: tuple[str, ...]


class BandNumber(_Step, frozen=True, tag="band"):
    """Replace a number by an ordered category: `labels[i]` for `cuts[i-1] <= x < cuts[i]`."""

    column: str
    cuts: tuple[float, ...]
    labels: tuple[str, ...]


class DeriveFromDate(_Step, frozen=True, tag="derive"):
    """Add the category column `name`: `labels[0]` is January, or Monday."""

    column: str
    part: Literal["month", "weekday"]
    name: str
    labels: tuple[str, ...]


Step = FilterRows | MergeCategories | OrderCategories | BandNumber | DeriveFromDate


def step_column(step: Step) -> str:
    """The name of the column that the step reads."""
    return step.condition.column if isinstance(step, FilterRows) else step.column


def named_values(step: FilterRows | MergeCategories) -> tuple[Value, ...]:
    """The values of its column that the step picks out."""
    if isinstance(step, MergeCategories):
        return step.values
    return (*(step.condition.values or ()), *step.condition.excluded)
