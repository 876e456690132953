"""What the user is told, or asked, about one column."""

import re
from dataclasses import dataclass, field

import numpy as np

from treeweb.engine.i18n import Message, message
from treeweb.engine.tables.arrays import matches
from treeweb.engine.tables.report import Note, Question, Topic, row_list
from treeweb.engine.tables.typing.candidates import Candidate
from treeweb.engine.tables.typing.cells import Cells
from treeweb.engine.tables.values import DAY, Kind

_CURRENCIES = (r"\$|USD", "€|EUR", "£|GBP", "(?i)[₫đ]|vnd", "[¥円元]|JPY|CNY|RMB", "₹|INR|Rs")


@dataclass
class Remarks:
    """`row_numbers` are the rows' numbers in the file."""

    name: str
    row_numbers: np.ndarray
    notes: list[Note] = field(default_factory=list)
    question: Question | None = None
    # Texts such as "N/A" that were kept as categories.
    likely_blanks: list[str] = field(default_factory=list)

    def add(
        self,
        topic: Topic,
        text: Message,
        about: tuple[Cells, np.ndarray] | None = None,
        warning: bool = True,
        remedy: Kind | None = None,
    ) -> None:
        """The text can name the `column`. A note `about` chosen texts can also name those `cells`,
        their `count` and their `rows`, and is left out if none is chosen."""
        values = {"column": self.name, **text.values}
        if about:
            cells, chosen = about
            if not chosen.any():
                return
            values |= {"cells": cells.quoted(chosen), "count": cells.count(chosen)}
            if "%(rows)s" in text.template:
                values["rows"] = row_list(self.row_numbers[cells.where(chosen)])
        self.notes.append(Note(topic, Message(text.template, values), self.name, warning, remedy))

    def add_blanks(self, cells: Cells, blank: np.ndarray) -> None:
        text = message("In “%(column)s”, read as blank: %(cells)s (cells: %(count)s).")
        self.add("blanks", text, (cells, blank & ~cells.empty))


def remark_on_values(remarks: Remarks, candidate: Candidate, convention: str) -> None:
    """Everything in a column of numbers or dates that was not read in the plain way."""
    cells = candidate.cells
    if candidate.kind == "number":
        text = message(
            "In “%(column)s”, not a number and so left blank: %(cells)s in row %(rows)s "
            "(cells: %(count)s)."
        )
    else:
        text = message(
            "In “%(column)s”, not a date and so left blank: %(cells)s in row %(rows)s "
            "(cells: %(count)s)."
        )
    remarks.add("unreadable", text, (cells, candidate.strays), remedy="category")
    text = message(
        "In “%(column)s”, written in another way than the rest of the column: %(cells)s in "
        "row %(rows)s. Check that the column was read as you meant it."
    )
    remarks.add("unreadable", text, (cells, candidate.foreign(convention)))
    if candidate.kind == "date":
        _remark_on_swap(remarks, candidate, convention)
    elif candidate.option == "clock":
        hours = message("In “%(column)s”, times were read as hours: 14:30 is 14.5.")
        minutes = message("In “%(column)s”, times were read as minutes: 2:30 is 2.5.")
        remarks.add("type", hours if convention == "hours" else minutes, remedy="category")
    else:
        _remark_on_scale(remarks, candidate)
    remarks.add_blanks(cells, cells.no_value)


def _remark_on_swap(remarks: Remarks, candidate: Candidate, convention: str) -> None:
    """A spreadsheet set for the other order takes 03/04 for a date, and leaves 25/04 as text."""
    if candidate.ambiguous.any() or candidate.proven is None:
        return
    stored = matches(candidate.cells.texts, r"^\d{4}-", among=candidate.readable)
    days = (candidate.readings[convention][stored] // DAY).astype("datetime64[D]")
    if len(days) >= 3 and ((days - days.astype("datetime64[M]")).astype(int) < 12).all():
        text = message(
            "In “%(column)s”, only days up to the 12th are stored as dates, and the others as "
            "text. The spreadsheet program may have swapped their day and month: check row "
            "%(rows)s."
        )
        remarks.add("unreadable", text, (candidate.cells, stored))


def _remark_on_scale(remarks: Remarks, candidate: Candidate) -> None:
    """What stood beside the numbers, and what was made of it."""
    if (numbers := candidate.numbers) is None:
        return
    cells, forms = candidate.cells, numbers.forms_of(candidate.readable)
    if unit := max((form.measure for form in forms), default=""):
        text = message("“%(column)s” was read as numbers, without the unit “%(unit)s”.", unit=unit)
        remarks.add("type", text, warning=False)
    if any(form.factor for form in forms):
        text = message("In “%(column)s”, short amounts were written out: 12k is 12,000.")
        remarks.add("type", text, remedy="category")
    text = message("In “%(column)s”, limits such as %(cells)s count as just beyond their number.")
    bounds = numbers.having("bound") & candidate.readable
    remarks.add("type", text, (cells, bounds), warning=False, remedy="category")
    if any(form.negative and "dr" in form.frame.lower() for form in forms):
        text = message("In “%(column)s”, amounts marked DR were read as negative.")
        remarks.add("type", text, warning=False)
    if percentages := cells.count(matches(cells.texts, "%", candidate.readable)):
        text = message("In “%(column)s”, percentages were read as shares of 1: 12%% is 0.12.")
        remarks.add("type", text, warning=percentages < candidate.value_count())
    currencies = " ".join(form.currency for form in forms)
    if sum(bool(re.search(signs, currencies)) for signs in _CURRENCIES) > 1:
        text = message(
            "“%(column)s” mixes currencies. The amounts were read as written, not converted."
        )
        remarks.add("unreadable", text)
