"""The folds and the direction that show most of a tree in a given room."""

import heapq
from collections.abc import Collection
from typing import NamedTuple

from treeweb.engine.exports.tree_arrangement import Arrangement, Deck
from treeweb.engine.trees.tree import Tree

# In points of the picture: what the studio shows on a laptop's screen, at a size that can be read.
SCREEN = 1180, 740


class Fit(NamedTuple):
    folded: frozenset[int]
    sideways: bool


def fit_tree(
    tree: Tree,
    width: float,
    height: float,
    root: int | None = None,
    hidden: Collection[int] = (),
    sideways: bool | None = None,
) -> Fit:
    """Nodes open while there is room, first those whose branches explain most.

    The top node is open even if it does not fit, and the room then grows to hold it. Unless
    `sideways` is given, the tree is upright where that shows as much. Everything below a folded
    node is folded too.
    """
    deck = Deck(tree)
    top = tree.root.id if root is None else root
    gains = _gains_below(tree, top)
    found = [
        _filled(deck, top, gains, hidden, direction, width, height)
        for direction in ((False, True) if sideways is None else (sideways,))
    ]
    folded, best = max(found, key=lambda each: (_zoom(each[1], width, height), len(each[1].cards)))
    return Fit(folded, best.sideways)


def suits_sideways(tree: Tree, top: int, folded: Collection[int], hidden: Collection[int]) -> bool:
    """Whether these cards, all on one screen, are larger from left to right than upright."""
    deck = Deck(tree)

    def zoom(sideways: bool) -> float:
        arranged = deck.arranged(top, folded, hidden, sideways)
        width, height = arranged.least_size()
        return min(SCREEN[0] / width, SCREEN[1] / height, 1)

    return zoom(True) > zoom(False)


def _gains_below(tree: Tree, top: int) -> dict[int, float]:
    """For each node that splits, the fall in impurity from it to its leaves."""
    nodes = tree.subtree(top)
    own = dict(zip((node.id for node in nodes), tree.target.impurity(nodes).tolist(), strict=True))
    left: dict[int, float] = {}
    for node in reversed(nodes):
        left[node.id] = sum(left[c] for c in node.children) if node.split else own[node.id]
    return {node.id: own[node.id] - left[node.id] for node in nodes if node.split}


def _filled(
    deck: Deck,
    top: int,
    gains: dict[int, float],
    hidden: Collection[int],
    sideways: bool,
    width: float,
    height: float,
) -> tuple[frozenset[int], Arrangement]:
    folded = set(gains)
    best = deck.arranged(top, folded, hidden, sideways)
    waiting = [(0.0, top)] if gains else []
    while waiting:
        _gain, node_id = heapq.heappop(waiting)
        folded.remove(node_id)
        opened = deck.arranged(top, folded, hidden, sideways)
        least_width, least_height = opened.least_size()
        could_fit = least_width <= width and least_height <= height
        if node_id != top and not (could_fit and _zoom(opened, width, height) == 1):
            folded.add(node_id)
            continue
        best = opened
        width, height = max(width, best.layout.width), max(height, best.layout.height)
        for child in deck.tree.by_id[node_id].children:
            if child in gains and child not in hidden:
                heapq.heappush(waiting, (-gains[child], child))
    return frozenset(folded), best


def _zoom(arranged: Arrangement, width: float, height: float) -> float:
    """The scale at which it fits the room; 1 if it does as it is."""
    return min(width / arranged.layout.width, height / arranged.layout.height, 1)
