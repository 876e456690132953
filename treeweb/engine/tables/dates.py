"""Dates as people write them: 2025-04-03, 3/4/25, 3 Apr 2025 2:30 PM, ngày 3 tháng 4 năm 2025."""

import calendar
import re
import unicodedata
from datetime import datetime
from typing import get_args

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from treeweb.engine.errors import InputError
from treeweb.engine.i18n import current_language
from treeweb.engine.tables.arrays import matches, text_array, to_numpy
from treeweb.engine.tables.options import DateOrder
from treeweb.engine.tables.values import DAY, to_seconds

ORDERS: tuple[DateOrder, ...] = get_args(DateOrder)
# A two-digit year below this is of the 2000s.
CENTURY_PIVOT = 50

# For RE2: a quick and generous test of whether a cell may be a date or a time.
DATE_SHAPE = (
    r"(?i)^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? |(?:thứ|chủ) \S+ )?"
    r"(?:\d{1,4}[-/.年년] ?\d\d?[-/.月월] ?\d{1,4}|\d\d?:\d\d|(?:ngày )?\d\d?[- ]th\S+[- ]\d\d?|"
    r"(?:\d{1,4}(?:st|nd|rd|th)?[-/. ]*(?:of )?)?"
    r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}[-/., ]*\d\d?)"
    r"(?:$|[^a-z]|T\d|st|nd|rd|th)"
)


def _numbered(names: str) -> dict[str, int]:
    """Each name, in full and cut short, with its place from 1."""
    return {name[:cut]: n for n, name in enumerate(names.split(), 1) for cut in (3, 4, None)}


MONTHS = _numbered(
    "january february march april may june july august september october november december"
)
WEEKDAYS = _numbered("monday tuesday wednesday thursday friday saturday sunday")
_CLOCK = r"\d\d?(?:[:h]\d\d.*|\.\d\d\.\d\d(?:\.\d+)? [AP]M| ?(?i:[ap]m))"
_DAY_AND_TIME = rf"(?s)^(?P<day>.*?)(?:(?:T|:|,?\s+(?:at\s+)?)(?P<time>{_CLOCK}))?$"
_TIME_FIRST = r"^(\d\d?[:h]\d\d(?::\d\d)?(?: (?i:[ap]m|sa|ch))?),? (?:- )?(\d+[-/.]\d+[-/.]\d+)$"
# As in "Tue Mar 10 10:00:00 UTC 2024".
_YEAR_LAST = r"^(\D+ \d\d?) (\d\d:\d\d:\d\d)(?: \S+)? (\d{4})$"
_TIME = re.compile(
    r"(\d{1,4})(?:[:h.]([0-5]\d)|(?= ?[ap]m))(?:[:.]([0-5]\d(?:[.,]\d+)?))?"
    r"\s*(?:([ap])\.?m\.?|(sa|ch))?"
    r"\s*(?:z|utc|gmt|[a-z]{2,3}t)?(?:[-+]\d\d?(?::?\d\d)?)?",
    re.IGNORECASE,
)
_WEEKDAY = re.compile(r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?|thứ \w+|chủ nhật),? +")
_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.]|[年년]) ?(\d\d?)(?:[-/.]|[月월]) ?(\d\d?)[日일.]?")
_NUMERIC = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)")
_VIETNAMESE = re.compile(r"(?:ngày )?(\d\d?)[- ](?:tháng|thg) ?(\d\d?),?[- ](?:năm )?(\d{4}|\d\d)")
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_MONTH = r"(?P<month>[a-z]{3,9})"
_NAMED = (
    re.compile(rf"{_DAY}[-/. ]*(?:of )?{_MONTH}[-/., ]*(?P<year>\d{{4}}|\d\d)"),
    re.compile(rf"{_MONTH}[-/. ]+{_DAY}[-/., ]+(?P<year>\d{{4}}|\d\d)"),
    re.compile(rf"(?P<year>\d{{4}})[-/. ]+{_MONTH}[-/. ]+{_DAY}"),
)
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)")
# A spreadsheet's day number. Among dates that are spelled out, only those of 1954 to 2064 count.
_SERIAL = re.compile(r"(?:\d{5}|[3-9]\d{3})(?:\.\d+)?")
_LIKELY_SERIAL = re.compile(r"[2-5]\d{4}(?:\.\d+)?")
_SERIAL_OF_1970 = 25_569
_WHOLE_MONTH = (
    re.compile(r"(?P<year>\d{4})(?:[-/](?P<month>\d\d?))?"),
    re.compile(r"(?P<month>\d\d?|[a-z]{3,9})[-/. ]+(?P<year>\d{4})"),
)


def read_dates(texts: pa.Array, lenient: bool = False) -> dict[DateOrder, np.ndarray]:
    """Each trimmed text in seconds since 1970 under each order; NaN where it is no such date.

    A time is taken as written, whatever its zone. `lenient` is for a column known to hold dates:
    it also takes 20250403, any day number of a spreadsheet, a month and a year.
    """
    if matches(texts, r"^\d\d?[:h]").any():
        texts = pc.replace_substring_regex(texts, _TIME_FIRST, r"\2 \1")
    if matches(texts, r":\d\d (?:\S+ )?\d{4}$").any():
        texts = pc.replace_substring_regex(texts, _YEAR_LAST, r"\1 \3 \2")
    parts = pc.extract_regex(texts, _DAY_AND_TIME)
    # A million moments share far fewer days and times of day.
    days, times = parts.field("day").dictionary_encode(), parts.field("time").dictionary_encode()
    clock = np.array([seconds_of_day(text) for text in times.dictionary.to_pylist()], dtype=float)
    clock[clock >= DAY + 3600] = np.nan
    starts = np.array([_day(text, lenient) for text in days.dictionary.to_pylist()], dtype=float)
    seconds = starts.reshape(-1, 3)[to_numpy(days.indices)] + clock[to_numpy(times.indices), None]
    return dict(zip(ORDERS, seconds.T, strict=True))


def seconds_of_day(text: str) -> float:
    """NaN for what is no time. The hours can run past a day, as those of a duration do."""
    if not text:
        return 0
    found = _TIME.fullmatch(text)
    if not found:
        return np.nan
    hour, half = int(found[1]), (found[4] or found[5] or "").lower()
    if half and hour <= 12:
        hour = hour % 12 + (12 if half in ("p", "ch") else 0)
    return hour * 3600 + int(found[2] or 0) * 60 + float((found[3] or "0").replace(",", "."))


def _day(text: str, lenient: bool) -> tuple[float, ...]:
    """The start of the day under each of ORDERS."""
    text = _WEEKDAY.sub("", " ".join(unicodedata.normalize("NFKC", text).lower().split()))
    if found := _NUMERIC.fullmatch(text):
        first, mark, second, last = found.groups()
        # 1.2.10 is a version and 1-2-10 a code.
        if len(last) == 2 and mark != "/" and len(first + second) < 4 and not lenient:
            return (np.nan,) * 3
        year_first = _start(first, second, last) if len(first) == len(last) else np.nan
        return _start(last, second, first), _start(last, first, second), year_first
    return (_unmistakable_day(text, lenient),) * 3


def _unmistakable_day(text: str, lenient: bool) -> float:
    if found := _YEAR_FIRST.fullmatch(text):
        return _start(*found.groups())
    if found := _VIETNAMESE.fullmatch(text):
        return _start(found[3], found[2], found[1])
    for pattern in _NAMED:
        if found := pattern.fullmatch(text):
            return _start(**found.groupdict())
    if (_SERIAL if lenient else _LIKELY_SERIAL).fullmatch(text):
        return round((float(text) - _SERIAL_OF_1970) * DAY)
    if not lenient:
        return np.nan
    if found := _COMPACT.fullmatch(text):
        return _start(*found.groups())
    for pattern in _WHOLE_MONTH:
        if found := pattern.fullmatch(text):
            return _start(found["year"], found["month"] or "1", "1")
    return np.nan


def _start(year: str, month: str, day: str) -> float:
    full_year = int(year)
    if len(year) <= 2:
        full_year += 2000 if full_year < CENTURY_PIVOT else 1900
    number = int(month) if month.isdigit() else MONTHS.get(month, 0)
    if not (full_year and 1 <= number <= 12):
        return np.nan
    if not 1 <= int(day) <= calendar.monthrange(full_year, number)[1]:
        return np.nan
    return to_seconds(datetime(full_year, number, int(day)))


def parse_date(text: str) -> float:
    """A date typed into a field, in seconds since 1970. In Vietnamese the day comes first."""
    readings = read_dates(text_array([text.strip()]))
    day_first, month_first = float(readings["dmy"][0]), float(readings["mdy"][0])
    if np.isnan(day_first) and np.isnan(month_first):
        raise InputError("“%(text)s” is not a date. Write it as in 2025-12-31.", text=text)
    if np.isnan(day_first):
        return month_first
    if np.isnan(month_first) or day_first == month_first or current_language() == "vi":
        return day_first
    raise InputError(
        "In “%(text)s” the day or the month can come first. Write it as in 2025-12-31.", text=text
    )
