"""C4.5's error-based pruning, with subtree raising."""

import math

import numpy as np

from treeweb.engine.compiling import allocating_kernel, kernel, routine
from treeweb.engine.splits.kernels.layout import LEAF
from treeweb.engine.splits.kernels.routing import branch_of

CONFIDENCE = 0.25
_Z = 0.6744897501960817  # the normal deviate that is exceeded with that probability
# C4.5 takes the smaller tree when it is worse by no more than a tenth of an error.
_SLACK = 0.1


@routine
def _upper_errors(rows: float, errors: float) -> float:
    share = (errors + 0.5) / rows
    if share >= 1:
        return rows
    spread = math.sqrt(share * (1 - share) / rows + _Z**2 / (4 * rows**2))
    return rows * (share + _Z**2 / (2 * rows) + _Z * spread) / (1 + _Z**2 / rows)


@kernel
def expected_errors(counts: np.ndarray, weights: np.ndarray) -> float:
    """The upper confidence limit of a leaf's errors."""
    rows = most = 0.0
    for c in range(len(counts)):
        rows += counts[c] * weights[c]
        most = max(most, counts[c] * weights[c])
    errors = rows - most
    if rows == 0:
        return 0.0
    if errors >= 1:
        return _upper_errors(rows, errors)
    with_none = rows * (1 - CONFIDENCE ** (1 / rows))
    return with_none + errors * (_upper_errors(rows, 1.0) - with_none)


@allocating_kernel
def prune_pessimistically(
    nodes: np.ndarray,
    counts: np.ndarray,
    values: np.ndarray,
    branches: np.ndarray,
    cells: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
) -> None:
    """Prune `nodes` in place, and recount what raising moves. `cells` is (columns, rows)."""
    rows, spare = np.arange(len(y)), np.empty(len(y), dtype=np.int64)
    child_of, estimate = np.empty(len(y), dtype=np.int64), np.zeros(len(nodes))
    tally, touched = np.zeros_like(counts), np.zeros(len(nodes), dtype=np.bool_)
    fill = np.zeros(len(nodes), dtype=np.int64)
    pending = [(0, 0, len(y), False)]
    while pending:
        index, start, stop, children_done = pending.pop()
        node = nodes[index]
        children = range(node["first_child"], node["first_child"] + node["branches"])
        if not children_done:
            for c in range(counts.shape[1]):
                counts[index, c] = 0
            for row in rows[start:stop]:
                counts[index, y[row]] += 1
            estimate[index] = expected_errors(counts[index], weights)
            if node["kind"] == LEAF:
                continue
            pending.append((index, start, stop, True))
            for child in children:
                fill[child] = 0
            for row in rows[start:stop]:
                branch = branch_of(node, cells[node["column"], row], values, branches)
                child_of[row] = node["first_child"] + branch
                fill[child_of[row]] += 1
            at = start
            for child in children:
                pending.append((np.int64(child), at, at + fill[child], False))  # type: ignore[arg-type]
                at, fill[child] = at + fill[child], at
            for row in rows[start:stop]:
                spare[fill[child_of[row]]] = row
                fill[child_of[row]] += 1
            for i in range(start, stop):
                rows[i] = spare[i]
            continue

        as_tree, largest, most = 0.0, 0, -1
        for child in children:
            as_tree += estimate[child]
            if counts[child].sum() > most:
                largest, most = child, counts[child].sum()
        # Try the largest branch in this node's place, on all of this node's rows.
        reached = 0
        for row in rows[start:stop]:
            at = largest
            while nodes[at]["kind"] != LEAF:
                value = cells[nodes[at]["column"], row]
                at = nodes[at]["first_child"] + branch_of(nodes[at], value, values, branches)
            tally[at, y[row]] += 1
            if not touched[at]:
                touched[at], spare[reached] = True, at
                reached += 1
        as_raised = 0.0
        for at in spare[:reached]:
            as_raised += expected_errors(tally[at], weights)
            touched[at] = False
            for c in range(counts.shape[1]):
                tally[at, c] = 0

        if estimate[index] <= min(as_tree, as_raised) + _SLACK:
            node["kind"] = LEAF
        elif as_raised <= as_tree + _SLACK:
            nodes[index] = nodes[largest]
            pending.append((index, start, stop, False))
        else:
            estimate[index] = as_tree
