"""How events go together.

Where an event's probabilities differ between its nodes, they are read as conditional on the
outcomes above them, as after a test. Everything else is independent.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from treeweb.engine.decisions.information.events import Event, find_events, rounded, ways_to
from treeweb.engine.decisions.modelling.figures import Figures
from treeweb.engine.errors import InputError

MAX_WORLDS = 20_000
_FITTING_ROUNDS, _FITTING_STEPS = 200, 30_000

# (axis, outcome) of each linked event that has happened on the way to a node.
Context = frozenset[tuple[int, int]]
# The odds of an axis in a context.
Conditionals = dict[tuple[int, Context], Sequence[float]]


@dataclass(frozen=True)
class Events:
    """`joint` has an axis for each `linked` event. The `lone` ones are independent single nodes."""

    linked: list[Event]
    joint: np.ndarray
    lone: list[Event]


def join_events(figures: Figures) -> Events:
    """Raises InputError unless one distribution gives all the odds in the model."""
    events, doubts = find_events(figures)
    if doubts:
        raise doubts[0]
    linked = _linked(figures, events)
    in_joint = set(linked)
    joint = _fit(linked, _conditionals(figures, linked))
    return Events(linked, joint, [event for event in events if event not in in_joint])


def _linked(figures: Figures, events: list[Event]) -> list[Event]:
    """The events that occur more than once, or that another's probabilities may depend on."""
    above = ways_to(figures.model, (p for e in events if e.varies for p in e.branches))
    linked = [event for event in events if len(event.branches) > 1 or event.first in above]
    if math.prod(event.size for event in linked) > MAX_WORLDS:
        raise InputError(
            "The value of information is not calculated: the events that occur at several nodes "
            "have more than %(limit)s combinations of outcomes.",
            limit=MAX_WORLDS,
        )
    return linked


def contexts(figures: Figures, linked: list[Event]) -> list[Context]:
    happened = {
        branch: (axis, outcome)
        for axis, event in enumerate(linked)
        for branches in event.branches.values()
        for outcome, branch in enumerate(branches)
    }
    found: list[Context] = []
    for position, parent in enumerate(figures.model.parents):
        context = found[parent] if position else frozenset()
        found.append(context | {happened[position]} if position in happened else context)
    return found


def given(joint: np.ndarray, context: Context) -> np.ndarray:
    """A view of the worlds in which the context holds, with every axis kept."""
    index = [slice(None)] * joint.ndim
    for axis, outcome in context:
        index[axis] = slice(outcome, outcome + 1)
    return joint[tuple(index)]


def odds(worlds: np.ndarray, axis: int) -> np.ndarray:
    """The probabilities of one event's outcomes among these worlds; zeros if there are none."""
    sums = worlds.sum(axis=tuple(other for other in range(worlds.ndim) if other != axis))
    return sums / (sums.sum() or 1.0)


def impose(joint: np.ndarray, axis: int, context: Context, chances: Sequence[float]) -> None:
    """Give an event these odds in a context, in place, and change as little else as can be."""
    worlds = np.moveaxis(given(joint, context), axis, -1)
    now = odds(worlds, worlds.ndim - 1)
    # An outcome that was impossible goes with the other events as all outcomes did together.
    shape = np.repeat(worlds.sum(axis=-1, keepdims=True), len(now), axis=-1)
    worlds[...] = np.divide(worlds, now, out=shape, where=now > 0) * chances


def _contradiction(events: Iterable[Event]) -> InputError:
    return InputError(
        "The value of information is not calculated: the probabilities of “%(name)s” contradict "
        "each other. After a test, they must average out to those before it. If these are "
        "separate events, give their chance nodes different names.",
        name=min(event.name for event in events),
    )


def _conditionals(figures: Figures, linked: list[Event]) -> Conditionals:
    context_of = contexts(figures, linked)
    conditionals: Conditionals = {}
    for axis, event in enumerate(linked):
        for position, chances in event.chances.items():
            known = conditionals.setdefault((axis, context_of[position]), chances)
            if rounded(known) != rounded(chances):
                raise _contradiction([event])
    return conditionals


def _fit(linked: list[Event], conditionals: Conditionals) -> np.ndarray:
    """Iterative proportional fitting: the joint with these odds that assumes least besides."""
    varying = {event for event in linked if event.varies}
    joint = np.ones(())
    for event in linked:
        start = [1 / event.size] * event.size if event in varying else event.chances[event.first]
        joint = np.multiply.outer(joint, start)
    if not varying:
        return joint

    # Odds after a test are typed rounded. Fitting the unconditional ones last keeps those exact.
    stated = sorted(
        conditionals, key=lambda k: (-len(k[1]), linked[k[0]] in varying, k[0], sorted(k[1]))
    )
    for _ in range(min(_FITTING_ROUNDS, 3 + _FITTING_STEPS // len(stated))):
        before = joint.copy()
        for axis, context in stated:
            impose(joint, axis, context, conditionals[axis, context])
        if np.abs(joint - before).max() < 1e-14:
            break
    missed = {
        linked[axis]
        for (axis, context), chances in conditionals.items()
        if not _is_close(odds(given(joint, context), axis), np.array(chances))
    }
    if missed:
        raise _contradiction(missed & varying or varying)
    return joint


def _is_close(fitted: np.ndarray, stated: np.ndarray) -> bool:
    """Within what rounding to two decimals explains, and less for rare outcomes."""
    slack = np.minimum(0.01, 0.15 * np.minimum(stated, 1 - stated) + 1e-9)
    return bool((np.abs(fitted - stated) <= slack).all())
