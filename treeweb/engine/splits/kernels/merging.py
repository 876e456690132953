"""CHAID's merging of the values that differ least (Kass, 1980).

Groups are rows of `sums`. A merge adds the later group to the earlier one, and marks it as gone by
a size of 0. In an ordered column `floating` is the group of the blanks, which comes last and may
join any other; without blanks it is -1.
"""

from typing import NamedTuple

import numpy as np

from treeweb.engine.compiling import allocating_kernel, routine
from treeweb.engine.splits.kernels.significance import compare_groups

# Why two groups were merged.
ALIKE, TOO_SMALL, TOO_MANY = range(3)

MERGE = np.dtype([("into", "i4"), ("gone", "i4"), ("reason", "i4"), ("log_p", "f8")])

_TIE = 1e-9


class Groups(NamedTuple):
    sums: np.ndarray  # (groups, classes or 3)
    cases: np.ndarray  # (groups,)
    ordered: bool
    floating: int
    is_number: bool


@routine
def _log_p(groups: Groups, pair: np.ndarray, first: int, second: int) -> float:
    """Minus infinity for a pair that may not merge. `first` is the earlier."""
    if not groups.cases[first] or not groups.cases[second]:
        return -np.inf
    if groups.ordered and second != groups.floating and groups.cases[first + 1 : second].any():
        return -np.inf
    pair[0], pair[1] = first, second
    return compare_groups(groups.sums, pair, groups.is_number)[3]


@routine
def _most_alike(groups: Groups, pair: np.ndarray, own: int, start: int) -> tuple[int, float]:
    """The best partner of `own` among the groups from `start` on. A tie goes to the earlier."""
    partner, highest = -1, -np.inf
    for other in range(start, len(groups.cases)):
        if other != own:
            log_p = _log_p(groups, pair, min(own, other), max(own, other))
            if log_p > highest + _TIE:
                partner, highest = other, log_p
    return partner, highest


@routine
def _merge(groups: Groups, merge: np.void, one: int, other: int, reason: int, log_p: float) -> None:
    into, gone = min(one, other), max(one, other)
    merge["into"], merge["gone"], merge["reason"], merge["log_p"] = into, gone, reason, log_p
    for c in range(groups.sums.shape[1]):
        groups.sums[into, c] += groups.sums[gone, c]
    groups.cases[into], groups.cases[gone] = groups.cases[into] + groups.cases[gone], 0


@allocating_kernel
def merge_groups(
    groups: Groups, log_alpha: float, min_leaf: float, most: int, merges: np.ndarray
) -> int:
    """Merge in place, and record each step in `merges`. Returns their number.

    More than `most` groups, blanks aside, are merged even if they differ.
    """
    count, pair, done = len(groups.cases), np.empty(2, dtype=np.int64), 0
    # Each group's best later partner. One of -1 has to be looked for again, and the p that stands
    # beside it is only an upper bound. So few pairs are tested twice (Müllner, 2011).
    partners, highest = np.full(count, -1), np.full(count, np.inf)
    while count - done > 2:
        own = np.int64(0)
        for group in range(count):
            own = np.int64(group) if highest[group] > highest[own] + _TIE else own
        if partners[own] < 0:
            partners[own], highest[own] = _most_alike(groups, pair, own, own + 1)
            continue
        is_alike, gone = highest[own] > log_alpha, partners[own]
        blanks = groups.floating >= 0 and groups.cases[groups.floating] > 0
        if not is_alike and count - done - blanks <= most:
            break
        _merge(groups, merges[done], own, gone, ALIKE if is_alike else TOO_MANY, highest[own])
        done += 1
        for group in range(count):
            if partners[group] == own or partners[group] == gone:
                partners[group] = -1
            log_p = _log_p(groups, pair, group, own) if group < own else -np.inf
            if log_p > highest[group] - _TIE:
                partners[group], highest[group] = -1, max(log_p, highest[group])
        partners[own], highest[own], partners[gone], highest[gone] = -1, np.inf, -1, -np.inf
    while count - done > 1:
        smallest = np.argmin(np.where(groups.cases > 0, groups.cases, np.inf))
        if groups.cases[smallest] >= min_leaf:
            break
        partner, log_p = _most_alike(groups, pair, smallest, np.int64(0))
        _merge(groups, merges[done], smallest, partner, TOO_SMALL, log_p)
        done += 1
    return done
