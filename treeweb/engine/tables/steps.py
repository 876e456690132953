"""Preparation steps, as they are saved with a tree. `preparation` carries them out."""

from collections.abc import Iterable, Sequence
from typing import Literal

import msgspec

from treeweb.engine.tables.conditions import Condition, Value
from treeweb.engine.tables.formulas.values import FormulaType
from treeweb.engine.tables.values import Kind
lazy from treeweb.engine.tables.formulas.compiler import Formula, compile_formula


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


class AddFormula(_Step, frozen=True, tag="formula"):
    """Add the column `name`. `formula` has decimal points, and commas between its arguments.

    `reads` has each column that it names, with the type that the column had.
    """

    name: str
    formula: str
    reads: tuple[tuple[str, FormulaType], ...]

    def compiled(self) -> Formula:
        return compile_formula(self.formula, self.reads)


Step = FilterRows | MergeCategories | OrderCategories | BandNumber | DeriveFromDate | AddFormula


def step_columns(step: Step) -> tuple[str, ...]:
    """The names of the columns that the step reads. Only a formula has more than one."""
    if isinstance(step, AddFormula):
        return tuple(name for name, _type in step.reads)
    return (step.condition.column if isinstance(step, FilterRows) else step.column,)


def made_column(step: Step) -> str | None:
    """The name of the column that the step adds, if it adds one."""
    return step.name if isinstance(step, DeriveFromDate | AddFormula) else None


def source_columns(steps: Sequence[Step], names: Iterable[str] | None = None) -> list[str]:
    """The file's own columns behind these prepared ones; without names, all that the steps read."""
    sources: dict[str, list[str]] = {}

    def behind(names: Iterable[str]) -> list[str]:
        return list(dict.fromkeys(each for name in names for each in sources.get(name, [name])))

    for step in steps:
        if made := made_column(step):
            sources[made] = behind(step_columns(step))
    return behind((n for step in steps for n in step_columns(step)) if names is None else names)


def named_values(step: FilterRows | MergeCategories) -> tuple[Value, ...]:
    """The values of its column that the step picks out."""
    if isinstance(step, MergeCategories):
        return step.values
    return (*(step.condition.values or ()), *step.condition.excluded)
