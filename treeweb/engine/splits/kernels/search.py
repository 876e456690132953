"""The best split of each column at a node, and the choice among them."""

import math

import numpy as np

from treeweb.engine.compiling import inlined, kernel
from treeweb.engine.splits.kernels.criterion import TIE, NodeSums, impurity, node_sums, size_of
from treeweb.engine.splits.kernels.cuts import best_cut, bin_cut
from treeweb.engine.splits.kernels.groups import best_two_groups, each_value
from treeweb.engine.splits.kernels.histogram import fill_histogram
from treeweb.engine.splits.kernels.moments import is_constant
from treeweb.engine.splits.kernels.structures import (
    CUT,
    NO_SPLIT,
    TWO_GROUPS,
    WEIGHT,
    GrowingTree,
    Histogram,
    Policy,
    RowFacts,
    Scratch,
    SortedColumns,
)

GAIN_SLACK = 1e-3  # In C4.5, a gain so little below the average passes for it.


@inlined
def _min_leaf_of_cut(cases: int, policy: Policy) -> int:
    if not policy.gain_ratio:
        return policy.min_leaf
    # C4.5 keeps a tenth of an average class, up to 25 cases, on either side of a cut.
    return max(policy.min_leaf, min(25, math.ceil(0.1 * cases / len(policy.class_weights))))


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
def _split_information(histogram: Histogram, bins: int, node: NodeSums, is_cut: bool) -> float:
    """The entropy of the branches' sizes. A cut's first bin, the blanks, joins another."""
    whole, information = size_of(node.total, node), 0.0
    for i in range(1 if is_cut else 0, bins):
        size = size_of(histogram.sums[i], node)
        if is_cut and histogram.branch[i] == histogram.branch[0]:
            size += size_of(histogram.sums[0], node)
        information -= size / whole * math.log2(size / whole) if size else 0.0
    return information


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
    facts: RowFacts,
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
    entries, histogram = columns.entries[candidates[0]][start:stop], scratch.histogram
    node = node_sums(tree, index, entries, columns.row_bits, facts, policy, scratch)
    is_pure = node.is_number and (not node.scale > 0 or is_constant(entries, node.row_mask, facts))
    before, lowest, bit = impurity(node.total, node), np.inf, policy.mdl_penalty
    if node.is_number:
        # With normal errors, a fall in squared error of this much saves one bit.
        bit *= 2 * math.log(2) * node.scale / node.total[WEIGHT]
    for column in candidates:
        best, entries = scratch.best[column], columns.entries[column][start:stop]
        if is_pure or (policy.max_features < 1 and not _is_drawn(policy, start, stop, column)):
            best["gain"] = NO_SPLIT
            continue
        penalty, bins, is_cut = 0.0, 0, policy.kinds[column] == CUT
        if is_cut:
            if bit:
                penalty = bit * _mdl_bits_of_cut(entries)
            min_leaf = _min_leaf_of_cut(node.cases, policy)
            ceiling = np.inf if policy.gain_ratio else lowest - penalty
            after, position, blanks_left = best_cut(entries, node, min_leaf, ceiling, scratch)
            best["position"], best["blanks_left"] = position, blanks_left
            if policy.gain_ratio and position >= 0:
                bins = bin_cut(histogram, entries, best, node)
        else:
            bins = fill_histogram(histogram, entries, node)
            if policy.kinds[column] == TWO_GROUPS:
                after = best_two_groups(histogram, bins, node, policy.min_leaf)
                penalty = bit * _mdl_bits_of_groups(bins) if bit else 0.0
            else:
                after = each_value(histogram, bins, node, policy.min_leaf)
        if policy.gain_ratio:
            best["information"] = _split_information(histogram, bins, node, is_cut)
        best["gain"], lowest = (before - after - penalty) / node.scale, min(lowest, after + penalty)


@inlined
def _by_gain_ratio(policy: Policy, candidates: np.ndarray, best: np.ndarray) -> int:
    """C4.5: the best gain ratio among the splits of at least average gain."""
    total, counted = 0.0, 0
    for column in candidates:
        gain = best[column]["gain"]
        if gain > (TIE if policy.kinds[column] == CUT else NO_SPLIT):
            total, counted = total + gain, counted + 1
    winner, highest = -1, 0.0
    for column in candidates:
        gain = best[column]["gain"]
        if gain > TIE and gain >= total / counted - GAIN_SLACK:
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
