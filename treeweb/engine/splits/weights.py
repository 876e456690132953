"""What each row counts for: how many cases it stands for, and its weight in the population."""

from dataclasses import dataclass

import numpy as np

from treeweb.engine.errors import InputError
from treeweb.engine.tables.notation.numbers import read_number
from treeweb.engine.tables.table import Column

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


def checked_weights(
    column: Column, needed: np.ndarray, is_frequency: bool, row_numbers: np.ndarray | None = None
) -> np.ndarray:
    """The column as weights; 0 for the rows that are not `needed`.

    An error names a row by its place in `row_numbers`, which count from 0 below the header.
    """
    if column.kind == "category":
        numbers = [read_number(label, ".") for label in column.labels]
        values = np.array([*numbers, None], dtype=float)[column.data]
    else:
        values = np.where(column.kind == "number", column.data.astype(float), np.nan)
    values[~needed] = 0
    wrong = ~(values >= 0)
    if is_frequency:
        wrong |= (values % 1 > 0) | (values > _MOST_CASES)
    if wrong.any():
        place = int(wrong.argmax())
        row = place if row_numbers is None else int(row_numbers[place])
        raise _bad_weight(column.take(slice(place, place + 1)), values[place], row + 1)
    if not values.any():
        raise InputError("Every weight in “%(name)s” is 0, so no row is left.", name=column.name)
    return values


def _bad_weight(cell: Column, value: float, row: int) -> InputError:
    where: dict[str, str | int] = {"name": cell.name, "row": row}
    if cell.blanks:
        return InputError(
            "The weight “%(name)s” is blank or not a number in data row %(row)s. "
            "Give the row a weight, or 0 to leave it out.",
            **where,
        )
    if value >= 0:
        return InputError(
            "“%(name)s” is %(cell)s in data row %(row)s, which is no count of cases. If the "
            "column corrects a sample, choose it as a sampling weight (--sampling-weight).",
            cell=cell.texts()[0],
            **where,
        )
    return InputError(
        "The weight “%(name)s” is “%(cell)s” in data row %(row)s. "
        "A weight must be a number of 0 or more.",
        cell=cell.texts()[0],
        **where,
    )
