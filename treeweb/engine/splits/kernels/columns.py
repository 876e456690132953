"""The best split of each column at a node, and the choice among them."""

import math

import numpy as np

from treeweb.engine.compiling import inlined, routine
from treeweb.engine.splits.kernels.cuts import best_cut, blanks_in, distinct_in
from treeweb.engine.splits.kernels.groups import best_ordered, best_two_groups, each_value
from treeweb.engine.splits.kernels.impurity import TIE, cost_of, weight_of, x_log_x
from treeweb.engine.splits.kernels.items import count_items
from treeweb.engine.splits.kernels.layout import (
    CUT,
    EACH_VALUE,
    NARROW,
    NO_SPLIT,
    SORTED,
    TWO_GROUPS,
    Blocks,
    Columns,
    Items,
    Mix,
    Policy,
    Workspace,
)


@inlined
def load_mix(counts: np.ndarray, policy: Policy, mix: Mix) -> tuple[int, int]:
    """Returns how many classes are present, and the last of them."""
    classes = last = 0
    for c in range(len(counts)):
        if counts[c]:
            mix.local[c], mix.totals[classes] = classes, counts[c]
            mix.weights[classes] = policy.weights[c]
            classes, last = classes + 1, c
    return classes, last


@inlined
def _fewest_beside_cut(rows: int, policy: Policy) -> int:
    if not policy.gain_ratio:
        return policy.min_leaf
    # C4.5 keeps a tenth of an average class, up to 25 rows, on either side of a cut.
    return max(policy.min_leaf, min(25, math.ceil(0.1 * rows / len(policy.weights))))


@inlined
def _two_way_information(left: int, rows: int) -> float:
    return (x_log_x(1.0 * rows) - x_log_x(1.0 * left) - x_log_x(1.0 * rows - left)) / rows


@routine
def search_coded(
    columns: Columns,
    column: int,
    rows: np.ndarray,
    policy: Policy,
    mix: Mix,
    classes: int,
    items: Items,
) -> tuple[float, int]:
    """The cost of the column's best split, which stays in `items`, and the number of items."""
    slot, codes, bits = columns.slot[column], columns.codes[column], columns.row_bits
    if columns.store[column] == NARROW:
        count = count_items(columns.narrow[slot], codes, rows, bits, mix, classes, items)
    else:
        count = count_items(columns.wide[slot], codes, rows, bits, mix, classes, items)
    size, entropy, tie = len(rows), policy.entropy, TIE * weight_of(mix.totals, mix, classes)
    if count < 2:
        return np.inf, count
    if policy.kinds[column] == CUT:
        fewest = _fewest_beside_cut(size, policy)
        return best_ordered(items, count, size, mix, classes, entropy, fewest, tie), count
    if policy.kinds[column] == TWO_GROUPS:
        fewest = policy.min_leaf
        return best_two_groups(items, count, size, mix, classes, entropy, fewest, tie), count
    return each_value(items, count, mix, classes, entropy, policy.min_leaf), count


@inlined
def _coded_information(items: Items, count: int, kind: int, rows: int) -> float:
    left, terms = 0, 0.0
    for i in range(count):
        left += items.size[i] * (items.branch[i] == 0)
        terms += x_log_x(1.0 * items.size[i])
    if kind == EACH_VALUE:
        return (x_log_x(1.0 * rows) - terms) / rows
    return _two_way_information(left, rows)


@inlined
def _bits_to_name(kind: int, values: int) -> float:
    """The bits that it takes to say which of a column's possible splits was chosen."""
    if kind == TWO_GROUPS:
        return values - 1.0 if values > 30 else math.log2((1 << values - 1) - 1)
    return math.log2(max(values - 1, 1)) if kind == CUT else 0.0


@inlined
def _is_drawn(policy: Policy, start: int, stop: int, column: int) -> bool:
    """The node's rows seed the draw, so that it is the same on any thread."""
    key = np.uint64(policy.seed)
    for part in (start, stop):
        key = (key ^ np.uint64(part)) * np.uint64(0x9E3779B97F4A7C15)
        key ^= key >> np.uint64(32)
    if key % np.uint64(len(policy.kinds)) == np.uint64(column):
        return True
    key = (key + np.uint64(column)) * np.uint64(0xBF58476D1CE4E5B9)
    key = (key ^ key >> np.uint64(31)) * np.uint64(0x94D049BB133111EB)
    return bool(key >> np.uint64(32) < policy.tried * (1 << 32))


@routine
def search_columns(
    columns: Columns,
    work: Workspace,
    policy: Policy,
    start: int,
    stop: int,
    counts: np.ndarray,
    chosen: np.ndarray,
    winner_only: bool,
    mix: Mix,
    items: Items,
    blocks: Blocks,
    found: np.ndarray,
) -> None:
    """Fill `found` for the chosen columns. With `winner_only`, a loser's gain may be too low."""
    classes, last = load_mix(counts, policy, mix)
    rows, whole = stop - start, cost_of(mix.totals, mix, classes, policy.entropy)
    weight = weight_of(mix.totals, mix, classes)
    fewest, leader = _fewest_beside_cut(rows, policy), NO_SPLIT
    for column in chosen:
        result, kind = found[column], policy.kinds[column]
        if policy.tried < 1 and not _is_drawn(policy, start, stop, column):
            result["gain"] = NO_SPLIT
            continue
        forfeit = 0.0
        if columns.store[column] == SORTED:
            entries = work.orders[columns.slot[column]][start:stop]
            if policy.choice_cost:
                forfeit = policy.choice_cost * _bits_to_name(kind, distinct_in(entries))
            reached, position, blanks_left = best_cut(
                entries,
                columns.row_bits,
                mix,
                classes,
                last,
                blocks,
                policy.entropy,
                fewest,
                whole - leader - forfeit,
                TIE * weight,
            )
            result["position"], result["blanks_left"] = position, blanks_left
            if policy.gain_ratio and position >= 0:
                blanks = blanks_in(entries)
                left = position if blanks_left or position == blanks else position - blanks
                result["information"] = _two_way_information(left, rows)
        else:
            node_rows = work.rows[start:stop]
            reached, count = search_coded(columns, column, node_rows, policy, mix, classes, items)
            if policy.choice_cost and reached < np.inf:
                values = count - (kind == CUT and items.code[0] == 0)
                forfeit = policy.choice_cost * _bits_to_name(kind, values)
            if policy.gain_ratio and reached < np.inf:
                result["information"] = _coded_information(items, count, kind, rows)
        result["gain"] = (whole - reached - forfeit) / weight
        if winner_only:
            leader = max(leader, whole - reached - forfeit)


@inlined
def _by_gain_ratio(columns: Columns, policy: Policy, found: np.ndarray) -> int:
    """C4.5: the best gain ratio among the splits of at least average gain."""
    total, counted = 0.0, 0
    for column in policy.priority:
        gain = found[column]["gain"]
        if gain > (TIE if policy.kinds[column] == CUT else NO_SPLIT):
            total, counted = total + gain, counted + 1
    winner, best = -1, 0.0
    for column in policy.priority:
        gain = found[column]["gain"]
        if gain > TIE and gain >= total / counted - 1e-3:
            ratio = gain / found[column]["information"]
            if ratio > best + TIE:
                winner, best = column, ratio
    return winner


@routine
def choose_column(columns: Columns, policy: Policy, found: np.ndarray) -> int:
    """The column to split on, or -1."""
    if policy.gain_ratio:
        return _by_gain_ratio(columns, policy, found)
    best = NO_SPLIT
    for column in policy.priority:
        best = max(best, found[column]["gain"])
    for column in policy.priority:
        if best > NO_SPLIT and found[column]["gain"] >= best - TIE:
            return np.int64(column)  # type: ignore[return-value]
    return -1
