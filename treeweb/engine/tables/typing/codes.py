"""Cells that look like numbers but are codes or lists, and must stay as they were typed."""

import re

import numpy as np

from treeweb.engine.tables.arrays import matches, to_arrow
from treeweb.engine.tables.files.columns import RawColumn
from treeweb.engine.tables.typing.cells import Cells
from treeweb.engine.tables.typing.plain import CODE_DIGITS

_PADDED = r"^0\d[\d ]*$"
# More digits than a number keeps, or a phone number with its country.
_LONG = rf"^(?:\d{{{CODE_DIGITS},}}|\+\d[\d ]{{9,}})$"
_CODE_NAME = re.compile(
    r"(?i)(?<![^\W\d_])(?:codes?|icd|id|version|ver|release|section|chapter|clause|mã|mục)"
    r"(?![^\W\d_])"
)
_LIST = r"^[1-9]\d?(?:, ?[1-9]\d?)*$"
_FIRST_CELLS = 2_000


def has_codes(cells: Cells, known: np.ndarray | None) -> bool:
    """One code makes a column of whole numbers a column of codes, but 05 among 2.5 is 5."""
    codes = matches(cells.texts, f"{_PADDED}|{_LONG}") & ~cells.blank
    if not codes.any():
        return False
    fractions = cells.count(matches(cells.texts, r"\d[.,]\d"))
    fractions += 0 if known is None else int(np.count_nonzero(known % 1 > 0))
    return cells.count(codes) > fractions


def may_be_marked_codes(name: str, raw: RawColumn) -> bool:
    """A quick look that spares most columns `has_marked_codes`."""
    signs = r"^ *(?:0\d+\.\d+|\d+\.10|[1-9]\d?(?:, ?[1-9]\d?)+) *$"
    first = raw.take(np.arange(min(len(raw), _FIRST_CELLS))).as_text()
    return bool(_CODE_NAME.search(name)) or bool(matches(first, signs).any())


def has_marked_codes(name: str, cells: Cells, comma_separated: bool) -> bool:
    """Whether the point in 345.10 or the comma in 1,3 is no decimal mark."""
    filled = ~cells.no_value

    def texts(pattern: str) -> list[str]:
        chosen = matches(cells.texts, pattern, filled)
        is_most = cells.count(chosen) >= 0.9 * cells.count(filled)
        return cells.texts.filter(to_arrow(chosen))[:_FIRST_CELLS].to_pylist() if is_most else []

    return _are_dotted(name, texts(r"^\d+(?:\.\d+)?$")) or _are_lists(texts(_LIST), comma_separated)


def _are_dotted(name: str, texts: list[str]) -> bool:
    """A number has the same decimals in every cell, or no zeros at its ends."""
    dotted = [text for text in texts if "." in text]
    decimals = {text.partition(".")[2] for text in dotted}
    ends_in_zero = {each for each in decimals if each.strip("0") and each.endswith("0")}
    if any(re.match(r"0\d", text) for text in dotted):
        return len({len(each) for each in decimals}) > 1 or bool(_CODE_NAME.search(name))
    if _CODE_NAME.search(name):
        return bool(ends_in_zero)
    # Sections count on from 1.9 to 1.10, where prices would also have 1.50 or 1.05.
    counted = all(each == "10" or str(int(each) - 1) in decimals for each in ends_in_zero)
    twins = {text + "0" for text in dotted if text.endswith(".1")} & set(dotted)
    return counted and bool(twins) and not any(re.match(r"0\d", each) for each in decimals)


def _are_lists(texts: list[str], comma_separated: bool) -> bool:
    """The boxes ticked in a survey are listed in rising order, which decimals seldom keep."""
    lists = [list(map(int, text.split(","))) for text in texts if "," in text]
    if any(len(items) > 2 for items in lists):
        return True
    rising = all(first < second for first, second in lists)
    halves = all(second in (5, 25, 50, 75) for _first, second in lists)
    items = {item for text in texts for item in map(int, text.split(","))}
    from_few = max(items, default=0) <= 2 * len(items)
    return rising and not halves and from_few and len(lists) >= (1 if comma_separated else 3)
