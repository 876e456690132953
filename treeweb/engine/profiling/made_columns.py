"""Leaks that need no evidence, because a step makes the column and the target from each other."""

from collections.abc import Iterable

from treeweb.engine.i18n import message
from treeweb.engine.profiling.verdict import Advice
from treeweb.engine.tables.table import Column


def made_leaks(columns: Iterable[Column], target: Column) -> dict[str, Advice]:
    leaks = {}
    for column in (each for each in columns if each is not target):
        shared = [name for name in column.made_from if name in target.made_from]
        if target.name in column.made_from:
            reason = message(
                "It is calculated from “%(name)s”, the column to predict, so it is a leak.",
                name=target.name,
            )
        elif column.name in target.made_from:
            reason = message(
                "“%(name)s”, the column to predict, is calculated from it.", name=target.name
            )
        elif shared:
            reason = message(
                "It is calculated from “%(name)s”, as the column to predict is.", name=shared[0]
            )
        else:
            continue
        leaks[column.name] = Advice("leak", reason)
    return leaks
