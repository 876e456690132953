"""Carrying out preparation steps, on the training table and again on rows to be scored."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from treeweb.engine.errors import InputError
from treeweb.engine.tables.steps import (
    AddFormula,
    BandNumber,
    DeriveFromDate,
    FilterRows,
    MergeCategories,
    OrderCategories,
    Step,
    named_values,
    step_columns,
)
from treeweb.engine.tables.table import BLANK_CODE, Column, Table
from treeweb.engine.tables.values import DAY
lazy from treeweb.engine.tables.formulas.compiler import KINDS
lazy from treeweb.engine.tables.formulas.evaluation import evaluate
lazy from treeweb.engine.tables.typing.respelling import respell

_THURSDAY = 3  # The weekday of 1 January 1970, counting Monday as 0.


def prepare(
    table: Table,
    steps: Iterable[Step],
    keep_rows: bool = False,
    labels: Mapping[str, Sequence[str]] = {},
) -> Table:
    """The table after the steps.

    `keep_rows` is for scoring: filters are passed over, and so are steps on a column that the
    table lacks, such as the target. A formula's text is spelled as in its column's `labels`.
    """
    for step in steps:
        names = step_columns(step)
        if keep_rows and (isinstance(step, FilterRows) or None in map(table.find, names)):
            continue
        column = table[names[0]]
        match step:
            case FilterRows():
                table = _filter(table, column, step)
                continue
            case MergeCategories():
                made = _merge(column.as_category(), step)
            case OrderCategories():
                made = _order(column.as_category(), step)
            case BandNumber():
                made = _band(column, step)
            case DeriveFromDate():
                made = _derive(column, step)
            case AddFormula():
                made = _calculate(table, step, labels.get(step.name))
        behind = (name for each in names for name in (table[each].name, *table[each].made_from))
        others = tuple(name for name in dict.fromkeys(behind) if name != made.name)
        table = table.with_column(replace(made, made_from=others))
    return table


def kept_rows(table: Table, steps: Iterable[Step]) -> np.ndarray:
    """The place in `table` of each row that passes the steps' filters."""
    # No column of a file has an empty name.
    numbered = table.with_column(Column("", "number", np.arange(len(table), dtype=float)))
    return prepare(numbered, steps)[""].data.astype(np.int64)


def _filter(table: Table, column: Column, step: FilterRows) -> Table:
    condition, named = step.condition, named_values(step)
    has_range = condition.low is not None or condition.high is not None
    is_category = column.kind == "category"
    misfits = (has_range and is_category) or any(isinstance(v, str) != is_category for v in named)
    if misfits or step.kind not in (None, column.kind):
        raise InputError(
            "The filter on “%(name)s” was made for another type of column.",
            name=column.name,
        )
    rows = np.flatnonzero(condition.matches(column))
    if not len(rows):
        raise InputError("No row passes the filter on “%(name)s”.", name=column.name)
    return Table(tuple(each.take(rows).without_unused_labels() for each in table.columns))


def _merge(column: Column, step: MergeCategories) -> Column:
    merged = set(step.values)
    renamed = [step.into if label in merged else label for label in column.labels]
    return column.relabel(list(dict.fromkeys(renamed)), renamed, column.ordered)


def _order(column: Column, step: OrderCategories) -> Column:
    rank = {label: place for place, label in enumerate(step.order)}
    labels = sorted(column.labels, key=lambda label: rank.get(label, len(step.order)))
    return column.relabel(labels, column.labels, ordered=True)


def _is_empty(column: Column) -> bool:
    """A file to be scored gives no type to a column that it leaves blank."""
    return column.blanks == len(column)


def _band(column: Column, step: BandNumber) -> Column:
    if column.kind == "category" and not _is_empty(column):
        raise InputError("“%(name)s” holds text, so it cannot be banded.", name=column.name)
    bands = np.searchsorted(np.array(step.cuts, dtype=float), column.data, side="right")
    codes = np.where(column.is_blank(), BLANK_CODE, bands)
    return replace(Column.from_codes(column.name, codes, step.labels, True), label=column.label)


def _derive(column: Column, step: DeriveFromDate) -> Column:
    if column.kind != "date" and not _is_empty(column):
        raise InputError(
            "“%(name)s” does not hold dates, so it has no month or weekday.", name=column.name
        )
    blank = column.is_blank()
    days = (np.where(blank, 0, column.data) // DAY).astype(np.int64)
    if step.part == "month":
        parts = days.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64) % 12
    else:
        parts = (days + _THURSDAY) % 7
    return Column.from_codes(step.name, np.where(blank, BLANK_CODE, parts), step.labels)


def _calculate(table: Table, step: AddFormula, labels: Sequence[str] | None) -> Column:
    columns = {name: table[name] for name, _type in step.reads}
    for name, type in step.reads:
        if columns[name].kind != KINDS[type] and not _is_empty(columns[name]):
            raise InputError(
                "The formula for “%(new)s” was made when “%(name)s” had another type.",
                new=step.name,
                name=name,
            )
    column = evaluate(step.compiled(), columns, step.name)
    return respell(column, labels) if labels else column
