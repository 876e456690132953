"""Whether the parts of a column are in one unit, and the notation that covers them all."""

from collections.abc import Mapping, Sequence
from itertools import permutations

import numpy as np
from msgspec.structs import replace

from treeweb.engine.errors import InputError
from treeweb.engine.i18n import message
from treeweb.engine.tables.notation import PLAIN, Notation
from treeweb.engine.tables.notation.numbers import NumberForm, number_form
from treeweb.engine.tables.report import Note
from treeweb.engine.tables.table import Column

_SIGNS = {
    **dict.fromkeys(("đ", "đồng", "vnd", "vnđ"), "₫"),
    **dict.fromkeys(("usd", "us$"), "$"),
    "eur": "€",
    "gbp": "£",
}


def _forms(column: Column) -> list[NumberForm]:
    return [form for form in map(number_form, column.notation.forms) if form and form.body]


def _units(column: Column) -> set[str]:
    if column.notation.is_clock:
        return {"h:mm" if column.notation.convention == "hours" else "m:ss"}
    units = set()
    for form in _forms(column):
        currency = _SIGNS.get(form.currency.lower(), form.currency.upper())
        units |= {currency, form.suffix.removeprefix("×"), "%" * (form.power == -2)}
    return units - {""}


def _typical_power(column: Column) -> float:
    sizes = np.abs(column.data)
    sizes = sizes[sizes > 0]
    return float(np.log10(np.median(sizes))) if len(sizes) else np.nan


def _lacks_factor(bare: Column, marked: Column) -> bool:
    """Whether bare numbers look like the 12 of the other part's 12% or 12 triệu."""
    powers = {form.power for form in _forms(marked)} - {0}
    if not powers or any(form.power for form in _forms(bare)):
        return False
    gap = _typical_power(marked) - _typical_power(bare)
    return any(abs(gap - power) < abs(gap) for power in powers)


def check_units(columns: Mapping[str, Column]) -> list[Note]:
    """Refuses numbers that are not on one scale. `columns` go by the names of their parts."""
    units = {part: _units(column) for part, column in columns.items()}
    notes = []
    for (part, column), (other, beside) in permutations(columns.items(), 2):
        names = {"column": column.name, "part": part, "other": other}
        unit, other_unit = (", ".join(sorted(units[each])) for each in (part, other))
        if unit and other_unit and unit != other_unit:
            raise InputError(
                "“%(column)s” is in %(unit)s in “%(part)s”, but in %(other_unit)s in “%(other)s”. "
                "Convert one of them, or give the columns different names.",
                unit=unit,
                other_unit=other_unit,
                **names,
            )
        if _lacks_factor(beside, column):
            raise InputError(
                "“%(column)s” has a per cent sign or a factor in “%(part)s”, and seems to leave it "
                "out in “%(other)s”. Write the numbers alike in both.",
                **names,
            )
        if unit and not other_unit:
            text = message(
                "“%(column)s” is in %(unit)s in “%(part)s”, and has no unit in “%(other)s”. "
                "The numbers were taken as they are.",
                unit=unit,
                **names,
            )
            notes.append(Note("combined", text))
    return notes[:1]


def common_notation(notations: Sequence[Notation]) -> Notation:
    """Parts that disagree on the decimal mark or the order of dates settle nothing for new rows."""
    conventions = {each.convention for each in notations} - {""}
    if len(conventions) > 1:
        return PLAIN
    written = [each for each in notations if each.forms] or notations
    return replace(
        written[-1],
        convention=max(conventions, default=""),
        forms=tuple(sorted({form for each in notations for form in each.forms})),
        characters="".join(sorted({c for each in notations for c in each.characters})),
        grouped=any(each.grouped for each in notations),
        worded=any(each.worded for each in notations),
        irregular=any(each.irregular for each in notations),
    )
