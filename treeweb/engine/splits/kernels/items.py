"""The class counts of each value of a coded column at a node."""

import numpy as np

from treeweb.engine.compiling import inlined, routine
from treeweb.engine.splits.kernels.layout import Items, Mix


@routine
def sort_by_key(items: Items, count: int) -> None:
    """Put `items.order` in rising order of `items.key`: buckets, then insertion. Keys are >= 0."""
    key, order, ends = items.key, items.order, items.by_code
    highest = 1e-300
    for i in range(count):
        highest = max(highest, key[i])
    for i in range(count):
        ends[np.int64(key[i] / highest * (count - 1))] += 1
    for bucket in range(1, count):
        ends[bucket] += ends[bucket - 1]
    for i in range(count - 1, -1, -1):
        own = np.int64(key[i] / highest * (count - 1))
        ends[own] -= 1
        order[ends[own]] = i
    for i in range(count):
        ends[i] = 0
        moving, at = order[i], i
        while at > 0 and key[order[at - 1]] > key[moving]:
            order[at] = order[at - 1]
            at -= 1
        order[at] = moving


@inlined
def count_items(
    codes: np.ndarray,
    code_count: int,
    rows: np.ndarray,
    row_bits: int,
    mix: Mix,
    classes: int,
    items: Items,
) -> int:
    """Fill `items` with the values present, in order of code, and return how many there are."""
    row, shift, width = np.uint64((1 << row_bits) - 1), np.uint64(row_bits), np.uint64(classes)
    for i in range(len(rows)):
        entry = np.uint64(rows[i])
        items.tally[
            np.uint64(codes[entry & row]) * width + np.uint64(mix.local[entry >> shift])
        ] += 1

    # With far more codes than rows, ask the rows which codes there are.
    sparse = code_count > 8 * len(rows)
    candidates = code_count
    if sparse:
        candidates = len(rows)
        for i in range(candidates):
            items.key[i] = codes[rows[i] & row]
        sort_by_key(items, candidates)
    count = 0
    for i in range(candidates):
        code = np.int64(items.key[items.order[i]]) if sparse else i
        size = 0
        for c in range(classes):
            at = np.uint64(code * classes + c)
            items.counts[count, c] = items.tally[at]
            size += items.tally[at]
            items.tally[at] = 0
        items.code[count], items.size[count] = code, size
        count += size > 0
    return count
