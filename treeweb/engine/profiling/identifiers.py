"""Columns kept only for the record: codes, running numbers, names and free text."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from treeweb.engine.i18n import message
from treeweb.engine.profiling.chance import chance_gain_of_cut
from treeweb.engine.profiling.headers import (
    Hint,
    header_hint,
    names_individuals,
    numbers_individuals,
    only_names_people,
    plain_words,
)
from treeweb.engine.profiling.probe import WIDE_ROWS, Outcomes, as_floats, best_cut_gain, scattered
from treeweb.engine.profiling.verdict import Advice
from treeweb.engine.tables.table import Column

# Fewer different values than this say nothing about how a column was filled in.
FEWEST_VALUES = 5
_FEWEST_PEOPLE = 21

_RUNNING = Advice(
    "identifier", message("It is a running number: it says where a row is, not what it is like.")
)
_CODE = Advice(
    "identifier",
    message("It holds codes that identify records. A rule about them would fit no new case."),
)
_LONG_NUMBER = Advice(
    "identifier",
    message("It holds long numbers that all differ, like card or phone numbers, not amounts."),
)
_NAMES = Advice("name", message("It holds names. A rule about a name would fit no new case."))
_TEXT = Advice("text", message("It is free text, which rarely repeats from one row to another."))
_UNIQUE = Advice(
    "identifier", message("Most rows have a value of their own, so there is no pattern to learn.")
)

_CONTACT = re.compile(r"\S+@\S+\.\w+|https?://\S+|\+?\(?(?:\d[ .()-]{0,2}){9,}|[0-9a-fA-F-]{24,}")
_CODE_SHAPE = re.compile(r"[^\W\d]{0,6}[-_/#]?\d{3,}[\w-]*")
_FAMILY_NAME = re.compile(
    r"(?:nguyen|tran|le|pham|hoang|huynh|phan|vu|vo|dang|bui|do|ho|ngo|duong|ly|dinh|truong)"
    r"(?: \w+){1,4}"
)
_YEARS = (1800, 2100)
_CLOCK_SECONDS = (6e8, 2.2e9)


def may_be_numbering(values: np.ndarray) -> np.ndarray:
    """For each row of probe values, whether all that are filled are whole and not negative."""
    return ~((values < 0) | (values > np.floor(values))).any(axis=1)


def judge_number(column: Column, probe: np.ndarray, outcomes: Outcomes | None) -> Advice | None:
    """For a column whose probe values passed `may_be_numbering`."""
    if _numbers_people(column):
        return _CODE
    hint = header_hint(column.name)
    seen = probe[~np.isnan(probe)].tolist()
    varied = len(set(seen)) >= (0.25 if hint == "identifier" else 0.8) * len(seen)
    if hint == "measure" or not varied:
        return None
    too_sparse_to_count = bool(seen) and max(seen) - min(seen) > 2.5 * len(column)
    if too_sparse_to_count and min(seen) < 1e8 and hint not in ("identifier", "record"):
        return None
    values = as_floats(column, scattered(len(column), WIDE_ROWS))
    values = np.sort(values[~np.isnan(values)])
    if len(values) < FEWEST_VALUES or not may_be_numbering(values[None])[0]:
        return None
    distinct = 1 + int(np.count_nonzero(np.diff(values)))
    all_differ = distinct >= 0.98 * len(values)
    if all_differ and _is_running(column, values, hint):
        return _RUNNING
    # A sample makes any long list of codes look all different.
    if hint == "identifier" and _is_many(column, column.distinct):
        return _CODE
    if all_differ and np.median(values) >= 1e5 and numbers_individuals(column.name):
        return _CODE
    widths = np.unique(np.floor(np.log10(np.maximum(values, 1))) + 1)
    # Amounts spill over into the next number of digits, and are often round.
    if (np.diff(widths) == 1).any() or np.mean(values % 10 == 0) > 0.6:
        return None
    if hint == "record" and distinct >= 0.9 * len(values) and widths[0] >= 5:
        return _CODE
    # A few widely spread amounts in đồng have one length by chance; issued numbers start alike.
    fewest = 100 if widths[0] <= 10 and values[-1] > 3.4 * values[0] else 8
    if distinct >= max(fewest, 0.9 * len(values)) and widths[0] >= 9 and not _is_clock(values):
        amount = not hint and outcomes and _tells_by_size(column, values, outcomes)
        return None if amount else _LONG_NUMBER
    return None


def _numbers_people(column: Column) -> bool:
    """In a diary or a trial each person has many rows, so the numbers repeat like a measure's."""
    if not only_names_people(column.name) or column.distinct < _FEWEST_PEOPLE:
        return False
    if header_hint(column.name) == "identifier":
        return True
    # Under "customer" alone there could be a count. Those thin out towards the top.
    values = as_floats(column, scattered(len(column), WIDE_ROWS))
    low, middle, high = np.nanmin(values), np.nanmedian(values), np.nanmax(values)
    return bool(low <= 1 and column.distinct >= 0.9 * high and 0.4 < middle / high < 0.6)


def _tells_by_size(column: Column, values: np.ndarray, outcomes: Outcomes) -> bool:
    """Whether widely spread numbers tell the class far beyond luck, and not by the rows' order."""
    rising = np.mean(np.diff(as_floats(column, outcomes.rows)) > 0)
    if values[-1] < 1.5 * values[0] or not 0.1 < rising < 0.9:
        return False
    counts = outcomes.counts_by_value(column)
    return best_cut_gain(counts) > 2 * chance_gain_of_cut(counts.sum(axis=0), len(counts) - 1)


def _is_running(column: Column, values: np.ndarray, hint: Hint) -> bool:
    """Whole numbers that fill their range without repeating, as no measurement does.

    They may be shuffled and have gaps: the table may be a part of a larger one.
    """
    low, high = values[0], values[-1]
    filled = len(column) - column.blanks
    density = filled / (high - low + 1)
    if density > 1.05:
        return False
    if hint in ("identifier", "record"):
        return bool(density >= 0.2)
    if _YEARS[0] <= low and high <= _YEARS[1]:
        return False
    if low <= 1 and density >= 1:
        return filled >= 8
    if filled < 100 and 10 < low < 100:
        return False
    return bool(density >= (0.9 if filled < 25 else 0.45)) and filled >= 10


def _is_clock(values: np.ndarray) -> bool:
    """Seconds or milliseconds since 1970."""
    first, last = _CLOCK_SECONDS
    return any(first * unit <= values[0] and values[-1] <= last * unit for unit in (1, 1000))


def _is_many(column: Column, distinct: int) -> bool:
    """Too many values to be kinds of thing; a customer may still come back on many rows."""
    share = distinct / (len(column) - column.blanks)
    if distinct <= 100:
        return share > (0.6 if distinct >= 10 or names_individuals(column.name) else 0.9)
    return share >= (0.05 if names_individuals(column.name) else 0.3)


def _mostly(test: Callable[[str], object], labels: Sequence[str], share: float = 0.8) -> bool:
    return sum(bool(test(label)) for label in labels) >= share * len(labels)


def _is_capitalised_name(label: str) -> bool:
    words = label.split()
    return 2 <= len(words) <= 8 and _mostly(lambda w: w.lstrip('("')[:1].isupper(), words, 0.7)


def _are_vietnamese_names(labels: Sequence[str]) -> bool:
    """Schools and streets start with Trường or Đường too, but all with the same."""
    plain = [plain_words(label) for label in labels]
    families = {name.partition(" ")[0] for name in plain}
    return len(families) >= 3 and _mostly(_FAMILY_NAME.fullmatch, plain)


def _codes_in_use(column: Column, filled: int) -> np.ndarray:
    """Labels outlive their rows, but that only matters where they are many beside the rows."""
    if len(column.labels) < 0.02 * filled:
        return np.arange(len(column.labels))
    return column.codes_in_use()


def judge_category(column: Column) -> Advice | None:
    if column.ordered or len(column.labels) < FEWEST_VALUES:
        return None
    filled = len(column) - column.blanks
    if len(column.labels) <= 20 and filled > 100:
        return None
    hint, codes = header_hint(column.name), _codes_in_use(column, filled)
    distinct = len(codes)
    if distinct < FEWEST_VALUES:
        return None
    labels = [column.labels[code][:400] for code in codes[scattered(distinct, 40)]]
    many = _is_many(column, distinct)
    unique = distinct >= max(10, 0.9 * filled) or distinct >= max(100, 0.7 * filled)

    # Names repeat by coincidence; a few dozen over thousands of rows are staff, and may matter.
    if hint == "person" and (many or distinct > max(20, min(0.02 * filled, 200))):
        return _NAMES
    if (many or distinct > max(20, min(0.1 * filled, 500))) and _are_vietnamese_names(labels):
        return _NAMES
    if (unique and _mostly(_is_capitalised_name, labels)) or (many and hint == "name"):
        return _NAMES
    wordy = _mostly(lambda label: len(label.split()) >= 6, labels, 0.5)
    if (hint == "text" and many) or (wordy and (unique or (many and distinct > 20))):
        return _TEXT
    if hint == "identifier" and (many or _numbers_people(column)):
        return _CODE
    if (many or distinct > max(100, 0.05 * filled)) and _mostly(_CONTACT.fullmatch, labels):
        return _CODE
    coded = hint == "record" or _mostly(_CODE_SHAPE.fullmatch, labels)
    if coded and (unique or distinct == filled or (distinct > 100 and distinct > 0.2 * filled)):
        return _CODE
    return _UNIQUE if unique else None
