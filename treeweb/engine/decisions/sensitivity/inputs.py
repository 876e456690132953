"""The numbers of a model that can be varied, and its figures with one of them changed."""

import math
from dataclasses import dataclass, replace
from typing import Literal

from treeweb.engine.decisions.modelling.figures import SUM_TOLERANCE, Figures, fill_rest
from treeweb.engine.decisions.modelling.formulas import calculate, names_in
from treeweb.engine.decisions.modelling.model import REST, Criterion, Model
from treeweb.engine.decisions.modelling.naming import branch_name, path_name
from treeweb.engine.decisions.sensitivity.coupling import Coupling
from treeweb.engine.errors import InputError
from treeweb.engine.i18n import gettext as _
from treeweb.engine.tables.values import spelling_key

# Beyond this many typed numbers, only named values are offered.
MAX_TYPED_INPUTS = 300

InputKind = Literal["value", "probability", "payoff", "tolerance", "weight"]


@dataclass(frozen=True)
class Input:
    """`index` is a place in the named values or a node id; for risk tolerance, 1 avoids risk and 0
    seeks it. `base` is the number now, and `low` and `high` are bounds that the user gave."""

    kind: InputKind
    index: int
    label: str
    base: float | None
    is_chance: bool = False
    low: float | None = None
    high: float | None = None

    @property
    def key(self) -> str:
        return f"{self.kind}-{self.index}"


def model_inputs(figures: Figures) -> list[Input]:
    """The named values that are plain numbers or have bounds, then the numbers on branches."""
    typed = _typed_inputs(figures)
    return _named_inputs(figures) + (typed if len(typed) <= MAX_TYPED_INPUTS else [])


def has_unlisted_inputs(figures: Figures) -> bool:
    return len(_typed_inputs(figures)) > MAX_TYPED_INPUTS


def all_inputs(figures: Figures) -> list[Input]:
    """The model's inputs, and the attitude to risk."""
    tolerance = figures.risk_tolerance or 0
    avoiding, seeking = (tolerance if sign * tolerance > 0 else None for sign in (1, -1))
    return [
        *model_inputs(figures),
        Input("tolerance", 1, _("Risk tolerance, avoiding risk"), avoiding),
        Input("tolerance", 0, _("Risk tolerance, seeking risk"), seeking),
        Input("weight", 0, _("Weight of risk"), figures.risk_weight),
    ]


def _named_inputs(figures: Figures) -> list[Input]:
    model = figures.model
    chances = {spelling_key(node.probability.removeprefix("=")) for node in model.nodes}
    # A share inside a probability's formula, such as a test's hit rate, is a probability too.
    in_formulas = {key for node in model.nodes for key in names_in(node.probability)}
    chances |= {key for key in in_formulas if 0 < figures.values.get(key, 0) < 1}
    return [
        Input(
            "value",
            index,
            named.name,
            figures.values[spelling_key(named.name)],
            spelling_key(named.name) in chances,
            calculate(named.low, figures.values) if named.low else None,
            calculate(named.high, figures.values) if named.high else None,
        )
        for index, named in enumerate(model.values)
        if named.low or named.high or not names_in(named.value)
    ]


def _typed_inputs(figures: Figures) -> list[Input]:
    """Stops one past the limit."""
    model = figures.model
    found: list[Input] = []
    coupling = Coupling(figures)
    # One node speaks for its twins, and which does not depend on the order of the options.
    groups = {id(twins): twins for twins in coupling.twins.values()}.values()
    speakers = {min(twins, key=lambda p: _typed_odds(model, p)) for twins in groups}
    repeats = coupling.twins.keys() - speakers
    for position, node in enumerate(model.nodes):
        if len(found) > MAX_TYPED_INPUTS:
            break
        if _is_own_probability(figures, position) and model.parents[position] not in repeats:
            label, base = _chance_label(model, coupling, position), figures.probabilities[position]
            found.append(Input("probability", node.id, label, base, True))
        if node.payoff and not names_in(node.payoff):
            template = _("Payoff of %(branch)s") if figures.sign > 0 else _("Cost of %(branch)s")
            label = template % {"branch": path_name(model, position)}
            found.append(Input("payoff", node.id, label, figures.sign * figures.gains[position]))
    return found


def _typed_odds(model: Model, position: int) -> list[tuple[str, str]]:
    return [(model.nodes[c].label, model.nodes[c].probability) for c in model.children[position]]


def _chance_label(model: Model, coupling: Coupling, position: int) -> str:
    parent, words = model.parents[position], {"branch": branch_name(model, position)}
    if len(coupling.twins.get(parent, ())) < 2:
        return _("Probability of %(branch)s") % {"branch": path_name(model, position)}
    if not coupling.varies(parent):
        return _("Probability of %(branch)s, wherever it occurs") % words
    earlier = list(filter(model.is_outcome, model.path(parent)))
    if not earlier:
        return _("Probability of %(branch)s overall") % words
    words["outcome"] = path_name(model, earlier[-1])
    return _("Probability of %(branch)s after %(outcome)s") % words


def _is_own_probability(figures: Figures, position: int) -> bool:
    """Typed as a number, and not just the other side of its only sibling's."""
    model = figures.model
    if not model.is_outcome(position):
        return False
    siblings = model.children[model.parents[position]]
    # "rest" reads as a name, so it is no typed number either.
    if len(siblings) == 1 or names_in(model.nodes[position].probability):
        return False
    return (
        len(siblings) > 2 or position == siblings[0] or model.nodes[siblings[0]].probability == REST
    )


class Variation:
    """Changes one input. As a probability moves, "the rest" makes room for it; where there is no
    such branch or it is used up, the other branches do, in proportion. The same event's odds at
    other nodes follow."""

    def __init__(self, figures: Figures, varied: Input, coupling: Coupling | None = None) -> None:
        self.figures, self.varied = figures, varied
        self._coupling = coupling or Coupling(figures)
        model = figures.model
        by_kind: dict[InputKind, Criterion] = {"tolerance": "utility", "weight": "risk_adjusted"}
        self.criterion = by_kind.get(varied.kind, model.criterion)
        self._names: set[str] = set()
        if varied.kind == "value":
            self._names.add(spelling_key(model.values[varied.index].name))
            for named in model.values:
                if self._follows(named.value):
                    self._names.add(spelling_key(named.name))
        nodes = list(enumerate(model.nodes)) if self._names else []
        self._payoffs = [position for position, node in nodes if self._follows(node.payoff)]
        outcomes = ((position, node) for position, node in nodes if model.is_outcome(position))
        self._chances = [position for position, node in outcomes if self._follows(node.probability)]

    def _follows(self, text: str) -> bool:
        return not self._names.isdisjoint(names_in(text))

    def at(self, number: float) -> Figures | None:
        """None where the model makes no sense, as with a probability above 1."""
        figures, varied = self.figures, self.varied
        if varied.kind == "tolerance":
            return replace(figures, risk_tolerance=number) if number else None
        if varied.kind == "weight":
            return replace(figures, risk_weight=number) if number >= 0 else None
        if varied.kind == "payoff":
            return self._changed({figures.model.positions[varied.index]: number}, {})
        if varied.kind == "probability":
            return self._changed({}, {figures.model.positions[varied.index]: number})
        try:
            return self._with_named_value(number)
        except InputError:
            return None

    def _with_named_value(self, number: float) -> Figures | None:
        model, values = self.figures.model, dict(self.figures.values)
        for index, named in enumerate(model.values):
            if (key := spelling_key(named.name)) in self._names:
                values[key] = (
                    number if index == self.varied.index else calculate(named.value, values)
                )
        figures = self._changed(
            {p: calculate(model.nodes[p].payoff, values) for p in self._payoffs},
            {p: calculate(model.nodes[p].probability, values) for p in self._chances},
        )
        if figures and self._follows(model.risk_tolerance):
            tolerance = calculate(model.risk_tolerance, values)
            figures = replace(figures, risk_tolerance=tolerance) if tolerance else None
        if figures and figures.risk_weight is not None and self._follows(model.risk_weight):
            weight = calculate(model.risk_weight, values)
            figures = replace(figures, risk_weight=weight) if weight >= 0 else None
        return figures

    def _changed(self, payoffs: dict[int, float], chances: dict[int, float]) -> Figures | None:
        figures, model = self.figures, self.figures.model
        gains, probabilities = list(figures.gains), list(figures.probabilities)
        for position, payoff in payoffs.items():
            gains[position] = figures.sign * payoff
        moved = {model.parents[position] for position in chances}
        for parent in moved:
            siblings = model.children[parent]
            if (shares := self._make_room(siblings, chances)) is None:
                return None
            for child, share in zip(siblings, shares, strict=True):
                probabilities[child] = share
        self._coupling.follow(probabilities, moved)
        return replace(figures, gains=gains, probabilities=probabilities)

    def _make_room(self, siblings: list[int], moved: dict[int, float]) -> list[float] | None:
        nodes, before = self.figures.model.nodes, self.figures.probabilities
        taken = [moved[child] for child in siblings if child in moved]
        room = 1 - math.fsum(taken)
        if min(taken) < 0 or room < -1e-12:
            return None
        others = [child for child in siblings if child not in moved]
        if not others:
            return fill_rest([*taken]) if room <= SUM_TOLERANCE else None
        fixed = {child: before[child] for child in others if nodes[child].probability != REST}
        total = math.fsum(fixed.values())
        if len(fixed) == len(others) or total > room:
            fixed = {
                child: max(room, 0) * (share / total if total else 1 / len(fixed))
                for child, share in fixed.items()
            }
        return fill_rest([moved.get(child, fixed.get(child)) for child in siblings])
