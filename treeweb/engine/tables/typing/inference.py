"""Each column's type, judged from its own cells. Conventions are settled afterwards, by file."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date

import numpy as np

from treeweb.engine.i18n import message
from treeweb.engine.tables.arrays import matches, starts_with, to_arrow
from treeweb.engine.tables.files.columns import CodedColumn, RawColumn, TextColumn
from treeweb.engine.tables.notation import Notation
from treeweb.engine.tables.report import Note, Question, row_list
from treeweb.engine.tables.table import Column
from treeweb.engine.tables.typing import codes
from treeweb.engine.tables.typing.candidates import Candidate
from treeweb.engine.tables.typing.categories import as_category
from treeweb.engine.tables.typing.cells import NO_CELLS, Cells
from treeweb.engine.tables.typing.date_columns import BIRTH, as_dates, as_times, looks_like_dates
from treeweb.engine.tables.typing.markers import LIKELY_BLANK, NONE
from treeweb.engine.tables.typing.number_columns import as_numbers, with_truth_as_numbers
from treeweb.engine.tables.typing.plain import read_plain
from treeweb.engine.tables.typing.remarks import blanks_note, codes_note, quoted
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
class Finding:
    """A finished category column, or numbers or dates that still wait for their convention."""

    name: str
    result: Column | Candidate
    notes: list[Note] = field(default_factory=list)
    # Texts such as "N/A" that were kept as categories.
    likely_blanks: list[str] = field(default_factory=list)
    question: Question | None = None


@dataclass(frozen=True)
class TypeInferrer:
    """`row_numbers` are the rows' numbers in the file, for the notes."""

    row_numbers: np.ndarray
    blank_markers: Sequence[str] = ()
    century: int | None = None
    comma_separated: bool = False

    def read_as(
        self, name: str, raw: RawColumn, kind: Kind, merge: bool | None, earlier: Notation | None
    ) -> Finding:
        """`merge` is None where the cells decide whether spellings are merged. `earlier` is the
        notation that the column had in training."""
        if kind == "category":
            return self._category(name, self._all_cells(raw), merge)
        if kind == "date":
            return Finding(name, as_dates(name, self._all_cells(raw), True, self.century, earlier))
        cells, known, decimal = self._split(raw)
        times = as_times(cells) if known is None else None
        numbers = times or as_numbers(name, with_truth_as_numbers(cells), known, decimal, earlier)
        return Finding(name, numbers)

    def infer(self, name: str, raw: RawColumn, merge: bool | None) -> Finding:
        cells, known, decimal = self._split(raw)
        if known is None and _is_plainly_text(cells):
            return self._category(name, cells, merge)
        if self._has_codes(name, raw, cells, known):
            cells = self._all_cells(raw)
            finding = self._category(name, cells, merge)
            finding.notes += codes_note(name, cells)
            return finding
        times = as_times(cells) if known is None else None
        numbers = times or as_numbers(name, cells, known, decimal)
        levels = _are_levels(numbers)
        if not levels and _is_convincing(numbers):
            return self._dates_as_numbers(name, raw, numbers) or Finding(name, numbers)

        cells = cells if known is None else self._all_cells(raw)
        nearest = None if levels else numbers
        if looks_like_dates(cells):
            nearest = as_dates(name, cells, False, self.century, None)
            if _is_convincing(nearest):
                return Finding(name, nearest)
        finding = self._category(name, cells, merge)
        if nearest:
            finding.notes += self._near_miss(name, nearest)
        return finding

    def _all_cells(self, raw: RawColumn) -> Cells:
        return Cells.of(raw, self.blank_markers)

    def _split(self, raw: RawColumn) -> tuple[Cells, np.ndarray | None, str | None]:
        """The cells that need parsing, the values of all the others, and their decimal mark."""
        if isinstance(raw, CodedColumn) and raw.numbers is not None:
            known, decimal, others = raw.numbers, None, raw.codes >= 0
        elif isinstance(raw, TextColumn) and (plain := read_plain(raw.as_text())):
            known, decimal, others = plain.values, plain.decimal, plain.others
        else:
            return self._all_cells(raw), None, None
        # A marker such as -999 has to be seen as text.
        if any(re.search(r"\d", marker) for marker in self.blank_markers):
            cells = self._all_cells(raw)
            others = others | cells.blank[cells.codes]
            known = np.where(others, np.nan, known)
        rows = np.flatnonzero(others)
        return Cells.of(raw, self.blank_markers, rows) if len(rows) else NO_CELLS, known, decimal

    def _has_codes(self, name: str, raw: RawColumn, cells: Cells, known: np.ndarray | None) -> bool:
        if codes.has_codes(cells, known) and not looks_like_dates(cells):
            return True
        if known is not None:
            first = raw.take(np.arange(min(len(raw), codes.FIRST_CELLS))).as_text()
            if not codes.may_be_marked_codes(name, first):
                return False
            cells = self._all_cells(raw)
        return codes.has_marked_codes(name, cells, self.comma_separated)

    def _category(self, name: str, cells: Cells, merge: bool | None) -> Finding:
        column, notes, doubted = as_category(name, cells, merge)
        likely = matches(cells.texts, LIKELY_BLANK, starts_with(cells.texts, "?Nn<") & ~cells.blank)
        kept = cells.texts.filter(to_arrow(likely)).unique().to_pylist()
        finding = Finding(name, column, notes + blanks_note(name, cells, cells.blank), kept)
        if doubted:
            row = self.row_numbers[np.argmax(column.data == column.labels.index(doubted[0]))]
            spellings = dict.fromkeys(doubted, 0.0)
            finding.question = Question("merge_spellings", name, int(row), doubted[0], spellings)
        return finding

    def _dates_as_numbers(self, name: str, raw: RawColumn, numbers: Candidate) -> Finding | None:
        """Under a name such as "Order date", 45366 and 20240315 are dates if they are plausible."""
        if numbers.option != "decimal":
            return None
        values = numbers.values(".")
        if np.fmin.reduce(values[:100]) < 3_000:
            return None
        low, high = np.nanmin(values), np.nanmax(values)
        today = (date.today() - date(1899, 12, 30)).days
        days = (3_000, today) if BIRTH.search(name) else (_DAY_OF_1980, today + 30 * 366)
        plausible = any(first <= low and high <= last for first, last in (days, _COMPACT_DATES))
        is_named = _DATE_NAME.search(name) and not _RUNNING_TOTAL.search(name)
        if is_named and plausible and high >= 10_000:
            dates = as_dates(name, self._all_cells(raw), True, self.century, None)
            if dates.value_count() >= numbers.value_count():
                text = message("The numbers in “%(column)s” were read as dates.", column=name)
                return Finding(name, dates, [Note("type", text, name, remedy="number")])
        recent = _RECENT_DAYS[0] <= low < high <= _RECENT_DAYS[1] and len(values) >= 5
        if not recent and not (is_named and high < 100_000):
            return None
        text = message(
            "“%(column)s” was read as numbers, but they could be a spreadsheet's day numbers "
            "for dates.",
            column=name,
        )
        return Finding(name, numbers, [Note("type", text, name, remedy="date")])

    def _near_miss(self, name: str, candidate: Candidate) -> list[Note]:
        """Say why a column that is mostly numbers or dates was not read as such."""
        strays = candidate.cells.count(candidate.strays)
        if not strays or candidate.value_count() < 2 * strays:
            return []
        text = message(
            "“%(column)s” was read as categories because it also holds text: %(cells)s in "
            "row %(rows)s.",
            column=name,
            cells=quoted(candidate.cells, candidate.strays),
            rows=row_list(self.row_numbers[candidate.cells.where(candidate.strays)]),
        )
        # Levels such as 2, 3, 4 and "more", or codes of many forms, are no surprise to anyone.
        levels = candidate.distinct_count() <= _FEW_VALUES and strays > 2 * candidate.strays.sum()
        varied = candidate.strays.sum() > _FEW_VALUES and candidate.value_count() < 4 * strays
        return [Note("type", text, name, warning=not levels and not varied, remedy=candidate.kind)]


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
