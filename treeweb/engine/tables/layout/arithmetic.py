"""Rows whose numbers follow from other rows, and how unlikely that is to be chance.

`values` has a row for each row of the table and a column for each column of numbers, with NaN for
blanks. Evidence is in bits: 10 bits is a coincidence of one in a thousand.
"""

from collections.abc import Iterator

import numpy as np

# A total of unrounded figures differs a little from the sum of those shown.
_ROUNDING = 2e-3
# How many rows, such as a grand total and an average, can follow the last subtotal.
_TRAILING = 3
_RUNS_WEIGHED = 10


def sums_of_rows_above(
    values: np.ndarray, shapes: np.ndarray, starts: np.ndarray
) -> Iterator[tuple[np.ndarray, float]]:
    """Sets of rows that each sum a run of rows just above them, with the evidence for the set.

    Rows of one `shapes` value, unless it is 0, stand out alike: they are totals together or not at
    all, and their runs begin at one of `starts` or after a row that stands out. Rows of any shape
    are totals if their runs cover the table.
    """
    marked = np.flatnonzero(shapes)
    starts = np.unique(np.concatenate([[0], starts, marked + 1]))
    _shapes, kinds, sizes = np.unique(shapes[marked], return_inverse=True, return_counts=True)
    for column in values.T:
        column = np.nan_to_num(column)
        above = np.concatenate([[0], np.cumsum(column)])
        firsts = _nearest(above, starts, above[marked] - column[marked])
        hit = (firsts < marked) & _is_close(above[marked] - above[firsts], column[marked])
        for kind in np.flatnonzero(2 * np.bincount(kinds, hit, len(sizes)) >= sizes):
            chosen = np.flatnonzero(hit & (kinds == kind))
            # One real total must not vouch for small rows that add up by chance.
            largest = chosen[[np.abs(column[marked[chosen]]).argmax()]]
            others = chosen[chosen != largest]
            yield marked[largest], _sum_bits(values, marked[largest], firsts[largest])
            yield marked[chosen], _sum_bits(values, marked[others], firsts[others])
        for rows, firsts in _coverings(column, above):
            yield rows, _sum_bits(values, rows, firsts)


def _is_close(sums: np.ndarray | float, totals: np.ndarray) -> np.ndarray:
    return np.abs(sums - totals) < _ROUNDING * np.abs(totals)


def _nearest(above: np.ndarray, starts: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    levels, first = np.unique(above[starts], return_index=True)
    return starts[first[np.searchsorted((levels[1:] + levels[:-1]) / 2, wanted)]]


def _coverings(column: np.ndarray, above: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Walks up from the end, each total leading to the row before its run, until none is left."""
    rising = np.maximum.accumulate(above)
    for row in range(len(column))[: -_TRAILING - 2 : -1]:
        runs: list[tuple[int, int]] = []
        while row > 0:
            wanted = above[row] - column[row]
            first = int(np.searchsorted(rising[:row], wanted - 1e-9 * abs(above[row])))
            first = 0 if _is_close(above[row], column[row]) else first
            if not _is_close(above[row] - above[first], column[row]):
                break
            # In a series such as 3, 5, 8, 13 the addends are sums too.
            before = above[row - 1] - above[first - 1] if 0 < first < row - 1 else np.nan
            if not runs and _is_close(before, column[row - 1]):
                break
            runs.append((row, first))
            row = first - 1
        # The first row can be the grand total.
        if row < 0 or (row == 0 and len(runs) > 1):
            yield tuple(np.array(runs[::-1]).T)


def _sum_bits(values: np.ndarray, rows: np.ndarray, firsts: np.ndarray) -> float:
    """The same addends count once, so that a repeating 1, 2, 3 or a fixed price proves nothing."""
    bits: dict[bytes, float] = {}
    misses = np.zeros(values.shape[1])
    for row, first in zip(rows[:_RUNS_WEIGHED], firsts, strict=False):
        for column in np.flatnonzero(np.nan_to_num(values[row])):
            total, run = values[row, column], np.nan_to_num(values[first:row, column])
            run, error = run[run != 0], abs(run.sum() - total)
            if not _is_close(run.sum(), total) or error > max(len(run) * _unit(run), 1):
                misses[column] = 1
            # A huge value that comes again, such as 999999, is nearly any sum that it is part of.
            elif len(run) > 1 and 100 * error < np.abs(run - total).min():
                unit, sizes = _unit(run), np.abs(run)
                exact = error <= min(unit / 2, 1e-6 * abs(total))
                # A sum is unlike its addends in size, and right to their last digit.
                size = 3 * max(abs(total) / sizes.max() - 1, 0)
                digits = np.log2(sizes.mean() / unit) if exact else 0
                bits[np.round(run[:20] / sizes.max(), 6).tobytes()] = size + digits
    return sum(bits.values()) - 2 * np.log2(1 + misses.sum())


def _unit(numbers: np.ndarray) -> float:
    """The largest step that all the numbers are multiples of: 500 for 1,500 and 2,000."""
    scale = 10.0 ** (12 - np.ceil(np.log10(max(np.abs(numbers).max(), 1e-200))))
    return max(np.gcd.reduce(np.round(numbers * scale).astype(np.int64)), 1) / scale


def statistic_bits(row: np.ndarray, values: np.ndarray) -> tuple[float, bool]:
    """The evidence that the row holds means or deviations of the values, and whether all its
    numbers are statistics, counting those that a row of data can equal, such as a maximum."""
    bits, matches = 0.0, []
    for number, column in zip(row, values.T, strict=True):
        column = column[~np.isnan(column)]
        if np.isnan(number) or len(column) < 2:
            continue
        step = min(10 ** np.floor(np.log10(_unit(np.array([number, 1])) * 1.01)), 1)
        spread = column.std(ddof=1)
        computed = np.abs(np.array([column.mean(), spread, column.std()]) - number) <= step / 2
        found = column.min(), column.max(), np.median(column), len(column)
        matches.append(computed.any() or number in found)
        if computed.any() and spread > step and number not in column:
            finer = _unit(np.append(column, number)) < _unit(column) / 1.5
            bits += np.log2(spread / step) + (4 if finer else -6)
    return bits - 2 * np.log2(1 + matches.count(False)), bool(matches) and all(matches)
