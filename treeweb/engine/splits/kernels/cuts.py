"""The exact best cut of a sorted column.

Cost is concave in the class counts left of a cut. So the counts at the two ends of a block of rows
bound what any cut inside it can reach, and single rows are read only in blocks that could win.
"""

import math

import numpy as np

from treeweb.engine.compiling import inlined, routine
from treeweb.engine.splits.kernels.impurity import (
    cost,
    cost_of,
    cost_of_rest,
    pair_cost,
    split_cost,
    term,
)
from treeweb.engine.splits.kernels.layout import ENTRY_BITS, NEW_VALUE, Blocks, Mix

MAX_BLOCKS = 2048
_FEWEST_BLOCKS = 6


@inlined
def class_of(entry: int, row_bits: int) -> np.uint64:
    return np.uint64((entry & ENTRY_BITS) >> row_bits)


@inlined
def blanks_in(entries: np.ndarray) -> int:
    blanks = 0
    while blanks < len(entries) and entries[blanks] < NEW_VALUE:
        blanks += 1
    return blanks


@inlined
def distinct_in(entries: np.ndarray) -> int:
    distinct = np.uint32(0)
    for i in range(len(entries)):
        distinct = np.uint32(distinct + (entries[i] >> 31))
    return np.int64(distinct)  # type: ignore[return-value]


@inlined
def add_classes(
    entries: np.ndarray, row_bits: int, mix: Mix, classes: int, second: int, counts: np.ndarray
) -> None:
    if classes == 2:
        # In 32 bits throughout, so that eight entries are compared at once.
        field, wanted = np.uint32(ENTRY_BITS >> row_bits << row_bits), np.uint32(second << row_bits)
        found = np.uint32(0)
        for i in range(len(entries)):
            found = np.uint32(found + np.uint32(np.uint32(entries[i] & field) == wanted))
        counts[0] += len(entries) - np.int64(found)
        counts[1] += found
    else:
        for i in range(len(entries)):
            counts[np.uint64(mix.local[class_of(entries[i], row_bits)])] += 1


@inlined
def _two_class_cost(mix: Mix, first: float, second: float, entropy: bool) -> float:
    w, totals = mix.weights, mix.totals
    left = pair_cost(first * w[0], second * w[1], entropy)
    return left + pair_cost((totals[0] - first) * w[0], (totals[1] - second) * w[1], entropy)


@inlined
def _scan_two_classes(
    entries: np.ndarray,
    allowed: tuple[int, int],
    row_bits: int,
    mix: Mix,
    second: int,
    entropy: bool,
    tie: float,
) -> tuple[float, int]:
    best, position = np.inf, -1
    firsts, seconds = mix.left[0], mix.left[1]
    for i in range(len(entries)):
        if entries[i] >= NEW_VALUE and allowed[0] <= i <= allowed[1]:
            reached = _two_class_cost(mix, firsts, seconds, entropy)
            better = reached < best - tie
            best, position = (reached if better else best), (i if better else position)
        is_second = np.int64(class_of(entries[i], row_bits) == np.uint64(second))
        seconds += is_second
        firsts += 1 - is_second
    return best, position


@routine
def _scan_many_classes(
    entries: np.ndarray,
    allowed: tuple[int, int],
    row_bits: int,
    mix: Mix,
    classes: int,
    entropy: bool,
    tie: float,
) -> tuple[float, int]:
    left = right = left_terms = right_terms = 0.0
    for c in range(classes):
        here, there = mix.left[c] * mix.weights[c], (mix.totals[c] - mix.left[c]) * mix.weights[c]
        left, left_terms = left + here, left_terms + term(here, entropy)
        right, right_terms = right + there, right_terms + term(there, entropy)
    best, position = np.inf, -1
    for i in range(len(entries)):
        if entries[i] >= NEW_VALUE and allowed[0] <= i <= allowed[1]:
            reached = cost(left, left_terms, entropy) + cost(right, right_terms, entropy)
            if reached < best - tie:
                best, position = reached, i
        moved = np.uint64(mix.local[class_of(entries[i], row_bits)])
        w, here = mix.weights[moved], mix.left[moved]
        there = mix.totals[moved] - here
        left_terms += term((here + 1) * w, entropy) - term(here * w, entropy)
        right_terms += term((there - 1) * w, entropy) - term(there * w, entropy)
        left, right = left + w, right - w
        mix.left[moved] = here + 1
    return best, position


@inlined
def _bound_blocks(blocks: Blocks, count: int, mix: Mix, classes: int, entropy: bool) -> int:
    """Set the lowest cost within reach of each block, and return the most promising block."""
    promising, at_start = 0, 0.0
    if classes == 2:
        at_start = _two_class_cost(mix, blocks.counts[0, 0], blocks.counts[0, 1], entropy)
    for b in range(count):
        start, stop = blocks.counts[b], blocks.counts[b + 1]
        if classes == 2:
            at_stop = _two_class_cost(mix, stop[0], stop[1], entropy)
            one_way = _two_class_cost(mix, start[0], stop[1], entropy)
            other_way = _two_class_cost(mix, stop[0], start[1], entropy)
            bound = min(min(at_start, at_stop), min(one_way, other_way))
            at_start = at_stop
        else:
            # Too many corners; but no side's cost falls when the block's rows join it.
            bound = cost_of(start, mix, classes, entropy) + cost_of_rest(
                stop, mix, classes, entropy
            )
        blocks.bound[b] = bound
        promising = b if bound < blocks.bound[promising] else promising
    return promising


@inlined
def best_cut(
    entries: np.ndarray,
    row_bits: int,
    mix: Mix,
    classes: int,
    second: int,
    blocks: Blocks,
    entropy: bool,
    min_leaf: int,
    ceiling: float,
    tie: float,
) -> tuple[float, int, bool]:
    """The lowest cost, the position of the first entry above that cut, and whether blanks go left.

    `second` is the later of two classes. A position equal to the number of blanks parts them from
    the rest; -1 means no cut. Cuts that cost more than `ceiling` may be overlooked.
    """
    blanks = blanks_in(entries)
    filled = entries[blanks:]
    size = max(int(math.sqrt(len(filled))) // 16 * 8, 8 * classes, len(filled) // MAX_BLOCKS + 1)
    count = (len(filled) + size - 1) // size
    if count < _FEWEST_BLOCKS:
        size, count = len(filled), min(count, 1)
    for c in range(classes):
        mix.blank[c] = blocks.counts[0, c] = 0
    add_classes(entries[:blanks], row_bits, mix, classes, second, mix.blank)
    for b in range(count if count > 1 else 0):
        for c in range(classes):
            blocks.counts[b + 1, c] = blocks.counts[b, c]
        block = filled[b * size : (b + 1) * size]
        add_classes(block, row_bits, mix, classes, second, blocks.counts[b + 1])

    best, position, blanks_left = np.inf, -1, False
    for attempt in range(2 if blanks else 1):
        joined = blanks * attempt
        for b in range(count + 1 if joined else 0):
            for c in range(classes):
                blocks.counts[b, c] += mix.blank[c]
        promising = _bound_blocks(blocks, count, mix, classes, entropy) if count > 1 else 0
        for turn in range(count):
            b = promising if turn == 0 else turn - (turn <= promising)
            if count > 1 and blocks.bound[b] > min(best, ceiling) + 2 * tie:
                continue
            for c in range(classes):
                mix.left[c] = blocks.counts[b, c]
            block, before = filled[b * size : (b + 1) * size], b * size
            first = max(min_leaf - joined, 1) - before
            allowed = (first, len(entries) - min_leaf - joined - before)
            if classes == 2:
                reached, at = _scan_two_classes(block, allowed, row_bits, mix, second, entropy, tie)
            else:
                reached, at = _scan_many_classes(
                    block, allowed, row_bits, mix, classes, entropy, tie
                )
            at += blanks + before
            if reached < best - tie or (reached < best + tie and at < position):
                best, position, blanks_left = reached, at, attempt == 1
    if min(blanks, len(filled)) >= min_leaf:
        for c in range(classes):
            mix.left[c] = mix.blank[c]
        reached = split_cost(mix, classes, entropy)
        if reached < best + tie:
            best, position, blanks_left = reached, blanks, False
    return best, position, blanks_left
