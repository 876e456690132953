"""Keeping an event's probabilities consistent while one of them is varied."""

from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress

import numpy as np

from treeweb.engine.decisions.information.events import find_events, rounded
from treeweb.engine.decisions.information.joint import (
    Context,
    contexts,
    given,
    impose,
    join_events,
    odds,
)
from treeweb.engine.decisions.modelling.figures import Figures
from treeweb.engine.errors import InputError

# Chance nodes that must have the same odds, each with its branches in the same order of outcomes.
Twins = dict[int, list[int]]


class Coupling:
    """The nodes of an event that have the same odds move as one. Where odds are conditional, as
    after a test, the odds at the other nodes follow by Bayes' rule."""

    def __init__(self, figures: Figures) -> None:
        self._before = figures.probabilities
        self._joint = np.ones(())
        self._conditional: dict[tuple[int, Context], Twins] = defaultdict(dict)
        events, _doubts = find_events(figures)
        # Odds that contradict each other have no joint distribution to keep.
        with suppress(InputError):
            if any(event.varies for event in events):
                self._link(figures)
        self.twins = {p: twins for twins in self._conditional.values() for p in twins}
        self._varying = {p for event in events if event.varies for p in event.branches}
        for event in (event for event in events if event.first not in self.twins):
            by_odds: dict[tuple[float, ...], Twins] = defaultdict(dict)
            for position, branches in event.branches.items():
                self.twins[position] = by_odds[rounded(event.chances[position])]
                self.twins[position][position] = branches

    def _link(self, figures: Figures) -> None:
        events = join_events(figures)
        self._joint, context_of = events.joint, contexts(figures, events.linked)
        for axis, event in enumerate(events.linked):
            for position, branches in event.branches.items():
                context = context_of[position] if event.varies else frozenset()
                self._conditional[axis, context][position] = branches

    def varies(self, position: int) -> bool:
        """Whether the node's event has other odds elsewhere."""
        return position in self._varying

    def follow(self, probabilities: list[float], moved: Collection[int]) -> None:
        """Bring the other chance nodes into line with those that have `moved`, in place."""
        settled = set(moved)
        for position in moved:
            twins = self.twins.get(position, {})
            for twin in twins.keys() - settled:
                for branch, source in zip(twins[twin], twins[position], strict=True):
                    probabilities[branch] = probabilities[source]
                settled.add(twin)
        changed = [key for key, twins in self._conditional.items() if settled.issuperset(twins)]
        if not changed:
            return
        joint = self._joint.copy()
        for key in sorted(changed, key=lambda key: (-len(key[1]), key[0])):
            branches = next(iter(self._conditional[key].values()))
            impose(joint, *key, [probabilities[branch] for branch in branches])
        for key in self._conditional.keys() - changed:
            self._update(probabilities, joint, *key)

    def _update(
        self, probabilities: list[float], joint: np.ndarray, axis: int, context: Context
    ) -> None:
        now = odds(given(joint, context), axis)
        if not now.any():
            return
        # The typed odds may be rounded, so they are shifted and not replaced.
        shift = now - odds(given(self._joint, context), axis)
        twins = list(self._conditional[axis, context].values())
        chances = np.array([self._before[branch] for branch in twins[0]]) + shift
        chances[chances < 1e-14] = 0
        shares = (chances / chances.sum()).tolist()
        for branches in twins:
            for branch, share in zip(branches, shares, strict=True):
                probabilities[branch] = share
