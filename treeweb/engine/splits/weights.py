"""What each row counts for: how many cases it stands for, and its weight in the population."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from treeweb.engine.errors import InputError
from treeweb.engine.tables.notation.numbers import read_number
from treeweb.engine.tables.row_ranges import parse_ranges, spans
from treeweb.engine.tables.table import Column
lazy from treeweb.engine.tables.report import Note

_MOST_CASES = 2**40


@dataclass(frozen=True, eq=False)
class Weights:
    """Each array is (rows,), or None where every row has 1."""

    frequencies: np.ndarray | None = None
    sampling: np.ndarray | None = None

    @property
    def combined(self) -> np.ndarray | None:
        if self.frequencies is None or self.sampling is None:
            return self.sampling if self.frequencies is None else self.frequencies
        return self.frequencies * self.sampling

    def take(self, rows: np.ndarray) -> Weights:
        return Weights(*(None if a is None else a[rows] for a in (self.frequencies, self.sampling)))


NO_WEIGHTS = Weights()


@dataclass(frozen=True, eq=False)
class FileRows:
    """Each row's number as a spreadsheet shows it, and what the reader noted about the cells."""

    numbers: np.ndarray
    notes: Sequence[Note] = ()

    def strays(self, column: str, row: int) -> dict[str, str | int] | None:
        """The `cells` that were not numbers and their `rows`, if this row is among them."""
        for note in self.notes:
            if note.column == column and note.topic == "unreadable" and note.remedy:
                rows = spans(parse_ranges(str(note.message.values["rows"]).rstrip("…")))
                if any(first <= row <= last for first, last in rows):
                    return note.message.values
        return None


def checked_weights(
    column: Column, needed: np.ndarray, is_frequency: bool, file_rows: FileRows | None = None
) -> np.ndarray:
    """The column as weights. A row that is not `needed` may lack one, and then has 0.

    Without `file_rows`, an error counts the rows from 1.
    """
    if column.kind == "category":
        numbers = [read_number(label, ".") for label in column.labels]
        values = np.array([*numbers, None], dtype=float)[column.data]
    else:
        values = np.where(column.kind == "number", column.data.astype(float), np.nan)
    wrong = ~(values >= 0)
    if is_frequency:
        wrong |= (values > np.floor(values)) | (values > _MOST_CASES)
    if (faults := wrong & needed).any():
        place = int(faults.argmax())
        file_rows = file_rows or FileRows(np.arange(len(column)) + 1)
        raise _bad_weight(column, place, values[place], file_rows)
    values[wrong] = 0
    if needed.any() and not values[needed].any():
        raise InputError("Every weight in “%(name)s” is 0, so no row is left.", name=column.name)
    return values


def _bad_weight(column: Column, place: int, value: float, file_rows: FileRows) -> InputError:
    cell, row = column.take(slice(place, place + 1)), int(file_rows.numbers[place])
    where = {"name": column.name, "row": str(row), "cell": cell.texts()[0]}
    if cell.blanks and (strays := file_rows.strays(column.name, row)):
        return InputError(
            "The weight “%(name)s” is not a number in row %(rows)s: %(cells)s. "
            "A weight must be a number of 0 or more.",
            name=column.name,
            rows=strays["rows"],
            cells=strays["cells"],
        )
    if cell.blanks:
        return InputError(
            "The weight “%(name)s” is blank in row %(row)s. "
            "Give the row a weight, or 0 to leave it out.",
            **where,
        )
    if value >= 0:
        return InputError(
            "“%(name)s” is %(cell)s in row %(row)s, which is no count of cases. If the "
            "column corrects a sample, choose it as a sampling weight (--sampling-weight).",
            **where,
        )
    return InputError(
        "The weight “%(name)s” is “%(cell)s” in row %(row)s. "
        "A weight must be a number of 0 or more.",
        **where,
    )
