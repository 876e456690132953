"""The best split of each column at a node, and the choice among them."""

import math

import numpy as np

from treeweb.engine.compiling import inlined, kernel
from treeweb.engine.splits.kernels.criterion import TIE, impurity, node_sums, weight_of, x_log_x
from treeweb.engine.splits.kernels.cuts import best_cut, count_blanks
from treeweb.engine.splits.kernels.groups import best_two_groups, each_value
from treeweb.engine.splits.kernels.histogram import fill_histogram, rows_in
from treeweb.engine.splits.kernels.structures import (
    CUT,
    NO_SPLIT,
    TWO_GROUPS,
    GrowingTree,
    Policy,
    Scratch,
    SortedColumns,
)


@inlined
def _min_leaf_of_cut(rows: int, policy: Policy) -> int:
    if not policy.gain_ratio:
        return policy.min_leaf
    # C4.5 keeps a tenth of an average class, up to 25 rows, on either side of a cut.
    return max(policy.min_leaf, min(25, math.ceil(0.1 * rows / len(policy.class_weights))))


@inlined
def _mdl_bits_of_cut(entries: np.ndarray) -> float:
    """log2 of the number of possible cuts. The top bits of the entries count the values."""
    values = np.uint32(0)
    for i in range(len(entries)):
        values = np.uint32(values + (entries[i] >> 31))
    return math.log2(max(float(values) - 1, 1.0))


@inlined
def _mdl_bits_of_groups(values: int) -> float:
    return values - 1.0 if values > 30 else math.log2(max((1 << values - 1) - 1, 1))


@inlined
def _is_drawn(policy: Policy, start: int, stop: int, column: int) -> bool:
    """Whether a forest's node tries the column. Its range seeds the draw, so threads agree."""
    key = np.uint64(policy.seed)
    for part in (start, stop):
        key = (key ^ np.uint64(part)) * np.uint64(0x9E3779B97F4A7C15)
        key ^= key >> np.uint64(32)
    if key % np.uint64(len(policy.kinds)) == np.uint64(column):
        return True  # Every node tries at least one.
    key = (key + np.uint64(column)) * np.uint64(0xBF58476D1CE4E5B9)
    key = (key ^ key >> np.uint64(31)) * np.uint64(0x94D049BB133111EB)
    return bool(key >> np.uint64(32) < policy.max_features * (1 << 32))


@kernel
def search_columns(
    columns: SortedColumns,
    policy: Policy,
    tree: GrowingTree,
    index: int,
    candidates: np.ndarray,
    scratch: Scratch,
) -> None:
    """Fill `scratch.best` for the candidate columns at node `index`.

    A cut that cannot beat an earlier column may get too low a gain, unless gain ratio needs it.
    """
    start, stop = tree.nodes[index]["start"], tree.nodes[index]["stop"]
    node = node_sums(tree.sums[index], stop - start, columns.row_bits, policy, scratch)
    before, histogram = impurity(node.total, node.weights, node.entropy), scratch.histogram
    weight, lowest = weight_of(node.total, node.weights), np.inf
    for column in candidates:
        best, entries = scratch.best[column], columns.entries[column][start:stop]
        if policy.max_features < 1 and not _is_drawn(policy, start, stop, column):
            best["gain"] = NO_SPLIT
            continue
        penalty = branch_terms = 0.0  # n log n of each branch's rows, for the split information
        if policy.kinds[column] == CUT:
            if policy.mdl_penalty:
                penalty = policy.mdl_penalty * _mdl_bits_of_cut(entries)
            min_leaf = _min_leaf_of_cut(node.rows, policy)
            ceiling = np.inf if policy.gain_ratio else lowest - penalty
            after, position, blanks_left = best_cut(entries, node, min_leaf, ceiling, scratch)
            best["position"], best["blanks_left"] = position, blanks_left
            if policy.gain_ratio:
                left = float(position if blanks_left else position - count_blanks(entries))
                branch_terms = x_log_x(left) + x_log_x(node.rows - left)
        elif policy.kinds[column] == TWO_GROUPS:
            bins = fill_histogram(histogram, entries, node)
            after = best_two_groups(histogram, bins, node, policy.min_leaf)
            if policy.mdl_penalty:
                penalty = policy.mdl_penalty * _mdl_bits_of_groups(bins)
        else:
            bins = fill_histogram(histogram, entries, node)
            after = each_value(histogram, bins, node, policy.min_leaf)
            for i in range(bins):
                branch_terms += x_log_x(float(rows_in(histogram, i)))
        if policy.gain_ratio:
            best["information"] = (x_log_x(float(node.rows)) - branch_terms) / node.rows
        best["gain"], lowest = (before - after - penalty) / weight, min(lowest, after + penalty)


@inlined
def _by_gain_ratio(policy: Policy, candidates: np.ndarray, best: np.ndarray) -> int:
    """C4.5: the best gain ratio among the splits of at least average gain, give or take 0.001."""
    total, counted = 0.0, 0
    for column in candidates:
        gain = best[column]["gain"]
        if gain > (TIE if policy.kinds[column] == CUT else NO_SPLIT):
            total, counted = total + gain, counted + 1
    winner, highest = -1, 0.0
    for column in candidates:
        gain = best[column]["gain"]
        if gain > TIE and gain >= total / counted - 1e-3:
            ratio = gain / best[column]["information"]
            if ratio > highest + TIE:
                winner, highest = column, ratio
    return winner


@inlined
def choose_column(policy: Policy, candidates: np.ndarray, best: np.ndarray) -> int:
    """The column to split on, or -1. A tie goes to the earlier one in `candidates`."""
    if policy.gain_ratio:
        return _by_gain_ratio(policy, candidates, best)
    highest = NO_SPLIT
    for column in candidates:
        highest = max(highest, best[column]["gain"])
    for column in candidates:
        if highest > NO_SPLIT and best[column]["gain"] >= highest - TIE:
            return column
    return -1
