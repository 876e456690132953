"""The decimal mark and the order of dates, for the columns whose own cells leave them open."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from treeweb.engine.tables.options import ReadingOptions
from treeweb.engine.tables.report import Question
from treeweb.engine.tables.typing.candidates import Candidate


def _agreed(conventions: Iterable[str | None]) -> str | None:
    found = set(conventions) - {None}
    return found.pop() if len(found) == 1 else None


@dataclass(frozen=True)
class Conventions:
    options: ReadingOptions
    separator: str | None
    # What the file's columns agree on.
    decimal: str | None
    date_order: str | None

    @classmethod
    def gather(
        cls, candidates: list[Candidate], options: ReadingOptions, separator: str | None
    ) -> Conventions:
        def of(kind: str) -> str | None:
            alike = [candidate for candidate in candidates if candidate.kind == kind]
            if any(candidate.proven for candidate in alike):
                return _agreed(candidate.proven for candidate in alike)
            return _agreed(candidate.suggested for candidate in alike)

        return cls(options, separator, of("number"), of("date"))

    def settle(self, candidate: Candidate, usual: str | None = None) -> str | None:
        """The convention to read the column by, or None if the user has to say.

        `usual` is the one that the column had in an earlier file.
        """
        is_number = candidate.kind == "number"
        chosen = self.options.decimal if is_number else self.options.date_order
        if chosen in candidate.readings and not self._is_disproved(candidate, chosen):
            return chosen
        if candidate.proven:
            return candidate.proven
        if not candidate.ambiguous.any():
            return next(iter(candidate.readings))
        usual = usual if usual in candidate.readings else None
        return self._decimal(candidate, usual) if is_number else self._date_order(candidate, usual)

    @staticmethod
    def _is_disproved(candidate: Candidate, convention: str) -> bool:
        if candidate.proven in (None, convention):
            return False
        return candidate.known is not None or bool(candidate.foreign(convention).any())

    def _decimal(self, candidate: Candidate, usual: str | None) -> str | None:
        if candidate.suggested and self.decimal not in (None, candidate.suggested):
            # Prices such as 45.000 ₫ beside measures such as 1.5: the column knows best.
            return candidate.suggested
        if mark := self.decimal or candidate.suggested or usual:
            return mark
        # Where the comma is the decimal mark, Excel does not separate with it. Google Sheets
        # does, so 45.000 and 12.500 may still be thousands.
        point, comma = (np.abs(candidate.readings[mark][candidate.ambiguous]) for mark in ".,")
        decimals = (point < comma).all() and (comma % 100).any()
        return "." if self.separator == "," and decimals else None

    def _date_order(self, candidate: Candidate, usual: str | None) -> str | None:
        if candidate.suggested:
            return candidate.suggested
        if self.date_order and not candidate.foreign(self.date_order).any():
            return self.date_order
        # No country with a decimal comma puts the month first.
        return usual or ("dmy" if self.decimal == "," else None)


def question(name: str, candidate: Candidate, row_numbers: np.ndarray) -> Question:
    row, code = candidate.cells.first(candidate.ambiguous)[0]
    readings = {key: float(values[code]) for key, values in candidate.readings.items()}
    return Question(
        "decimal" if candidate.kind == "number" else "date_order",
        name,
        int(row_numbers[row]),
        candidate.cells.text(code),
        {key: value for key, value in readings.items() if not np.isnan(value)},
    )
