"""What is worth knowing about a training sample, though nothing is left out for it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from treeweb.engine.profiling.probe import ranks, scattered
from treeweb.engine.splits.measures import crosstab
from treeweb.engine.tables.table import Column, as_floats

MOST_COLUMNS_COMPARED = 60
_SAMPLE_ROWS = 3000
_FEWEST_ROWS = 30
_NEARLY = 0.9


@dataclass(frozen=True)
class RowReport:
    """Rows are alike when they agree in every column in use.

    `duplicates` repeat an earlier row, class and all. `contradictory` rows are alike with a row of
    another class, and any tree gets at least `unavoidable` of them wrong.
    """

    duplicates: int
    contradictory: int
    unavoidable: int


def report_rows(
    columns: Sequence[Column], y: np.ndarray, rows: np.ndarray, cases: np.ndarray | None = None
) -> RowReport:
    """`y` is the target of every row of the table; only `rows` are looked at.

    Given each row's `cases`, contradictions are counted in cases.
    """
    keys, rows = _fingerprints(columns, rows)
    if not len(rows):
        return RowReport(0, 0, 0)
    order = np.lexsort((y[rows], keys))
    keys, rows = keys[order], rows[order]
    new_inputs = np.concatenate([[True], keys[1:] != keys[:-1]])
    new_row = new_inputs | np.concatenate([[True], np.diff(y[rows]) != 0])
    starts = np.flatnonzero(new_row)
    copies = np.add.reduceat(np.ones(len(rows)) if cases is None else cases[rows], starts)
    groups = np.flatnonzero(new_inputs[starts])
    sizes, largest = np.add.reduceat(copies, groups), np.maximum.reduceat(copies, groups)

    return RowReport(
        duplicates=len(rows) - len(starts),
        contradictory=int(sizes[sizes > largest].sum()),
        unavoidable=int((sizes - largest).sum()),
    )


def mixed_in(keys: np.ndarray, column: Column) -> np.ndarray:
    """Each row's 64-bit hash, with this column's number or code added to what it covers."""
    # One bit pattern for every blank, and one for zero of either sign.
    keys = keys ^ np.where(column.is_blank(), np.inf, column.data + np.float64(0)).view(np.uint64)
    for _ in range(2):
        keys ^= keys >> np.uint64(32)
        keys *= np.uint64(0x9E3779B97F4A7C15)
    return keys


def _fingerprints(columns: Sequence[Column], rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """64 bits that are equal for alike rows, for those rows that may be alike with another."""
    keys = np.zeros(len(rows), dtype=np.uint64)
    for place, whole in enumerate(columns):
        keys = mixed_in(keys, whole.take(rows))
        # Most rows of most tables stand alone after a few columns.
        if place in (3, 15, 63):
            _, groups, sizes = np.unique(keys, return_inverse=True, return_counts=True)
            keys, rows = keys[sizes[groups] > 1], rows[sizes[groups] > 1]
    return keys, rows


def rare_classes(class_counts: Sequence[float]) -> list[int]:
    """The classes that a tree will tend to ignore: far below an even share, or a handful."""
    rows, even = sum(class_counts), sum(class_counts) / (len(class_counts) or 1)
    return [
        label
        for label, count in enumerate(class_counts)
        if count < 0.3 * even or (count < 5 and rows >= _FEWEST_ROWS)
    ]


@dataclass(frozen=True)
class Dependency:
    """Two numbers that `move_together`, or a column `first` whose value tells that of `second`.

    `strength` is the size of the rank correlation, or the share of rows in which it tells right.
    """

    first: str
    second: str
    move_together: bool
    strength: float


def near_dependencies(
    columns: Sequence[Column], cases: np.ndarray | None = None
) -> list[Dependency]:
    """Among the first MOST_COLUMNS_COMPARED columns, on a sample of rows; strongest first.

    `cases` has each row as often as it counts.
    """
    columns = columns[:MOST_COLUMNS_COMPARED]
    if len(columns) < 2:
        return []
    cases = np.arange(len(columns[0])) if cases is None else cases
    if len(cases) < _FEWEST_ROWS:
        return []
    rows = cases[scattered(len(cases), _SAMPLE_ROWS)]
    coded = [_Coded(column, rows) for column in columns]
    links = (_correlation(a, b) or _tells(a, b) or _tells(b, a) for a, b in combinations(coded, 2))
    return sorted(filter(None, links), key=lambda link: -link.strength)


class _Coded:
    def __init__(self, column: Column, rows: np.ndarray) -> None:
        values = as_floats(column, rows)
        self.name = column.name
        self.is_number = column.kind != "category"
        self.filled = ~np.isnan(values)
        _, self.codes, self.counts = np.unique(values, return_inverse=True, return_counts=True)
        self.ranks = ranks(values)


def _correlation(first: _Coded, second: _Coded) -> Dependency | None:
    both = first.filled & second.filled
    if not (first.is_number and second.is_number) or both.sum() < _FEWEST_ROWS:
        return None
    x, y = (each - each.mean() for each in (first.ranks[both], second.ranks[both]))
    scale = np.sqrt((x @ x) * (y @ y))
    strength = float(abs(x @ y) / scale) if scale else 0.0
    return Dependency(first.name, second.name, True, strength) if strength >= _NEARLY else None


def _tells(first: _Coded, second: _Coded) -> Dependency | None:
    """Whether knowing the first removes nearly all the mistakes of guessing the second."""
    rows = len(first.codes)
    guessing = rows - second.counts.max()
    if not len(second.counts) <= len(first.counts) <= min(rows / 8, 200) or guessing < 10:
        return None
    pairs = crosstab(first.codes, second.codes, (len(first.counts), len(second.counts)))
    right = pairs.max(axis=1).sum()
    if rows - right > (1 - _NEARLY) * guessing:
        return None
    return Dependency(first.name, second.name, False, float(right / rows))
