"""C4.5's error-based pruning, with subtree raising."""

import math
from typing import NamedTuple

import numpy as np

from treeweb.engine.compiling import allocating_kernel, inlined, kernel, routine
from treeweb.engine.splits.kernels.routing import route
from treeweb.engine.splits.kernels.structures import LEAF

CONFIDENCE = 0.25
_Z = 0.6744897501960817  # the normal deviate that is exceeded with that probability
# C4.5 takes the smaller tree when it is worse by no more than a tenth of an error.
_SLACK = 0.1
_ROWS_A_BATCH = 256


class RowLists(NamedTuple):
    """A linked list of rows at each leaf, ended by -1. Rows stay below a node that is pruned."""

    first: np.ndarray  # (nodes,)
    after: np.ndarray  # (rows,)


@routine
def _upper_errors(rows: float, errors: float) -> float:
    """Wilson's upper bound with a continuity correction, as a number of rows."""
    share = (errors + 0.5) / rows
    if share >= 1:
        return rows
    spread = math.sqrt(share * (1 - share) / rows + _Z**2 / (4 * rows**2))
    return rows * (share + _Z**2 / (2 * rows) + _Z * spread) / (1 + _Z**2 / rows)


@kernel
def expected_errors(sums: np.ndarray, weights: np.ndarray) -> float:
    """The upper confidence limit of a leaf's errors."""
    rows = most = 0.0
    for c in range(len(sums)):
        rows += sums[c] * weights[c]
        most = max(most, sums[c] * weights[c])
    errors = rows - most
    if rows == 0:
        return 0.0
    if errors >= 1:
        return _upper_errors(rows, errors)
    # Below one error, C4.5 interpolates from the exact binomial bound for none.
    with_none = rows * (1 - CONFIDENCE ** (1 / rows))
    return with_none + errors * (_upper_errors(rows, 1.0) - with_none)


@routine
def _rows_of_siblings(
    nodes: np.ndarray,
    index: int,
    largest: int,
    lists: RowLists,
    stack: np.ndarray,
    rows: np.ndarray,
) -> int:
    """Put in `rows` those below the node but not below its largest child, and count them."""
    stack[0], waiting, count = index, 1, 0
    while waiting:
        waiting -= 1
        node, row = nodes[stack[waiting]], lists.first[stack[waiting]]
        while row >= 0:
            rows[count], row = row, lists.after[row]
            count += 1
        for child in range(node["first_child"], node["first_child"] + node["branches"]):
            stack[waiting] = child
            waiting += child != largest
    return count


@inlined
def _list_row(lists: RowLists, leaf: int, row: int) -> None:
    lists.first[leaf], lists.after[row] = row, lists.first[leaf]


@allocating_kernel
def prune_pessimistically(
    tree: tuple[np.ndarray, ...],
    cells: np.ndarray,
    y: np.ndarray,
    row_weights: np.ndarray,
    frequencies: np.ndarray,
    leaves: np.ndarray,
    weights: np.ndarray,
) -> None:
    """Prune a FlatTree's arrays in place. `cells` is (columns, rows); the next four are (rows,).

    From the bottom up, a node stays, becomes a leaf or is replaced by its largest child, whichever
    has the fewest expected errors. Raising that child moves only the other children's rows, so
    only they are routed, and only the nodes on their paths are pruned again.
    """
    nodes, values, branches, cases, sums = tree
    lists = RowLists(np.full(len(nodes), -1, dtype=np.int32), np.empty_like(leaves))
    for row in range(len(y) - 1, -1, -1):
        _list_row(lists, leaves[row], row)
    parents, estimate = np.zeros(len(nodes), dtype=np.int32), np.zeros(len(nodes))
    rows, stack, reached = np.empty_like(leaves), np.empty_like(parents), np.empty_like(parents)
    raised_sums, touched = np.zeros_like(sums), np.zeros(len(nodes), dtype=np.bool_)
    visited = np.zeros_like(touched)
    pending = [(0, False)]
    while pending:
        index, children_done = pending.pop()
        node, visited[index] = nodes[index], True
        children = range(node["first_child"], node["first_child"] + node["branches"])
        if not children_done:
            estimate[index] = expected_errors(sums[index], weights)
            if node["kind"] != LEAF:
                pending.append((index, True))
                for child in children:
                    parents[child] = index
                    if not visited[child]:
                        pending.append((np.int64(child), False))  # type: ignore[arg-type]
            continue

        # The expected errors as a subtree, then with the largest child raised.
        as_tree, largest, most = 0.0, 0, -1
        for child in children:
            as_tree += estimate[child]
            if cases[child] > most:
                largest, most = child, cases[child]
        moved, count = rows[: _rows_of_siblings(nodes, index, largest, lists, stack, rows)], 0
        for start in range(0, len(moved), _ROWS_A_BATCH):
            batch = moved[start : start + _ROWS_A_BATCH].copy()
            route(nodes, values, branches, cells, largest, batch, leaves)
        for row in moved:
            leaf = leaves[row]
            raised_sums[leaf, y[row]] += row_weights[row]
            reached[count] = leaf
            count += not touched[leaf]
            touched[leaf] = True
        as_raised = estimate[largest]
        for leaf in reached[:count]:
            for c in range(sums.shape[1]):
                raised_sums[leaf, c] += sums[leaf, c]
            as_raised += expected_errors(raised_sums[leaf], weights) - estimate[leaf]
            touched[leaf] = False
            for c in range(sums.shape[1]):
                raised_sums[leaf, c] = 0

        if estimate[index] <= min(as_tree, as_raised) + _SLACK:
            node["kind"] = LEAF
        elif as_raised <= as_tree + _SLACK:
            for row in moved:
                at = leaves[row]
                _list_row(lists, at, row)
                while at != largest:
                    cases[at] += frequencies[row]
                    sums[at, y[row]] += row_weights[row]
                    visited[at], at = False, parents[at]
            nodes[index], lists.first[index] = nodes[largest], lists.first[largest]
            pending.append((index, False))
        else:
            estimate[index] = as_tree
