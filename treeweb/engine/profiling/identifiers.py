"""Columns kept only for the record: codes, running numbers, names and free text."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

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
from treeweb.engine.profiling.probe import (
    PROBE_ROWS,
    WIDE_ROWS,
    Outcomes,
    best_cut_gain,
    scattered,
)
from treeweb.engine.profiling.verdict import Advice
from treeweb.engine.tables.table import Column, as_floats

# Fewer different values than this say nothing about how a column was filled in.
FEWEST_VALUES = 5
FEWEST_PEOPLE = 21

RUNNING = Advice(
    "identifier", message("It is a running number: it says where a row is, not what it is like.")
)
CODE = Advice(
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
_NUMBERED = re.compile(r"[^\W\d]{0,12}[-_/# ]?\d[\w-]*")
_FAMILY_NAME = re.compile(
    r"(?:nguyen|tran|le|pham|hoang|huynh|phan|vu|vo|dang|bui|do|ho|ngo|duong|ly|dinh|truong)"
    r"(?: \w+){1,4}"
)
_YEARS = (1800, 2100)
_CLOCK_SECONDS = (6e8, 2.2e9)


def _may_be_numbering(values: np.ndarray) -> bool:
    """Whether all that are filled are whole and not negative."""
    return not ((values < 0) | (values > np.floor(values))).any()


def _judge_number(column: Column, probe: np.ndarray, outcomes: Outcomes | None) -> Advice | None:
    if _numbers_people(column):
        return CODE
    hint = header_hint(column.name)
    seen = probe[~np.isnan(probe)].tolist()
    varied = len(set(seen)) >= (0.25 if hint == "identifier" else 0.8) * len(seen)
    if hint == "measure" or not varied:
        return None
    too_sparse_to_count = bool(seen) and max(seen) - min(seen) > 2.5 * len(column) * _step(seen)
    if too_sparse_to_count and min(seen) < 1e8 and hint not in ("identifier", "record"):
        return None
    values = as_floats(column, scattered(len(column), WIDE_ROWS))
    values = np.sort(values[~np.isnan(values)])
    if len(values) < FEWEST_VALUES or not _may_be_numbering(values):
        return None
    distinct = 1 + int(np.count_nonzero(np.diff(values)))
    all_differ = distinct >= 0.98 * len(values)
    if all_differ and (_is_running(column, values, hint) or _is_stepped(column, values)):
        return RUNNING
    # A sample makes any long list of codes look all different.
    if hint == "identifier" and _is_many(column, column.distinct):
        return CODE
    if all_differ and np.median(values) >= 1e5 and numbers_individuals(column.name):
        return CODE
    widths = np.unique(np.floor(np.log10(np.maximum(values, 1))) + 1)
    # Amounts spill over into the next number of digits, and are often round.
    if (np.diff(widths) == 1).any() or np.mean(values % 10 == 0) > 0.6:
        return None
    if hint == "record" and distinct >= 0.9 * len(values) and widths[0] >= 5:
        return CODE
    # A few widely spread amounts in đồng have one length by chance; issued numbers start alike.
    fewest = 100 if widths[0] <= 10 and values[-1] > 3.4 * values[0] else 8
    if distinct >= max(fewest, 0.9 * len(values)) and widths[0] >= 9 and not _is_clock(values):
        amount = not hint and outcomes and _tells_by_size(column, values, outcomes)
        return None if amount else _LONG_NUMBER
    return None


def _numbers_people(column: Column) -> bool:
    """Whether the column numbers people who each have many rows, as in a diary or a trial."""
    if not only_names_people(column.name) or column.distinct < FEWEST_PEOPLE:
        return False
    if header_hint(column.name) == "identifier":
        return True
    if column.kind == "category":
        return are_numbered(column.labels)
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


def _step(values: Sequence[float]) -> int:
    """The widest even spacing on which these whole numbers all lie."""
    return math.gcd(*(int(value - values[0]) for value in values)) or 1


def _is_stepped(column: Column, values: np.ndarray) -> bool:
    """A running number that counts in threes or tens. Round amounts repeat, or leave many gaps."""
    step, filled = _step(values.tolist()), len(column) - column.blanks
    if step == 1 or filled < 20 or (_YEARS[0] <= values[0] and values[-1] <= _YEARS[1]):
        return False
    places = (values[-1] - values[0]) / step + 1
    return bool(filled >= 0.75 * places) and column.distinct >= 0.98 * filled


def _is_clock(values: np.ndarray) -> bool:
    """Seconds or milliseconds since 1970."""
    first, last = _CLOCK_SECONDS
    return any(first * unit <= values[0] and values[-1] <= last * unit for unit in (1, 1000))


def _is_many(column: Column, distinct: int) -> bool:
    """Whether the values are too many for categories. Customers may repeat, so need fewer."""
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
    """Several family names must occur: schools and streets start with Trường or Đường too."""
    plain = [plain_words(label) for label in labels]
    families = {name.partition(" ")[0] for name in plain}
    return len(families) >= 3 and _mostly(_FAMILY_NAME.fullmatch, plain)


def _codes_in_use(column: Column, filled: int) -> np.ndarray:
    """The codes that some row has. Where labels are few, all are taken without a check."""
    if len(column.labels) < 0.02 * filled:
        return np.arange(len(column.labels))
    return column.codes_in_use()


def are_numbered(labels: Sequence[str]) -> bool:
    """Such as P017 or S3."""
    return _mostly(_NUMBERED.fullmatch, [labels[i] for i in scattered(len(labels), 40)])


@dataclass(frozen=True)
class _Labels:
    """What a category is judged by. `examples` are a few dozen of its labels."""

    column: Column
    hint: Hint
    examples: list[str]
    distinct: int
    filled: int

    @property
    def many(self) -> bool:
        return _is_many(self.column, self.distinct)

    @property
    def unique(self) -> bool:
        return self.distinct >= min(max(10, 0.9 * self.filled), max(100, 0.7 * self.filled))

    def more_than(self, fewest: int, share: float, enough: float = math.inf) -> bool:
        """Whether there are many, or more than `fewest` and than this share of the rows."""
        return self.many or self.distinct > max(fewest, min(share * self.filled, enough))


def _are_names(labels: _Labels) -> bool:
    # Names repeat by coincidence; a few dozen over thousands of rows are staff, and may matter.
    return (
        (labels.hint == "person" and labels.more_than(20, 0.02, enough=200))
        or (labels.more_than(20, 0.1, enough=500) and _are_vietnamese_names(labels.examples))
        or (labels.unique and _mostly(_is_capitalised_name, labels.examples))
        or (labels.hint == "name" and labels.many)
    )


def _are_free_text(labels: _Labels) -> bool:
    if labels.hint == "text" and labels.many:
        return True
    wordy = _mostly(lambda label: len(label.split()) >= 6, labels.examples, 0.5)
    return wordy and (labels.unique or (labels.many and labels.distinct > 20))


def _are_codes(labels: _Labels) -> bool:
    distinct, filled = labels.distinct, labels.filled
    if (labels.hint == "identifier" and labels.many) or _numbers_people(labels.column):
        return True
    if labels.more_than(100, 0.05) and _mostly(_CONTACT.fullmatch, labels.examples):
        return True
    coded = labels.hint == "record" or _mostly(_CODE_SHAPE.fullmatch, labels.examples)
    return coded and (labels.unique or distinct == filled or distinct > max(100, 0.2 * filled))


def _judge_category(column: Column) -> Advice | None:
    filled = len(column) - column.blanks
    if column.ordered or (len(column.labels) <= 20 and filled > 100):
        return None
    codes = _codes_in_use(column, filled)
    if len(codes) < FEWEST_VALUES:
        return None
    examples = [column.labels[code][:400] for code in codes[scattered(len(codes), 40)]]
    labels = _Labels(column, header_hint(column.name), examples, len(codes), filled)
    for test, advice in ((_are_names, _NAMES), (_are_free_text, _TEXT), (_are_codes, CODE)):
        if test(labels):
            return advice
    return _UNIQUE if labels.unique else None


def judge_column(column: Column, probe: np.ndarray, outcomes: Outcomes | None) -> Advice | None:
    """Advice if the column is only for the record. `probe` has a few of its values."""
    if column.kind == "category":
        return _judge_category(column)
    may_number = column.kind == "number" and _may_be_numbering(probe)
    return _judge_number(column, probe, outcomes) if may_number else None


def _judged_alone(column: Column) -> Advice | None:
    return judge_column(column, as_floats(column, scattered(len(column), PROBE_ROWS)), None)


def is_identifier(column: Column) -> bool:
    advice = _judged_alone(column)
    return advice is not None and advice.finding == "identifier"


def numbers_rows(column: Column) -> bool:
    return _judged_alone(column) is RUNNING
