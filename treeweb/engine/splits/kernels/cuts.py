"""The exact best cut of a column that has an order.

The entries are first added up in blocks. The sums at the two ends of a block bound the impurity of
any cut inside it, so single entries are scanned only in the blocks that could win.
"""

import math

import numpy as np

from treeweb.engine.compiling import inlined
from treeweb.engine.splits.kernels.criterion import (
    NodeSums,
    add_rows,
    cases_of,
    clear,
    count_cases,
    from_terms,
    lowest_between,
    next_run,
    split_impurity,
    term,
)
from treeweb.engine.splits.kernels.histogram import sum_bins
from treeweb.engine.splits.kernels.moments import error_of_sides
from treeweb.engine.splits.kernels.structures import FIRST, NEW_VALUE, WEIGHT, Histogram, Scratch

MAX_BLOCKS = 2048
_FEWEST_BLOCKS = 6


@inlined
def count_blanks(entries: np.ndarray) -> int:
    blanks = 0
    while blanks < len(entries) and entries[blanks] < NEW_VALUE:
        blanks += 1
    return blanks


@inlined
def _rows_to_reach(cases: int, entries: np.ndarray, from_end: bool, node: NodeSums) -> int:
    """How many entries at one end hold so many cases. If all fall short, more than there are."""
    rows = 0
    while cases > 0 and rows < len(entries) and len(node.facts.frequencies):
        cases -= cases_of(entries[len(entries) - 1 - rows if from_end else rows], node)
        rows += 1
    return rows + max(cases, 0)


@inlined
def _scan_number(entries: np.ndarray, first: int, last: int, node: NodeSums) -> tuple[float, int]:
    weight, moment, facts = node.left[WEIGHT], node.left[FIRST], node.facts
    best, position = np.inf, -1
    for at in range(min(len(entries), last + 1)):
        if entries[at] >= NEW_VALUE and at >= first:
            found = error_of_sides(weight, moment, node.total)
            better = found < best - node.tie
            best, position = (found if better else best), (at if better else position)
        row = np.uint64(entries[at] & node.row_mask)
        amount = facts.weights[row] if len(facts.weights) else 1.0
        weight, moment = weight + amount, moment + amount * (facts.number[row] - node.centre)
    return best, position


@inlined
def _scan(entries: np.ndarray, first: int, last: int, node: NodeSums) -> tuple[float, int]:
    """The lowest impurity of a cut before one of the entries `first` to `last`, and that entry.

    `node.left` starts as the sums of all that is left of these entries.
    """
    if node.is_number:
        return _scan_number(entries, first, last, node)
    entropy = node.entropy
    left = right = left_terms = right_terms = 0.0
    for c in range(len(node.total)):
        on_left = node.left[c] * node.weights[c]
        on_right = (node.total[c] - node.left[c]) * node.weights[c]
        left, left_terms = left + on_left, left_terms + term(on_left, entropy)
        right, right_terms = right + on_right, right_terms + term(on_right, entropy)
    best, position, at = np.inf, -1, 0
    while at < len(entries):
        if entries[np.uint64(at)] >= NEW_VALUE and first <= at <= last:
            found = from_terms(left, left_terms, entropy) + from_terms(right, right_terms, entropy)
            better = found < best - node.tie
            best, position = (found if better else best), (at if better else position)
        slot, amount, at = next_run(entries, at, node)
        weight, before = node.weights[slot], node.left[slot]
        beyond = node.total[slot] - before
        left_terms += term((before + amount) * weight, entropy) - term(before * weight, entropy)
        right_terms += term((beyond - amount) * weight, entropy) - term(beyond * weight, entropy)
        left, right = left + amount * weight, right - amount * weight
        node.left[slot] = before + amount
    return best, position


@inlined
def _sum_blocks(filled: np.ndarray, node: NodeSums, sums: np.ndarray) -> tuple[int, int]:
    """Set `sums[b]` to the sums before block b. Returns the blocks' size and their number."""
    rows, classes = len(filled), len(node.total)
    size = max(int(math.sqrt(rows)) // 16 * 8, 8 * classes, rows // MAX_BLOCKS + 1)
    blocks = (rows + size - 1) // size
    clear(sums[0], node)
    if blocks < _FEWEST_BLOCKS:  # A small node is one block, which is always scanned.
        return rows, min(blocks, 1)
    for b in range(blocks):
        for c in range(classes):
            sums[b + 1, c] = sums[b, c]
        add_rows(sums[b + 1], filled[b * size : (b + 1) * size], node)
    return size, blocks


@inlined
def best_cut(
    entries: np.ndarray, node: NodeSums, min_leaf: int, ceiling: float, scratch: Scratch
) -> tuple[float, int, bool]:
    """The lowest impurity, the first entry right of that cut, and whether the blanks go left.

    A position past the last entry parts the filled rows from the blanks; -1 means no cut. Cuts
    with an impurity above `ceiling` may be overlooked. Of tied cuts the lowest wins.
    """
    blanks, sums, bounds = count_blanks(entries), scratch.block_sums, scratch.block_bounds
    filled = entries[blanks:]
    size, blocks = _sum_blocks(filled, node, sums)
    clear(node.blank, node)
    add_rows(node.blank, entries[:blanks], node)
    blank_cases = count_cases(entries[:blanks], node)

    best, position, blanks_left, tie = np.inf, -1, False, node.tie
    for side in range(2 if blanks else 1):
        # Blanks are tried on the right, then on the left.
        first = max(_rows_to_reach(min_leaf - blank_cases * side, filled, False, node), 1)
        last = len(filled) - _rows_to_reach(min_leaf - blank_cases * (1 - side), filled, True, node)
        for b in range(blocks + 1 if side else 0):
            for c in range(len(node.total)):
                sums[b, c] += node.blank[c]
        promising = 0
        for b in range(blocks):
            bounds[b] = lowest_between(sums[b], sums[b + 1], node) if blocks > 1 else -np.inf
            promising = b if bounds[b] < bounds[promising] else promising
        for turn in range(blocks):
            # The most promising block goes first, since its best cut rules out most others.
            b = promising if turn == 0 else turn - (turn <= promising)
            if bounds[b] > min(best, ceiling) + 2 * tie:
                continue
            for c in range(len(node.total)):
                node.left[c] = sums[b, c]
            start = b * size
            found, at = _scan(filled[start : start + size], first - start, last - start, node)
            at += blanks + start
            if found < best - tie or (found < best + tie and at < position):
                best, position, blanks_left = found, at, side == 1
    if min(blank_cases, node.cases - blank_cases) >= min_leaf:
        found = split_impurity(node.blank, node.blank, node)
        if found < best + tie:
            best, position, blanks_left = found, len(entries), False
    return best, position, blanks_left


@inlined
def bin_cut(histogram: Histogram, entries: np.ndarray, cut: np.void, node: NodeSums) -> int:
    """Put a BEST_SPLIT as three bins: the blanks, the entries left of it and those right of it."""
    starts, branch, bins = histogram.starts, histogram.branch, np.int64(3)
    starts[0], starts[1], starts[2] = 0, count_blanks(entries), cut["position"]
    starts[3] = len(entries)
    branch[0], branch[1], branch[2] = 1 - cut["blanks_left"], 0, 1
    sum_bins(histogram, bins, entries, node)
    return bins  # type: ignore[return-value]
