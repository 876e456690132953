"""Each column's type, judged from its own cells. Conventions are settled afterwards, by file."""

import re
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np

from treeweb.engine.i18n import message
from treeweb.engine.tables.arrays import matches, to_arrow
from treeweb.engine.tables.files.columns import RawColumn
from treeweb.engine.tables.notation import Notation
from treeweb.engine.tables.options import ReadingOptions
from treeweb.engine.tables.table import Column
from treeweb.engine.tables.typing import codes
from treeweb.engine.tables.typing.candidates import Candidate
from treeweb.engine.tables.typing.categories import as_category
from treeweb.engine.tables.typing.cells import Cells
from treeweb.engine.tables.typing.date_columns import BIRTH, as_dates, as_times, looks_like_dates
from treeweb.engine.tables.typing.markers import LIKELY_BLANK, NONE
from treeweb.engine.tables.typing.number_columns import as_numbers, with_truth_as_numbers
from treeweb.engine.tables.typing.plain import read_plain
from treeweb.engine.tables.typing.remarks import Remarks
from treeweb.engine.tables.values import Kind

_DATE_NAME = re.compile(
    r"(?i:(?<![^\W_])(?:date|datetime|timestamp|dob|birthday|birthdate|datum|fecha)(?![^\W_]))|"
    r"[a-z]Date\b|^(?i:ng[àa]y)(?![a-z])|_(?:at|on)$"
)
_RUNNING_TOTAL = re.compile(r"(?i:\w[\W_]+to[\W_]?date)|[a-z]ToDate")
_COMPACT_DATES = (19_000_101, 20_991_231)
# A spreadsheet's day numbers for the start of 1980, and of 2000 and 2031.
_DAY_OF_1980, _RECENT_DAYS = 29_221, (36_526, 47_848)
_STRAY_SHARE = 0.05
_FEW_VALUES = 12
_MANY_TEXTS = 5_000


@dataclass
class TypeInferrer:
    """Gives a finished category column, or numbers or dates that still wait for their convention.

    `merge` is None where the cells decide whether spellings are merged.
    """

    raw: RawColumn
    remarks: Remarks
    options: ReadingOptions
    merge: bool | None = False
    comma_separated: bool = False

    def read_as(self, kind: Kind, earlier: Notation | None) -> Column | Candidate:
        """`earlier` is the notation that the column had in training."""
        if kind == "category":
            return self._category()
        if kind == "date":
            return as_dates(self._name, self._all_cells, True, self.options.century, earlier)
        cells, known, decimal = self._split()
        times = as_times(cells) if known is None else None
        cells = with_truth_as_numbers(cells)
        return times or as_numbers(self._name, cells, known, decimal, earlier)

    def infer(self) -> Column | Candidate:
        cells, known, decimal = self._split()
        if known is None and _is_plainly_text(cells):
            return self._category()
        if self._has_codes(cells, known):
            return self._codes()
        times = as_times(cells) if known is None else None
        numbers = times or as_numbers(self._name, cells, known, decimal)
        levels = _are_levels(numbers)
        if not levels and _is_convincing(numbers):
            return self._numbers_or_days(numbers) if numbers.option == "decimal" else numbers
        nearest = None if levels else numbers
        if looks_like_dates(self._all_cells):
            nearest = as_dates(self._name, self._all_cells, False, self.options.century, None)
            if _is_convincing(nearest):
                return nearest
        column = self._category()
        if nearest:
            self._remark_on_near_miss(nearest)
        return column

    @property
    def _name(self) -> str:
        return self.remarks.name

    @cached_property
    def _all_cells(self) -> Cells:
        return Cells.of(self.raw, self.options.blank_markers)

    def _split(self) -> tuple[Cells, np.ndarray | None, str | None]:
        """The cells that need parsing, the values of all the others, and their decimal mark."""
        raw, markers = self.raw, self.options.blank_markers
        if raw.numbers is not None:
            known, decimal, others = raw.numbers, None, ~raw.is_number()
        elif plain := read_plain(raw.as_text()):
            known, decimal, others = plain.values, plain.decimal, plain.others
        else:
            return self._all_cells, None, None
        # A marker such as -999 has to be seen as text.
        if any(re.search(r"\d", marker) for marker in markers):
            others = others | self._all_cells.blank[self._all_cells.codes]
            known = np.where(others, np.nan, known)
        return Cells.of(raw, markers, np.flatnonzero(others)), known, decimal

    def _has_codes(self, cells: Cells, known: np.ndarray | None) -> bool:
        if codes.has_codes(cells, known) and not looks_like_dates(cells):
            return True
        likely = known is None or codes.may_be_marked_codes(self._name, self.raw)
        return likely and codes.has_marked_codes(self._name, self._all_cells, self.comma_separated)

    def _category(self) -> Column:
        cells = self._all_cells
        column = as_category(cells, self.merge, self.remarks)
        likely = matches(cells.texts, LIKELY_BLANK) & ~cells.blank
        self.remarks.likely_blanks = cells.texts.filter(to_arrow(likely)).to_pylist()
        self.remarks.add_blanks(cells, cells.blank)
        return column

    def _codes(self) -> Column:
        """Padded counts and decimals can look like codes, so numbers are one click away."""
        cells, column = self._all_cells, self._category()
        if matches(cells.texts, r"^[\d.,]{1,15}$")[~cells.no_value].all():
            telling = matches(cells.texts, r"^0\d|\.\d+0$|,")
            text = message(
                "“%(column)s” was kept as typed, because cells such as %(cells)s look like codes."
            )
            self.remarks.add("type", text, (cells, telling), warning=False, remedy="number")
        return column

    def _numbers_or_days(self, numbers: Candidate) -> Candidate:
        """Under a name such as "Order date", 45366 and 20240315 are dates if they are plausible."""
        name, values = self._name, numbers.values(".")
        if np.fmin.reduce(values[:100]) < 3_000:
            return numbers
        low, high = np.nanmin(values), np.nanmax(values)
        today = (date.today() - date(1899, 12, 30)).days
        days = (3_000, today) if BIRTH.search(name) else (_DAY_OF_1980, today + 30 * 366)
        plausible = any(first <= low and high <= last for first, last in (days, _COMPACT_DATES))
        is_named = _DATE_NAME.search(name) and not _RUNNING_TOTAL.search(name)
        if is_named and plausible and high >= 10_000:
            dates = as_dates(name, self._all_cells, True, self.options.century, None)
            if dates.value_count() >= numbers.value_count():
                text = message("The numbers in “%(column)s” were read as dates.")
                self.remarks.add("type", text, remedy="number")
                return dates
        recent = _RECENT_DAYS[0] <= low < high <= _RECENT_DAYS[1] and len(values) >= 5
        if recent or (is_named and high < 100_000):
            text = message(
                "“%(column)s” was read as numbers, but they could be a spreadsheet's day numbers "
                "for dates."
            )
            self.remarks.add("type", text, remedy="date")
        return numbers

    def _remark_on_near_miss(self, candidate: Candidate) -> None:
        """Say why a column that is mostly numbers or dates was not read as such."""
        strays = candidate.cells.count(candidate.strays)
        if candidate.value_count() < 2 * strays:
            return
        text = message(
            "“%(column)s” was read as categories because it also holds text: %(cells)s in "
            "row %(rows)s."
        )
        # Levels such as 2, 3, 4 and "more", or codes of many forms, are no surprise to anyone.
        levels = candidate.distinct_count() <= _FEW_VALUES and strays > 2 * candidate.strays.sum()
        varied = candidate.strays.sum() > _FEW_VALUES and candidate.value_count() < 4 * strays
        about = candidate.cells, candidate.strays
        self.remarks.add("type", text, about, not levels and not varied, candidate.kind)


def _is_plainly_text(cells: Cells) -> bool:
    """A quick verdict that spares most category columns the parsing of numbers and dates."""
    if len(cells.texts) <= _MANY_TEXTS:
        return not matches(cells.texts, "[0-9０-９]").any()
    sample = cells.sample()
    numbers = as_times(sample) or as_numbers("", sample, None, None)
    return numbers.strays.mean() > 0.9 and not looks_like_dates(sample)


def _are_levels(candidate: Candidate) -> bool:
    """A few times are shifts, 4K and 8K are screens, 4* is a hotel, and None, 1 and 3+ are
    answers."""
    cells, numbers = candidate.cells, candidate.numbers
    if not len(cells.codes):
        return False
    starred = cells.count(matches(cells.texts, r"\*$", candidate.readable))
    is_level = numbers is None or numbers.having("bound").any() or matches(cells.texts, NONE).any()
    if is_level or starred > candidate.value_count() / 2:
        return candidate.distinct_count() <= _FEW_VALUES
    return bool(numbers and numbers.having("factor").any()) and candidate.distinct_count() <= 3


def _is_convincing(candidate: Candidate) -> bool:
    """Whether the cells that are no numbers, or no dates, are slips rather than categories."""
    cells = candidate.cells
    values, strays = candidate.value_count(), cells.count(candidate.strays)
    if not values or not strays:
        return values > 0
    different, distinct = int(candidate.strays.sum()), candidate.distinct_count()
    if distinct <= _FEW_VALUES and strays >= 3 * different:
        # 0, 1, 2 and "more": the text is a level like the others.
        return False
    rows = len(cells.codes if candidate.known is None else candidate.known)
    own_word = different == 1 and not matches(cells.texts, r"\d", candidate.strays).any()
    if own_word and values + strays == rows and 1 < strays <= 4 * values and distinct > _FEW_VALUES:
        # With no other blanks, a blank stands for this one word and nothing is merged.
        return True
    return strays <= _STRAY_SHARE * (values + strays) or (strays == 1 and distinct >= 3)
