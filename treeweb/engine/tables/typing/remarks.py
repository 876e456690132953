"""Notes on single cells of a column."""

import re

import numpy as np

from treeweb.engine.i18n import message
from treeweb.engine.tables.arrays import matches
from treeweb.engine.tables.report import Note, row_list
from treeweb.engine.tables.typing.candidates import Candidate
from treeweb.engine.tables.typing.cells import Cells
from treeweb.engine.tables.typing.codes import PADDED
from treeweb.engine.tables.values import DAY

_SHOWN = 5
_CURRENCIES = (r"\$|USD", "€|EUR", "£|GBP", "(?i)[₫đ]|vnd", "[¥円元]|JPY|CNY|RMB", "₹|INR|Rs")


def quoted(cells: Cells, chosen: np.ndarray) -> str:
    codes = np.flatnonzero(chosen)
    texts = list(dict.fromkeys(f"“{cells.text(code)}”" for code in codes[:_SHOWN].tolist()))
    return ", ".join(texts + ["…"] * (len(codes) > _SHOWN))


def blanks_note(name: str, cells: Cells, blank: np.ndarray) -> list[Note]:
    marked = blank & ~cells.empty
    if not marked.any():
        return []
    text = message(
        "In “%(column)s”, read as blank: %(cells)s (cells: %(count)s).",
        column=name,
        cells=quoted(cells, marked),
        count=cells.count(marked),
    )
    return [Note("blanks", text, name)]


def codes_note(name: str, cells: Cells) -> list[Note]:
    """Padded counts and decimals can look like codes, so numbers are one click away."""
    if not matches(cells.texts, r"^[\d.,]{1,15}$")[~cells.no_value].all():
        return []
    telling = matches(cells.texts, rf"{PADDED}|^0\d|\.\d+0$|,")
    text = message(
        "“%(column)s” was kept as typed, because cells such as %(cells)s look like codes.",
        column=name,
        cells=quoted(cells, telling),
    )
    return [Note("type", text, name, warning=False, remedy="number")]


def value_notes(name: str, candidate: Candidate, convention: str, rows: np.ndarray) -> list[Note]:
    """Everything in a column of numbers or dates that was not read in the plain way."""
    cells = candidate.cells
    notes: list[Note] = []
    if not len(cells.codes):
        return notes

    def about(chosen: np.ndarray) -> dict[str, str | int]:
        return {
            "column": name,
            "cells": quoted(cells, chosen),
            "rows": row_list(rows[cells.where(chosen)]),
            "count": cells.count(chosen),
        }

    if candidate.strays.any():
        if candidate.kind == "number":
            text = message(
                "In “%(column)s”, not a number and so left blank: %(cells)s in row %(rows)s "
                "(cells: %(count)s).",
                **about(candidate.strays),
            )
        else:
            text = message(
                "In “%(column)s”, not a date and so left blank: %(cells)s in row %(rows)s "
                "(cells: %(count)s).",
                **about(candidate.strays),
            )
        notes.append(Note("unreadable", text, name, remedy="category"))
    if (foreign := candidate.foreign(convention)).any():
        text = message(
            "In “%(column)s”, written in another way than the rest of the column: %(cells)s in "
            "row %(rows)s. Check that the column was read as you meant it.",
            **about(foreign),
        )
        notes.append(Note("unreadable", text, name))
    if candidate.kind == "date":
        notes += _swap_notes(name, candidate, convention, rows)
    else:
        notes += _scale_notes(name, candidate, convention)
    return notes + blanks_note(name, cells, cells.no_value)


def habit_note(name: str, candidate: Candidate) -> Note:
    text = message(
        "In “%(column)s”, cells such as %(cells)s can be read in two ways, and were read as in "
        "the training file.",
        column=name,
        cells=quoted(candidate.cells, candidate.ambiguous),
    )
    return Note("type", text, name)


def _swap_notes(name: str, candidate: Candidate, convention: str, rows: np.ndarray) -> list[Note]:
    """A spreadsheet set for the other order takes 03/04 for a date, and leaves 25/04 as text."""
    if candidate.ambiguous.any() or candidate.proven is None:
        return []
    stored = matches(candidate.cells.texts, r"^\d{4}-", among=candidate.readable)
    days = (candidate.readings[convention][stored] // DAY).astype("datetime64[D]")
    if len(days) < 3 or ((days - days.astype("datetime64[M]")).astype(int) >= 12).any():
        return []
    text = message(
        "In “%(column)s”, only days up to the 12th are stored as dates, and the others as text. "
        "The spreadsheet program may have swapped their day and month: check row %(rows)s.",
        column=name,
        rows=row_list(rows[candidate.cells.where(stored)]),
    )
    return [Note("unreadable", text, name)]


def _scale_notes(name: str, candidate: Candidate, convention: str) -> list[Note]:
    """What stood beside the numbers, and what was made of it."""
    if candidate.numbers is None:
        text = (
            message("In “%(column)s”, times were read as hours: 14:30 is 14.5.", column=name)
            if convention == "hours"
            else message("In “%(column)s”, times were read as minutes: 2:30 is 2.5.", column=name)
        )
        return [Note("type", text, name, remedy="category")]
    forms, notes = candidate.numbers.forms_of(candidate.readable), []
    if unit := max((form.measure for form in forms), default=""):
        text = message(
            "“%(column)s” was read as numbers, without the unit “%(unit)s”.", column=name, unit=unit
        )
        notes.append(Note("type", text, name, warning=False))
    if any(form.factor for form in forms):
        text = message(
            "In “%(column)s”, short amounts were written out: 12k is 12,000.", column=name
        )
        notes.append(Note("type", text, name, remedy="category"))
    if any(form.bound for form in forms):
        text = message(
            "In “%(column)s”, limits such as %(cells)s count as just beyond their number.",
            column=name,
            cells=quoted(candidate.cells, candidate.numbers.having("bound")),
        )
        notes.append(Note("type", text, name, warning=False, remedy="category"))
    if any(form.negative and "dr" in form.frame.lower() for form in forms):
        text = message("In “%(column)s”, amounts marked DR were read as negative.", column=name)
        notes.append(Note("type", text, name, warning=False))
    if percentages := candidate.cells.count(
        matches(candidate.cells.texts, "%", candidate.readable)
    ):
        text = message(
            "In “%(column)s”, percentages were read as shares of 1: 12%% is 0.12.", column=name
        )
        notes.append(Note("type", text, name, warning=percentages < candidate.value_count()))
    currencies = " ".join(form.currency for form in forms)
    if sum(bool(re.search(signs, currencies)) for signs in _CURRENCIES) > 1:
        text = message(
            "“%(column)s” mixes currencies. The amounts were read as written, not converted.",
            column=name,
        )
        notes.append(Note("unreadable", text, name))
    return notes
