"""A model's best policy under its criterion, and its options side by side."""

import math
from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, partial

from treeweb.engine.decisions.modelling.figures import Figures, Problem, resolve
from treeweb.engine.decisions.modelling.model import Criterion, Model
from treeweb.engine.decisions.modelling.naming import branch_name, place
from treeweb.engine.decisions.solving import rollback
from treeweb.engine.decisions.solving.risk_adjusted import solve_risk_adjusted
from treeweb.engine.decisions.solving.rollback import Solution, follow, roll_back
from treeweb.engine.decisions.solving.ties import break_ties
from treeweb.engine.errors import InputError


@dataclass(frozen=True)
class Option:
    """A first choice with the best later ones. Amounts are as typed: costs where the goal is cost.

    `profile` has each possible total with its probability, in rising order. `score` is the value
    under the model's criterion.
    """

    position: int
    name: str
    is_best: bool
    score: float
    expected_value: float
    std_dev: float
    certainty_equivalent: float | None
    chance_of_loss: float | None
    worst_case: float
    best_case: float
    profile: list[tuple[float, float]]

    @property
    def variation(self) -> float | None:
        """The coefficient of variation, which an expected value of 0 does not have."""
        if abs(self.expected_value) <= 1e-12 * self.std_dev or self.expected_value == 0:
            return None
        return self.std_dev / abs(self.expected_value)


@dataclass(frozen=True)
class Evaluation:
    figures: Figures
    solution: Solution

    @property
    def model(self) -> Model:
        return self.figures.model

    @cached_property
    def totals(self) -> list[float]:
        """The gains from the root to each node, added as decimals so that 0.1 + 0.2 − 0.3 is 0."""
        totals: list[Decimal] = []
        for parent, gain in zip(self.model.parents, self.figures.gains, strict=True):
            totals.append(Decimal(f"{gain:.15g}") + (totals[parent] if totals else 0))
        return [float(total) for total in totals]

    def worth(self, position: int = 0) -> float:
        """What being at the node is worth under the criterion, earlier payoffs included."""
        if self.model.kinds[position] == "end":
            return self.figures.sign * self.totals[position]
        above = self.totals[self.model.parents[position]] if position else 0.0
        return self.figures.sign * (above + self.solution.scores[position])

    @cached_property
    def lit(self) -> list[int]:
        """The nodes on the best path, ties included, depth first."""
        return follow(self.figures, self.solution, ties=True)

    @cached_property
    def options(self) -> list[Option]:
        best = set(self.solution.best.get(0, [0]))
        return [self._option(start, start in best) for start in option_positions(self.model)]

    def leading_options(self, limit: int) -> list[Option]:
        """The best few, in the model's order."""
        ranked = sorted(self.options, key=lambda option: -self.figures.sign * option.score)
        return sorted(ranked[:limit], key=lambda option: option.position)

    def _option(self, start: int, is_best: bool) -> Option:
        figures, sign = self.figures, self.figures.sign
        reach: dict[int, float] = {}
        outcomes: dict[float, float] = defaultdict(float)
        for position in follow(figures, self.solution, start):
            above = reach.get(self.model.parents[position], 1.0)
            reach[position] = above * figures.probabilities[position]
            if self.model.kinds[position] == "end":
                # Along a very long path the product underflows, yet the outcome is possible.
                outcomes[self.totals[position]] += max(reach[position], math.ulp(0))
        gains, chances = list(outcomes), list(outcomes.values())
        mean = rollback.mean(chances, gains) if len(gains) > 1 else gains[0]
        tolerance = figures.risk_tolerance
        return Option(
            position=start,
            name=branch_name(self.model, start),
            is_best=is_best,
            score=self.worth(start),
            expected_value=sign * mean,
            std_dev=math.sqrt(rollback.mean(chances, [(gain - mean) ** 2 for gain in gains])),
            certainty_equivalent=(
                sign * rollback.certainty_equivalent(tolerance, chances, gains)
                if tolerance
                else None
            ),
            chance_of_loss=(
                min(1.0, math.fsum(p for gain, p in outcomes.items() if gain < 0))
                if sign > 0
                else None
            ),
            worst_case=sign * min(gains),
            best_case=sign * max(gains),
            profile=sorted((sign * gain + 0.0, p) for gain, p in outcomes.items()),
        )


def option_positions(model: Model) -> list[int]:
    """The branches of the first decision. A model that starts otherwise is its own one option."""
    return model.children[0] if model.kinds[0] == "decision" else [0]


def solve(figures: Figures, criterion: Criterion) -> Solution:
    if criterion == "utility" and figures.risk_tolerance:
        # A sure sum shifts a certainty equivalent by that sum, so it rolls back like a mean.
        return roll_back(figures, partial(rollback.certainty_equivalent, figures.risk_tolerance))
    if criterion == "risk_adjusted" and figures.risk_weight:
        return solve_risk_adjusted(figures, figures.risk_weight)
    if criterion == "worst_case":
        solution = roll_back(figures, rollback.worst)
        # Of branches with the same worst case, the policy follows the one that is best on average.
        on_average = roll_back(figures, rollback.mean, allowed=solution.best)
        for position, tied in solution.best.items():
            tied.sort(key=on_average.best[position][0].__ne__)
        return solution
    return roll_back(figures, rollback.mean)


def assess(model: Model) -> tuple[Evaluation | None, list[Problem]]:
    """The results of a complete model, or the problems of a draft; never both."""
    figures, problems = resolve(model)
    if problems:
        return None, problems
    try:
        solution = solve(figures, model.criterion)
    except InputError as error:
        return None, [Problem(error.message, "criterion")]
    # The risk-adjusted value settles ties itself, between whole strategies.
    if not (model.criterion == "risk_adjusted" and figures.risk_weight):
        break_ties(figures, solution)
    return Evaluation(figures, solution), []


def evaluate(model: Model) -> Evaluation:
    """Like `assess`, for callers that cannot show a draft: its first problem is raised."""
    evaluation, problems = assess(model)
    if evaluation is None:
        raise InputError(
            "%(place)s: %(problem)s",
            place=place(model, problems[0]),
            problem=str(problems[0].message),
        )
    return evaluation
