"""How much gain a column earns by luck alone, when it has nothing to do with the target.

The limit is the gain that such a column stays under 19 times in 20.
"""

import math

import numpy as np
lazy from scipy.special import binom, chdtri, entr

from treeweb.engine.splits.measures import entropy, shares

RISK = 0.05
# From this many rows on, a branch's loss of entropy follows the chi-square law closely enough.
_LARGE_BRANCH = 40


def _gain_limit(freedom: float, risk: float, whole: np.ndarray) -> float:
    """The G test's critical value as a gain in bits, which can never exceed the entropy."""
    statistic = float(chdtri(freedom, risk)) if freedom > 0 else 0.0
    return min(statistic / (2 * math.log(2) * float(whole.sum())), float(entropy(whole)))


def _risk_a_cut(cuts: int) -> float:
    """Neighbouring cuts part nearly the same rows, so they count as far fewer separate tries."""
    return RISK / min(max(cuts, 1), 1 + 1.8 * math.log(max(cuts, 1)) ** 2)


def chance_gain_of_cut(whole: np.ndarray, cuts: int) -> float:
    """For the best of that many cuts; `whole` counts the rows by class."""
    return _gain_limit(int(np.count_nonzero(whole)) - 1, _risk_a_cut(cuts), whole)


def chance_share_of_cut(rows: float, cuts: int) -> float:
    """The same for a number, as a share of its variance."""
    return min(float(chdtri(1, _risk_a_cut(cuts))) / rows, 1.0)


def chance_gain_of_branches(whole: np.ndarray, sizes: np.ndarray) -> float:
    """For branches of these sizes. Small ones are often pure by luck."""
    p = shares(whole[whole > 0])
    if len(p) < 2:
        return 0.0
    small = np.bincount(sizes[sizes < _LARGE_BRANCH])
    expected = np.count_nonzero(sizes >= _LARGE_BRANCH) * (len(p) - 1.0)
    for size in np.flatnonzero(small[1:]) + 1:
        lost = float(entropy(p)) - _mean_entropy(int(size), p)
        expected += small[size] * 2 * math.log(2) * size * lost
    freedom = expected * (1 - 1 / np.count_nonzero(sizes))
    return _gain_limit(float(freedom), RISK, whole)


def _mean_entropy(size: int, p: np.ndarray) -> float:
    """The mean entropy of `size` rows drawn at random with class shares p."""
    drawn = np.arange(1, size + 1)[:, None]
    chances = binom(size, drawn) * p**drawn * (1 - p) ** (size - drawn)
    return float((chances * entr(drawn / size)).sum() / math.log(2))
