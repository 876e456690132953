"""What it is worth to know the outcomes before deciding. Always in expected value."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from treeweb.engine.decisions.events import (
    Event,
    Events,
    above_varying,
    contexts,
    find_events,
    given,
    odds,
)
from treeweb.engine.decisions.figures import Figures
from treeweb.engine.decisions.merging import Budget, merge_in_pairs
from treeweb.engine.decisions.naming import path_name
from treeweb.engine.decisions.rollback import mean, roll_back
from treeweb.engine.errors import InputError
from treeweb.engine.tables.values import spelling_key

MAX_STEPS = 500_000
# Each outcome of each event costs one rollback.
MAX_STEPS_BY_EVENT = 300_000

_Distribution = dict[float, float]


@dataclass(frozen=True)
class Information:
    """Three expected values, as gains: knowing everything, the best policy, and using no test.

    The last two differ only where the model offers a test that is worth its price.
    `by_event` has what knowing one event alone adds to the best policy, in small models.
    """

    informed: float
    best: float
    uninformed: float
    events: Events
    by_event: list[tuple[str, float]]

    @property
    def evpi(self) -> float:
        return _gain(self.informed, self.uninformed)

    @property
    def beyond_best(self) -> float:
        return _gain(self.informed, self.best)

    @property
    def from_tests(self) -> float:
        return _gain(self.best, self.uninformed)


def value_of_information(figures: Figures) -> Information:
    events = find_events(figures)
    best = roll_back(figures, mean).scores[0]
    return Information(
        informed=_knowing_everything(figures, events),
        best=best,
        uninformed=_without_tests(figures, events),
        events=events,
        by_event=_by_event(figures, events, best),
    )


def _gain(better: float, worse: float) -> float:
    return better - worse if better - worse > 1e-12 * abs(better) else 0.0


def _knowing_everything(figures: Figures, events: Events) -> float:
    budget = Budget(
        MAX_STEPS,
        InputError(
            "The value of information is not calculated: this model has too many combinations "
            "of outcomes."
        ),
    )
    event_at = {p: (axis, e) for axis, e in enumerate(events.linked) for p in e.branches}
    total = 0.0
    for world in np.argwhere(events.joint > 0).tolist():
        branches, pending = {}, [0]
        while pending:
            position = pending.pop()
            if position in event_at:
                axis, event = event_at[position]
                branches[position] = [event.branches[position][world[axis]]]
            else:
                below = figures.model.children[position]
                branches[position] = [child for child in below if figures.probabilities[child] > 0]
            pending += branches[position]
        outcomes = _best_possible(figures, branches, budget)
        total += float(events.joint[tuple(world)]) * mean([*outcomes.values()], [*outcomes])
    return total


def _best_possible(
    figures: Figures, branches: dict[int, list[int]], budget: Budget
) -> _Distribution:
    """The distribution of the best total, for one who sees every independent chance in advance.

    `branches` lists parents first. Carrying distributions up avoids listing the combinations.
    """
    found: dict[int, _Distribution] = {}
    for position, below in reversed(branches.items()):
        outcomes: _Distribution = defaultdict(float)
        if not below:
            outcomes[0.0] = 1.0
        elif len(below) == 1 or figures.model.kinds[position] == "decision":
            outcomes = merge_in_pairs(_larger, [found.pop(child) for child in below])
        else:
            for child in below:
                for value, chance in found.pop(child).items():
                    outcomes[value] += chance * figures.probabilities[child]
        budget.spend(len(outcomes))
        shifted = found[position] = defaultdict(float)
        for value, chance in outcomes.items():
            shifted[value + figures.gains[position]] += chance
    return found[0]


def _larger(first: _Distribution, second: _Distribution) -> _Distribution:
    """The distribution of the larger of two independent amounts."""
    larger, first_below, second_below = {}, 0.0, 0.0
    for value in sorted(first.keys() | second.keys()):
        p, q = first.get(value, 0.0), second.get(value, 0.0)
        if (chance := p * (second_below + q) + first_below * q) > 0:
            larger[value] = chance
        first_below, second_below = first_below + p, second_below + q
    return larger


def _without_tests(figures: Figures, events: Events) -> float:
    """The best expected value among the policies that face the same events without a test."""
    model = figures.model
    above = above_varying(figures, events.linked)
    tests = {p for e in events.linked for p in e.branches if p in above and _only_tells(figures, p)}
    tested = {position for test in tests for position in model.subtree(test)}
    if any(event.varies and tested.issuperset(event.branches) for event in events.linked):
        tests = set()
    needs_test = [position in tests for position in range(len(model.nodes))]
    allowed = {}
    for position in reversed(range(len(model.nodes))):
        free = [child for child in model.children[position] if not needs_test[child]]
        if model.kinds[position] == "decision" and free:
            allowed[position] = free
        elif len(free) < len(model.children[position]):
            needs_test[position] = True
    return roll_back(figures, mean, None if needs_test[0] else allowed).scores[0]


def _only_tells(figures: Figures, position: int) -> bool:
    """Whether the same choices and payoffs follow each outcome, give or take pruned branches."""
    model = figures.model
    paths: dict[tuple[int, str, float], int] = {}
    futures = []
    for outcome in model.children[position]:
        path_at = {position: -1}
        for below in model.subtree(outcome):
            label = "" if below == outcome else spelling_key(model.nodes[below].label)
            step = (path_at[model.parents[below]], label, figures.gains[below])
            path_at[below] = paths.setdefault(step, len(paths))
        futures.append(len(set(path_at.values())) - 1)
    return max(futures) == len(paths)


def _by_event(figures: Figures, events: Events, best: float) -> list[tuple[str, float]]:
    everything = [*events.linked, *events.lone]
    if sum(event.size for event in everything) * len(figures.gains) > MAX_STEPS_BY_EVENT:
        return []
    found = []
    for event in everything:
        informed = sum(
            chance * roll_back(replace(figures, probabilities=probabilities), mean).scores[0]
            for chance, probabilities in _once_known(figures, events, event)
        )
        found.append((event.name or path_name(figures.model, event.first), _gain(informed, best)))
    return sorted(found, key=lambda pair: -pair[1])


def _once_known(figures: Figures, events: Events, known: Event) -> list[tuple[float, list[float]]]:
    """For each outcome of the event: its chance, and the tree's probabilities once it is known."""
    is_linked = known in events.linked
    if is_linked:
        known_axis, context_of = events.linked.index(known), contexts(figures, events.linked)
        chances = odds(events.joint, known_axis).tolist()
    else:
        chances = list(known.chances[known.first])
    cases = []
    for outcome, chance in enumerate(chances):
        probabilities = list(figures.probabilities)
        for axis, event in enumerate(events.linked if is_linked else []):
            for position, branches in event.branches.items() if event is not known else ():
                worlds = given(events.joint, context_of[position])
                if worlds.shape[known_axis] > 1:
                    worlds = given(worlds, frozenset({(known_axis, outcome)}))
                # With no such world the node cannot be reached, and its own odds may stay.
                if worlds.any():
                    for branch, updated in zip(branches, odds(worlds, axis), strict=True):
                        probabilities[branch] = float(updated)
        for branches in known.branches.values():
            for index, branch in enumerate(branches):
                probabilities[branch] = float(index == outcome)
        cases.append((chance, probabilities))
    return cases
