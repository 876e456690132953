"""Test rows that are chosen by a column: some of its values, a period, or all from a date on."""

import re
from collections.abc import Sequence
from datetime import datetime
from itertools import pairwise

import numpy as np

from treeweb.engine.errors import InputError
from treeweb.engine.tables.conditions import Condition, Value
from treeweb.engine.tables.dates import parse_date
from treeweb.engine.tables.numbers import parse_number
from treeweb.engine.tables.table import Column
from treeweb.engine.tables.values import (
    DAY,
    date_text,
    listed,
    number_text,
    spelling_key,
    to_seconds,
)

_YEAR = r"(?P<year>[12]\d{3})"
_PERIODS = (
    re.compile(rf"{_YEAR}(?:[-/](?P<month>0?[1-9]|1[0-2])|[- ]?[Qq](?P<quarter>[1-4]))?"),
    re.compile(rf"(?:(?P<month>0?[1-9]|1[0-2])[-/.]|[Qq](?P<quarter>[1-4])[-/ ]){_YEAR}"),
)


def period(text: str) -> tuple[float, float]:
    """The start of a year, quarter, month or day, and that of the next one."""
    found = next(filter(None, (form.fullmatch(text.strip()) for form in _PERIODS)), None)
    if found is None:
        start = parse_date(text)
        return start, start // DAY * DAY + DAY
    months = 1 if found["month"] else 3 if found["quarter"] else 12
    first = 12 * int(found["year"]) + months * (int(found["month"] or found["quarter"] or 1) - 1)
    low, high = (datetime(month // 12, month % 12 + 1, 1) for month in (first, first + months))
    return to_seconds(low), to_seconds(high)


def usual_start(dates: Column) -> str:
    """The month, or else the day, from which about the last quarter of the rows date."""
    filled = dates.data[~dates.is_blank()]
    day = date_text(np.quantile(filled, 0.75, method="higher"))[:10]
    return day[:7] if np.mean(filled >= period(day[:7])[0]) <= 0.5 else day


def rows_from(column: Column, first: str, last: str = "") -> Condition:
    """From a number or the start of a period, and for dates up to the end of the `last` one."""
    if column.kind == "category":
        raise InputError(
            "“%(name)s” holds text, so name the values to test on (--test-on).", name=column.name
        )
    if column.kind == "number":
        return Condition(column.name, parse_number(first))
    return Condition(column.name, period(first)[0], period(last)[1] if last else None)


def rows_with(column: Column, texts: Sequence[str]) -> Condition:
    """These labels or numbers. For dates they are periods, which must follow one another."""
    if not texts:
        raise InputError("Name the values of “%(name)s” to test on.", name=column.name)
    if column.kind != "date":
        values = dict.fromkeys(_value(column, text) for text in texts)
        return Condition(column.name, values=tuple(values))
    periods = sorted(map(period, texts))
    if any(earlier[1] < later[0] for earlier, later in pairwise(periods)):
        raise InputError("The periods to test on must follow one another, with no gap.")
    return Condition(column.name, periods[0][0], max(end for _start, end in periods))


def _value(column: Column, text: str) -> Value:
    labels = column.as_category().labels
    alike = [label for label in labels if spelling_key(label) == spelling_key(text)]
    if not alike and column.kind == "number":
        alike = [label for label in labels if label == number_text(parse_number(text))]
    if alike:
        label = text if text in alike else alike[0]
        return float(label) if column.kind == "number" else label
    raise InputError(
        "“%(name)s” has no value “%(value)s”. Its values are: %(values)s.",
        name=column.name,
        value=text,
        values=listed(labels, 24),
    )
