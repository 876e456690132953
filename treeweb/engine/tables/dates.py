"""Dates and times in a whole column, and in a field of a page. `notation.dates` defines them."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, get_args

import numpy as np

from treeweb.engine.errors import InputError
from treeweb.engine.i18n import current_language
from treeweb.engine.tables.notation import PLAIN, Notation
from treeweb.engine.tables.notation.dates import (
    DateForm,
    clock_form,
    date_form,
    date_shape,
    microseconds_of,
    numbers_in,
    read_date,
)
from treeweb.engine.tables.options import DateOrder
from treeweb.engine.tables.shapes import Shapes

ORDERS: tuple[DateOrder, ...] = get_args(DateOrder)


class Group(NamedTuple):
    """The texts of one shape, and by role the numbers that their digits spell."""

    form: DateForm
    positions: np.ndarray
    number: dict[str, Any]


@dataclass(frozen=True)
class Moments:
    """The texts that have a date's or a time's form under one convention."""

    groups: list[Group]
    length: int

    @classmethod
    def of(cls, shapes: Shapes, form_of: Callable[[str], DateForm | None]) -> Moments:
        groups = [
            Group(form, positions, numbers_in(form, digits))
            for shape, positions, digits in shapes.groups([bool(form_of(s)) for s in shapes.shapes])
            if (form := form_of(shape))
        ]
        return cls(groups, len(shapes.codes))

    def microseconds(self, notation: Notation) -> np.ndarray:
        """For each text; NaN where it is no date or time."""
        values = np.full(self.length, np.nan)
        for form, positions, number in self.groups:
            valid, found = microseconds_of(form, number, notation.first_year, notation.zone)
            values[positions] = np.where(valid, found, np.nan)
        return values


def is_date_or_time(text: str) -> bool:
    """Whether the text has the form of one, whatever its digits."""
    shape = date_shape(text)
    return "9" in shape and bool(date_form(shape, "dmy", False) or clock_form(shape, "hours"))


def typed_date(text: str, notation: Notation) -> float:
    """In seconds since 1970. The column's notation or the language says if the day is first."""
    days = {order: read_date(text, order, notation.first_year, notation.zone) for order in ORDERS}
    first = "dmy" if current_language() == "vi" else ""
    usual = {seconds for seconds in (days["dmy"], days["mdy"]) if seconds is not None}
    for order in ORDERS:
        if order == (notation.convention or first) and (seconds := days[order]) is not None:
            return seconds
    if len(usual) > 1:
        raise InputError(
            "In “%(text)s” the day or the month can come first. Write it as in 2025-12-31.",
            text=text,
        )
    if not usual:
        raise not_a_date(text)
    return usual.pop()


def not_a_date(text: str) -> InputError:
    return InputError("“%(text)s” is not a date. Write it as in 2025-12-31.", text=text)


def parse_date(text: str) -> float:
    """A whole date typed into a field. A year or a month alone is more likely unfinished."""
    if not is_date_or_time(text) and not re.fullmatch(r"\s*[2-5][0-9]{4}\s*", text):
        raise not_a_date(text)
    return typed_date(text, PLAIN)
