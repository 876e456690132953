"""Which columns belong in the training sample. Pages, commands and the classifier all ask here.

It runs before every fit, so all columns are screened on a few rows and only suspects read further.
"""

from dataclasses import replace

import numpy as np

from treeweb.engine.i18n import Message, message
from treeweb.engine.profiling.cases import written_out
from treeweb.engine.profiling.groups import find_group
from treeweb.engine.profiling.identifiers import CODE, RUNNING, judge_column
from treeweb.engine.profiling.leaks import find_leaks
from treeweb.engine.profiling.made_columns import made_leaks
from treeweb.engine.profiling.number_leaks import find_number_leaks
from treeweb.engine.profiling.probe import PROBE_ROWS, Outcomes, probe_values, scattered
from treeweb.engine.profiling.repeats import find_repeats
from treeweb.engine.profiling.verdict import Advice
from treeweb.engine.splits.weights import NO_WEIGHTS, Weights
from treeweb.engine.tables.table import Column, Table

_EMPTY = Advice("empty", message("It is empty."))
_CONSTANT = Advice("constant", message("It has the same value in every row."))
_ORIGIN = Advice(
    "identifier", message("It names the table that a row came from, which next month's rows lack.")
)


def advise(
    table: Table,
    target: str | None = None,
    named: bool = True,
    *,
    as_number: bool = False,
    weights: Weights = NO_WEIGHTS,
) -> dict[str, Advice]:
    """The advice on each column that calls for any, in the table's order.

    Columns that are not `named` come from a bare array, which holds measurements and no records:
    only those with nothing in them are left out.
    """
    cases = written_out(table, target, weights) if named else table
    made = {} if target is None else made_leaks(table.columns, table[target])
    found = _advise(cases.select(n for n in cases.names if n not in made), target, named, as_number)
    found |= dict.fromkeys(set(table.names) - set(cases.names), RUNNING) | made
    return {name: found[name] for name in table.names if name in found}


def _advise(table: Table, target: str | None, named: bool, as_number: bool) -> dict[str, Advice]:
    target_column = None if target is None else table[target]
    columns = [column for column in table.columns if column is not target_column]
    if not columns or not len(table):
        return {column.name: _EMPTY for column in columns}
    probe = probe_values(columns, scattered(len(table), PROBE_ROWS))
    varies = np.fmin.reduce(probe, axis=1) < np.fmax.reduce(probe, axis=1)

    outcomes = None
    if named and target_column is not None:
        outcomes = (Outcomes.of_quarters if as_number else Outcomes.of)(target_column)
    found: dict[str, Advice] = {}
    for place, column in enumerate(columns):
        advice = None if varies[place] else _judge_flat(column)
        if column.notation.appended:
            advice = _ORIGIN
        if named and advice is None:
            advice = judge_column(column, probe[place], outcomes)
        if advice:
            found[column.name] = advice

    if named and target is not None and (group := find_group(table, target)):
        found.setdefault(group, CODE)
    if named:
        places = [place for place, column in enumerate(columns) if column.name not in found]
        remaining = [columns[place] for place in places]
        repeats = find_repeats(remaining, probe[places], outcomes)
        if as_number and target_column is not None:
            leaks = find_number_leaks(remaining, target_column)
        else:
            leaks = find_leaks(remaining, outcomes) if outcomes else {}
        found |= _settle(leaks, repeats, len(remaining))
    return found


def _judge_flat(column: Column) -> Advice | None:
    """Advice for an empty or constant column. One value and blanks still tell rows apart."""
    if column.blanks == len(column):
        return _EMPTY
    return _CONSTANT if (column.data == column.data[0]).all() else None


def _settle(leaks: dict[str, Advice], repeats: dict[str, Advice], count: int) -> dict[str, Advice]:
    """Combine both findings. A copy of a leak is a leak; if no column is left, leaks stay."""
    settled = leaks | repeats
    for name, repeat in repeats.items():
        if name in leaks and not leaks[name].use:
            settled[name] = settled[str(repeat.reason.values["other"])] = leaks[name]
    if sum(not advice.use for advice in settled.values()) == count:
        for name in leaks:
            settled[name] = repeats.get(name) or replace(leaks[name], use=True)
    return settled


def leak_warnings(advice: dict[str, Advice]) -> list[Message]:
    """For callers who cannot be asked before training: the command and Python."""
    return [
        message(
            "“%(name)s” gives the answer away and may be a leak. It is used; leave it out if it "
            "is known only after the outcome.",
            name=name,
        )
        if each.use
        else message(
            "“%(name)s” gives the answer away and is left out as a likely leak. Choose the columns "
            "yourself if it is known before the outcome.",
            name=name,
        )
        for name, each in advice.items()
        if each.finding == "leak"
    ]


def choose_columns(
    table: Table,
    target: str,
    named: bool = True,
    *,
    as_number: bool = False,
    weights: Weights = NO_WEIGHTS,
) -> tuple[tuple[str, ...], dict[str, Message], dict[str, Advice]]:
    """The columns to use, the reason for each one left out, and the whole advice."""
    advice = advise(table, target, named, as_number=as_number, weights=weights)
    left_out = {name: each.reason for name, each in advice.items() if not each.use}
    unused = {*left_out, table[target].name}
    return tuple(name for name in table.names if name not in unused), left_out, advice
