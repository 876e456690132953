"""Sets of rows as the bits of Python integers, on which "and" and counting are very quick."""

import numpy as np

from treeweb.engine.tables.conditions import Condition
from treeweb.engine.tables.table import Table

RowSet = int


def row_set(members: np.ndarray) -> RowSet:
    return int.from_bytes(np.packbits(members, bitorder="little").tobytes(), "little")


class RowSets:
    """The rows of a table by condition and by class. `weights` has one for each class."""

    def __init__(self, table: Table, classes: np.ndarray, weights: np.ndarray) -> None:
        self._table = table
        self._passing: dict[Condition, RowSet] = {}
        self.all = (1 << len(classes)) - 1
        self.of_class = [row_set(classes == label) for label in range(len(weights))]
        self._by_weight = [(w, row_set(weights[classes] == w)) for w in set(weights.tolist())]

    def passing(self, condition: Condition) -> RowSet:
        if condition not in self._passing:
            self._passing[condition] = row_set(condition.matches(self._table[condition.column]))
        return self._passing[condition]

    def passing_all(self, conditions: tuple[Condition, ...], among: RowSet) -> RowSet:
        for condition in conditions:
            among &= self.passing(condition)
        return among

    def passing_all_but_one(self, conditions: tuple[Condition, ...], among: RowSet) -> list[RowSet]:
        """For each condition, the rows that pass all the others."""
        sets = []
        for condition in conditions:
            sets.append(among)
            among &= self.passing(condition)
        later = self.all
        for place in reversed(range(len(conditions))):
            sets[place] &= later
            later &= self.passing(conditions[place])
        return sets

    def weight(self, rows: RowSet) -> float:
        if len(self._by_weight) == 1:
            return rows.bit_count()
        return sum(weight * (rows & alike).bit_count() for weight, alike in self._by_weight)
