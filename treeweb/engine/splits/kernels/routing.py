"""Send rows down a flat tree."""

import numpy as np

from treeweb.engine.compiling import inlined, kernel
from treeweb.engine.splits.kernels.layout import CUT, LEAF, MANY_CUTS, Cells

# In place of a label's index, for a label that the tree's column did not have.
UNSEEN = np.inf


@inlined
def _value(cells: Cells, column: np.uint64, row: np.uint64) -> float:
    if not cells.in_codes[column]:
        return cells.numbers[column, row]
    code = cells.codes[column, row]
    return np.nan if code < 0 else float(code)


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


@inlined
def send_down(
    nodes: np.ndarray,
    values: np.ndarray,
    branches: np.ndarray,
    cells: Cells,
    top: int,
    rows: np.ndarray,
    leaves: np.ndarray,
    moving: np.ndarray,
) -> None:
    """Note in `leaves` where these rows end if they start at node `top`.

    All rows still `moving` take one step a round, so that their waits for memory overlap.
    """
    for i in range(len(rows)):
        leaves[np.uint64(rows[i])], moving[i] = top, rows[i]
    count = len(rows) if nodes[top]["kind"] != LEAF else 0
    while count:
        kept = 0
        for place in range(count):
            row = np.uint64(moving[place])
            node = nodes[np.uint64(leaves[row])]
            value = _value(cells, np.uint64(node["column"]), row)
            child = node["first_child"] + branch_of(node, value, values, branches)
            leaves[row], moving[np.uint64(kept)] = child, row
            kept += nodes[np.uint64(child)]["kind"] != LEAF
        count = kept


@kernel
def route(
    nodes: np.ndarray,
    values: np.ndarray,
    branches: np.ndarray,
    cells: Cells,
    leaves: np.ndarray,
    moving: np.ndarray,
) -> None:
    """Move each row from the root down to its place in `leaves`."""
    for i in range(len(leaves)):
        moving[i] = i
    send_down(nodes, values, branches, cells, 0, moving[: len(leaves)], leaves, moving)


@kernel
def add_up(parents: np.ndarray, counts: np.ndarray) -> None:
    """Add every node's counts to those of all nodes above it."""
    for node in range(len(parents) - 1, 0, -1):
        for c in range(counts.shape[1]):
            counts[parents[node], c] += counts[node, c]
