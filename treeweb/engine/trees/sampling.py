"""From a table and a tree's settings to the sample that the tree learns from."""

import numpy as np

from treeweb.engine.errors import InputError
from treeweb.engine.i18n import Message, message
from treeweb.engine.splits.sample import Sample
from treeweb.engine.splits.weights import FileRows, Weights, checked_weights
from treeweb.engine.tables.preparation import kept_rows, prepare
from treeweb.engine.tables.steps import source_columns
from treeweb.engine.tables.table import Column, Table
from treeweb.engine.trees.settings import Settings
lazy from treeweb.engine.trees.fitting.losses import refuse_unknown_class

ROWS_TO_SET_ASIDE = 500


def default_set_aside(cases: int) -> float:
    """A quarter, unless the table is too small to spare it."""
    return 0.25 if cases >= ROWS_TO_SET_ASIDE else 0.0


def make_sample(
    table: Table,
    settings: Settings,
    prepared: Table | None = None,
    group: Column | None = None,
    weights: Weights | None = None,
) -> Sample:
    """The table after the preparation steps, with its rows dealt for training.

    Pass `prepared` if the steps have already been run. `group` and `weights` replace those that
    `settings` name.
    """
    if prepared is None:
        prepared = prepare(table, settings.steps)
    read = map(table.find, source_columns(settings.steps))
    sources = tuple(dict.fromkeys(column for column in read if column is not None))
    reserved = reserved_columns(prepared, settings)
    return Sample(
        prepared,
        settings.target,
        [name for name in settings.columns if prepared[name].name not in reserved],
        settings.test_rows or settings.set_aside,
        sources,
        group=group_column(prepared, settings) if group is None else group,
        as_number=settings.aim == "number",
        classes=settings.classes or (),
        weights=weights or weights_of(table, prepared, settings),
        amounts=settings.amount_columns,
    )


def reserved_columns(table: Table, settings: Settings) -> dict[str, Message]:
    """The columns that have another job and so are never inputs, each with the reason."""
    tested = settings.test_rows.column if settings.test_rows else ""
    jobs = (
        (tested, message("It chooses the rows to test on.")),
        (settings.weight, message("It says how many cases each row stands for.")),
        (settings.sampling_weight, message("It is the sampling weight.")),
    )
    return {table[name].name: reason for name, reason in jobs if name}


def group_column(table: Table, settings: Settings) -> Column | None:
    if not settings.group:
        return None
    column = table[settings.group]
    if column is table[settings.target]:
        raise InputError(
            "Rows cannot be grouped by “%(name)s”, the column to predict.", name=column.name
        )
    if column.distinct < 2:
        raise InputError(
            "Rows cannot be grouped by “%(name)s”: it has fewer than two values.", name=column.name
        )
    return column


def weighed_target(prepared: Table, settings: Settings, weights: Weights) -> Column:
    """The target in the rows that count for something."""
    target, each = prepared[settings.target], weights.combined
    return target if each is None else target.take(np.flatnonzero(each))


def weights_of(
    table: Table, prepared: Table, settings: Settings, file_rows: FileRows | None = None
) -> Weights:
    """Those of the prepared rows. A row with a blank target needs none."""
    target = prepared[settings.target]
    if settings.weight and prepared[settings.weight] is prepared.find(
        settings.sampling_weight or ""
    ):
        raise InputError(
            "“%(name)s” cannot be both a count of cases and a sampling weight.",
            name=settings.weight,
        )

    def column_of(name: str, is_frequency: bool) -> np.ndarray:
        if prepared[name] is target:
            raise InputError("“%(name)s” cannot be both the target and a weight.", name=name)
        rows = file_rows or FileRows(np.arange(len(table)) + 1)
        if len(prepared) < len(table):
            rows = FileRows(rows.numbers[kept_rows(table, settings.steps)], rows.notes)
        return checked_weights(prepared[name], ~target.is_blank(), is_frequency, rows)

    weights = Weights(
        column_of(settings.weight, True) if settings.weight else None,
        column_of(settings.sampling_weight, False) if settings.sampling_weight else None,
    )
    if not (settings.true_rate and settings.true_rate_of):
        return weights
    return _corrected(weights, target.as_category(), settings.true_rate_of, settings.true_rate)


def _corrected(weights: Weights, target: Column, outcome: str, true_rate: float) -> Weights:
    """With sampling weights under which the outcome has its true rate, and the total stays."""
    refuse_unknown_class(outcome, target.labels)
    has_it, each = target.data == list(target.labels).index(outcome), weights.combined
    each = ~target.is_blank() * (1.0 if each is None else each)
    rate = each[has_it].sum() / each.sum()
    if not 0 < rate < 1:
        raise InputError("A true rate needs rows with “%(label)s” and rows without.", label=outcome)
    factors = np.where(has_it, true_rate / rate, (1 - true_rate) / (1 - rate))
    return Weights(
        weights.frequencies, factors if weights.sampling is None else factors * weights.sampling
    )
