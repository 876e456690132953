"""A one-stage model from the outcomes that a sheet gives for each option."""

import math
from dataclasses import replace
from pathlib import Path

from treeweb.engine.decisions.modelling.fields import shown_number
from treeweb.engine.decisions.modelling.formulas import is_number
from treeweb.engine.decisions.modelling.model import Builder, Model, Node, check_model
from treeweb.engine.decisions.sheets.option_rows import Row, read_rows
from treeweb.engine.errors import InputError
from treeweb.engine.i18n import gettext as _
from treeweb.engine.tables.options import ReadingOptions
from treeweb.engine.tables.values import spelling_key


def read_sheet(path: str | Path, options: ReadingOptions | None = None) -> tuple[Model, list[str]]:
    """The model and warnings. A cell that is no number stays in it as typed, to be marked."""
    rows, goal, warnings = read_rows(path, options)
    return check_model(Model(goal=goal, nodes=tuple(_nodes(_group(rows))))), warnings


def _group(rows: list[Row]) -> list[list[Row]]:
    """A row with no option continues the one above, as under a merged cell."""
    groups: dict[str, list[Row]] = {}
    current = None
    for row in rows:
        if row.option:
            current = groups.setdefault(spelling_key(row.option), [])
        if current is None:
            raise InputError("Row %(row)s does not name its option.", row=str(row.number))
        current.append(row)
    return [_as_shares(_outcomes(group)) for group in groups.values()]


def _outcomes(rows: list[Row]) -> list[Row]:
    heading, *below = rows
    if below and not (heading.outcome or heading.probability or heading.payoff):
        rows = [replace(below[0], option=heading.option, stake=heading.stake), *below[1:]]
    for row in rows:
        if not row.payoff:
            raise InputError(
                "Row %(row)s has no payoff. Enter 0 if there is none.", row=str(row.number)
            )
    return rows


def _as_shares(rows: list[Row]) -> list[Row]:
    """Probabilities that add up to 100 can only be percentages."""
    plain = [row.probability for row in rows if is_number(row.probability)]
    if len(plain) < len(rows) or "%" in "".join(plain):
        return rows
    if not math.isclose(sum(map(float, plain)), 100, rel_tol=1e-6):
        return rows
    return [replace(row, probability=f"{row.probability}%") for row in rows]


def _nodes(options: list[list[Row]]) -> list[Node]:
    tree = Builder()
    for rows in options:
        first = rows[0]
        stake = next((row.stake for row in rows if row.stake), "")
        note = _("Stake: %(amount)s") % {"amount": shown_number(stake)} if stake else ""
        if len(rows) == 1 and first.probability in ("", "1", "100%"):
            tree.add(0, "end", first.option, payoff=first.payoff, note=note)
            continue
        event = next((row.event for row in rows if row.event), "")
        option = tree.add(0, "chance", first.option, name=event, note=note)
        for row in rows:
            tree.add(option, "end", row.outcome, probability=row.probability, payoff=row.payoff)
    return tree.nodes
