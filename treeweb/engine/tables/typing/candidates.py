"""A column read as numbers or as dates, under each convention that it could follow."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

import msgspec
import numpy as np

from treeweb.engine.tables.arrays import matches
from treeweb.engine.tables.notation import PLAIN, Notation
from treeweb.engine.tables.numbers import Numbers
from treeweb.engine.tables.typing.cells import Cells


@dataclass
class Candidate:
    """`readings` hold each distinct text's value under each value of the reading option `option`,
    NaN where it has none. `known` are the values, by row, of the cells that were numbers already.
    """

    option: Literal["decimal", "date_order", "clock"]
    cells: Cells
    readings: dict[str, np.ndarray]
    known: np.ndarray | None = None
    # The convention that the column's own cells prove, and one that a custom such as a currency's
    # implies. A `likely` one is followed unless there is other evidence, and a `possible` one never
    # is; but evidence against either is not followed without asking.
    proven: str | None = None
    customary: str | None = None
    likely: str | None = None
    possible: str | None = None
    numbers: Numbers | None = None
    # Gives the forms, and whatever else is particular to the kind, under a convention.
    describe: Callable[[Any], Notation] = lambda _convention: PLAIN
    # Where the century is open, each text's value in either.
    centuries: dict[str, np.ndarray] | None = None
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
    def kind(self) -> Literal["number", "date"]:
        return "date" if self.option == "date_order" else "number"

    @property
    def strays(self) -> np.ndarray:
        """The texts that are neither a value nor a way of writing "none"."""
        return ~self.readable & ~self.cells.no_value

    def known_values(self) -> np.ndarray:
        return np.empty(0) if self.known is None else self.known[~np.isnan(self.known)]

    def value_count(self) -> int:
        return len(self.known_values()) + self.cells.count(self.readable)

    def distinct_count(self) -> int:
        return len(np.unique(self.known_values())) + int(self.readable.sum())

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

    def notation(self, convention: str) -> Notation:
        cells = self.cells
        strange = matches(cells.texts, "[0-9０-９]", self.strays) | self.foreign(convention)
        return msgspec.structs.replace(
            self.describe(convention),
            characters=cells.characters,
            worded=bool((~self.readable & ~cells.empty).any()),
            irregular=bool(strange.any()),
        )
