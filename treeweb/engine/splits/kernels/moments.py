"""Squared error: the criterion for a number, whose sums are a weight and two moments.

During a search the moments are taken about the node's own mean. So a node whose values lie close
together, far from the rest of the table, loses no precision.
"""

import math

import numpy as np

from treeweb.engine.compiling import inlined, routine
from treeweb.engine.splits.kernels.structures import FIRST, SECOND, WEIGHT, RowFacts


@routine
def add_moments(
    sums: np.ndarray,
    entries: np.ndarray,
    row_mask: np.uint32,
    number: np.ndarray,
    weights: np.ndarray,
    centre: float,
) -> None:
    """The loops are short, so that many of their scattered look-ups are under way at once."""
    weight = first = second = 0.0
    if len(weights):
        for i in range(len(entries)):
            row = np.uint64(entries[i] & row_mask)
            distance = number[row] - centre
            weight, weighted = weight + weights[row], weights[row] * distance
            first, second = first + weighted, second + weighted * distance
    else:
        weight, half = float(len(entries)), len(entries) // 2
        # Two rows a step, so that no addition waits for the one before it.
        for i in range(half):
            one = number[np.uint64(entries[np.uint64(2 * i)] & row_mask)] - centre
            other = number[np.uint64(entries[np.uint64(2 * i + 1)] & row_mask)] - centre
            first, second = first + (one + other), second + (one * one + other * other)
        if len(entries) % 2:
            last = number[entries[2 * half] & row_mask] - centre
            first, second = first + last, second + last * last
    sums[WEIGHT] += weight
    sums[FIRST] += first
    sums[SECOND] += second


@inlined
def add_shifted(sums: np.ndarray, moments: np.ndarray, shift: float) -> None:
    """Add moments that were taken about a point `shift` above that of `sums`."""
    weight, first = moments[WEIGHT], moments[FIRST]
    sums[WEIGHT] += weight
    sums[FIRST] += first + shift * weight
    sums[SECOND] += max(moments[SECOND] + shift * (2 * first + shift * weight), 0.0)


@inlined
def is_constant(entries: np.ndarray, row_mask: np.uint32, facts: RowFacts) -> bool:
    at, first = 1, facts.number[entries[0] & row_mask]
    while at < len(entries) and facts.number[entries[at] & row_mask] == first:
        at += 1
    return at == len(entries)


@inlined
def squared_error(sums: np.ndarray) -> float:
    return sums[SECOND] - sums[FIRST] * (sums[FIRST] / sums[WEIGHT])


@inlined
def error_of_sides(weight: float, first: float, total: np.ndarray) -> float:
    """The squared error of both sides of a split, from the weight and first moment on its left."""
    # What subtraction leaves of a weight can be nothing but rounding.
    least, rest = 1e-14 * total[WEIGHT], total[FIRST] - first
    on_left, on_right = max(weight, least), max(total[WEIGHT] - weight, least)
    return total[SECOND] - first * (first / on_left) - rest * (rest / on_right)


@inlined
def least_error_between(low: np.ndarray, high: np.ndarray, total: np.ndarray, tie: float) -> float:
    """A lower bound on the error of any cut in a block, from the sums at its two ends.

    By Cauchy-Schwarz, the first moment stays within `reach` of the middle of its two ends. The
    error is concave in the weight and the first moment, so it is lowest at a corner of that box.
    """
    squares = high[SECOND] - low[SECOND] + tie
    reach = math.sqrt(high[WEIGHT] - low[WEIGHT]) * math.sqrt(squares) / 2
    middle, lowest = (low[FIRST] + high[FIRST]) / 2, np.inf
    for weight in (low[WEIGHT], high[WEIGHT]):
        for first in (middle - reach, middle + reach):
            lowest = min(lowest, error_of_sides(weight, first, total))
    return lowest
