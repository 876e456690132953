"""The decimal mark and the order of dates, for the columns whose own cells leave them open."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from treeweb.engine.i18n import message
from treeweb.engine.tables.arrays import matches
from treeweb.engine.tables.notation import Notation
from treeweb.engine.tables.options import ReadingOptions
from treeweb.engine.tables.report import Question
from treeweb.engine.tables.table import Column
from treeweb.engine.tables.typing.candidates import Candidate
from treeweb.engine.tables.typing.remarks import Remarks, remark_on_values


def _agreed(conventions: Iterable[str | None]) -> str | None:
    found = set(conventions) - {None}
    return found.pop() if len(found) == 1 else None


@dataclass(frozen=True)
class Conventions:
    options: ReadingOptions
    # Whether the file is separated by commas and has English headers. Excel then writes points.
    english: bool = False
    # What the file's columns agree on.
    decimal: str | None = None
    date_order: str | None = None
    # By option, what the first column to need it was read by.
    used: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def gather(
        cls, candidates: list[Candidate], options: ReadingOptions, english: bool
    ) -> Conventions:
        def of(option: str) -> str | None:
            alike = [candidate for candidate in candidates if candidate.option == option]
            if any(candidate.proven for candidate in alike):
                return _agreed(candidate.proven for candidate in alike)
            return _agreed(candidate.customary or candidate.likely for candidate in alike)

        return cls(options, english, of("decimal"), of("date_order"))

    def column(
        self, candidate: Candidate, remarks: Remarks, earlier: Notation | None
    ) -> Column | None:
        """None if the user has to be asked. `earlier` is the column's notation in training."""
        convention = self.settle(candidate, earlier)
        if convention is None or candidate.centuries:
            remarks.question = _question(remarks, candidate, century=convention is not None)
            return None
        remark_on_values(remarks, candidate, convention)
        if earlier and convention != self.settle(candidate, None):
            text = message(
                "In “%(column)s”, cells such as %(cells)s can be read in two ways, and were read "
                "as in the training file."
            )
            remarks.add("type", text, (candidate.cells, candidate.ambiguous))
        if candidate.proven or candidate.ambiguous.any():
            self.used.setdefault(candidate.option, convention)
        values, notation = candidate.values(convention), candidate.notation(convention)
        return Column(remarks.name, candidate.kind, values, notation=notation)

    def settle(self, candidate: Candidate, earlier: Notation | None) -> str | None:
        """The convention to read the column by, or None if the user has to say."""
        usual = earlier.convention if earlier and earlier.convention in candidate.readings else None
        chosen = getattr(self.options, candidate.option)
        if candidate.option == "clock":
            return _clock_unit(candidate, chosen, usual)
        if chosen in candidate.readings and not _is_disproved(candidate, chosen):
            return chosen
        if not candidate.ambiguous.any():
            return candidate.proven or usual or next(iter(candidate.readings))
        if candidate.option == "decimal":
            return self._decimal(candidate, usual)
        return candidate.proven or candidate.customary or self._date_order(candidate, usual)

    def _decimal(self, candidate: Candidate, usual: str | None) -> str | None:
        if candidate.customary and candidate.proven in (None, candidate.customary):
            # Prices such as 45.000 ₫ beside measures such as 1.5: the column knows best.
            return candidate.customary
        suspected = candidate.likely or candidate.possible
        if shown := candidate.proven or self.decimal:
            return shown if suspected in (None, shown) else usual
        if mark := usual or candidate.likely:
            return mark
        # Google Sheets separates with commas in any language, so 45.500 may still be thousands.
        texts, doubtful = candidate.cells.texts, candidate.ambiguous
        decimals = not matches(texts, ",", doubtful).any()
        decimals &= bool(matches(texts, r"[1-9]\D*$", doubtful).any())
        return "." if self.english and decimals else None

    def _date_order(self, candidate: Candidate, usual: str | None) -> str | None:
        if self.date_order and not candidate.foreign(self.date_order).any():
            return self.date_order
        # No country with a decimal comma puts the month first.
        return usual or ("dmy" if self.decimal == "," else None)


def _is_disproved(candidate: Candidate, convention: str) -> bool:
    if candidate.proven in (None, convention) or candidate.possible == convention:
        return False
    return candidate.known is not None or bool(candidate.foreign(convention).any())


def _clock_unit(candidate: Candidate, chosen: str | None, usual: str | None) -> str | None:
    """The unit sets the scale of every value, so new rows keep the one that training had."""
    if not usual:
        return candidate.proven or chosen
    doubted = candidate.proven == "minutes" != usual and candidate.ambiguous.any()
    return chosen if doubted else usual


def _question(remarks: Remarks, candidate: Candidate, century: bool) -> Question:
    """About the first cell that is in doubt."""
    readings, doubtful = candidate.readings, candidate.ambiguous
    if century and candidate.centuries:
        readings = candidate.centuries
        doubtful = readings["1900"] < readings["2000"]
    cells, option = candidate.cells, "century" if century else candidate.option
    row, code = cells.where(doubtful)[0], cells.codes[doubtful[cells.codes].argmax()]
    answers = {key: float(each[code]) for key, each in readings.items() if not np.isnan(each[code])}
    return Question(option, remarks.name, int(remarks.row_numbers[row]), cells.text(code), answers)
