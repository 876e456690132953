"""What to watch while editing: the rare class, and nodes that set-aside rows do not bear out."""

import math

from treeweb.engine.trees.tree import Node, Tree

FEWEST_ROWS = 5
SMALLEST_GAP = 0.05
# One node in a hundred is marked by chance; one in twenty of those whose class would change.
Z_ANY_GAP = 2.576
Z_OTHER_CLASS = 1.645


def rarer_class(tree: Tree) -> int | None:
    """Of two classes, the one that analysts usually look for."""
    counts = tree.root.counts
    return int(counts[1] <= counts[0]) if len(counts) == 2 else None


def aside_share(node: Node) -> float:
    """The share of the node's set-aside rows that have its class."""
    return node.aside[node.label] / sum(node.aside) if any(node.aside) else 0.0


def disagrees(node: Node, design_effect: float = 1) -> bool:
    """Whether the node's class is more or less common in set-aside rows than chance explains."""
    tested = sum(node.aside)
    if tested < FEWEST_ROWS or not node.rows:
        return False
    gap = node.confidence - aside_share(node)
    if abs(gap) < SMALLEST_GAP:
        return False
    pooled = (node.counts[node.label] + node.aside[node.label]) / (node.rows + tested)
    z = gap / math.sqrt(design_effect * pooled * (1 - pooled) * (1 / node.rows + 1 / tested))
    overtaken = node.counts[node.label] == max(node.counts) and node.aside[node.label] < max(
        node.aside
    )
    return abs(z) > Z_ANY_GAP or (overtaken and z > Z_OTHER_CLASS)
