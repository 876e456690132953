"""The sheet that holds any model: a row for each node, named value and setting.

It is written in the reader's language, and read in any.
"""

import re

from treeweb.engine.decisions.modelling.fields import local_number
from treeweb.engine.decisions.modelling.formulas import is_fraction, is_number
from treeweb.engine.decisions.modelling.model import Model
from treeweb.engine.decisions.modelling.naming import kind_name, score_name, tidy
from treeweb.engine.decisions.solving.evaluation import Evaluation
from treeweb.engine.i18n import gettext as _

Cell = str | int | float | None

# A CSV file has an apostrophe before text that a spreadsheet would take for a formula.
_ESCAPED = re.compile(r"'+\s*[-=+@]")


def headers() -> dict[str, str]:
    return {
        "id": _("Node"),
        "parent": _("Parent"),
        "label": _("Branch"),
        "probability": _("Probability"),
        "gain": _("Payoff"),
        "cost": _("Cost"),
        "type": _("Type"),
        "name": _("Name"),
        "note": _("Note"),
        "value": _("Value"),
        "low": _("Low"),
        "high": _("High"),
    }


def result_headers() -> dict[str, str]:
    """Like the column of scores, these are not read back."""
    return {
        "is_best": _("On the best path"),
        "chance": _("Calculated probability"),
        "amount": _("Calculated amount"),
    }


def row_types() -> dict[str, str]:
    return {
        **{kind: kind_name(kind) for kind in ("decision", "chance", "end")},
        "value": _("Named value"),
        "criterion": _("Criterion"),
        "risk_tolerance": _("Risk tolerance"),
        "risk_weight": _("Weight of risk"),
    }


def unescaped(text: str) -> str:
    return text[1:] if _ESCAPED.match(text) else text


def branch_rows(model: Model, evaluation: Evaluation | None) -> list[list[Cell]]:
    """The header, the nodes depth first, and then the rest. A draft has no results."""
    titles = headers() | result_headers() | {"score": score_name(model)}
    columns = ["id", "parent", "label", "probability", model.goal, "type", "name"]
    columns += ["score", "is_best", "note", "value", "low", "high", "chance", "amount"]
    results = _results(evaluation) if evaluation else {}
    types = row_types()
    rows: list[dict[str, Cell]] = []
    for position in model.subtree(0):
        node = model.nodes[position]
        rows.append(
            {"id": node.id, "parent": node.parent, "type": types[node.kind]}
            | {field: _text(getattr(node, field)) for field in ("label", "name", "note")}
            | {"probability": _number(node.probability), model.goal: _number(node.payoff)}
            | results.get(position, {})
        )
    for named in model.values:
        numbers = {field: _number(getattr(named, field)) for field in ("value", "low", "high")}
        rows.append({"type": types["value"], "name": _text(named.name), **numbers})
    rows.append({"type": types["criterion"], "value": score_name(model)})
    for setting in ("risk_tolerance", "risk_weight"):
        if getattr(model, setting) != getattr(Model(), setting):
            rows.append({"type": types[setting], "value": _number(getattr(model, setting))})
    header: list[Cell] = [titles[column] for column in columns]
    return [header, *([row.get(column) for column in columns] for row in rows)]


def _results(evaluation: Evaluation) -> dict[int, dict[str, Cell]]:
    model, figures, lit = evaluation.model, evaluation.figures, set(evaluation.lit)
    return {
        position: {
            "score": tidy(evaluation.worth(position)),
            "is_best": _("yes") if position in lit else _("no"),
            "chance": tidy(figures.probabilities[position]) if model.is_outcome(position) else None,
            "amount": tidy(figures.sign * figures.gains[position]),
        }
        for position in range(len(model.nodes))
    }


def _text(text: str) -> str:
    return f"'{text}" if _ESCAPED.match(text) else text


def _number(stored: str) -> Cell:
    if is_number(stored.removeprefix("-")) and "%" not in stored and abs(float(stored)) < 1e300:
        return float(stored)
    # A spreadsheet would open a bare 1/3 as a date.
    return _text("=" * is_fraction(stored) + local_number(stored))
