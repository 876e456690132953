"""From a model's typed text to the numbers that are calculated with, or to what is wrong."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from treeweb.engine.decisions.modelling.formulas import calculate, is_name, names_in
from treeweb.engine.decisions.modelling.model import REST, Model
from treeweb.engine.errors import InputError
from treeweb.engine.i18n import Message, local_marks, message
from treeweb.engine.tables.values import spelling_key

# A spreadsheet saves a third as 0.333333333. Three times 0.333 is refused.
SUM_TOLERANCE = 1e-6


class Problem(NamedTuple):
    """`field` is an attribute of the node or named value, "branches", or a setting of the model.

    `node` is a position in the model's nodes and `value` one in its named values.
    """

    message: Message
    field: str
    node: int | None = None
    value: int | None = None


@dataclass(frozen=True)
class Figures:
    """Numbers by node position. `gains` are the payoffs times `sign`, so more is always better."""

    model: Model
    values: Mapping[str, float]
    probabilities: list[float]
    gains: list[float]
    risk_tolerance: float | None
    risk_weight: float | None

    @property
    def sign(self) -> int:
        return -1 if self.model.goal == "cost" else 1


def resolve(model: Model) -> tuple[Figures, list[Problem]]:
    """The figures mean nothing unless there are no problems."""
    reader = _Reader(model)
    return reader.read(), reader.problems


class _Reader:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.values: dict[str, float] = {}
        self.problems: list[Problem] = []

    def read(self) -> Figures:
        model = self.model
        for index in range(len(model.values)):
            self._named_value(index)
        sign = -1 if model.goal == "cost" else 1
        probabilities, gains = [1.0] * len(model.nodes), [0.0] * len(model.nodes)
        for position, node in enumerate(model.nodes):
            if node.payoff:
                gains[position] = sign * self._number(node.payoff, "payoff", node=position)
            if node.kind != "end" and not model.children[position]:
                text = message("Add at least one branch here.")
                self.problems.append(Problem(text, "branches", position))
            elif node.kind == "chance":
                chances = self._chances(position)
                for child, chance in zip(model.children[position], chances, strict=True):
                    probabilities[child] = chance
        return Figures(model, self.values, probabilities, gains, self._tolerance(), self._weight())

    def _number(
        self, text: str, field: str, node: int | None = None, value: int | None = None
    ) -> float:
        """NaN stands for a number whose fault has been reported, so it is reported once."""
        if any(math.isnan(self.values.get(key, 0)) for key in names_in(text)):
            return math.nan
        try:
            return calculate(text, self.values)
        except InputError as error:
            self.problems.append(Problem(error.message, field, node, value))
            return math.nan

    def _named_value(self, index: int) -> None:
        named = self.model.values[index]
        key = spelling_key(named.name)

        def fault(text: Message, field: str) -> None:
            self.problems.append(Problem(text, field, value=index))

        if not is_name(named.name) or key == REST:
            fault(
                message(
                    "A name starts with a letter, has none of + - * / ( ) = and is not “rest”."
                ),
                "name",
            )
        elif key in self.values:
            fault(message("Two values are named “%(name)s”.", name=named.name), "name")
        if not named.value:
            fault(message("Give “%(name)s” a value.", name=named.name), "value")
        number = self._number(named.value, "value", value=index) if named.value else math.nan
        if named.low and self._number(named.low, "low", value=index) > number:
            fault(message("The low end cannot be above the value."), "low")
        if named.high and self._number(named.high, "high", value=index) < number:
            fault(message("The high end cannot be below the value."), "high")
        self.values.setdefault(key, number)

    def _probability(self, position: int) -> float:
        text = self.model.nodes[position].probability
        if not text:
            fault = message("Enter a probability, such as 0.7, 70%% or 1/3.")
        elif (chance := self._number(text, "probability", position)) < 0 or chance > 1 + 1e-12:
            fault = message(
                "“%(text)s” is not between 0 and 1. For a percentage, add the %% sign.", text=text
            )
        else:
            return chance
        self.problems.append(Problem(fault, "probability", position))
        return math.nan

    def _chances(self, position: int) -> list[float]:
        typed = [
            None if self.model.nodes[child].probability == REST else self._probability(child)
            for child in self.model.children[position]
        ]
        total = math.fsum(chance for chance in typed if chance is not None)
        if typed.count(None) > 1:
            text = message("Only one branch can take the rest.")
            self.problems.append(Problem(text, "branches", position))
        elif total > 1 + SUM_TOLERANCE or (None not in typed and total < 1 - SUM_TOLERANCE):
            text = message(
                "The probabilities add up to %(total)s, not 100%%.",
                total=local_marks(f"{100 * total:.7g}%"),
            )
            self.problems.append(Problem(text, "branches", position))
        return fill_rest(typed)

    def _tolerance(self) -> float | None:
        text = self.model.risk_tolerance
        tolerance = self._number(text, "risk_tolerance") if text else None
        if tolerance == 0 or (tolerance is None and self.model.criterion == "utility"):
            fault = message("Enter a risk tolerance other than 0.")
            self.problems.append(Problem(fault, "risk_tolerance"))
        return tolerance

    def _weight(self) -> float | None:
        if self.model.criterion != "risk_adjusted":
            return None
        weight = self._number(self.model.risk_weight or "-1", "risk_weight")
        if weight < 0:
            fault = message("Enter a weight of risk of 0 or more.")
            self.problems.append(Problem(fault, "risk_weight"))
        return weight


def fill_rest(typed: list[float | None]) -> list[float]:
    """Probabilities that add up to 1, where None takes the rest."""
    rest = 1 - math.fsum(chance for chance in typed if chance is not None)
    # What rounding leaves over must not make an impossible outcome the worst case.
    chances = [(rest if rest > 1e-14 else 0.0) if c is None else c for c in typed]
    total = math.fsum(chances) or 1.0
    return [chance / total for chance in chances]
