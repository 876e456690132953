"""A cell as a date or a time, by tables of the masks that `notation.dates` found."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import product
from typing import Any

from treeweb.engine.exports.code.cells.expressions import Expression, Steps, first_of, joined
from treeweb.engine.exports.code.cells.text import decomposed, decomposing, lowering, with_nines
from treeweb.engine.tables.notation import Notation
from treeweb.engine.tables.notation.dates import (
    DIGIT_ROLES,
    MONTHS,
    WEEKDAYS,
    DateForm,
    clock_form,
    clock_value,
    date_form,
    day_number,
    full_year,
    half_of_day,
    serial_seconds,
    zone_of,
)

_ISO_TIMES = tuple(f"{mark}HH:II{rest}" for mark in " t" for rest in ("", ":SS", ":SS.F"))
_ISO_ZONES = ("z", "+ZZ", "+ZZ:XX", "+ZZXX", " +ZZ:XX")
_WIDTHS = {"Y": 4, "M": 2, "D": 2, "H": 4, "I": 4, "S": 2, "F": 6, "Z": 2, "X": 2}
_WIDTHS |= {"length": 2, "short_year": 1, "half": 2, "zone": 4, "west": 1, "minutes": 1}
_ZONE_SHIFT = 5000
Fields = dict[str, Any]


def _shapes(mask: str, most_digits: int = 2) -> Iterator[str]:
    """The shapes of cells with this mask, or with one that differs only in what varies by cell."""
    widths = ["9" * count for count in range(1, most_digits + 1)]
    choices = {"B": ["jan"], "W": ["mon"], "O": ["st", "nd", "rd", "th"]}
    choices |= {"D": widths, "M": widths, "H": widths, "F": ["9" * n for n in range(1, 10)]}
    parts = []
    for found in re.finditer(r"([A-Z])\1*|[ap](?=\.?m)|sa|ch(?!\w)|[-+](?=Z)|.", mask):
        token = found[0]
        pair = next((p for p in (["a", "p"], ["sa", "ch"], ["+", "-"]) if token in p), None)
        varies = pair and re.match(r"sa|ch|[ap]\.?m|[-+]Z", mask[found.start() :])
        if token[0] in choices or (token[0] == "I" and not found.start()):
            parts.append(choices.get(token[0], widths))
        else:
            parts.append(pair if pair and varies else [re.sub(f"[{DIGIT_ROLES}]", "9", token)])
    return map("".join, product(*parts))


def _masks(
    seeds: Iterable[str], mask_of: Callable[[str], str | None], most_digits: int = 2
) -> list[str]:
    """The reader's masks for all such shapes, with names as `_named` writes them."""
    found = {mask_of(shape) for seed in seeds for shape in _shapes(seed, most_digits)}
    masks = {decomposed(mask).replace("B", "@MM").replace("W", "@") for mask in found if mask}
    return sorted(masks, key=lambda mask: (-len(mask), mask))


def _fields(text: Expression, mask: str) -> Fields:
    """As text of fixed widths."""
    fields: Fields = {"length": len(mask)}
    for found in re.finditer(r"([YMDHISFZX])\1*", mask):
        role, digits = found[1], min(len(found[0]), _WIDTHS[found[1]])
        parts: list[Expression | str] = [
            "0" * (_WIDTHS[role] - digits),
            text.part(found.start() + 1, digits),
        ]
        fields[role] = joined(*(parts[::-1] if role == "F" else parts))
    if "Y" in mask:
        fields = {"M": 1, "D": 1} | fields | ({} if "YYYY" in mask else {"short_year": 1})
    if (half := half_of_day(mask)) is not None:
        fields["half"] = half + 1
    if zone := zone_of(mask):
        fields |= {"zone": zone[0] + _ZONE_SHIFT, "west": int(zone[1] < 0)}
    if "I" in mask and "H" not in mask:
        fields["minutes"] = 1
    return {k: f"{v:0{_WIDTHS[k]}}" if isinstance(v, int) else v for k, v in fields.items()}


def _read(steps: Steps, text: Expression, stages: list[list[str]]) -> tuple[Fields, list, Any]:
    """Each stage takes the longest of its masks that fits off the start of the text.

    Gives the number in each field, the length that each stage took, and whether nothing is left.
    """
    shape = with_nines(steps, text)
    numbers: Fields = defaultdict(int)
    lengths = []
    for masks in stages:
        rows = {}
        for mask in masks:
            for ending in ("st", "nd", "rd", "th") if "O" in mask else ("",):
                spelled = mask.replace("O", ending)
                rows[re.sub(f"[{DIGIT_ROLES}]", "9", spelled)] = _fields(text, spelled)
        names = [name for name in _WIDTHS if any(name in fields for fields in rows.values())]
        cases = [
            (shape.starts_with(start), joined(*(fields.get(n, "0" * _WIDTHS[n]) for n in names)))
            for start, fields in sorted(rows.items(), key=lambda row: -len(row[0]))
        ]
        nothing = "0" * sum(_WIDTHS[name] for name in names)
        record, place = steps.let("fields", first_of(*cases, default=nothing, type="text")), 1
        taken = {}
        for name in names:
            taken[name] = steps.digits(name.lower(), record.part(place, _WIDTHS[name]))
            place += _WIDTHS[name]
        lengths.append(length := taken.pop("length"))
        text, shape = (steps.let("rest", each.part(length + 1)) for each in (text, shape))
        for name, value in taken.items():
            numbers[name] += value
    return numbers, lengths, text.equals("")


def _time_of_day(steps: Steps, number: Fields) -> tuple[Any, Any, Any]:
    """Whether it is one, its hour, and its seconds."""
    hour = number["H"]
    if isinstance(half := number["half"], Expression):
        in_half = (half >= 1) & (hour < 13), hour % 12 + half - 1
        hour = steps.let("hour", first_of(in_half, default=hour, type="number"))
    valid = (number["S"] < 60) & (number["I"] < 60 + number["minutes"] * 10_000)
    return valid, hour, hour * 3600 + number["I"] * 60 + number["S"]


def _lower(steps: Steps, text: Expression, notation: Notation) -> Expression:
    words = [re.sub("[A-Z]", "", form) for form in notation.forms]
    return lowering(steps, decomposing(steps, text, words), words)


def clock(steps: Steps, text: Expression, notation: Notation) -> Expression:
    """The hours or minutes of a tidy text; missing if it has none of the forms."""

    def mask_of(shape: str) -> str | None:
        form = clock_form(shape, notation.convention)
        return form and form.time

    masks = _masks(["H:II", "H:II:SS", *notation.forms], mask_of, most_digits=4)
    number, [length], is_whole = _read(steps, _lower(steps, text, notation), [masks])
    valid, _hour, seconds = _time_of_day(steps, number)
    value = clock_value(steps.let("moment", seconds * 1e6 + number["F"]), notation.convention)
    known = is_whole & (length >= 1) & valid
    return steps.let("value", first_of((known, value), default=None, type="number"))


def date(steps: Steps, text: Expression, notation: Notation) -> Expression:
    """The seconds since 1970 of a tidy text; missing if it is no ISO date and of no other form."""

    def masks(seeds: Iterable[str], start: str, part: Callable[[DateForm], str]) -> list[str]:
        def mask_of(shape: str) -> str | None:
            form = date_form(start + shape, notation.convention or "dmy", True)
            return form and part(form)

        return _masks(seeds, mask_of)

    days = [form for form in notation.forms if "Y" in form]
    times = [form for form in notation.forms if "H" in form and "Y" not in form]
    zones = [form for form in notation.forms if form not in (*days, *times, "9")]
    stages = [
        masks(["YYYY-MM-DD", *days], "", lambda form: form.mask),
        masks([*_ISO_TIMES, *times], "9999-99-99", lambda form: form.time),
        masks([*_ISO_ZONES, *zones], "9999-99-99 99:99", lambda form: form.zone),
    ]
    lower = _named(steps, _lower(steps, text, notation), "".join(days))
    number, (day_length, time_length, zone_length), is_whole = _read(steps, lower, stages)
    valid, hour, seconds = _time_of_day(steps, number)
    valid &= is_whole & (day_length >= 1) & ((zone_length < 1) | (time_length >= 1)) & (hour < 25)
    year, month = number["Y"], number["M"]
    if isinstance(short := number["short_year"], Expression):
        in_full = short.equals(1), full_year(year, notation.first_year)
        year = steps.let("year", first_of(in_full, default=year, type="number"))
    first, next_first = (steps.let("day", day_number(year, m, 1)) for m in (month, month + 1))
    day = first + number["D"] - 1
    valid &= (year >= 1) & (month >= 1) & (month < 13) & (day >= first) & (day < next_first)
    seconds += day * 86_400
    if notation.zone is not None:
        offset = (number["Z"] * 60 + number["X"]) * (1 - number["west"] * 2)
        shift = (notation.zone + _ZONE_SHIFT - number["zone"] - offset) * 60
        seconds += first_of((number["zone"] >= 1, shift), default=0, type="number")
    cases = [(valid, (seconds * 1e6 + number["F"]) / 1e6)]
    if {"9", "YYYY"} & {*notation.forms}:
        serial = steps.number("serial", text).otherwise(0)
        is_serial = (serial >= 3000) & (serial < 100_000) & text.part(1, 1).has_any("1-9")
        cases.insert(0, (is_serial & ~text.has_any("eE"), serial_seconds(serial)))
    return steps.let("value", first_of(*cases, default=None, type="number"))


def _named(steps: Steps, text: Expression, masks: str) -> Expression:
    """A month's name becomes @ and its number, and a weekday's @."""
    names = {name: f"@{month:02}" for name, month in MONTHS.items() if "B" in masks}
    names |= dict.fromkeys(WEEKDAYS if "W" in masks else (), "@")
    return steps.replaced(text, dict(sorted(names.items(), key=lambda pair: -len(pair[0]))))


def month_of(steps: Steps, seconds: Expression) -> Expression:
    """From 0 for January."""
    day = steps.let("day", seconds // 86_400)
    # The mean length of a year can miss by one, either way.
    guess = steps.let("year", (day + 719_468) // 365.2425 - 1)
    later = [(day >= day_number(guess + more, 3, 1), guess + more) for more in (2, 1)]
    year = steps.let("year", first_of(*later, default=guess, type="number"))
    since_march = steps.let("day", day - day_number(year, 3, 1))
    return steps.let("month", ((since_march * 5 + 2) // 153 + 2) % 12)


def weekday_of(steps: Steps, seconds: Expression) -> Expression:
    """From 0 for Monday. 1970 began on a Thursday."""
    return steps.let("weekday", (seconds // 86_400 + 3) % 7)
