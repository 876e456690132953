"""A column read as numbers or as dates, under each convention that it could follow."""

import re
import unicodedata
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pyarrow as pa

from treeweb.engine.tables.arrays import matches, rewrite, to_arrow, to_numpy
from treeweb.engine.tables.dates import DATE_SHAPE, read_dates
from treeweb.engine.tables.notation import PLAIN, Notation
from treeweb.engine.tables.numbers import PATTERNS, read_numbers
from treeweb.engine.tables.typing.cells import NO_CELLS, Cells
from treeweb.engine.tables.typing.plain import CODE_DIGITS
from treeweb.engine.tables.typing.quantities import clock_hours, without_footnotes, without_suffixes
from treeweb.engine.tables.values import DAY

# Leading zeros, more digits than a number keeps, or a phone number with its country.
_CODE = rf"^(?:0\d[\d ]*|\d{{{CODE_DIGITS},}}|\+\d[\d ]{{9,}})$"
_PLAIN_TEXT = {
    "number": re.compile(r"[-+]?\d*\.?\d*(?:[eE][-+]?\d+)?"),
    "date": re.compile(r"\d{4}-\d\d-\d\d.*"),
}
_UNIT = re.compile(r"m2$|[^-−–+\d\s.,'’()%]+")
_TEXTS_NOTED = 200


@dataclass
class Candidate:
    """`readings` hold each distinct text's value under each convention, NaN where it has none.

    `known` are the values, by row, of the cells that were numbers already.
    """

    kind: Literal["number", "date"]
    cells: Cells
    readings: dict[str, np.ndarray]
    known: np.ndarray | None = None
    # The convention that the column's own cells prove, and the one that they only suggest.
    proven: str | None = None
    suggested: str | None = None
    # What was dropped after the numbers, and whether they were multiplied or are times of day.
    unit: str = ""
    form: Literal["plain", "multiplied", "clock"] = "plain"
    readable: np.ndarray = field(init=False)
    ambiguous: np.ndarray = field(init=False)

    def __post_init__(self) -> None:
        for values in self.readings.values():
            values[self.cells.blank] = np.nan
        first, second = list(self.readings.values())[:2]
        self.readable = np.any([~np.isnan(values) for values in self.readings.values()], axis=0)
        self.ambiguous = (first != second) & ~np.isnan(first) & ~np.isnan(second)
        if self.proven is None:
            read = {key: self.cells.count(~np.isnan(v)) for key, v in self.readings.items()}
            # The year comes first only where nothing else reads as many cells.
            usual = list(read.values())[:2]
            best = max(read, key=read.__getitem__)
            self.proven = best if usual[0] != usual[1] or read[best] > max(usual) else None

    @property
    def strays(self) -> np.ndarray:
        """The texts that are neither a value nor a way of writing "none"."""
        return ~self.readable & ~self.cells.no_value

    def value_count(self) -> int:
        known = 0 if self.known is None else int(np.count_nonzero(~np.isnan(self.known)))
        return known + self.cells.count(self.readable)

    def distinct_count(self) -> int:
        known = np.empty(0) if self.known is None else self.known[~np.isnan(self.known)]
        return len(np.unique(known)) + int(self.readable.sum())

    def foreign(self, convention: str) -> np.ndarray:
        """The texts that only another convention can read, such as 3,5 among 1.5 and 2.5."""
        return self.readable & np.isnan(self.readings[convention])

    def values(self, convention: str) -> np.ndarray:
        distinct = self.readings[convention]
        for other in self.readings.values():
            distinct = np.where(np.isnan(distinct), other, distinct)
        if self.known is None:
            return distinct[self.cells.codes]
        if not self.readable.any():
            return self.known
        values = self.known.copy()
        values[self.cells.rows] = distinct[self.cells.codes]
        return values

    def notation(self, convention: Any) -> Notation:
        """Judged from a spread of the texts."""
        codes = np.flatnonzero(self.readable)
        spread = codes[:: len(codes) // _TEXTS_NOTED + 1]
        texts = self.cells.texts.take(to_arrow(spread)).to_pylist() if len(spread) else []
        dressed = [text for text in texts if not _PLAIN_TEXT[self.kind].fullmatch(text)]
        if not dressed and not (convention == "," and (self.proven or self.ambiguous.any())):
            return PLAIN
        if self.kind == "date" or self.form != "plain":
            return Notation(convention=convention)
        units = {unit for text in dressed for unit in _UNIT.findall(text)} - {"e", "E"}
        longest_first = sorted(units, key=lambda unit: (-len(unit), unit))
        return Notation(convention=convention, units=tuple(longest_first))


def has_codes(cells: Cells, known: np.ndarray | None) -> bool:
    """One code makes a column of whole numbers a column of codes, but 05 among 2.5 is 5."""
    codes = matches(cells.texts, _CODE) & ~cells.blank
    if not codes.any():
        return False
    fractions = cells.count(matches(cells.texts, r"\d[.,]\d"))
    fractions += 0 if known is None else int(np.count_nonzero(known % 1 > 0))
    return cells.count(codes) > fractions


def as_numbers(cells: Cells, known: np.ndarray | None, proven: str | None) -> Candidate:
    wide = matches(cells.texts, "[０-９]")
    texts = rewrite(cells.texts, wide, lambda text: unicodedata.normalize("NFKC", text))
    if known is None and (hours := clock_hours(texts, cells)) is not None:
        return Candidate("number", cells, dict.fromkeys(PATTERNS, hours), form="clock")
    texts, unit, factors = without_suffixes(without_footnotes(texts), cells, known)
    readings: dict[str, np.ndarray] = {mark: read_numbers(texts, mark) for mark in PATTERNS}
    if factors is not None:
        readings = {mark: np.round(values * factors, 6) for mark, values in readings.items()}
    form: Literal["plain", "multiplied"] = "plain" if factors is None else "multiplied"
    candidate = Candidate("number", cells, readings, known, proven, unit=unit, form=form)
    if candidate.proven is None and candidate.ambiguous.any():
        candidate.suggested = _suggested_decimal(texts, candidate)
    return candidate


def only_numbers(known: np.ndarray, proven: str | None) -> Candidate:
    """For a column with no cell left to parse, as most of a wide table's are."""
    return Candidate("number", NO_CELLS, dict.fromkeys(PATTERNS, np.empty(0)), known, proven)


def _suggested_decimal(texts: pa.Array, candidate: Candidate) -> str | None:
    """The decimal mark, if it is clear that the mark in 1,200 sets off thousands."""
    ambiguous = texts.filter(to_arrow(candidate.ambiguous))
    commas = matches(ambiguous, ",")
    if commas.any() != commas.all():
        return None
    other_mark = "." if commas.all() else ","
    # Đồng and yen have no decimals; dollars and pounds are written with thousands commas.
    money = r"(?i)[₫đ¥₩円]|vnd|jpy|krw|idr|rp" + (r"|[$£₹]|usd|gbp" if commas.all() else "")
    if matches(ambiguous, money).any():
        return other_mark
    # Decimals would not run to exactly three places in some cells and none in the others.
    bare = np.abs(candidate.readings["."][candidate.readable & ~candidate.ambiguous])
    if candidate.known is not None:
        bare = np.concatenate([bare, np.abs(candidate.known[~np.isnan(candidate.known)])])
    small = len(bare) > 0 and 10 <= bare.max() < 1000 and (bare == np.round(bare)).all()
    if small and (len(ambiguous) >= 5 or matches(ambiguous, r"0\D*$").any()):
        return other_mark
    return None


def looks_like_dates(cells: Cells) -> bool:
    shaped = matches(cells.texts, DATE_SHAPE)
    return cells.count(shaped) > cells.count(~shaped & ~cells.no_value) / 4


def as_dates(cells: Cells, lenient: bool) -> Candidate:
    seconds = _iso_dates(cells)
    if seconds is not None:
        return Candidate("date", cells, {"dmy": seconds, "mdy": seconds})
    readings: dict[str, np.ndarray] = dict(read_dates(cells.texts, lenient).items())
    candidate = Candidate("date", cells, readings)
    if candidate.proven is None and candidate.ambiguous.any():
        candidate.suggested = _suggested_order(candidate)
    return candidate


def _iso_dates(cells: Cells) -> np.ndarray | None:
    """The fast path, for a column that Arrow can cast."""
    filled = ~cells.no_value
    texts = cells.texts.filter(to_arrow(filled))
    if not matches(texts, r"^[12]\d{3}-\d\d-\d\d").all():
        return None
    try:
        moments = texts.cast(pa.timestamp("us"))
    except pa.ArrowInvalid:
        return None
    seconds = np.full(len(filled), np.nan)
    seconds[filled] = to_numpy(moments.view(pa.int64())) / 1e6
    return seconds


def _suggested_order(candidate: Candidate) -> str | None:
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
