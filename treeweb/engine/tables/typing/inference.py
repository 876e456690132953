"""Each column's type, judged from its own cells. Conventions are settled afterwards, by file."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from treeweb.engine.i18n import message
from treeweb.engine.tables.arrays import matches, rewrite, starts_with, to_arrow
from treeweb.engine.tables.files.columns import CodedColumn, RawColumn, TextColumn
from treeweb.engine.tables.report import Note, row_list
from treeweb.engine.tables.table import Column
from treeweb.engine.tables.typing.candidates import (
    Candidate,
    as_dates,
    as_numbers,
    has_codes,
    looks_like_dates,
    only_numbers,
)
from treeweb.engine.tables.typing.categories import as_category
from treeweb.engine.tables.typing.cells import NO_CELLS, Cells
from treeweb.engine.tables.typing.markers import LIKELY_BLANK, TRUTH_VALUES
from treeweb.engine.tables.typing.plain import read_plain
from treeweb.engine.tables.typing.remarks import blanks_note, quoted
from treeweb.engine.tables.values import Kind

_DATE_NAME = re.compile(
    r"(?i:(?<![^\W_])(?:date|datetime|timestamp|dob|birthday|birthdate|datum|fecha)(?![^\W_]))|[a-z]Date\b|"
    r"^(?i:ng[àa]y)(?![a-z])|_(?:at|on)$"
)
# A spreadsheet's day numbers for 1908 to 2064, and 19000101 to 20991231.
_DATE_RANGES = ((3_000, 60_000), (19_000_101, 20_991_231))
# The day numbers of 2000 to 2030.
_RECENT_DAYS = (36_526, 47_848)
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


@dataclass(frozen=True)
class Typist:
    """`row_numbers` are the rows' numbers in the file, for the notes."""

    row_numbers: np.ndarray
    blank_markers: Sequence[str]

    def examine(self, name: str, raw: RawColumn, kind: Kind | None, merge: bool) -> Finding:
        if kind == "category":
            return self._category(name, self._all_cells(raw), merge)
        if kind == "date":
            return Finding(name, as_dates(self._all_cells(raw), lenient=True))
        cells, known, decimal = self._split(raw)
        if known is not None and cells is NO_CELLS:
            numbers = only_numbers(known, decimal)
            dates = None if kind else self._dates_as_numbers(name, raw, numbers)
            return dates or Finding(name, numbers)
        if kind is None and known is None and _is_plainly_text(cells):
            return self._category(name, cells, merge)
        if kind == "number":
            return Finding(name, as_numbers(_with_truth_as_numbers(cells), known, decimal))
        codes, numbers = has_codes(cells, known), as_numbers(cells, known, decimal)
        # A few times are shifts, and 4K and 8K are screens.
        most_levels = _FEW_VALUES if numbers.form == "clock" else 3
        levels = numbers.form != "plain" and numbers.distinct_count() <= most_levels
        if not codes and not levels and _is_convincing(numbers):
            return self._dates_as_numbers(name, raw, numbers) or Finding(name, numbers)

        cells = cells if known is None else self._all_cells(raw)
        nearest = None if codes or levels else numbers
        if looks_like_dates(cells):
            nearest = as_dates(cells, lenient=False)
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

    def _category(self, name: str, cells: Cells, merge: bool) -> Finding:
        column, notes = as_category(name, cells, merge)
        likely = matches(cells.texts, LIKELY_BLANK, starts_with(cells.texts, "?Nn<") & ~cells.blank)
        kept = cells.texts.filter(to_arrow(likely)).unique().to_pylist()
        return Finding(name, column, notes + blanks_note(name, cells, cells.blank), kept)

    def _dates_as_numbers(self, name: str, raw: RawColumn, numbers: Candidate) -> Finding | None:
        """Under a name such as "Order date", 45366 and 20240315 are dates."""
        values = numbers.values(".")
        if np.fmin.reduce(values[:100]) < _DATE_RANGES[0][0]:
            return None
        low, high = np.nanmin(values), np.nanmax(values)
        if not _DATE_NAME.search(name):
            recent = _RECENT_DAYS[0] <= low < high <= _RECENT_DAYS[1]
            if not recent or len(values) < 5:
                return None
            text = message(
                "“%(column)s” was read as numbers, but they could be a spreadsheet's day numbers "
                "for dates.",
                column=name,
            )
            return Finding(name, numbers, [Note("type", text, name, remedy="date")])
        if high < 10_000 or not any(first <= low and high <= last for first, last in _DATE_RANGES):
            return None
        dates = as_dates(self._all_cells(raw), lenient=True)
        if dates.value_count() < numbers.value_count():
            return None
        text = message("The numbers in “%(column)s” were read as dates.", column=name)
        return Finding(name, dates, [Note("type", text, name, remedy="number")])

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


def _with_truth_as_numbers(cells: Cells) -> Cells:
    truths = matches(cells.texts, f"(?i)^(?:{'|'.join(TRUTH_VALUES)})$")
    return replace(cells, texts=rewrite(cells.texts, truths, lambda t: TRUTH_VALUES[t.casefold()]))


def _is_plainly_text(cells: Cells) -> bool:
    """A quick verdict that spares most category columns the parsing of numbers and dates."""
    if len(cells.texts) <= _MANY_TEXTS:
        return not matches(cells.texts, "[0-9０-９]").any()
    sample = cells.sample()
    numbers = as_numbers(sample, None, None)
    return numbers.strays.mean() > 0.9 and not looks_like_dates(sample)


def _is_convincing(candidate: Candidate) -> bool:
    """Whether the cells that are no numbers, or no dates, are slips rather than categories."""
    values, strays = candidate.value_count(), candidate.cells.count(candidate.strays)
    if not values or not strays:
        return values > 0
    different, distinct = int(candidate.strays.sum()), candidate.distinct_count()
    if distinct <= _FEW_VALUES and strays >= 3 * different:
        # 0, 1, 2 and "3+": the text is a level like the others.
        return False
    if different <= 2 and different < strays <= 4 * values and distinct > _FEW_VALUES:
        # A measure with its own word for "not recorded".
        return True
    return strays <= _STRAY_SHARE * (values + strays) or (strays == 1 and distinct >= 3)
