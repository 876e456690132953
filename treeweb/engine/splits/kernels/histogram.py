"""The sums of each value of a column at a node."""

import numpy as np

from treeweb.engine.compiling import inlined, routine
from treeweb.engine.splits.kernels.criterion import NodeSums, clear, next_run
from treeweb.engine.splits.kernels.structures import NEW_VALUE, Histogram


@inlined
def fill_histogram(histogram: Histogram, entries: np.ndarray, node: NodeSums) -> int:
    """Make a bin for each value present, after one for any blanks. Returns their number."""
    bins = at = 0
    while at < len(entries):
        if at == 0 or entries[at] >= NEW_VALUE:
            histogram.starts[bins] = at
            clear(histogram.sums[bins], node)
            bins += 1
        slot, amount, at = next_run(entries, at, node)
        histogram.sums[bins - 1, slot] += amount
    histogram.starts[bins] = at
    return bins


@inlined
def rows_in(histogram: Histogram, i: int) -> int:
    return histogram.starts[i + 1] - histogram.starts[i]


@routine
def sort_by_share(histogram: Histogram, bins: int, slot: int, node: NodeSums) -> None:
    """Set `key` to each bin's share of one class, and `order` to the bins in rising order of it.

    numba's own sorts allocate memory. This is a stable bucket sort, finished by insertion.
    """
    key, order, ends = histogram.key, histogram.order, histogram.buckets
    highest = 1e-300
    for i in range(bins):
        key[i], ends[i] = histogram.sums[i, slot] / histogram.sums[i, : len(node.total)].sum(), 0
        highest = max(highest, key[i])
    for i in range(bins):
        ends[np.int64(key[i] / highest * (bins - 1))] += 1
    for bucket in range(1, bins):
        ends[bucket] += ends[bucket - 1]
    for i in range(bins - 1, -1, -1):
        bucket = np.int64(key[i] / highest * (bins - 1))  # type: ignore[assignment]
        ends[bucket] -= 1
        order[ends[bucket]] = i
    for i in range(bins):
        moving, at = order[i], i
        while at > 0 and key[order[at - 1]] > key[moving]:
            order[at] = order[at - 1]
            at -= 1
        order[at] = moving
