"""Columns that give the target away, by their values or by their blanks.

No table can prove a leak: a column may simply decide the outcome. So all such columns are
reported, and one is left out unasked only when something else also points to hindsight.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from treeweb.engine.i18n import message
from treeweb.engine.profiling.headers import header_hint, speaks_of_outcome
from treeweb.engine.profiling.probe import Outcomes, probe_values
from treeweb.engine.profiling.verdict import Advice
from treeweb.engine.tables.table import BLANK_CODE, Column, as_floats
from treeweb.engine.tables.typing.markers import NO_VALUE
from treeweb.engine.tables.values import spelling_key

# The share of the mistakes of always guessing the largest class that a leak may still make.
MISTAKES_LEFT = 0.02
# In a smaller table one column often decides everything, honestly.
FEWEST_ROWS = 50
_FEWEST_ROWS_WITH_HINT = 8
_MANY_VALUES = 10
_NO_VALUE = re.compile(NO_VALUE)


def find_leaks(columns: Sequence[Column], outcomes: Outcomes) -> dict[str, Advice]:
    if len(outcomes.rows) < _FEWEST_ROWS_WITH_HINT or not columns:
        return {}
    probe, y = _balanced_probe(columns, outcomes)
    leaks = {}
    for place in np.flatnonzero(_values_follow_class(probe, y)).tolist():
        if advice := _by_values(columns[place], outcomes):
            leaks[columns[place].name] = advice
    return leaks | leaks_by_blanks(columns, outcomes)


def _balanced_probe(columns: Sequence[Column], outcomes: Outcomes) -> tuple[np.ndarray, np.ndarray]:
    chosen = outcomes.balanced()
    return probe_values(columns, outcomes.rows[chosen]), outcomes.y[chosen]


def leaks_by_blanks(columns: Sequence[Column], outcomes: Outcomes) -> dict[str, Advice]:
    probe, y = _balanced_probe(columns, outcomes)
    leaks = {}
    fillers = [_filler(column, values) for column, values in zip(columns, probe, strict=True)]
    blank = np.isnan(probe) | (probe == np.array(fillers)[:, None])
    for place in np.flatnonzero(_blanks_follow_class(blank, y)).tolist():
        column = columns[place].take(outcomes.rows)
        if not np.isnan(fillers[place]):
            data = np.where(column.data == fillers[place], BLANK_CODE, column.data)
            column = replace(column, data=data)
        if advice := _by_blanks(column, outcomes):
            leaks[column.name] = advice
    return leaks


def _filler(column: Column, probe: np.ndarray) -> float:
    """The code of a "?" or "N/A" that is the commonest of many labels, or else NaN."""
    if len(column.labels) < _MANY_VALUES or np.isnan(probe).all():
        return np.nan
    code = int(np.bincount(probe[~np.isnan(probe)].astype(int)).argmax())
    return code if _NO_VALUE.match(column.labels[code]) else np.nan


def _blanks_follow_class(blank: np.ndarray, y: np.ndarray) -> np.ndarray:
    shares = np.stack([blank[:, y == label].mean(axis=1) for label in range(y.max() + 1)])
    return (np.ptp(shares, axis=0) >= 0.3) | ((shares < 1).sum(axis=0) == 1)


def _values_follow_class(probe: np.ndarray, y: np.ndarray) -> np.ndarray:
    """For each column, whether the class seldom changes along its sorted values."""
    order = np.argsort(probe, axis=1)
    values, classes = np.take_along_axis(probe, order, axis=1), y.astype(np.int8)[order]
    changes = classes[:, 1:] != classes[:, :-1]
    ties = values[:, 1:] == values[:, :-1]
    by_chance = len(y) * (1 - ((np.bincount(y) / len(y)) ** 2).sum())
    in_runs = changes.sum(axis=1) <= y.max() + 0.15 * by_chance
    pure_values = (changes & ties).sum(axis=1) <= 0.1 * by_chance
    return in_runs | (pure_values & (ties.mean(axis=1) >= 0.5))


def _by_blanks(column: Column, outcomes: Outcomes) -> Advice | None:
    """`column` has just the rows of `outcomes`."""
    blank = column.is_blank()
    if blank.all() or not blank.any():
        return None
    filled_counts, blank_counts = outcomes.counts_by(blank)
    totals = filled_counts + blank_counts
    by_header = speaks_of_outcome(column.name, outcomes.name)
    hinted, chance = by_header or column.kind == "date", 0.05 if by_header else 1e-4
    recorded = hinted or _holds_particulars(column)
    label = _only_class(filled_counts, totals, 0.5, chance)
    if label is None and recorded:
        label = _only_class(filled_counts, totals, 0.1, 1e-12)
    if label is not None:
        reason = message(
            "It is filled in almost only where “%(target)s” is “%(label)s”, so it may have been "
            "written down after the outcome was known.",
            target=outcomes.name,
            label=outcomes.classes[label],
        )
        return Advice("leak", reason, use=not recorded)
    if (label := _only_class(blank_counts, totals, 0.9, chance)) is not None:
        reason = message(
            "It is blank almost only where “%(target)s” is “%(label)s”, so it may have been "
            "written down after the outcome was known.",
            target=outcomes.name,
            label=outcomes.classes[label],
        )
        return Advice("leak", reason, use=not hinted)
    return None


def _holds_particulars(column: Column) -> bool:
    """Many different labels, or issued numbers: what is noted of an event, not measured."""
    if column.distinct < _MANY_VALUES or header_hint(column.name) == "measure":
        return False
    if column.kind == "category":
        return True
    values = as_floats(column, ~column.is_blank())
    all_differ = column.distinct == len(values)
    return all_differ and not (values % 1).any() and bool(np.ptp(values) < 5 * len(values))


def _only_class(counts: np.ndarray, totals: np.ndarray, cover: float, chance: float) -> int | None:
    """The class that these rows all but exclusively have, if they cover that share of it."""
    label = int(counts.argmax())
    own, strays = counts[label], counts.sum() - counts[label]
    others = totals.sum() - totals[label]
    exclusive = strays <= MISTAKES_LEFT * min(own, others)
    # The chance that so many rows, drawn at random, would all be of this class.
    log_chance = _log_choose(totals[label], own) - _log_choose(totals.sum(), own)
    unlikely = log_chance < math.log(chance)
    return label if exclusive and own >= cover * totals[label] and unlikely else None


def _log_choose(total: int, chosen: int) -> float:
    return math.lgamma(total + 1) - math.lgamma(chosen + 1) - math.lgamma(total - chosen + 1)


def _by_values(column: Column, outcomes: Outcomes) -> Advice | None:
    rows, classes = len(outcomes.rows), len(outcomes.classes)
    hinted = speaks_of_outcome(column.name, outcomes.name) or _has_class_labels(column, outcomes)
    if rows < FEWEST_ROWS and not hinted:
        return None
    counts = outcomes.counts_by_value(column)
    if column.kind == "category" or len(counts) <= classes:
        if len(counts) > rows / 4:
            return None
        mistakes = rows - counts.max(axis=1).sum()
    else:
        mistakes = mistakes_of_ranges(counts)
    guessing = rows - counts.sum(axis=0).max()
    if guessing < 4 or mistakes > MISTAKES_LEFT * guessing:
        return None
    reason = message(
        "It alone tells “%(target)s” for nearly every row, so it may be the outcome in another "
        "form.",
        target=outcomes.name,
    )
    return Advice("leak", reason, use=not hinted)


def _has_class_labels(column: Column, outcomes: Outcomes) -> bool:
    """A copy of the target. Two yes-or-no columns share their labels without being related."""
    if len(column.labels) != len(outcomes.classes) or max(map(len, outcomes.classes)) <= 5:
        return False
    return set(map(spelling_key, column.labels)) == set(map(spelling_key, outcomes.classes))


def mistakes_of_ranges(counts: np.ndarray) -> int:
    """Rows that are misplaced when each class gets one range of the rising values."""
    middles = np.arange(len(counts)) @ counts / counts.sum(axis=0)
    by_class = counts[:, np.argsort(middles)]
    # right[i]: the most rows right among the first i values, using the classes so far.
    right = np.zeros(len(counts) + 1)
    for members in by_class.T:
        seen = np.concatenate([[0], members.cumsum()])
        right = seen + np.maximum.accumulate(right - seen)
    return int(counts.sum() - right[-1])
