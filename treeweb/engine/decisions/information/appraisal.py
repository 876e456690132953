"""The tests that a model offers: what each is worth, and what it costs.

A test is a chance node that can be skipped, and that changes the odds of an event which is also
met without it.
"""

import math
from bisect import bisect_left
from collections.abc import Collection, Iterable
from typing import NamedTuple

from treeweb.engine.decisions.information.events import Event, ways_to
from treeweb.engine.decisions.modelling.figures import Figures
from treeweb.engine.decisions.solving.merging import Budget
from treeweb.engine.decisions.solving.rollback import mean, roll_back

# Amounts that differ by less than this share of the largest are equal.
_CLOSE = 1e-12


class Appraisal(NamedTuple):
    """`net` is what choosing the test at `position` gains over the best option without a test."""

    position: int
    cost: float
    net: float

    @property
    def worth(self) -> float:
        """The cost at which the test would break even."""
        return self.net + self.cost


def appraise_tests(figures: Figures, linked: list[Event], budget: Budget) -> list[Appraisal]:
    """Depth first."""
    model = figures.model
    telling = {event: ways_to(model, event.branches) for event in linked if event.varies}
    chances = {position for event in linked for position in event.branches}
    candidates = {p for ways in telling.values() for p in ways if p in chances}
    skipping = _options_without(figures, candidates)
    best, blind = roll_back(figures, mean).scores, roll_back(figures, mean, skipping).scores
    found = []
    for position in filter(candidates.__contains__, model.subtree(0)):
        fee, option = -figures.gains[position], position
        while option and model.kinds[model.parents[option]] == "decision":
            if model.parents[option] in skipping:
                break
            option = model.parents[option]
            fee -= figures.gains[option]
        if not (others := skipping.get(model.parents[option])):
            continue
        with_test = _totals(figures, [position], budget, -fee - figures.gains[position])
        without = _totals(figures, others, budget)
        told = [ways[position] for e, ways in telling.items() if without.keys() & e.branches.keys()]
        if not any(told):
            continue
        ends = [_at_ends(figures, totals) for totals in (with_test, without)]
        noise = _CLOSE * max(abs(total) for totals in ends for total in totals)
        cost = _cost(figures, position, fee, ends[0], ends[1], noise, max(told) > 1)
        if cost is not None:
            net = best[position] - figures.gains[position] - fee - max(blind[p] for p in others)
            # Rounding must show neither as a gain nor as a worth.
            net = next((tidy for tidy in (0.0, -cost) if abs(net - tidy) <= noise), net)
            found.append(Appraisal(position, cost, net))
    return found


def best_without(figures: Figures, tests: Iterable[Appraisal]) -> float:
    """The best expected value among the policies that use none of the tests."""
    skipping = _options_without(figures, {test.position for test in tests})
    return roll_back(figures, mean, skipping).scores[0]


def _options_without(figures: Figures, tests: Collection[int]) -> dict[int, list[int]]:
    """For each decision that has any, the options after which no test need be taken."""
    model = figures.model
    needs_test = [position in tests for position in range(len(model.nodes))]
    options = {}
    for position in reversed(range(len(model.nodes))):
        free = [child for child in model.children[position] if not needs_test[child]]
        if model.kinds[position] == "decision" and free:
            options[position] = free
        elif len(free) < len(model.children[position]):
            needs_test[position] = True
    return options


def _totals(
    figures: Figures, tops: list[int], budget: Budget, start: float = 0
) -> dict[int, float]:
    """The gains from the top down to each node of these subtrees."""
    model, totals = figures.model, dict[int, float]()
    for position in (below for top in tops for below in model.subtree(top)):
        totals[position] = totals.get(model.parents[position], start) + figures.gains[position]
    budget.spend(len(totals))
    return totals


def _at_ends(figures: Figures, totals: dict[int, float]) -> list[float]:
    return sorted(total for p, total in totals.items() if figures.model.kinds[p] == "end")


def _cost(
    figures: Figures,
    position: int,
    fee: float,
    with_test: list[float],
    without: list[float],
    noise: float,
    is_met_again: bool,
) -> float | None:
    """The one amount by which the totals after the test fall short, wherever it was typed.

    If the totals differ in other ways too, the cost is the `fee` on the way to the test. Then the
    event must follow several results, and these must pay alike: otherwise it is no test.
    """

    def is_known(total: float) -> bool:
        nearest = without[min(bisect_left(without, total - noise), len(without) - 1)]
        return abs(nearest - total) <= noise

    on_results = [figures.gains[result] for result in figures.model.children[position]]
    typed = fee - max(on_results)
    for cost in (typed, without[-1] - with_test[-1]):
        if all(is_known(total + cost) for total in with_test):
            return cost + 0.0
    pay_alike = math.isclose(min(on_results), max(on_results))
    return typed + 0.0 if is_met_again and pay_alike else None
