"""The best split of a coded column, from its items. Each search leaves it in `items.branch`."""

import numpy as np

from treeweb.engine.compiling import inlined, routine
from treeweb.engine.splits.kernels.impurity import cost_of, split_cost
from treeweb.engine.splits.kernels.items import sort_by_key
from treeweb.engine.splits.kernels.layout import Items, Mix

# With more than two classes, every grouping is tried up to this many values.
_EXHAUSTIVE = 8
_CLASS_ORDERS = 8
_POLISH_ROUNDS = 3


@inlined
def _clear_left(mix: Mix, classes: int) -> None:
    for c in range(classes):
        mix.left[c] = 0


@inlined
def _move(items: Items, item: int, sign: int, mix: Mix, classes: int) -> int:
    """Move an item to the left (1) or back (-1). Returns the change in rows there."""
    for c in range(classes):
        mix.left[c] += sign * items.counts[item, c]
    return sign * items.size[item]


@inlined
def best_ordered(
    items: Items,
    count: int,
    rows: int,
    mix: Mix,
    classes: int,
    entropy: bool,
    min_leaf: int,
    tie: float,
) -> float:
    """Cut values that have an order. Blanks go left, right, or alone on the right."""
    blanks = np.int64(items.code[0] == 0)
    best, position, blanks_left = np.inf, -1, False
    for attempt in range(blanks + 1):
        _clear_left(mix, classes)
        left = _move(items, 0, 1, mix, classes) if attempt else 0
        for i in range(blanks, count - 1 + blanks - attempt):
            left += _move(items, i, 1, mix, classes)
            if min(left, rows - left) >= min_leaf:
                reached = split_cost(mix, classes, entropy)
                alone = i == count - 1
                if reached < best + tie and (
                    reached < best - tie or alone or i < position < count - 1
                ):
                    best, position, blanks_left = reached, i, attempt == 1
    for i in range(count):
        items.branch[i] = i > position
    if blanks:
        items.branch[0] = not blanks_left
    return best


@routine
def _best_along_class(
    items: Items,
    count: int,
    rows: int,
    mix: Mix,
    classes: int,
    entropy: bool,
    min_leaf: int,
    tie: float,
    leading: int,
    best: float,
) -> float:
    """Line the values up by their share of one class and cut the line: exact for two classes."""
    for i in range(count):
        items.key[i] = items.counts[i, leading] / items.size[i]
    sort_by_key(items, count)
    _clear_left(mix, classes)
    left, position = 0, -1
    # Values of equal share are parted only where nothing else can be.
    alike = items.key[items.order[0]] == items.key[items.order[count - 1]]
    for i in range(count - 1):
        left += _move(items, items.order[i], 1, mix, classes)
        differ = items.key[items.order[i]] < items.key[items.order[i + 1]]
        if (differ or alike) and min(left, rows - left) >= min_leaf:
            reached = split_cost(mix, classes, entropy)
            if reached < best - tie:
                best, position = reached, i
    for i in range(count if position >= 0 else 0):
        items.branch[items.order[i]] = i > position
    return best


@routine
def _best_of_all(
    items: Items,
    count: int,
    rows: int,
    mix: Mix,
    classes: int,
    entropy: bool,
    min_leaf: int,
    tie: float,
) -> float:
    _clear_left(mix, classes)
    best, chosen, left = np.inf, 0, 0
    for step in range(1, 1 << (count - 1)):
        # In Gray code order, one item moves at each step.
        members, item = step ^ (step >> 1), 0
        while not step >> item & 1:
            item += 1
        left += _move(items, item, 1 if members >> item & 1 else -1, mix, classes)
        if min(left, rows - left) >= min_leaf:
            reached = split_cost(mix, classes, entropy)
            if reached < best - tie:
                best, chosen = reached, members
    for i in range(count):
        items.branch[i] = 1 - (chosen >> i & 1)
    return best


@routine
def _polish(
    items: Items,
    count: int,
    rows: int,
    mix: Mix,
    classes: int,
    entropy: bool,
    min_leaf: int,
    tie: float,
    best: float,
) -> float:
    """Move single values across for as long as that helps."""
    _clear_left(mix, classes)
    left = 0
    for i in range(count):
        left += _move(items, i, 1 - items.branch[i], mix, classes)
    for _ in range(_POLISH_ROUNDS):
        before = best
        for i in range(count):
            sign = 2 * items.branch[i] - 1
            left += _move(items, i, sign, mix, classes)
            reached = split_cost(mix, classes, entropy)
            if min(left, rows - left) >= min_leaf and reached < best - tie:
                best, items.branch[i] = reached, 1 - items.branch[i]
            else:
                left += _move(items, i, -sign, mix, classes)
        if best == before:
            break
    return best


@inlined
def best_two_groups(
    items: Items,
    count: int,
    rows: int,
    mix: Mix,
    classes: int,
    entropy: bool,
    min_leaf: int,
    tie: float,
) -> float:
    """Part values that have no order. A blank is one more value."""
    if count == 2 or (count <= _EXHAUSTIVE and classes > 2):
        return _best_of_all(items, count, rows, mix, classes, entropy, min_leaf, tie)
    best = np.inf
    for c in range(1 if classes == 2 else classes):
        larger = 0
        for other in range(classes):
            larger += (mix.totals[other], -other) > (mix.totals[c], -c)
        if larger < _CLASS_ORDERS:
            best = _best_along_class(
                items, count, rows, mix, classes, entropy, min_leaf, tie, c, best
            )
    if classes > 2 and best < np.inf:
        best = _polish(items, count, rows, mix, classes, entropy, min_leaf, tie, best)
    return best


@inlined
def each_value(
    items: Items, count: int, mix: Mix, classes: int, entropy: bool, min_leaf: int
) -> float:
    """A branch for each value, if at least two of them are large enough."""
    total, large = 0.0, 0
    for i in range(count):
        total += cost_of(items.counts[i], mix, classes, entropy)
        large += items.size[i] >= min_leaf
        items.branch[i] = i
    return total if large >= 2 else np.inf
