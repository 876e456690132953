"""Columns that merely repeat another: a copy, another unit, or a code beside its label.

Columns are grouped by a fingerprint of a few rows, so no pass compares every pair.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence

import numpy as np

from treeweb.engine.i18n import message
from treeweb.engine.profiling.headers import header_hint
from treeweb.engine.profiling.probe import Outcomes, best_cut_gain
from treeweb.engine.profiling.verdict import Advice
from treeweb.engine.splits.measures import measure
from treeweb.engine.tables.table import Column, as_floats

# In fewer rows two different columns easily line up by chance; only a true copy counts.
FEWEST_ROWS = 30
_MOST_COMPARED = 8


def find_repeats(
    columns: Sequence[Column], probe: np.ndarray, outcomes: Outcomes | None
) -> dict[str, Advice]:
    """`probe` has a row of values for each column."""
    repeats: dict[str, Advice] = {}
    for fingerprint, same in ((_slopes, _same_scale), (_partitions, _same_partition)):
        for suspects in _groups(columns, fingerprint(probe)):
            remaining = [column for column in suspects if column.name not in repeats]
            for twins in _confirmed(remaining, fingerprint, same):
                kept = max(twins, key=lambda column: _usefulness(column, outcomes))
                reason = message("It only repeats “%(other)s”.", other=kept.name)
                repeats |= {c.name: Advice("repeat", reason) for c in twins if c is not kept}
    return repeats


def _groups(columns: Sequence[Column], keys: Iterable[Hashable]) -> list[list[Column]]:
    by_key = defaultdict(list)
    for column, key in zip(columns, keys, strict=True):
        if key is not None:
            by_key[key].append(column)
    return [group for group in by_key.values() if len(group) > 1]


def _slopes(values: np.ndarray) -> list[int | None]:
    """Where each row of values goes up and down, which no change of unit or sign alters."""
    later, earlier = values[:, 1:], values[:, :-1]
    signs = (later > earlier).view(np.int8) - (later < earlier).view(np.int8)
    if signs.size:
        signs *= np.take_along_axis(signs, (signs != 0).argmax(axis=1)[:, None], axis=1)
    return [hash(row.tobytes()) for row in signs]


def _partitions(values: np.ndarray) -> list[int | None]:
    """Which cells equal the few before them, whatever the values are called; None if none do."""
    blank = np.isnan(values)
    equal = np.hstack([values[:, gap:] == values[:, :-gap] for gap in (1, 2, 3, 5)])
    return [
        hash((pattern.tobytes(), blanks.tobytes())) if pattern.any() else None
        for pattern, blanks in zip(equal, blank, strict=True)
    ]


def _confirmed(
    suspects: list[Column],
    fingerprint: Callable[[np.ndarray], list[int | None]],
    same: Callable[[Column, Column], bool],
) -> Iterator[list[Column]]:
    """The sets of suspects that agree on all rows."""
    groups = [suspects]
    if len(suspects) > 2:
        # Sparse columns look alike on a few rows; a fingerprint of all rows parts them.
        groups = _groups(suspects, (fingerprint(as_floats(c)[None])[0] for c in suspects))
    for group in groups:
        found: list[list[Column]] = []
        for column in group:
            for twins in found[:_MOST_COMPARED]:
                if _is_copy(twins[0], column) or _lines_up(twins[0], column, same):
                    twins.append(column)
                    break
            else:
                found.append([column])
        yield from (twins for twins in found if len(twins) > 1)


def _is_copy(first: Column, second: Column) -> bool:
    alike = (first.kind, first.labels) == (second.kind, second.labels)
    return alike and np.array_equal(first.data, second.data, equal_nan=True)


def _lines_up(first: Column, second: Column, same: Callable[[Column, Column], bool]) -> bool:
    return (
        len(first) - first.blanks >= FEWEST_ROWS
        and np.array_equal(first.is_blank(), second.is_blank())
        and same(first, second)
    )


def _same_scale(first: Column, second: Column) -> bool:
    """One number is the other in another unit, give or take rounding."""
    if "category" in (first.kind, second.kind):
        return False
    filled = ~first.is_blank()
    with np.errstate(all="ignore"):
        x, y = (as_floats(column, filled) for column in (first, second))
        x, y = (x - x.min()) / np.ptp(x), (y - y.min()) / np.ptp(y)
    y = y if y[x.argmax()] > 0.5 else 1 - y
    # Against the usual distance from the middle, or one shared outlier would make any two agree.
    spread = np.median(np.abs(x - np.median(x)))
    return bool(np.abs(x - y).max() <= max(0.005 * spread, 1e-12))


def _same_partition(first: Column, second: Column) -> bool:
    """Each value of one always comes with the same value of the other, and one is a category."""
    if "category" not in (first.kind, second.kind):
        return False
    category, other = (first, second) if first.kind == "category" else (second, first)
    partner = np.full(len(category.labels) + 1, np.nan)
    values = as_floats(other)
    partner[category.data] = values
    partners = partner[~np.isnan(partner)]
    one_each = len(np.unique(partners)) == len(partners)
    return one_each and np.array_equal(partner[category.data], values, equal_nan=True)


def _usefulness(column: Column, outcomes: Outcomes | None) -> int:
    """Labels read better than codes, but a number with a meaningful order gives shorter rules."""
    hint = header_hint(column.name)
    if hint == "identifier":
        return 0
    if column.kind == "category":
        return 3 if column.ordered else 2
    is_measure = hint == "measure" or column.kind == "date" or (column.data[:1000] % 1 > 0).any()
    return 4 if is_measure or (outcomes and _order_matters(column, outcomes)) else 1


def _order_matters(column: Column, outcomes: Outcomes) -> bool:
    """Whether a single cut earns most of what the column has to give."""
    counts = outcomes.counts_by_value(column)
    return len(counts) >= 5 and best_cut_gain(counts) >= 0.6 * measure(counts).gain
