"""Entropy, gain and their kin, from class counts. These are the figures that users see."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike


def count_classes(y: np.ndarray, classes: int) -> np.ndarray:
    counts = np.zeros(classes, dtype=np.int64)
    np.add.at(counts, y, 1)  # bincount would first copy y at eight bytes a row
    return counts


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


@dataclass(frozen=True)
class Measures:
    entropy: float
    expected_entropy: float
    gain: float
    split_information: float
    gain_ratio: float
    gini_gain: float


def measure(counts: np.ndarray) -> Measures:
    """The measures of one split; counts are (branches, classes)."""
    whole, sizes = counts.sum(axis=0), counts.sum(axis=1)
    before, after = float(entropy(whole)), float(expected_entropy(counts))
    gain = max(before - after, 0.0)
    information = float(entropy(sizes))
    gini_gain = max(float(gini(whole) - shares(sizes) @ gini(counts)), 0.0)
    ratio = gain / information if information else 0.0
    return Measures(before, after, gain, information, ratio, gini_gain)
