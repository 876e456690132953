"""Dates and times as people write them: 2025-04-03, 3 Apr 25 2:30 PM, ngày 3 tháng 4 năm 2025.

A cell's layout is a mask, in which a capital stands for each digit: Y, M and D; H, I (minutes), S
and F (a second's fraction); Z and X for a zone's hours and minutes; Q for one that says nothing.
B, W and O stand for a month's name, a weekday's name and the ending of 1st or 2nd.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from treeweb.engine.tables.notation.spelling import tidy


def _numbered(names: str) -> dict[str, int]:
    """Each name, in full and cut short, with its place from 1."""
    return {name[:cut]: n for n, name in enumerate(names.split(), 1) for cut in (3, 4, None)}


MONTHS = _numbered(
    "january february march april may june july august september october november december"
)
WEEKDAYS = _numbered("monday tuesday wednesday thursday friday saturday sunday") | {"thurs": 4}
# What databases and spreadsheets show for a date that is not there.
_ZERO_DAYS = "0000-00-00 00/00/0000 00.00.0000 1/0/1900 00/01/1900 00-01-1900 00.01.1900"
_MIDNIGHTS = ("", " 0:00", " 00:00", " 0:00:00", " 00:00:00")
ZERO_DATES = tuple(day + time for day in _ZERO_DAYS.split() for time in _MIDNIGHTS)
# Hours east of UTC. Names that several zones share, such as CST and IST, count as written.
ZONES = {"z": 0, "utc": 0, "gmt": 0, "est": -5, "edt": -4, "cdt": -5, "mst": -7, "mdt": -6}
ZONES |= {"pst": -8, "pdt": -7, "cet": 1, "cest": 2, "ict": 7, "sgt": 8, "jst": 9, "aest": 10}
DIGIT_ROLES = "YMDHISFZXQ"
# A spreadsheet's day number, from 1908 on.
SERIAL = r"(?:[1-9][0-9]{4}|[3-9][0-9]{3})(?:\.[0-9]+)?"

_HALF = r"[ap]\.?m\.?|sa|ch"
_ZONE_NAME = "z|utc|[a-z]{2,3}t"
_SECONDS = r"(?P<S>99)(?:[.,](?P<F>9+))?"
_TIME = rf"(?P<H>99?)(?:[:h.](?P<I>99)(?:[:.]{_SECONDS})?|(?= ?[ap]\.?m))(?: ?(?:{_HALF}))?"
_ZONE = rf"(?P<zone>(?: ?(?:{_ZONE_NAME}))?(?: ?[-+](?P<Z>99?)(?::?(?P<X>99))?)?)"
_WEEKDAY = rf"(?:(?:(?P<W>{'|'.join(WEEKDAYS)})\.?|thứ (?:(?P<Q>9)|\w+)|chủ nhật),? )?"
_DAY, _MONTH, _YEAR = "(?P<D>99?)(?P<O>st|nd|rd|th)?", "(?P<B>[a-z]{3,9})", "(?P<Y>9999|99)"
_NUMERIC = r"(?P<a>99?)(?P<mark>[-/.]) ?(?P<b>99?)(?P=mark) ?(?P<c>9999|99)"
_DAYS = (
    "(?P<Y>9999)[-/.年년] ?(?P<M>99?)[-/.月월] ?(?P<D>99?)[日일.]?",
    _NUMERIC,
    f"(?:ngày )?(?P<D>99?)[- ](?:tháng|thg) ?(?P<M>99?),?[- ](?:năm )?{_YEAR}",
    f"{_DAY}[-/. ]*(?:of )?{_MONTH}[-/., ]*{_YEAR}",
    f"{_MONTH}[-/. ]+{_DAY}[-/., ]+{_YEAR}",
    f"(?P<Y>9999)[-/. ]+{_MONTH}[-/. ]+{_DAY}",
)
_THEN_TIME = f"(?:(?P<time>(?:t|:|,? (?:at )?){_TIME}){_ZONE})?"
_MOMENTS = (
    *(_WEEKDAY + day + _THEN_TIME for day in _DAYS),
    *(f"{_TIME},? (?:- )?{day}" for day in _DAYS[:2]),
    f"{_WEEKDAY}{_MONTH} (?P<D>99?) {_TIME}{_ZONE} (?P<Y>9999)",
)
# These are dates only in a column that is known to hold dates.
_LENIENT = (
    "(?P<Y>9999)(?P<M>99)(?P<D>99)" + _THEN_TIME,
    "(?P<Y>9999)(?:[-/](?P<M>99?))?",
    f"(?:(?P<M>99?)|{_MONTH})[-/. ]+(?P<Y>9999)",
)
_CLOCK = rf"(?P<H>9{{1,4}}):(?P<I>99)(?::{_SECONDS})?(?: ?(?:{_HALF}))?"
_MINUTES = rf"(?P<I>9{{1,4}}):{_SECONDS}"


class DateForm(NamedTuple):
    """The masks of a cell's parts in their order. A time that does not end the cell is in `day`.

    `month` is the number of the month that is named.
    """

    day: str
    time: str = ""
    zone: str = ""
    month: int = 0

    @property
    def mask(self) -> str:
        return self.day + self.time + self.zone


def date_shape(text: str) -> str:
    """The tidied text in lower case, with 9 for each digit."""
    return re.sub("[0-9]", "9", tidy(text).lower())


def _masked(found: re.Match[str], roles: dict[str, str]) -> list[str]:
    """The mask, as one string for each character of the shape."""
    mask = list(found.string)
    for name, text in found.groupdict().items():
        role = roles.get(name, name)
        if text and role.isupper():
            letters = role * len(text) if role in DIGIT_ROLES else role
            mask[slice(*found.span(name))] = [letters, *[""] * (len(text) - 1)]
    return mask


@lru_cache(maxsize=10_000)
def date_form(shape: str, order: str, lenient: bool) -> DateForm | None:
    """`order` is dmy, mdy or ymd. `lenient` also takes 20250403, a month and a year."""
    patterns = _MOMENTS + _LENIENT * lenient
    found = next(filter(None, (re.fullmatch(pattern, shape) for pattern in patterns)), None)
    if found is None:
        return None
    parts = found.groupdict()
    if parts.get("B") and parts["B"] not in MONTHS:
        return None
    if parts.get("c"):
        first, last = len(parts["a"]), len(parts["c"])
        # 1.2.10 is a version and 1-2-10 a code.
        is_code = last == 2 and parts["mark"] != "/" and first + len(parts["b"]) < 4
        if (is_code and not lenient) or (order == "ymd" and first != last):
            return None
    mask = _masked(found, dict(zip("abc", order.upper(), strict=True)))
    time, zone = found.span("time") if parts.get("time") else (len(mask), len(mask))
    month = MONTHS.get(parts.get("B") or "", 0)
    return DateForm("".join(mask[:time]), "".join(mask[time:zone]), "".join(mask[zone:]), month)


@lru_cache(maxsize=10_000)
def clock_form(shape: str, unit: str) -> DateForm | None:
    """A time of day or a length of time. With the `unit` minutes, 45:30 ends in seconds."""
    patterns = (_MINUTES, _CLOCK) if unit == "minutes" else (_CLOCK, _MINUTES)
    found = next(filter(None, (re.fullmatch(pattern, shape) for pattern in patterns)), None)
    return DateForm("", "".join(_masked(found, {}))) if found else None


def half_of_day(mask: str) -> int | None:
    """The hour at which the half of the day starts that the mask names."""
    found = re.search(rf"(?<=[HISF]) ?({_HALF})(?![a-z])", mask)
    return 12 * (found[1][0] in "pc") if found else None


def zone_of(mask: str) -> tuple[int, int] | None:
    """The minutes east of UTC of the zone that the mask names, and the sign of its Z and X."""
    name = re.search(rf"(?<![a-z])({_ZONE_NAME})(?![a-z])", mask)
    hours = ZONES.get(name[1]) if name else None
    if hours is None and "Z" not in mask:
        return None
    return 60 * (hours or 0), -1 if "-Z" in mask else 1


# The arithmetic below serves single cells, arrays of cells and the expressions of exports.


def day_number(year: Any, month: Any, day: Any) -> Any:
    """Days since 1970. Month 13 is the next January."""
    # In a year that starts in March, the leap day comes last.
    year, month = year + (month + 9) // 12 - 1, (month + 9) % 12
    leap_days = year // 4 - year // 100 + year // 400
    return year * 365 + leap_days + (month * 153 + 2) // 5 + day - 719_469


def full_year(two_digits: Any, first_year: int) -> Any:
    return (two_digits + (100 - first_year % 100)) % 100 + first_year


def serial_seconds(serial: Any) -> Any:
    return ((serial - 25_569) * 86_400 + 0.5) // 1


def clock_value(microseconds: Any, unit: str) -> Any:
    """Whole seconds are rounded to four decimals, which keep them apart. A fraction is added."""
    per_unit = 60 if unit == "minutes" else 3600
    whole = ((microseconds // 1_000_000) * 10_000 / per_unit + 0.5) // 1 / 10_000
    return whole + (microseconds % 1_000_000) / (per_unit * 1_000_000)


def numbers_in(form: DateForm, digits: Sequence[Any]) -> dict[str, Any]:
    """The number that each role's digits spell, with F in microseconds. A digit can be an array."""
    roles = [role for role in form.mask if role in DIGIT_ROLES]
    number: dict[str, Any] = {}
    for role in DIGIT_ROLES:
        own = [digit for digit, each in zip(digits, roles, strict=True) if each == role][:6]
        width = 6 if role == "F" else len(own)
        number[role] = sum(digit * 10 ** (width - 1 - place) for place, digit in enumerate(own))
    return number


def utc_offset(form: DateForm, number: dict[str, Any]) -> Any:
    """In minutes; None for a time without a zone."""
    zone = zone_of(form.mask)
    return None if zone is None else zone[0] + zone[1] * (number["Z"] * 60 + number["X"])


def microseconds_of(
    form: DateForm, number: dict[str, Any], first_year: int, zone: int | None
) -> tuple[Any, Any]:
    """Whether the numbers make a date or a time, and if so its microseconds since 1970 or 0:00."""
    mask, hour = form.mask, number["H"]
    valid = (number["S"] < 60) & ((number["I"] < 60) | ("H" not in mask))
    if (half := half_of_day(mask)) is not None:
        hour = hour + (hour <= 12) * (half - 12 * (hour == 12))
    seconds = hour * 3600 + number["I"] * 60 + number["S"]
    if form.day:
        year = number["Y"] if "YYYY" in mask else full_year(number["Y"], first_year)
        month = number["M"] if "M" in mask else form.month or 1
        day = day_number(year, month, number["D"] if "D" in mask else 1)
        valid &= (year >= 1) & (month >= 1) & (month <= 12) & (hour <= 24)
        valid &= (day >= day_number(year, month, 1)) & (day < day_number(year, month + 1, 1))
        seconds = seconds + day * 86_400
    if zone is not None and (offset := utc_offset(form, number)) is not None:
        seconds = seconds + (zone - offset) * 60
    return valid, seconds * 1e6 + number["F"]


def _microseconds(
    text: str, form: DateForm | None, first_year: int = 0, zone: int | None = None
) -> float | None:
    if form is None:
        return None
    digits = list(map(int, re.findall("[0-9]", tidy(text))))
    valid, microseconds = microseconds_of(form, numbers_in(form, digits), first_year, zone)
    return microseconds if valid else None


def read_date(text: str, order: str, first_year: int, zone: int | None) -> float | None:
    """The seconds since 1970 that a cell of a column of dates spells, if any."""
    if re.fullmatch(SERIAL, tidy(text)):
        return serial_seconds(float(tidy(text)))
    found = _microseconds(text, date_form(date_shape(text), order, True), first_year, zone)
    return None if found is None else found / 1e6


def read_clock(text: str, unit: str) -> float | None:
    """The hours or minutes that a cell such as 14:30 spells, if any."""
    found = _microseconds(text, clock_form(date_shape(text), unit))
    return None if found is None else clock_value(found, unit)
