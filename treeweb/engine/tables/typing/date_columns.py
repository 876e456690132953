"""A column as dates or as times: their order, century and zone, or the unit of 45:30."""

import re
from collections import Counter
from datetime import date
from functools import partial

import numpy as np
from msgspec.structs import replace

from treeweb.engine.tables.arrays import matches, to_arrow
from treeweb.engine.tables.dates import ORDERS, Moments
from treeweb.engine.tables.notation import PLAIN, Notation
from treeweb.engine.tables.notation.dates import (
    SERIAL,
    clock_form,
    clock_value,
    date_form,
    date_shape,
    half_of_day,
    serial_seconds,
    utc_offset,
)
from treeweb.engine.tables.numbers import read_numbers
from treeweb.engine.tables.options import ClockUnit, DateOrder
from treeweb.engine.tables.shapes import Shapes
from treeweb.engine.tables.typing.candidates import Candidate
from treeweb.engine.tables.typing.cells import Cells
from treeweb.engine.tables.values import DAY

BIRTH = re.compile(r"(?i)birth|(?<![a-z])(?:born|d\.?o\.?b|sinh)(?![a-z])|geburt|naissance|nacim")
# Among dates that are spelled out, only the day numbers of 1954 to 2064 count.
_SERIALS, _LIKELY_SERIALS = (3_000, 100_000), (20_000, 60_000)
_PLAIN_MASK = re.compile(r"YYYY-MM-DD(?:[ t]HH:II(?::SS(?:\.F+)?)?)?")
_UNITS: tuple[ClockUnit, ...] = ("hours", "minutes")


def _share_with(shapes: Shapes, cells: Cells, has_form: list[bool]) -> float:
    shaped = shapes.each(has_form)
    return cells.count(shaped) / max(cells.count(shaped | ~cells.no_value), 1)


def looks_like_dates(cells: Cells) -> bool:
    shapes = Shapes.of(cells.texts, date_shape)
    dated = ["9" in shape and bool(date_form(shape, "dmy", False)) for shape in shapes.shapes]
    return _share_with(shapes, cells, dated) > 0.2


def as_dates(
    name: str, cells: Cells, lenient: bool, century: int | None, earlier: Notation | None
) -> Candidate:
    """`lenient` is for a column that is known to hold dates, `earlier` its training notation."""
    shapes = Shapes.of(cells.texts, date_shape)
    forms = {order: partial(date_form, order=order, lenient=lenient) for order in ORDERS}
    ordered = any(forms["dmy"](shape) != forms["mdy"](shape) for shape in shapes.shapes)
    moments = {order: Moments.of(shapes, forms[order]) for order in ORDERS[: 3 if ordered else 1]}
    serials = _serials(cells, shapes, _SERIALS if lenient else _LIKELY_SERIALS)
    is_serial = ~np.isnan(serials)

    def read(notation: Notation) -> Candidate:
        seconds = {
            order: np.where(is_serial, serials, each.microseconds(notation) / 1e6)
            for order, each in moments.items()
        }
        readings: dict[str, np.ndarray] = {o: seconds.get(o, seconds["dmy"]) for o in ORDERS}
        return Candidate("date_order", cells, readings)

    notation = earlier or Notation(zone=_commonest_zone(moments["dmy"], cells))
    candidate = read(notation)
    order: DateOrder = "ymd" if candidate.proven == "ymd" else "dmy"
    if not earlier and (windows := _windows(name, moments[order], candidate.readable)):
        notation = replace(notation, first_year=windows[-1 if century == 2000 else 0])
        candidate = read(notation)
        if len(windows) > 1 and not century:
            both = {"1900": candidate, "2000": read(replace(notation, first_year=windows[1]))}
            candidate.centuries = {
                key: np.fmin(each.readings["dmy"], each.readings["mdy"])
                for key, each in both.items()
            }

    def describe(order: DateOrder) -> Notation:
        read = ~np.isnan(candidate.readings[order]) & ~is_serial
        groups = moments.get(order, moments["dmy"]).groups
        used = [group.form for group in groups if read[group.positions].any()]
        if all(_PLAIN_MASK.fullmatch(form.mask) for form in used) and not is_serial.any():
            return PLAIN
        masks = {mask for form in used for mask in (form.day, form.time, form.zone) if mask}
        masks |= {"9"} if is_serial.any() else set()
        return replace(notation, convention=order if ordered else "", forms=tuple(sorted(masks)))

    candidate.describe = describe
    if candidate.proven is None and candidate.ambiguous.any():
        candidate.customary = _customary_order(candidate)
    return candidate


def _serials(cells: Cells, shapes: Shapes, limits: tuple[int, int]) -> np.ndarray:
    """The seconds of each text that is a spreadsheet's day number; NaN for the others."""
    bare = shapes.each([bool(re.fullmatch(SERIAL, shape)) for shape in shapes.shapes])
    days = np.full(len(bare), np.nan)
    days[bare] = read_numbers(cells.texts.filter(to_arrow(bare)), ".")
    return np.where((limits[0] <= days) & (days < limits[1]), serial_seconds(days), np.nan)


def _commonest_zone(moments: Moments, cells: Cells) -> int | None:
    """Times are expressed in it, so that most keep the day and the hour that they show."""
    counts: Counter[int] = Counter()
    for form, positions, number in moments.groups:
        if (offsets := utc_offset(form, number)) is not None:
            zones, codes = np.unique(np.broadcast_to(offsets, positions.shape), return_inverse=True)
            totals = np.bincount(codes, cells.counts[positions])
            counts.update(dict(zip(zones.tolist(), totals.tolist(), strict=True)))
    return max(counts, key=lambda zone: (counts[zone], -abs(zone)), default=None)


def _windows(name: str, moments: Moments, readable: np.ndarray) -> list[int]:
    """The first of the hundred years in which two-digit years lie; two if that is open."""
    short: set[int] = set()
    full: set[int] = set()
    for form, positions, number in moments.groups:
        years = np.unique(number["Y"][readable[positions]]).tolist()
        (full if "YYYY" in form.day else short).update(years)
    if not short:
        return []
    today, is_birth = date.today().year, bool(BIRTH.search(name))

    def window(first: int, last: int) -> int:
        # Leave room on both sides for the years that later files will bring.
        return min(max(today - (94 if is_birth else 77), last - 99), first)

    # Neighbouring years belong together: the years start after the widest gap among them.
    two_digits = np.array(sorted(short))
    gaps = np.diff(two_digits, prepend=two_digits[-1] - 100)
    start, length = int(two_digits[gaps.argmax()]), 100 - int(gaps.max())
    if full and not is_birth:
        first = start + 100 * round((float(np.median([*full])) - start - length / 2) / 100)
        return [max(window(first, first + length), 1)]
    past = today - length - (today - length - start) % 100
    until_today = today - (today - two_digits) % 100
    is_tight = np.ptp(until_today) > length + 30
    earlier = (past, past + length) if is_tight else (until_today.min(), until_today.max())
    in_the_past = window(*map(int, earlier))
    first, last = past + 100, past + 100 + length
    has_begun = first <= today + 5
    if is_birth or last > today + (50 if has_begun else 30):
        return [in_the_past]
    if has_begun and last <= today + (30 if is_tight else 10):
        return [window(first, last)]
    return [in_the_past, window(first, last)]


def _customary_order(candidate: Candidate) -> str | None:
    # No country writes the month first with dots.
    if matches(candidate.cells.texts, r"^\d+\. ?\d+\.")[candidate.ambiguous].all():
        return "dmy"
    # The first of every month over years, rather than the first twelve days of every January.
    for order in ("dmy", "mdy"):
        seconds = candidate.readings[order][candidate.readable]
        days = np.unique(seconds[~np.isnan(seconds)] // DAY).astype("datetime64[D]")
        monthly = (days == days.astype("datetime64[M]")).all()
        if monthly and len(days) > 12:
            return order
    return None


def as_times(cells: Cells) -> Candidate | None:
    """Times of day and lengths of time as numbers, if that is what most cells hold."""
    if not matches(cells.texts, r"\d:\d").any():
        return None
    shapes = Shapes.of(cells.texts, date_shape)
    if _share_with(shapes, cells, [bool(clock_form(s, "hours")) for s in shapes.shapes]) <= 0.5:
        return None
    moments = {unit: Moments.of(shapes, partial(clock_form, unit=unit)) for unit in _UNITS}
    readings: dict[str, np.ndarray] = {
        unit: clock_value(each.microseconds(PLAIN), unit) for unit, each in moments.items()
    }
    candidate = Candidate("clock", cells, readings)
    candidate.proven = _clock_unit(moments["hours"], readings["hours"])
    candidate.ambiguous = matches(cells.texts, r"^\d+:\d\d$", candidate.readable)

    def describe(unit: ClockUnit) -> Notation:
        masks = {group.form.time for group in moments[unit].groups}
        return Notation(convention=unit, forms=tuple(sorted(masks)))

    candidate.describe = describe
    return candidate


def _clock_unit(moments: Moments, hours: np.ndarray) -> ClockUnit | None:
    """Stopwatches and players write 59:30 below an hour, and 1:02:10 from there on."""
    masks = [group.form.time for group in moments.groups]
    if any("H" not in mask for mask in masks):
        return "minutes"
    has_seconds = np.zeros(len(hours), dtype=bool)
    for form, positions, _number in moments.groups:
        has_seconds[positions] = "S" in form.time
    short, long = (hours[~np.isnan(hours) & which] for which in (~has_seconds, has_seconds))
    if not len(short) or not len(long) or any(half_of_day(mask) is not None for mask in masks):
        return "hours"
    if short.max() >= 60 or long.min() < 1:
        return "hours"
    if long.min() >= min(short.min(), 5) and short.max() <= 24:
        # Times of day, some of them to the second.
        return "hours" if long.min() >= 3 else None
    return "minutes" if long.max() < short.max() / 4 else None
