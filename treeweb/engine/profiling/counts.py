"""Columns that look like weights: the count in a table of counts, and a survey's weight."""

import math

import numpy as np

from treeweb.engine.errors import InputError
from treeweb.engine.profiling.headers import header_hint, weight_hint
from treeweb.engine.profiling.probe import WIDE_ROWS, scattered
from treeweb.engine.profiling.reports import report_rows
from treeweb.engine.tables.table import Column, Table, as_floats

# Where single cases would give so many pairs of equal rows, having none is no accident.
_PAIRS_BY_CHANCE = 5
# A table with more columns of counts measures its cases by them.
_MOST_COUNTS = 3


def find_counts(table: Table, target: str | None = None) -> str | None:
    """The column that says how many cases each row stands for, if the table evidently has one.

    A table of counts has each combination of its categories once, where single cases would repeat.
    """
    numbers = [column.name for column in table.columns if column.kind == "number"]
    named = [name for name in numbers if weight_hint(name)]
    is_alone = len(numbers) == 1 and not header_hint(numbers[0])
    suspects = named or (numbers if is_alone else [])
    if not 0 < len(suspects) <= _MOST_COUNTS:
        return None
    table = table.take(scattered(len(table), WIDE_ROWS))
    for column in table.select(suspects).columns:
        if column.name != target and _holds_counts(column):
            keys = [c for c in table.columns if c is not column and _is_key(c)]
            is_crossed = math.prod(c.distinct + (c.blanks > 0) for c in keys) == len(table)
            if named:
                is_telling = len(keys) >= 2 and (is_crossed or _pairs(keys) >= _PAIRS_BY_CHANCE)
            else:
                is_telling = len(keys) >= 3 and is_crossed
            if is_telling and _all_differ(keys):
                return column.name
    return None


def _holds_counts(column: Column) -> bool:
    """A blank or a negative cell does not speak against it: that is reported once it is chosen."""
    values = column.data[~column.is_blank()]
    return column.distinct > 1 and bool(values.max() > 1) and not (values % 1).any()


def _is_key(column: Column) -> bool:
    """A row number, or a total or a share beside the count, has nearly a value for each row."""
    return 1 < column.distinct <= (len(column) - column.blanks) / 2


def _pairs(columns: list[Column]) -> float:
    """How many pairs of rows would agree in all the columns if these were unrelated."""
    rows = len(columns[0])
    sizes = (np.unique(column.data, return_counts=True)[1].astype(float) for column in columns)
    pairs = rows * (rows - 1)
    return pairs / 2 * math.prod(float(each @ (each - 1)) / pairs for each in sizes)


def _all_differ(columns: list[Column]) -> bool:
    rows = np.arange(len(columns[0]))
    return not report_rows(columns, np.zeros(len(rows), dtype=np.int8), rows).duplicates


def refuse_counts(table: Table, *used_otherwise: str | None) -> None:
    """For a caller that cannot ask, and has been told nothing about frequencies."""
    name = find_counts(table)
    if name and all(table.find(other or "") is not table[name] for other in used_otherwise):
        raise InputError(
            "This looks like a table of counts, in which “%(name)s” says how many cases each row "
            "stands for. Name it as the weight (--weight), or give an empty weight if each row is "
            "one case (--no-weight).",
            name=name,
        )


def find_sampling_weight(table: Table, target: str | None = None) -> str | None:
    """A column that is headed as a survey's weight. It is offered, never assumed."""
    for column in table.columns:
        # A statistics file may call it `wt`, and label it "Design weight".
        hint = "sampling" if weight_hint(column.label) == "sampling" else weight_hint(column.name)
        if column.kind == "number" and column.name != target and hint in ("sampling", "weight"):
            values = as_floats(column, scattered(len(column), WIDE_ROWS))
            values = values[~np.isnan(values)]
            varies = len(values) and 0 <= values.min() < values.max()
            # A plain "weight" is that of a body or a car, unless it is scaled to a mean of 1.
            if varies and (hint == "sampling" or abs(values.mean() - 1) < 0.03):
                return column.name
    return None
