"""Whether preparation steps still do what they say, after the table or an earlier step changed.

`prepare` is more lenient, because it also serves rows to be scored and trees that are stored.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from treeweb.engine.errors import InputError
from treeweb.engine.tables.preparation import prepare
from treeweb.engine.tables.steps import (
    AddFormula,
    BandNumber,
    FilterRows,
    MergeCategories,
    OrderCategories,
    Step,
    named_values,
    step_columns,
)
from treeweb.engine.tables.table import Column, Table
from treeweb.engine.tables.values import listed

_MOST_NAMED = 6


@dataclass(frozen=True)
class CheckedSteps:
    """`table` is prepared by the steps that fit. `faults` has why each other does not, by place."""

    table: Table
    faults: dict[int, InputError]


def check_steps(table: Table, steps: Iterable[Step]) -> CheckedSteps:
    # A value whose rows an earlier filter leaves out is still the column's, and may be named.
    unfiltered = table
    faults = {}
    for place, step in enumerate(steps):
        name = step_columns(step)[0]
        try:
            if isinstance(step, AddFormula) and table.find(step.name):
                raise InputError("There is already a column “%(name)s”.", name=step.name)
            _check_type(step, table[name])
            if table[name].kind == "category":
                _check_values(step, table[name], unfiltered[name].labels)
            after = prepare(unfiltered, [step], keep_rows=True)
            if isinstance(step, BandNumber) and after[name].distinct < 2:
                raise InputError("These limits put every row in the same range.")
            if isinstance(step, AddFormula) and (made := after.find(step.name)):
                _check_filled(made)
            has_all_rows = table is unfiltered and not isinstance(step, FilterRows)
            table, unfiltered = after if has_all_rows else prepare(table, [step]), after
        except InputError as fault:
            faults[place] = fault
    return CheckedSteps(table, faults)


def _check_type(step: Step, column: Column) -> None:
    if isinstance(step, MergeCategories | OrderCategories) and column.kind != "category":
        raise InputError(
            "“%(name)s” is no longer a category, so its values cannot be merged or put in order.",
            name=column.name,
        )


def _check_filled(column: Column) -> None:
    if column.blanks == len(column):
        raise InputError("The formula gives a blank in every row.")


def _check_values(step: Step, column: Column, known: Sequence[str]) -> None:
    if isinstance(step, OrderCategories):
        if unplaced := _missing(column.labels, step.order):
            raise InputError("The order has no place for: %(values)s.", values=unplaced)
    elif isinstance(step, FilterRows | MergeCategories) and (
        gone := _missing(named_values(step), known)
    ):
        raise InputError("“%(name)s” no longer has: %(values)s.", name=column.name, values=gone)


def _missing(values: Iterable[object], among: Iterable[str]) -> str:
    present = set(among)
    return listed([str(value) for value in values if value not in present], _MOST_NAMED)
