"""Which part of a model a picture shows."""

from collections import deque
from collections.abc import Collection
from dataclasses import dataclass
from itertools import pairwise

from treeweb.engine.decisions.modelling.model import Model
from treeweb.engine.traversal import depth_first

# However many nodes are opened by hand.
MAX_SHOWN = 1_500


@dataclass(frozen=True)
class Outline:
    """`branches` has the children drawn for each node drawn, depth first from the top node."""

    model: Model
    branches: dict[int, list[int]]

    @property
    def top(self) -> int:
        return next(iter(self.branches))

    def left_out(self, position: int) -> int:
        return len(self.model.children[position]) - len(self.branches[position])


def window(siblings: list[int], around: int | None, size: int) -> list[int]:
    """The page of the siblings that holds this one, or else the first page."""
    start = siblings.index(around) // size * size if around in siblings else 0
    return siblings[start : start + size]


def outline(
    model: Model,
    selected: int = 0,
    *,
    top: int | None = None,
    folded: Collection[int] = (),
    opened: Collection[int] = (),
    max_ends: int = 60,
    max_depth: int = 12,
    max_branches: int = 40,
) -> Outline:
    """Unfold level by level while there is room. The way to the selected node is always open."""
    path = model.path(selected)
    if top is None:
        top = path[max(0, len(path) - 2) // max_depth * max_depth]
    onwards = dict(pairwise(path))
    shown: dict[int, list[int]] = {}
    pending, ends, count = deque([(top, 0)]), 1, 1
    while pending:
        position, depth = pending.popleft()
        below = window(model.children[position], onwards.get(position), max_branches)
        has_room = depth < max_depth and ends + len(below) - 1 <= max_ends
        is_wanted = position not in folded and (has_room or position in opened)
        is_open = position in onwards or (is_wanted and count + len(below) <= MAX_SHOWN)
        shown[position] = below if is_open else []
        pending.extend((child, depth + 1) for child in shown[position])
        ends += max(0, len(shown[position]) - 1)
        count += len(shown[position])
    return Outline(model, {p: shown[p] for p in depth_first(top, shown.__getitem__)})
