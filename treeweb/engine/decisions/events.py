"""Which chance nodes are one event in the world, and how those events go together.

Chance nodes with the same name and outcomes are one event, unless one follows the other; for nodes
without a name, see `_implied_names`. Where an event's probabilities differ between its nodes, they
are read as conditional on the outcomes above them, as after a test. If no joint distribution gives
them all, as when a decision changes the odds, the nodes that differ are separate events. Everything
else is independent.
"""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import chain

import numpy as np

from treeweb.engine.decisions.figures import Figures
from treeweb.engine.errors import InputError
from treeweb.engine.tables.values import spelling_key

MAX_WORLDS = 20_000
_FITTING_ROUNDS, _FITTING_STEPS = 200, 30_000

# (axis, outcome) of each linked event that has happened on the way to a node.
_Context = frozenset[tuple[int, int]]


@dataclass(frozen=True, eq=False)
class Event:
    """`branches[node][k]` is the node's branch for outcome k, and `chances[node][k]` its odds."""

    name: str
    branches: dict[int, list[int]]
    chances: dict[int, tuple[float, ...]]

    @property
    def first(self) -> int:
        return next(iter(self.branches))

    @property
    def size(self) -> int:
        return len(self.branches[self.first])

    @property
    def varies(self) -> bool:
        return len({_rounded(chances) for chances in self.chances.values()}) > 1


@dataclass(frozen=True)
class Events:
    """`joint` has an axis for each `linked` event. The `lone` ones are independent single nodes.

    `separated` names the events whose nodes could not all be one.
    """

    linked: list[Event]
    joint: np.ndarray
    lone: list[Event]
    separated: list[str]


def find_events(figures: Figures) -> Events:
    events = events_by_name(figures)
    separated: list[str] = []
    while True:
        linked = _linked(figures, events)
        conditionals, at_fault = _conditionals(figures, linked)
        if not at_fault:
            joint, at_fault = _fit(linked, conditionals)
        if not at_fault:
            in_joint = set(linked)
            return Events(linked, joint, [e for e in events if e not in in_joint], separated)
        separated += [event.name for event in linked if event in at_fault]
        events = [part for e in events for part in (_separate(e) if e in at_fault else [e])]


def _rounded(chances: tuple[float, ...]) -> tuple[float, ...]:
    return tuple(round(chance, 9) for chance in chances)


def _implied_names(figures: Figures) -> dict[int, str]:
    """Names for the unnamed chance nodes that list the same outcomes and are plainly one event.

    They all are if every branch into them meets the same odds, as in a payoff table. Otherwise
    those after branches of one label are, such as each "Drill".
    """
    model = figures.model
    alike: dict[frozenset[str], dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    odds_at = {}
    for position, node in enumerate(model.nodes):
        if node.kind == "chance" and not node.name:
            below = model.children[position]
            labels = [spelling_key(model.nodes[child].label) for child in below]
            chances = _rounded(tuple(figures.probabilities[child] for child in below))
            odds_at[position] = frozenset(zip(labels, chances, strict=True))
            if all(labels):
                alike[frozenset(labels)][spelling_key(node.label)].append(position)
    names: dict[int, str] = {}
    for by_label in alike.values():
        groups = list(by_label.values())
        is_one = len({frozenset(odds_at[p] for p in group) for group in groups}) == 1
        for group in [list(chain(*groups))] if is_one else groups:
            named_by = model.children[group[0]] if is_one else group[:1]
            if len(group) > 1:
                names |= dict.fromkeys(group, " / ".join(model.nodes[p].label for p in named_by))
    return names


def events_by_name(figures: Figures) -> list[Event]:
    """Before it is checked that their probabilities fit together."""
    model, implied = figures.model, _implied_names(figures)
    events: dict[object, Event] = {}
    on_path: Counter[object] = Counter()
    # A node to enter, or the key of the event whose subtree has just been left.
    pending: list[int | tuple[object, ...]] = [0]
    while pending:
        position = pending.pop()
        if not isinstance(position, int):
            on_path[position] -= 1
            continue
        node, children = model.nodes[position], model.children[position]
        if node.kind == "chance" and len(children) > 1:
            labels = {child: spelling_key(model.nodes[child].label) for child in children}
            branches = sorted(children, key=labels.__getitem__)
            name = node.name or implied.get(position, "")
            key = (spelling_key(name) or position, *sorted(labels.values()))
            event = events.setdefault((key, on_path[key]), Event(name, {}, {}))
            event.branches[position] = branches
            event.chances[position] = tuple(figures.probabilities[child] for child in branches)
            on_path[key] += 1
            pending.append(key)
        pending.extend(c for c in reversed(children) if figures.probabilities[c] > 0)
    return list(events.values())


def _separate(event: Event) -> list[Event]:
    parts: dict[tuple[float, ...], Event] = defaultdict(lambda: Event(event.name, {}, {}))
    for position, chances in event.chances.items():
        part = parts[_rounded(chances)]
        part.branches[position], part.chances[position] = event.branches[position], chances
    return list(parts.values())


def above_varying(figures: Figures, events: list[Event]) -> set[int]:
    """The nodes that lie above a node of an event whose probabilities vary."""
    above: set[int] = set()
    for position in (p for event in events if event.varies for p in event.branches):
        while (position := figures.model.parents[position]) >= 0 and position not in above:
            above.add(position)
    return above


def _linked(figures: Figures, events: list[Event]) -> list[Event]:
    """The events that occur more than once, or that another's probabilities may depend on."""
    above = above_varying(figures, events)
    linked = [event for event in events if len(event.branches) > 1 or event.first in above]
    if math.prod(event.size for event in linked) > MAX_WORLDS:
        raise InputError(
            "The value of information is not calculated: the events that occur at several nodes "
            "have more than %(limit)s combinations of outcomes.",
            limit=MAX_WORLDS,
        )
    return linked


def contexts(figures: Figures, linked: list[Event]) -> list[_Context]:
    happened = {
        branch: (axis, outcome)
        for axis, event in enumerate(linked)
        for branches in event.branches.values()
        for outcome, branch in enumerate(branches)
    }
    found: list[_Context] = []
    for position, parent in enumerate(figures.model.parents):
        context = found[parent] if position else frozenset()
        found.append(context | {happened[position]} if position in happened else context)
    return found


def given(joint: np.ndarray, context: _Context) -> np.ndarray:
    """A view of the worlds in which the context holds, with every axis kept."""
    index = [slice(None)] * joint.ndim
    for axis, outcome in context:
        index[axis] = slice(outcome, outcome + 1)
    return joint[tuple(index)]


def odds(worlds: np.ndarray, axis: int) -> np.ndarray:
    """The probabilities of one event's outcomes among these worlds; zeros if there are none."""
    sums = worlds.sum(axis=tuple(other for other in range(worlds.ndim) if other != axis))
    return sums / (sums.sum() or 1.0)


def _conditionals(
    figures: Figures, linked: list[Event]
) -> tuple[dict[tuple[int, _Context], tuple[float, ...]], set[Event]]:
    """The stated odds by (axis, context), and the events that state two for one context."""
    context_of = contexts(figures, linked)
    conditionals: dict[tuple[int, _Context], tuple[float, ...]] = {}
    contradicted = set()
    for axis, event in enumerate(linked):
        for position, chances in event.chances.items():
            known = conditionals.setdefault((axis, context_of[position]), chances)
            if _rounded(known) != _rounded(chances):
                contradicted.add(event)
    return conditionals, contradicted


def _fit(
    linked: list[Event], conditionals: dict[tuple[int, _Context], tuple[float, ...]]
) -> tuple[np.ndarray, set[Event]]:
    """Iterative proportional fitting: the joint with these odds that assumes least besides."""
    varying = {event for event in linked if event.varies}
    joint = np.ones(())
    for event in linked:
        start = [1 / event.size] * event.size if event in varying else event.chances[event.first]
        joint = np.multiply.outer(joint, start)
    if not varying:
        return joint, set()

    # Odds after a test are typed rounded. Fitting the unconditional ones last keeps those exact.
    stated = [
        (axis, given(joint, context), np.array(conditionals[axis, context]))
        for axis, context in sorted(
            conditionals, key=lambda k: (-len(k[1]), linked[k[0]] in varying)
        )
    ]
    for _ in range(min(_FITTING_ROUNDS, 3 + _FITTING_STEPS // len(stated))):
        before = joint.copy()
        for axis, worlds, chances in stated:
            now = odds(worlds, axis)
            factors = np.divide(chances, now, out=np.ones_like(now), where=now > 0)
            np.moveaxis(worlds, axis, -1)[...] *= factors
        if np.abs(joint - before).max() < 1e-14:
            break
    missed = {
        linked[axis]
        for axis, worlds, chances in stated
        if (np.abs(odds(worlds, axis) - chances) > _slack(chances)).any()
    }
    return joint, (missed & varying or varying) if missed else set()


def _slack(chances: np.ndarray) -> np.ndarray:
    """What rounding to two decimals explains, and less for rare outcomes."""
    return np.minimum(0.01, 0.15 * np.minimum(chances, 1 - chances) + 1e-9)
