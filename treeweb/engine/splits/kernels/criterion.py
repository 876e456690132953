"""All that the search knows about the target: how rows add up to sums, and the sums' impurity.

The sums are a weight for each class or, for a number, those of moments.py. Impurity is Gini or
entropy times the weight of the rows, or else squared error. So the branches' impurities add up, and
a split's gain is the fall in it.
"""

import math
from typing import NamedTuple

import numpy as np

from treeweb.engine.compiling import inlined, routine
from treeweb.engine.splits.kernels.moments import (
    add_moments,
    error_of_sides,
    least_error_between,
    squared_error,
)
from treeweb.engine.splits.kernels.structures import (
    FIRST,
    ROW_AND_CLASS,
    WEIGHT,
    GrowingTree,
    Policy,
    RowFacts,
    Scratch,
)

_TABLE_SIZE = 1 << 14
_X_LOG_X = np.arange(_TABLE_SIZE) * np.log2(np.maximum(np.arange(_TABLE_SIZE), 1))

# Impurities closer than this share of the node's scale differ only by rounding.
TIE = 1e-11


class NodeSums(NamedTuple):
    """The node being searched. Only the classes that it has get a slot, so deep nodes are quick."""

    total: np.ndarray  # (slots,)
    weights: np.ndarray  # (slots,)
    left: np.ndarray  # (slots,) the sums left of the split that is being tried
    blank: np.ndarray  # (slots,) those of the rows where the column is blank
    classes: np.ndarray  # the class in each slot
    slots: np.ndarray  # the slot of each class
    cases: int
    row_bits: int
    row_mask: np.uint32
    facts: RowFacts
    is_number: bool
    centre: float  # a number's moments are taken about this
    entropy: bool
    scale: float  # gains are shares of this: the weight, or a number's squared error
    tie: float


@inlined
def node_sums(
    tree: GrowingTree,
    index: int,
    entries: np.ndarray,
    row_bits: int,
    facts: RowFacts,
    policy: Policy,
    scratch: Scratch,
) -> NodeSums:
    """`entries` are the node's, of any column."""
    total, weights, left, blank = scratch.sums[0], scratch.sums[1], scratch.sums[2], scratch.sums[3]
    classes, slots, count = scratch.classes[0], scratch.classes[1], 0
    sums, is_number = tree.sums[index], len(facts.number) > 0
    for c in range(len(sums)):
        if sums[c] or is_number:
            classes[count], slots[c] = c, count
            total[count], weights[count] = 0.0 if is_number else sums[c], policy.class_weights[c]
            count += 1
    row_mask, centre = np.uint32((1 << row_bits) - 1), 0.0
    if is_number:
        centre = facts.offset + sums[FIRST] / sums[WEIGHT]
        add_moments(total, entries, row_mask, facts.number, facts.weights, centre)
    scale = squared_error(total) if is_number else weight_of(sums, policy.class_weights)
    views = total[:count], weights[:count], left[:count], blank[:count], classes, slots
    rows = tree.cases[index], row_bits, row_mask, facts
    return NodeSums(*views, *rows, is_number, centre, policy.entropy, scale, TIE * scale)


@inlined
def cases_of(entry: np.uint32, node: NodeSums) -> int:
    frequencies = node.facts.frequencies
    return np.int64(frequencies[entry & node.row_mask]) if len(frequencies) else 1  # type: ignore[return-value]


@inlined
def count_cases(entries: np.ndarray, node: NodeSums) -> int:
    if not len(node.facts.frequencies):
        return len(entries)
    cases = 0
    for i in range(len(entries)):
        cases += cases_of(entries[i], node)
    return cases


@inlined
def next_run(entries: np.ndarray, start: int, node: NodeSums) -> tuple[np.uint64, float, int]:
    """The run of entries from `start` with one value and class: its slot, weight and end."""
    label, stop = (entries[np.uint64(start)] & ROW_AND_CLASS) >> node.row_bits, start + 1
    while stop < len(entries) and entries[np.uint64(stop)] >> node.row_bits == label:
        stop += 1
    amount = float(stop - start)
    if len(node.facts.weights):
        amount = 0.0
        for at in range(start, stop):
            amount += node.facts.weights[np.uint64(entries[np.uint64(at)] & node.row_mask)]
    return np.uint64(node.slots[np.uint64(label)]), amount, stop


@routine
def _add_weights(
    sums: np.ndarray,
    entries: np.ndarray,
    row_bits: int,
    weights: np.ndarray,
    slots: np.ndarray,
    two_classes: bool,
) -> None:
    row_mask, shift = np.uint64((1 << row_bits) - 1), np.uint64(row_bits)
    if two_classes:  # Their sums stay in registers.
        first = second = 0.0
        for i in range(len(entries)):
            entry = np.uint64(entries[i] & ROW_AND_CLASS)
            weight = weights[entry & row_mask]
            of_second = weight * slots[entry >> shift]
            first, second = first + (weight - of_second), second + of_second
        sums[0] += first
        sums[1] += second
        return
    for i in range(len(entries)):
        entry = np.uint64(entries[i] & ROW_AND_CLASS)
        sums[np.uint64(slots[entry >> shift])] += weights[entry & row_mask]


@inlined
def add_rows(sums: np.ndarray, entries: np.ndarray, node: NodeSums) -> None:
    facts = node.facts
    if node.is_number:
        add_moments(sums, entries, node.row_mask, facts.number, facts.weights, node.centre)
    elif len(facts.weights):
        _add_weights(sums, entries, node.row_bits, facts.weights, node.slots, len(node.total) == 2)
    elif len(node.total) == 2:
        # In 32 bits throughout, so that the processor compares eight entries at once.
        field = np.uint32(ROW_AND_CLASS >> node.row_bits << node.row_bits)
        second, found = np.uint32(node.classes[1] << node.row_bits), np.uint32(0)
        for i in range(len(entries)):
            found = np.uint32(found + np.uint32(np.uint32(entries[i] & field) == second))
        sums[0] += len(entries) - np.int64(found)
        sums[1] += found
    else:
        at = 0
        while at < len(entries):
            slot, amount, at = next_run(entries, at, node)
            sums[slot] += amount


@inlined
def size_of(sums: np.ndarray, node: NodeSums) -> float:
    """The weight of the rows, whatever their classes count for."""
    size = sums[WEIGHT]
    for c in range(1, 1 if node.is_number else len(node.total)):
        size += sums[c]
    return size


@inlined
def clear(sums: np.ndarray, node: NodeSums) -> None:
    for c in range(len(node.total)):
        sums[c] = 0


@inlined
def x_log_x(x: float) -> float:
    whole = np.int64(x)
    if whole == x and np.uint64(whole) < np.uint64(_TABLE_SIZE):
        return _X_LOG_X[np.uint64(whole)]
    return x * math.log2(x) if x > 0 else 0.0


@inlined
def term(weight: float, entropy: bool) -> float:
    """One class's term in the impurity: w log w for entropy, w squared for Gini."""
    return x_log_x(weight) if entropy else weight * weight


@inlined
def from_terms(weight: float, terms: float, entropy: bool) -> float:
    """The impurity, from the sum of the classes' terms. A scan changes one term at each step."""
    if entropy:
        return x_log_x(weight) - terms
    # Where weights differ vastly, rounding can leave terms that are too large for their weight.
    return max(weight - terms / max(weight, 1e-300), 0.0)


@inlined
def weight_of(sums: np.ndarray, weights: np.ndarray) -> float:
    weight = 0.0
    for c in range(len(weights)):
        weight += sums[c] * weights[c]
    return weight


@inlined
def _class_impurity(sums: np.ndarray, weights: np.ndarray, entropy: bool) -> float:
    terms = 0.0
    for c in range(len(weights)):
        terms += term(sums[c] * weights[c], entropy)
    return from_terms(weight_of(sums, weights), terms, entropy)


@inlined
def impurity(sums: np.ndarray, node: NodeSums) -> float:
    if node.is_number:
        return squared_error(sums)
    return _class_impurity(sums, node.weights, node.entropy)


@inlined
def has_one_class(sums: np.ndarray, policy: Policy) -> bool:
    weights = policy.class_weights
    return _class_impurity(sums, weights, policy.entropy) <= TIE * weight_of(sums, weights)


@inlined
def split_impurity(left: np.ndarray, not_right: np.ndarray, node: NodeSums) -> float:
    """The impurity of both sides. For a split, `not_right` is `left`; for a bound it is more."""
    if node.is_number:
        return error_of_sides(left[WEIGHT], left[FIRST], node.total)
    weight = terms = 0.0
    for c in range(len(node.total)):
        part = (node.total[c] - not_right[c]) * node.weights[c]
        weight, terms = weight + part, terms + term(part, node.entropy)
    on_left = _class_impurity(left, node.weights, node.entropy)
    return on_left + from_terms(weight, terms, node.entropy)


@inlined
def _pair_impurity(first: float, second: float, node: NodeSums) -> float:
    first, second, entropy = first * node.weights[0], second * node.weights[1], node.entropy
    return from_terms(first + second, term(first, entropy) + term(second, entropy), entropy)


@inlined
def lowest_between(low: np.ndarray, high: np.ndarray, node: NodeSums) -> float:
    """A lower bound on the impurity of any split whose left sums lie between these two.

    Impurity is concave, so it is lowest at a corner of that box. More than two classes have too
    many corners. There the bound leaves out the rows in between, which can only add impurity.
    """
    if node.is_number:
        return least_error_between(low, high, node.total, node.tie)
    if len(node.total) != 2:
        return split_impurity(low, high, node)
    lowest = np.inf
    for first in (low[0], high[0]):
        for second in (low[1], high[1]):
            right = _pair_impurity(node.total[0] - first, node.total[1] - second, node)
            lowest = min(lowest, _pair_impurity(first, second, node) + right)
    return lowest
