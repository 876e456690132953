"""Which branch a row takes, and so which leaf of a flat tree it reaches.

`cells` is (columns, rows): numbers, or indexes of labels, with NaN for a blank.
"""

import numpy as np

from treeweb.engine.compiling import allocating_kernel, inlined, kernel
from treeweb.engine.splits.kernels.structures import CUT, LEAF

# In place of a label's index, for a label that the tree's column did not have.
UNSEEN = np.inf


@inlined
def _branch_of(node: np.void, value: float, values: np.ndarray, branches: np.ndarray) -> int:
    if not value < UNSEEN:
        return node["unseen_branch"] if value == UNSEEN else node["blank_branch"]
    start, below, size = node["values_start"], 0, node["values_stop"] - node["values_start"]
    if size == 1 and node["kind"] == CUT:
        return int(values[np.uint64(start)] <= value)
    # Count the node's split values that are not above this one, by bisection.
    while size:
        half = (size + 1) >> 1
        below += half * (values[np.uint64(start + below + half - 1)] <= value)
        size -= half
    if node["kind"] == CUT:
        return below
    if below and values[start + below - 1] == value:
        return branches[start + below - 1]
    return node["unseen_branch"]


@kernel
def route(
    nodes: np.ndarray,
    values: np.ndarray,
    branches: np.ndarray,
    cells: np.ndarray,
    top: int,
    rows: np.ndarray,
    leaves: np.ndarray,
) -> None:
    """Set `leaves[row]` for each of these rows, from node `top` down. `rows` is overwritten.

    All rows that are still moving take one step a round, so that their waits for memory overlap.
    """
    for row in rows:
        leaves[np.uint64(row)] = top
    moving = len(rows) if nodes[top]["kind"] != LEAF else 0
    while moving:
        kept = 0
        for place in range(moving):
            row = np.uint64(rows[place])
            node = nodes[np.uint64(leaves[row])]
            value = cells[np.uint64(node["column"]), row]
            child = node["first_child"] + _branch_of(node, value, values, branches)
            leaves[row], rows[np.uint64(kept)] = child, row
            kept += nodes[np.uint64(child)]["kind"] != LEAF
        moving = kept


@kernel
def add_up(parents: np.ndarray, sums: np.ndarray) -> None:
    """Add every node's sums, (nodes, any number), to those of all nodes above it."""
    for node in range(len(parents) - 1, 0, -1):
        for c in range(sums.shape[1] if parents[node] >= 0 else 0):
            sums[parents[node], c] += sums[node, c]


@allocating_kernel
def find_quantiles(
    parents: np.ndarray,
    ends: np.ndarray,
    values: np.ndarray,
    weights: np.ndarray,
    marks: np.ndarray,
    found: np.ndarray,
) -> None:
    """Set `found[node, i]` to the value at which the node's weight reaches `marks[node, i]`.

    The rows come in rising order of value, and `ends` has the lowest node of each.
    """
    reached, passed = np.zeros(len(parents)), np.zeros(len(parents), dtype=np.int64)
    next_mark = marks[:, 0].copy()
    for row in range(len(ends)):
        node, weight = ends[row], weights[row]
        while node >= 0:
            at = np.uint64(node)
            reached[at] += weight
            while reached[at] >= next_mark[at]:
                found[at, passed[at]] = values[row]
                passed[at] += 1
                next_mark[at] = marks[at, passed[at]] if passed[at] < marks.shape[1] else np.inf
            node = parents[at]
