"""Entropy, gain and their kin, from the sums of a split. These are the figures that users see."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike


def crosstab(
    first: np.ndarray, second: np.ndarray, shape: tuple[int, int], weights: np.ndarray | None = None
) -> np.ndarray:
    """How many rows have each pair of codes, or what their weights add up to."""
    cells = first.astype(np.int64) * shape[1] + second
    return np.bincount(cells, weights, shape[0] * shape[1]).reshape(shape)


def shares(counts: ArrayLike) -> np.ndarray:
    """Counts as shares of their last axis; all zero where there are no rows."""
    counts = np.asarray(counts, dtype=float)
    totals = counts.sum(axis=-1, keepdims=True)
    return counts / np.where(totals > 0, totals, 1)


def entropy(counts: ArrayLike) -> np.ndarray:
    """In bits, along the last axis."""
    p = shares(counts)
    return 0.0 - (p * np.log2(np.where(p > 0, p, 1))).sum(axis=-1)


def gini(counts: ArrayLike) -> np.ndarray:
    p = shares(counts)
    return (p * (1 - p)).sum(axis=-1)


def expected_entropy(counts: np.ndarray) -> np.ndarray:
    """The branches' entropies weighted by their rows; counts are (..., branches, classes)."""
    return (shares(counts.sum(axis=-1)) * entropy(counts)).sum(axis=-1)


def cut_gains(left: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """The gain of parting each of `left` (..., classes) from the rest of `whole` (classes,)."""
    return np.maximum(entropy(whole) - expected_entropy(np.stack([left, whole - left], axis=-2)), 0)


@dataclass(frozen=True)
class Measures:
    """For a number, `gain` is the share of the variance that the split explains: the fall from
    `squared_error` to `squared_error_left`, over the first. Its entropies and Gini are 0."""

    entropy: float
    expected_entropy: float
    gain: float
    split_information: float
    gain_ratio: float
    gini_gain: float
    squared_error: float = 0.0
    squared_error_left: float = 0.0


def measure(counts: np.ndarray) -> Measures:
    """The measures of one split; counts are (branches, classes)."""
    whole, sizes = counts.sum(axis=0), counts.sum(axis=1)
    before, after = float(entropy(whole)), float(expected_entropy(counts))
    gain = max(before - after, 0.0)
    information = float(entropy(sizes))
    gini_gain = max(float(gini(whole) - shares(sizes) @ gini(counts)), 0.0)
    ratio = gain / information if information else 0.0
    return Measures(before, after, gain, information, ratio, gini_gain)


def means(sums: np.ndarray) -> np.ndarray:
    """The mean distance from the offset, for a number's sums (..., 3); 0 with no rows."""
    return sums[..., 1] / np.where(sums[..., 0] > 0, sums[..., 0], 1)


def squared_error(sums: np.ndarray) -> np.ndarray:
    """About the rows' own mean. What is within the rounding of the sums is none."""
    error = sums[..., 2] - sums[..., 1] * means(sums)
    return np.where(error > 1e-12 * sums[..., 2], error, 0.0)


def explained_shares(sums: np.ndarray) -> np.ndarray:
    """The share of the variance that lies between the branches; sums are (..., branches, 3)."""
    whole = sums.sum(axis=-2)
    between = (sums[..., 0] * (means(sums) - means(whole)[..., None]) ** 2).sum(axis=-1)
    error = squared_error(whole)
    return np.minimum(between / np.where(error > 0, error, np.inf), 1)


def cut_shares(left: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """`cut_gains` for a number."""
    return explained_shares(np.stack([left, whole - left], axis=-2))


def measure_number(sums: np.ndarray) -> Measures:
    """The measures of one split of a number; sums are (branches, 3)."""
    error, share = float(squared_error(sums.sum(axis=0))), float(explained_shares(sums))
    information = float(entropy(sums[:, 0]))
    ratio = share / information if information else 0.0
    return Measures(0.0, 0.0, share, information, ratio, 0.0, error, error * (1 - share))
