"""Which column is the likely one to predict."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from treeweb.engine.profiling.advice import advise
from treeweb.engine.profiling.headers import target_likeness
from treeweb.engine.profiling.probe import scattered
from treeweb.engine.profiling.verdict import Advice
from treeweb.engine.tables.table import Column, Table, as_floats
from treeweb.engine.tables.values import Kind, value_text

# A number with more different values than this is a quantity rather than a set of outcomes.
MOST_OUTCOMES = 20
_SAMPLE_ROWS = 2000
_EXAMPLES = 4


@dataclass(frozen=True)
class TargetOption:
    """`examples` are the column's commonest values; `more` says that it has others.

    A quantity is predicted as a number.
    """

    name: str
    kind: Kind
    examples: tuple[str, ...]
    more: bool
    is_quantity: bool
    score: float


def target_options(table: Table) -> list[TargetOption]:
    """The columns that could be predicted, the likeliest first."""
    advice = advise(table)
    rows = scattered(len(table), _SAMPLE_ROWS)
    last = [column for column in table.columns if not column.notation.appended][-1:]
    options = [
        _option(column, rows, column in last, advice)
        for column in table.columns
        if column.name not in advice or advice[column.name].finding not in ("empty", "constant")
    ]
    return sorted(options, key=lambda option: -option.score)


def _option(
    column: Column, rows: np.ndarray, is_last: bool, advice: Mapping[str, Advice]
) -> TargetOption:
    values = as_floats(column, rows)
    filled = values[~np.isnan(values)]
    levels, counts = np.unique(filled, return_counts=True)
    examples = tuple(
        column.labels[int(level)] if column.kind == "category" else value_text(column.kind, level)
        for level in levels[np.argsort(-counts, kind="stable")[:_EXAMPLES]]
    )
    many = len(counts) > MOST_OUTCOMES
    for_the_record = column.name in advice and advice[column.name].finding != "repeat"
    # Outcomes are usually few, filled in, named as such, and added at the right of a sheet.
    score = (
        3 * target_likeness(column.name)
        + 2.5 * is_last
        + (len(counts) == 2)
        + 0.5 * (column.kind == "category")
        - 2 * (len(filled) < 0.7 * len(rows))
        - (2 if column.kind == "category" else 0.75) * many
        - 10 * for_the_record
    )
    is_quantity = many and column.kind != "category"
    more = len(counts) > _EXAMPLES
    return TargetOption(column.name, column.kind, examples, more, is_quantity, score)
