"""What nodes and amounts are called on pages and in messages."""

import math
from collections.abc import Sequence

from treeweb.engine.decisions.modelling.figures import Problem
from treeweb.engine.decisions.modelling.model import Kind, Model
from treeweb.engine.i18n import gettext as _
from treeweb.engine.i18n import local_marks, pgettext

_STEPS_SHOWN = 3


def branch_name(model: Model, position: int) -> str:
    node = model.nodes[position]
    if node.label:
        return node.label
    if position == 0:
        return node.name or _("Start")
    template = _("Outcome %(number)s") if model.is_outcome(position) else _("Option %(number)s")
    return template % {"number": model.branch_numbers[position]}


def kind_name(kind: Kind) -> str:
    return {
        "decision": pgettext("node", "Decision"),
        "chance": pgettext("node", "Chance"),
        "end": pgettext("node", "End"),
    }[kind]


def payoff_name(model: Model) -> str:
    return _("Cost") if model.goal == "cost" else _("Payoff")


def score_name(model: Model, criterion: str | None = None) -> str:
    return {
        "expected_value": _("Expected cost") if model.goal == "cost" else _("Expected value"),
        "utility": _("Certainty equivalent"),
        "worst_case": _("Worst case"),
        "risk_adjusted": _("Risk-adjusted value"),
    }[criterion or model.criterion]


def path_name(model: Model, position: int) -> str:
    """The last few branches on the way to the node: "Test › Open › Drill"."""
    names = [branch_name(model, position)]
    while (position := model.parents[position]) > 0:
        if len(names) == _STEPS_SHOWN:
            names.append("…")
            break
        names.append(branch_name(model, position))
    return " › ".join(reversed(names))


def place(model: Model, problem: Problem) -> str:
    if problem.node is not None:
        return path_name(model, problem.node)
    if problem.value is not None:
        return model.values[problem.value].name or _("Named values")
    return _("Criterion")


def tidy(value: float | None) -> float | None:
    """For a file: without the noise in the last digits."""
    return None if value is None else float(f"{value:z.14g}")


def amount(value: float, digits: int = 4) -> str:
    """Two decimals below a million, or more where fewer than `digits` digits would show."""
    return amounts([value], digits)[0]


def amounts(values: Sequence[float], digits: int = 4) -> list[str]:
    """For a column: all with the decimals of the one that needs most, so that they line up."""
    negligible = 1e-6 * max(map(abs, values), default=0)
    decimals = max((_decimals(v, digits) for v in values if abs(v) > negligible), default=0)
    texts = (
        f"{value:.{digits + 2}g}" if abs(value) >= 1e15 else f"{value:z,.{decimals}f}"
        for value in values
    )
    return [local_marks(text).replace("-", "−") for text in texts]


def _decimals(value: float, digits: int) -> int:
    if abs(value) < 1e-12:
        return 0
    most = max(2 if abs(value) < 1e6 else 0, digits - 1 - math.floor(math.log10(abs(value))))
    return len(f"{value:.{most}f}".rstrip("0").partition(".")[2])


def chance(probability: float, digits: int = 3) -> str:
    """A percentage that is 0% or 100% only when it is exactly that."""
    if 0 < probability < 1e-9:
        return local_marks(f"{100 * probability:.1e}%")
    return amount(100 * probability, 12 if probability > 0.9999 else digits) + "%"
