"""Send rows down a flat tree."""

import numpy as np

from treeweb.engine.compiling import inlined, kernel
from treeweb.engine.splits.kernels.layout import CUT, LEAF, MANY_CUTS

# In place of a label's index, for a label that the tree's column did not have.
UNSEEN = np.inf


@inlined
def branch_of(node: np.void, value: float, values: np.ndarray, branches: np.ndarray) -> int:
    if not value < UNSEEN:
        return node["unseen_branch"] if value == UNSEEN else node["blank_branch"]
    if node["kind"] == CUT:
        return np.int32(value >= node["cut"])  # type: ignore[return-value]
    low, high = node["group_start"], node["group_stop"]
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if values[middle] <= value else (low, middle)
    if node["kind"] == MANY_CUTS:
        return low - node["group_start"]
    if low > node["group_start"] and values[low - 1] == value:
        return branches[low - 1]
    return node["unseen_branch"]


@kernel
def route(
    nodes: np.ndarray,
    values: np.ndarray,
    branches: np.ndarray,
    cells: np.ndarray,
    leaves: np.ndarray,
) -> None:
    """Move each row from the node in `leaves` down to its leaf. `cells` is (columns, rows)."""
    # Several rows descend in turn, so that one's wait for memory overlaps the others' work.
    for first in range(0, len(leaves), 16):
        moving = True
        while moving:
            moving = False
            for row in range(first, min(first + 16, len(leaves))):
                node = nodes[np.uint64(leaves[row])]
                if node["kind"] != LEAF:
                    value = cells[np.uint64(node["column"]), np.uint64(row)]
                    leaves[row] = node["first_child"] + branch_of(node, value, values, branches)
                    moving = True


@kernel
def add_up(parents: np.ndarray, counts: np.ndarray) -> None:
    """Add every node's counts to those of all nodes above it."""
    for node in range(len(parents) - 1, 0, -1):
        for c in range(counts.shape[1]):
            counts[parents[node], c] += counts[node, c]
