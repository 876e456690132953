"""The best split of values that have no order. A blank counts as one more value.

Each search returns the impurity of its split. Two groups are left in `histogram.branch`.
"""

import numpy as np

from treeweb.engine.compiling import inlined, routine
from treeweb.engine.splits.kernels.criterion import NodeSums, clear, impurity, split_impurity
from treeweb.engine.splits.kernels.histogram import sort_by_share
from treeweb.engine.splits.kernels.structures import FIRST, Histogram

# With more than two classes, every grouping is tried up to this many values. Beyond that, the
# values are ordered by each of the largest classes, and the best grouping is then improved.
_EXHAUSTIVE = 8
_LARGEST_CLASSES = 8
_IMPROVING_ROUNDS = 3


@inlined
def _move(histogram: Histogram, i: int, sign: int, node: NodeSums) -> int:
    """Move bin i to the left (1) or back (-1). Returns the change in cases on the left."""
    for c in range(len(node.left)):
        node.left[c] += sign * histogram.sums[i, c]
    return sign * histogram.cases[i]


@inlined
def _current_impurity(left_cases: int, node: NodeSums, min_leaf: int) -> float:
    """The impurity of the split being tried; infinite if a side has too few cases."""
    if min(left_cases, node.cases - left_cases) < min_leaf:
        return np.inf
    return split_impurity(node.left, node.left, node)


@inlined
def _best_in_order(
    histogram: Histogram, bins: int, node: NodeSums, min_leaf: int, best: float
) -> float:
    """Cut the sorted bins in two, if that beats `best`. Exact for two classes or a number."""
    key, order = histogram.key, histogram.order
    clear(node.left, node)
    left, last_left = 0, -1
    # Values of equal share are parted only where nothing else can be.
    all_alike = key[order[0]] == key[order[bins - 1]]
    for i in range(bins - 1):
        left += _move(histogram, order[i], 1, node)
        if all_alike or key[order[i]] < key[order[i + 1]]:
            found = _current_impurity(left, node, min_leaf)
            if found < best - node.tie:
                best, last_left = found, i
    for i in range(bins if last_left >= 0 else 0):
        histogram.branch[order[i]] = i > last_left
    return best


@inlined
def _best_subset(histogram: Histogram, bins: int, node: NodeSums, min_leaf: int) -> float:
    clear(node.left, node)
    best, best_members, left = np.inf, 0, 0
    for step in range(1, 1 << (bins - 1)):
        # In Gray code order, one bin moves at each step.
        members, moved = step ^ (step >> 1), 0
        while not step >> moved & 1:
            moved += 1
        left += _move(histogram, moved, 1 if members >> moved & 1 else -1, node)
        found = _current_impurity(left, node, min_leaf)
        if found < best - node.tie:
            best, best_members = found, members
    for i in range(bins):
        histogram.branch[i] = 1 - (best_members >> i & 1)
    return best


@inlined
def _improve(histogram: Histogram, bins: int, node: NodeSums, min_leaf: int, best: float) -> float:
    """Move single values to the other side for as long as that helps."""
    clear(node.left, node)
    left = 0
    for i in range(bins):
        left += _move(histogram, i, 1 - histogram.branch[i], node)
    for _ in range(_IMPROVING_ROUNDS):
        before = best
        for i in range(bins):
            sign = 2 * histogram.branch[i] - 1
            left += _move(histogram, i, sign, node)
            found = _current_impurity(left, node, min_leaf)
            if found < best - node.tie:
                best, histogram.branch[i] = found, 1 - histogram.branch[i]
            else:
                left += _move(histogram, i, -sign, node)
        if best == before:
            break
    return best


@routine
def best_two_groups(histogram: Histogram, bins: int, node: NodeSums, min_leaf: int) -> float:
    classes = 2 if node.is_number else len(node.total)  # Means sort as shares of a class do.
    if bins <= (_EXHAUSTIVE if classes > 2 else 2):
        return _best_subset(histogram, bins, node, min_leaf)
    best = np.inf
    for c in range(1 if classes == 2 else classes):
        larger = 0  # how many classes have more rows; a tie goes to the earlier
        for other in range(classes):
            larger += (node.total[other], -other) > (node.total[c], -c)
        if larger < _LARGEST_CLASSES:
            sort_by_share(histogram, bins, np.int64(FIRST if node.is_number else c), node)
            best = _best_in_order(histogram, bins, node, min_leaf, best)
    if classes > 2 and best < np.inf:
        best = _improve(histogram, bins, node, min_leaf, best)
    return best


@inlined
def each_value(histogram: Histogram, bins: int, node: NodeSums, min_leaf: int) -> float:
    """A branch for each value, if at least two of them have `min_leaf` cases."""
    total, large = 0.0, 0
    for i in range(bins):
        total += impurity(histogram.sums[i], node)
        large += histogram.cases[i] >= min_leaf
    return total if large >= 2 else np.inf
