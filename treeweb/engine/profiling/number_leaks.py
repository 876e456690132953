"""Columns that give a number away: the same amount in another form, or ranges made from it.

As with classes, all are reported, and one is left out unasked only on a second sign.
"""

from collections.abc import Sequence

import numpy as np

from treeweb.engine.i18n import message
from treeweb.engine.profiling.headers import speaks_of_outcome
from treeweb.engine.profiling.leaks import (
    FEWEST_ROWS,
    MISTAKES_LEFT,
    leaks_by_blanks,
    mistakes_of_ranges,
)
from treeweb.engine.profiling.probe import (
    MOST_CLASSES,
    PROBE_ROWS,
    WIDE_ROWS,
    Outcomes,
    ranks,
    scattered,
)
from treeweb.engine.profiling.verdict import Advice
from treeweb.engine.splits.measures import crosstab
from treeweb.engine.tables.table import Column, as_floats
from treeweb.engine.tables.values import value_text

_FEWEST_MISTAKES = 10
# So many rows at the lowest value make it an outcome of its own, such as no claim.
_COMMON_LOWEST = 0.05


def find_number_leaks(columns: Sequence[Column], target: Column) -> dict[str, Advice]:
    rows = scattered(len(target), WIDE_ROWS)
    rows = rows[~target.take(rows).is_blank()]
    y = as_floats(target, rows)
    if len(rows) < 20 or not columns or y.min() == y.max():
        return {}
    leaks = {}
    if np.mean(y == y.min()) >= _COMMON_LOWEST:
        lowest = value_text(target.kind, y.min())
        above = Outcomes(target.name, rows, (y > y.min()) * 1, (lowest, f"> {lowest}"))
        leaks = leaks_by_blanks(columns, above)
    probed = np.argsort(y, kind="stable")
    # Half of the probe is spread over the different values, in case most rows share one.
    firsts = probed[np.unique(y[probed], return_index=True)[1]]
    probed = np.union1d(*(each[scattered(len(each), PROBE_ROWS // 2)] for each in (probed, firsts)))
    for column in columns:
        hinted = speaks_of_outcome(column.name, target.name)
        is_judged = column.name not in leaks and (hinted or len(rows) >= FEWEST_ROWS)
        if is_judged and _is_suspect(column, rows[probed], y[probed]):
            values = as_floats(column, rows)
            if advice := _by_values(column, values, y, target.name, hinted):
                leaks[column.name] = advice
    return leaks


def _is_suspect(column: Column, rows: np.ndarray, y: np.ndarray) -> bool:
    """Whether the column rises or falls with the target, or seldom changes along it."""
    values = as_floats(column, rows)
    codes = np.unique(values[np.argsort(y, kind="stable")], return_inverse=True)[1]
    by_chance = len(y) - float((np.bincount(codes) ** 2).sum()) / len(y)
    surplus = np.count_nonzero(np.diff(codes)) - codes.max()
    in_runs = surplus < 0.25 * (by_chance - codes.max())
    return bool(in_runs) or (column.kind != "category" and _in_step(values, y) > 0.9)


def _in_step(values: np.ndarray, y: np.ndarray) -> float:
    """The squared rank correlation. Rows with a blank count against it."""
    filled = ~np.isnan(values)
    first, second = ranks(values[filled]), ranks(y[filled])
    first, second = first - len(first) / 2, second - len(second) / 2
    scale = (first @ first) * (second @ second)
    return float((first @ second) ** 2 / scale * filled.mean()) if scale else 0.0


def _by_values(
    column: Column, values: np.ndarray, y: np.ndarray, target: str, hinted: bool
) -> Advice | None:
    codes = np.unique(values, return_inverse=True)[1]
    if column.kind != "category" and _is_proportional(values, y):
        reason = message("It is “%(target)s” times a fixed number.", target=target)
        return Advice("leak", reason)
    is_category = column.kind == "category"
    if _decides(codes, y) if is_category else _in_step(values, y) >= 1 - MISTAKES_LEFT:
        reason = message(
            "It alone tells “%(target)s” for nearly every row, so it may be the outcome in another "
            "form.",
            target=target,
        )
    elif _is_range_of(codes, y):
        reason = message(
            "Each of its values stands for a range of “%(target)s”, so it may have been worked out "
            "from it.",
            target=target,
        )
    else:
        return None
    return Advice("leak", reason, use=not hinted)


def _is_proportional(values: np.ndarray, y: np.ndarray) -> bool:
    """With tax, or in another currency: equal but for a factor, give or take rounding."""
    filled = ~np.isnan(values)
    values, y = values[filled], y[filled]
    if filled.mean() < 0.5 or not values.any() or not np.ptp(y):
        return False
    values = values / np.abs(values).max()
    errors = y - values * (values @ y) / (values @ values)
    return bool(np.abs(errors).mean() <= 0.002 * np.abs(y - np.median(y)).mean())


def _decides(codes: np.ndarray, y: np.ndarray) -> bool:
    """Whether the rows of each value have nearly one target. Ranks keep outliers from deciding."""
    sizes, places = np.bincount(codes), ranks(y)
    if len(sizes) > len(y) / 4:
        return False
    within = places - (np.bincount(codes, places) / sizes)[codes]
    return bool(within @ within / (len(y) - len(sizes)) <= MISTAKES_LEFT * places.var())


def _is_range_of(codes: np.ndarray, y: np.ndarray) -> bool:
    sizes, levels = np.bincount(codes), np.unique(y, return_inverse=True)[1]
    guessing = len(y) - int(sizes.max())
    # A range holds several values. Counted in rows, copies of one row would pass for a range.
    if len(sizes) > min(MOST_CLASSES, levels.max() / 4) or guessing < _FEWEST_MISTAKES:
        return False
    counts = crosstab(levels, codes, (int(levels.max()) + 1, len(sizes)))
    return mistakes_of_ranges(counts) <= MISTAKES_LEFT * guessing
