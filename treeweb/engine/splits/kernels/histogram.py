"""The sums of each value of a column at a node."""

import math

import numpy as np

from treeweb.engine.compiling import inlined, routine
from treeweb.engine.splits.kernels.criterion import (
    NodeSums,
    add_rows,
    clear,
    count_cases,
    size_of,
)
from treeweb.engine.splits.kernels.structures import NEW_VALUE, WEIGHT, Histogram

# Shares and means are rounded to so many steps, so that equal ones are equal however they were
# added up. Counts need no rounding.
_STEPS = 2.0**36


@routine
def sum_bins(histogram: Histogram, bins: int, entries: np.ndarray, node: NodeSums) -> None:
    """Fill in the sums and cases of bins whose starts are set."""
    for i in range(bins):
        own = entries[histogram.starts[i] : histogram.starts[i + 1]]
        clear(histogram.sums[i], node)
        add_rows(histogram.sums[i], own, node)
        histogram.cases[i] = count_cases(own, node)


@inlined
def fill_histogram(histogram: Histogram, entries: np.ndarray, node: NodeSums) -> int:
    """Make a bin for each value present, after one for any blanks. Returns their number."""
    bins, starts = np.int64(1), histogram.starts
    starts[0] = 0
    for at in range(1, len(entries)):
        if entries[np.uint64(at)] >= NEW_VALUE:
            starts[np.uint64(bins)] = at
            bins += 1
    starts[bins] = len(entries)
    sum_bins(histogram, bins, entries, node)
    return bins  # type: ignore[return-value]


@inlined
def _merge_sort(order: np.ndarray, key: np.ndarray, spare: np.ndarray) -> None:
    """Stable, and quick where little is out of order."""
    width = 1
    while width < len(order):
        for middle in range(width, len(order), 2 * width):
            start, right, stop = middle - width, middle, min(middle + width, len(order))
            if key[order[middle - 1]] <= key[order[middle]]:
                continue
            for i in range(width):
                spare[i] = order[start + i]
            for i in range(width):
                while right < stop and key[order[right]] < key[spare[i]]:
                    order[start] = order[right]
                    start, right = start + 1, right + 1
                order[start] = spare[i]
                start += 1
        width *= 2


@routine
def sort_by_share(histogram: Histogram, bins: int, slot: int, node: NodeSums) -> None:
    """Set `key` to each bin's share of one class, or its mean, and `order` to the bins by that.

    numba's own sorts allocate memory. This is a stable bucket sort, finished by merging.
    """
    key, order, ends = histogram.key, histogram.order, histogram.buckets
    unit = math.sqrt(node.scale / node.total[WEIGHT]) if node.is_number else 1.0
    lowest, highest = np.inf, -np.inf
    for i in range(bins):
        key[i], ends[i] = histogram.sums[i, slot] / size_of(histogram.sums[i], node), 0
        if node.is_number or len(node.facts.weights):
            key[i] = np.rint(key[i] / unit * _STEPS)
        lowest, highest = min(lowest, key[i]), max(highest, key[i])
    width = max(highest - lowest, 1e-300)
    for i in range(bins):
        ends[np.int64((key[i] - lowest) / width * (bins - 1))] += 1
    for bucket in range(1, bins):
        ends[bucket] += ends[bucket - 1]
    for i in range(bins - 1, -1, -1):
        bucket = np.int64((key[i] - lowest) / width * (bins - 1))  # type: ignore[assignment]
        ends[bucket] -= 1
        order[ends[bucket]] = i
    _merge_sort(order[:bins], key, ends)
