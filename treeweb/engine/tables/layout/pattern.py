"""What a table's data rows look like, so that other rows can be told from them."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import chain, compress
from statistics import median

import numpy as np

from treeweb.engine.tables.dates import is_date_or_time
from treeweb.engine.tables.files.grid import Grid
from treeweb.engine.tables.numbers import is_amount
from treeweb.engine.tables.typing.markers import NO_VALUE

_LONGEST_VALUE = 60
_DIGITS = re.compile(r"\d+")
# By position, the rows that are surely no data (True) and those to ask about (False).
Verdicts = dict[int, bool]


@dataclass(frozen=True, eq=False)
class Row:
    """A row's filled cells, by column: numbers, dates (or times), and the other texts."""

    position: int
    cells: list[str]
    numbers: frozenset[int]
    dates: frozenset[int]
    texts: frozenset[int]
    filled: tuple[int, ...]

    @property
    def lead(self) -> str:
        return self.cells[self.filled[0]] if self.filled else ""

    def __str__(self) -> str:
        text = " ".join(" ".join(self.cells[column] for column in self.filled[:12]).split())
        return text if len(text) <= 70 else text[:69] + "…"


def _sort_of(cell: str) -> str:
    may_be_value = len(cell) <= _LONGEST_VALUE and _DIGITS.search(cell)
    if may_be_value and is_amount(cell):
        return "number"
    if re.match(NO_VALUE, cell):
        return "marker"
    return "date" if may_be_value and is_date_or_time(cell) else "text"


def read_rows(grid: Grid, positions: np.ndarray) -> list[Row]:
    rows = grid.rows(positions)
    sorts = {cell: _sort_of(cell) for cell in set(chain.from_iterable(rows))}

    def describe(position: int, cells: list[str]) -> Row:
        filled = tuple(compress(range(len(cells)), cells))
        columns = defaultdict(list)
        for column in filled:
            columns[sorts[cells[column]]].append(column)
        numbers, dates, others = (frozenset(columns[s]) for s in ("number", "date", "text"))
        return Row(position, cells, numbers, dates, others, filled)

    return list(map(describe, positions.tolist(), rows, strict=False))


def _outline(text: str) -> str:
    return "@" if re.fullmatch(r"\S+@\S+", text) else _DIGITS.sub("0", text.casefold())


class Pattern:
    """Learned from sample rows. A column is `typed` if it holds numbers or dates, and `repeating`
    if it holds a few texts again and again. Only those two kinds can show that a row is no data."""

    def __init__(self, rows: list[Row]) -> None:
        self.rows = rows
        self.usual_filled = median(len(row.filled) for row in rows) if rows else 0
        self._by_outline: dict[int, dict[str, list[int]]] = {}
        self._copies = Counter(tuple(row.cells) for row in rows)
        self._seen = Counter((c, row.cells[c].casefold()) for row in rows for c in row.texts)
        numbers = Counter(chain.from_iterable(row.numbers for row in rows))
        dates = Counter(chain.from_iterable(row.dates for row in rows))
        texts = Counter(chain.from_iterable(row.texts for row in rows))
        distinct = Counter(column for column, _text in self._seen)
        self.typed = {c for c, count in (numbers + dates).items() if count > texts[c]}
        self.numeric = {c for c in self.typed if numbers[c] > dates[c]}
        self.repeating = {
            c for c, count in texts.items() if c not in self.typed and distinct[c] <= count / 2 >= 2
        }
        # Columns of text or dates that data rows fill, and that a total leaves empty.
        self.descriptive = {
            c for c, count in (texts + dates).items() if count >= 0.7 * len(rows)
        } - self.numeric
        filled = Counter(chain.from_iterable(row.filled for row in rows))
        self.usual = sorted(c for c, count in filled.items() if count >= 0.9 * len(rows))

    def recurs(self, row: Row, column: int) -> bool:
        """Whether the cell's text is in a row that is no copy of this one, as headers can be."""
        return self._seen[column, row.cells[column].casefold()] > self._copies[tuple(row.cells)]

    def fitting(self, row: Row) -> set[int]:
        texts = {column for column in row.texts & self.repeating if self.recurs(row, column)}
        return texts | (self.typed & (row.numbers | row.dates))

    def alien(self, row: Row) -> set[int]:
        return ((self.typed | self.repeating) & row.texts) - self.fitting(row)

    def resembles(self, row: Row, column: int) -> bool:
        """Whether the cell's text is in its column, or is there with other digits, as in C-1042."""
        holders = self._outlines(column).get(_outline(row.cells[column]), ())
        return any(position != row.position for position in holders)

    def is_regular(self, column: int) -> bool:
        """Whether any value to come can be told from a remark, as a name cannot."""
        outlines = self._outlines(column)
        usual = max(map(len, outlines.values()), default=0) >= 0.75 * len(self.rows) >= 3
        unused = not any(row.cells[column] for row in self.rows)
        return usual or unused or column in self.typed or column in self.repeating

    def _outlines(self, column: int) -> dict[str, list[int]]:
        """The rows' positions, by the outline of their cell in the column."""
        if column not in self._by_outline:
            found = self._by_outline[column] = defaultdict(list)
            for row in self.rows:
                found[_outline(row.cells[column])].append(row.position)
        return self._by_outline[column]
