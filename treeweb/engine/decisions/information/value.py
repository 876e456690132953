"""What it is worth to know the outcomes before deciding. Always in expected value."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from treeweb.engine.decisions.information.appraisal import Appraisal, appraise_tests, best_without
from treeweb.engine.decisions.information.events import Event
from treeweb.engine.decisions.information.joint import Events, contexts, given, join_events, odds
from treeweb.engine.decisions.modelling.figures import Figures
from treeweb.engine.decisions.modelling.model import Model
from treeweb.engine.decisions.modelling.naming import path_name
from treeweb.engine.decisions.solving.merging import Budget, merge_in_pairs
from treeweb.engine.decisions.solving.rollback import mean, roll_back
from treeweb.engine.errors import InputError

MAX_STEPS = 500_000
# Each outcome of each event costs one rollback.
MAX_STEPS_BY_EVENT = 300_000

_Distribution = dict[float, float]


@dataclass(frozen=True)
class Information:
    """Three expected values, as gains: knowing everything, the best policy, and using no test.

    The last two differ only where the model offers a test that is worth its price.
    `by_event` has what knowing one event alone adds to the best policy, in small models. The
    result of a test is not among them: knowing it would only save the test's cost.
    """

    model: Model
    informed: float
    best: float
    uninformed: float
    events: Events
    tests: list[Appraisal]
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
    events = join_events(figures)
    best = roll_back(figures, mean).scores[0]
    tests = appraise_tests(figures, events.linked, _budget())
    return Information(
        model=figures.model,
        informed=_knowing_everything(figures, events, _budget()),
        best=best,
        uninformed=best_without(figures, tests),
        events=events,
        tests=tests,
        by_event=_by_event(figures, events, tests, best),
    )


def _gain(better: float, worse: float) -> float:
    return better - worse if better - worse > 1e-12 * abs(better) else 0.0


def _budget() -> Budget:
    return Budget(
        MAX_STEPS,
        InputError(
            "The value of information is not calculated: this model has too many combinations "
            "of outcomes."
        ),
    )


def _knowing_everything(figures: Figures, events: Events, budget: Budget) -> float:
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


def _by_event(
    figures: Figures, events: Events, tests: list[Appraisal], best: float
) -> list[tuple[str, float]]:
    tested = {test.position for test in tests}
    everything = [e for e in (*events.linked, *events.lone) if tested.isdisjoint(e.branches)]
    if sum(event.size for event in everything) * len(figures.gains) > MAX_STEPS_BY_EVENT:
        return []
    found = []
    for event in everything:
        informed = sum(
            chance * roll_back(replace(figures, probabilities=probabilities), mean).scores[0]
            for chance, probabilities in _once_known(figures, events, event)
        )
        found.append((event.name or path_name(figures.model, event.first), _gain(informed, best)))
    return sorted(found, key=lambda pair: (-pair[1], pair[0]))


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
