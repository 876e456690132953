"""Columns fetched from another table by a key, as VLOOKUP does."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import msgspec
import numpy as np

from treeweb.engine.errors import InputError
from treeweb.engine.i18n import message
from treeweb.engine.tables import limits
from treeweb.engine.tables.combining.keys import NO_ROW, find_rows, guess_keys
from treeweb.engine.tables.combining.parts import Combined, Part
from treeweb.engine.tables.layout.header import unique_names
from treeweb.engine.tables.report import Note
from treeweb.engine.tables.table import BLANK_CODE, Column, Table
from treeweb.engine.tables.values import listed
from treeweb.engine.threads import parallel_map

_SHOWN = 5


@dataclass(frozen=True)
class Match:
    """`rows` has, for each row of the main table, its row in the other one or NO_ROW."""

    key: Column
    other_key: Column
    rows: np.ndarray
    matched: int
    notes: list[Note]


def _quoted(column: Column, rows: np.ndarray) -> str:
    """The first few values in these rows."""
    texts = dict.fromkeys(column.take(rows[:100]).without_unused_labels().texts())
    return listed([f"“{text[:40]}”" for text in texts], _SHOWN)


def _refuse_repeats(key: Column, part: str) -> None:
    if key.distinct == len(key) - key.blanks:
        return
    filled = np.flatnonzero(~key.is_blank())
    _values, firsts, counts = np.unique(key.data[filled], return_index=True, return_counts=True)
    raise InputError(
        "In “%(part)s”, “%(column)s” has keys that are in more than one row: %(keys)s "
        "(keys: %(count)s). Keep one row for each, choose another key, or start from that table.",
        part=part,
        column=key.name,
        keys=_quoted(key, np.sort(filled[firsts[counts > 1]])),
        count=int((counts > 1).sum()),
    )


def _keys(main: Table, other: Table, key: str, other_key: str) -> tuple[Column, Column]:
    if key or other_key:
        return main[key or other_key], other[other_key or key]
    if guess := guess_keys(main, other):
        return main[guess[0]], other[guess[1]]
    raise InputError("No column seems to hold the same keys in both tables. Choose them (--key).")


def match(main: Part, other: Part, key: str = "", other_key: str = "") -> Match:
    """One name serves for both keys, and with neither they are guessed."""
    ours, theirs = _keys(main.table, other.table, key, other_key)
    _refuse_repeats(theirs, other.name)
    rows = find_rows(ours, theirs)
    matched = int(np.count_nonzero(rows != NO_ROW))
    names = {"key": ours.name, "other_key": theirs.name, "part": other.name}
    if not matched:
        raise InputError(
            "No value of “%(key)s” is in “%(other_key)s” of “%(part)s”. Choose other keys.", **names
        )
    text = message(
        "%(matched)s of %(rows)s rows matched: “%(key)s” was found in “%(other_key)s” of "
        "“%(part)s”.",
        matched=matched,
        rows=len(rows),
        **names,
    )
    notes = [Note("combined", text, warning=False)]
    if len(lost := np.flatnonzero((rows == NO_ROW) & ~ours.is_blank())):
        text = message(
            "Rows whose key was not found are blank in the new columns: %(keys)s "
            "(rows: %(count)s).",
            keys=_quoted(ours, lost),
            count=len(lost),
        )
        notes.append(Note("combined", text))
    if ours.blanks:
        text = message("A blank key matches nothing (rows: %(count)s).", count=ours.blanks)
        notes.append(Note("combined", text))
    is_used = np.zeros(len(theirs) + 1, bool)
    is_used[rows] = True
    if unused := int(np.count_nonzero(~is_used[:-1])):
        text = message(
            "Rows of “%(part)s” that no key asked for are left out (rows: %(count)s).",
            part=other.name,
            count=unused,
        )
        notes.append(Note("combined", text, warning=False))
    return Match(ours, theirs, rows, matched, notes)


def look_up(
    main: Part, other: Part, key: str = "", other_key: str = "", columns: Sequence[str] = ()
) -> Combined:
    """Every row of `main`, once and in its place, with these `columns` of `other` or with all."""
    found = match(main, other, key, other_key)
    wanted = list(dict.fromkeys(other.table[name] for name in columns))
    wanted = wanted or [column for column in other.table.columns if column is not found.other_key]
    if not wanted:
        raise InputError("“%(part)s” has no column besides its key.", part=other.name)
    written = [*main.table.names, *(column.name for column in wanted)]
    limits.check_shape(len(main.table), len(written))
    names = unique_names(written, list(range(len(written))))[len(main.table.columns) :]
    named, rows = list(zip(wanted, names, strict=True)), found.rows.astype(np.intp)
    added = parallel_map(lambda each: _fetched(*each, rows), named)
    notes = list(found.notes)
    if renamed := [f"“{old.name}” → “{name}”" for old, name in named if old.name != name]:
        text = message(
            "Columns whose names were taken got new ones: %(names)s.", names=listed(renamed, 10)
        )
        notes.append(Note("combined", text))
    notes += [*main.warnings(), *other.warnings()]
    return Combined(Table((*main.table.columns, *added)), notes, found.matched)


def _fetched(column: Column, name: str, rows: np.ndarray) -> Column:
    blank = column.data.dtype.type(BLANK_CODE if column.kind == "category" else np.nan)
    header = column.notation.header if name == column.name else ""
    notation = msgspec.structs.replace(column.notation, header=header, appended=False)
    # NO_ROW is the place of the added blank.
    data = np.append(column.data, blank).take(rows)
    return replace(column, name=name, data=data, notation=notation).without_unused_labels()
