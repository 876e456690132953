"""The number at which a cut is made: as round as the neighbouring values allow."""

import numpy as np

from treeweb.engine.tables.values import DAY

_POWERS = np.array([float(10**exponent) for exponent in range(23)])
_EXACT_DIGITS = 15


def _decimal(digits: np.ndarray, exponent: np.ndarray) -> np.ndarray:
    """digits x 10^exponent, rounded as reading that text would round it."""
    power = _POWERS[np.minimum(np.abs(exponent), 22)]
    value = np.where(exponent < 0, digits / power, digits * power)
    for i in np.flatnonzero(np.abs(exponent) > 22):
        value[i] = float(f"{digits[i]:.0f}e{exponent[i]}")
    return value


def _magnitude(values: np.ndarray) -> np.ndarray:
    return np.floor(np.log10(np.maximum(np.abs(values), 1e-290))).astype(int)


def _nearest(
    lower: np.ndarray, upper: np.ndarray, below: np.ndarray, above: np.ndarray
) -> np.ndarray:
    """Of two candidates, the one in (below, above] that is nearest the middle; else NaN."""
    middle = below / 2 + above / 2
    lower_fits, upper_fits = (below < lower) & (lower <= above), (below < upper) & (upper <= above)
    take_lower = lower_fits & (~upper_fits | (middle - lower < upper - middle))
    return np.where(take_lower, lower, np.where(upper_fits, upper, np.nan))


def number_cuts(below: np.ndarray, above: np.ndarray) -> np.ndarray:
    """For each pair, the shortest decimal t with below < t <= above, nearest their middle."""
    cuts = np.where((below < 0) & (above >= 0), 0.0, above)
    waiting = np.flatnonzero(cuts != 0)
    middle, larger = below / 2 + above / 2, np.maximum(np.abs(below), np.abs(above))
    # Between 0 and 100, 50 is as short as 100 and nearer the middle; but 1 is shorter than 0.5.
    leading = np.minimum(_magnitude(larger), np.maximum(_magnitude(middle), 0))
    for digits in range(_EXACT_DIGITS):
        if not len(waiting):
            break
        low, high, exponent = below[waiting], above[waiting], leading[waiting] - digits
        floor = np.floor(middle[waiting] / 10.0**exponent)
        found = _nearest(_decimal(floor, exponent), _decimal(floor + 1, exponent), low, high)
        settled = ~np.isnan(found)
        cuts[waiting[settled]] = found[settled]
        waiting = waiting[~settled]
    return cuts


def date_cuts(below: np.ndarray, above: np.ndarray) -> np.ndarray:
    """For each pair, a midnight between them, or else a full hour, minute or second."""
    cuts = above
    for unit in (1, 60, 3600, DAY):
        floor = np.floor((below + above) / 2 / unit) * unit
        found = _nearest(floor, floor + unit, below, above)
        cuts = np.where(np.isnan(found), cuts, found)
    return cuts


def cuts_between(below: np.ndarray, above: np.ndarray, is_date: np.ndarray | bool) -> np.ndarray:
    cuts = number_cuts(below, above)
    return np.where(is_date, date_cuts(below, above), cuts) if np.any(is_date) else cuts


def upper_edge(values: np.ndarray) -> np.ndarray:
    """As float64; for float32, the highest number that would still be stored as each value.

    A float32 0.7 is a little under 0.7, and a cut at 0.7 must not pass for one above it.
    """
    if values.dtype != np.float32:
        return values
    return values / np.float64(2) + np.nextafter(values, np.finfo("f4").max) / np.float64(2)
