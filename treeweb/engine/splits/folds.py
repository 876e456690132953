"""Stratified folds, and the rows that are set aside. Rows of one group always stay together.

`y` (rows,) is each row's class, and `groups` its group, numbered from 0 with no gaps. Stored trees
find their set-aside rows here again, so the same input must give the same result in every release.
"""

import numpy as np

_SET_ASIDE_SEED = 1 << 20
_CASES_DEALT_SINGLY = 1 << 22
_NUMBER_STRATA = 10


def _shuffled_within_class(y: np.ndarray, seed: int) -> np.ndarray:
    """Row positions, class after class, in an order that no numpy version changes."""
    keys = np.arange(len(y), dtype=np.uint64)
    draw = keys + np.uint64((seed + 1) << 32)
    for multiplier in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
        draw *= np.uint64(multiplier)
        draw ^= draw >> np.uint64(31)
    # Each key is a class, 25 bits of the hash and the position, from the highest bits down.
    keys |= y.astype(np.uint64) << 53 | draw >> 39 << 28
    keys.sort()
    keys &= (1 << 28) - 1
    return keys.view(np.int64)


def _strata(y: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """For each group, the rarest class that it holds, as a rank from 0."""
    ranks = np.argsort(np.argsort(np.bincount(y), kind="stable"))
    strata = np.full(groups.max() + 1, ranks.max())
    np.minimum.at(strata, groups, ranks[y])
    return strata


def stratified_folds(
    y: np.ndarray, folds: int, seed: int = 0, groups: np.ndarray | None = None
) -> np.ndarray:
    """A fold from 0 to `folds - 1` for each row, with the classes spread evenly.

    With fewer rows or groups than folds, the last folds stay empty.
    """
    strata = y if groups is None else _strata(y, groups)
    order = _shuffled_within_class(strata, seed)
    if groups is not None:
        # Groups of about one size are dealt one after another, so the folds come out even.
        order = order[np.lexsort((-np.bincount(groups)[order], strata[order]))]
    fold = np.empty(len(strata), dtype=np.int32)
    for number in range(folds):
        fold[order[number::folds]] = number
    return fold if groups is None else fold[groups]


def cases_by_fold(y: np.ndarray, folds: int, frequencies: np.ndarray) -> np.ndarray:
    """How many of each row's cases are in each fold, (folds, rows).

    A row's first case is dealt as the row would be. The others fall at random: shared out evenly,
    they would make each fold a copy of the rest, on which any tree tests well.
    """
    left, random = frequencies.astype(np.int64) - 1, np.random.RandomState(0)
    dealt = (stratified_folds(y, folds) == np.arange(folds)[:, None]).astype(float)
    for fold in range(folds):
        taken = random.binomial(left, 1 / (folds - fold))
        dealt[fold] += taken
        left -= taken
    return dealt


def set_aside_rows(y: np.ndarray, share: float, groups: np.ndarray | None = None) -> np.ndarray:
    """Whether each row is set aside. Every class keeps a row to learn from."""
    if groups is not None:
        return _set_aside_groups(y, share, groups)[groups]
    sizes, order = np.bincount(y), _shuffled_within_class(y, _SET_ASIDE_SEED)
    wanted = np.minimum(np.round(sizes * share), sizes - 1).astype(int).clip(0)
    aside = np.zeros(len(y), dtype=bool)
    for start, count in zip(np.cumsum(sizes) - sizes, wanted, strict=True):
        aside[order[start : start + count]] = True
    return aside


def _set_aside_groups(y: np.ndarray, share: float, groups: np.ndarray) -> np.ndarray:
    strata, sizes = _strata(y, groups), np.bincount(groups)
    order = _shuffled_within_class(strata, _SET_ASIDE_SEED)
    aside = np.zeros(len(sizes), dtype=bool)
    for members in np.split(order, np.bincount(strata).cumsum()[:-1]):
        wanted = share * sizes[members].sum()
        # A group that is larger than all that is wanted would be the whole test.
        members = members[sizes[members] <= max(2 * wanted, 1)]
        aside[members[sizes[members].cumsum() - sizes[members] / 2 < wanted]] = True
    for label in np.setdiff1d(y, y[~aside[groups]]):
        aside[groups[np.argmax(y == label)]] = False
    return aside


def set_aside_cases(y: np.ndarray, share: float, frequencies: np.ndarray) -> np.ndarray:
    """How many of each row's cases are set aside: as many as if the table were written out."""
    counts = frequencies.astype(np.int64)
    if counts.sum() > _CASES_DEALT_SINGLY:
        # Too many to write out. RandomState's draws are promised never to change.
        aside = np.random.RandomState(_SET_ASIDE_SEED).binomial(counts, share)
        aside[np.unique(y, return_index=True)[1]] -= 1  # Every class keeps a case to learn from.
        return aside.clip(0)
    row_of_case = np.repeat(np.arange(len(y)), counts)
    return np.bincount(row_of_case[set_aside_rows(y[row_of_case], share)], minlength=len(y))


def number_strata(values: np.ndarray, frequencies: np.ndarray | None = None) -> np.ndarray:
    """Which tenth of a number's values each row is in, to stand for its class. A blank gets -1."""
    filled = ~np.isnan(values)
    weights = None if frequencies is None else frequencies[filled]
    tenths = np.arange(1, _NUMBER_STRATA) / _NUMBER_STRATA
    # np.quantile partitions once for each tenth, which is slow unless the values are in order.
    known = values[filled] if weights is not None else np.sort(values[filled])
    cuts = np.quantile(known, tenths, method="inverted_cdf", weights=weights)
    strata = filled.astype(np.int8) - 1
    for cut in np.unique(cuts):
        strata += values > cut
    return strata
