"""A small, fixed sample of rows on which all columns are screened at once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from treeweb.engine.splits.measures import crosstab, cut_gains
from treeweb.engine.tables.table import Column, as_floats

PROBE_ROWS = 192
WIDE_ROWS = 20_000
MOST_CLASSES = 48
_GOLDEN = 0.6180339887498949


def scattered(count: int, most: int) -> np.ndarray:
    """Up to `most` of the positions below `count`, rising, and unevenly spaced to avoid cycles."""
    if count <= most:
        return np.arange(count)
    edges = np.arange(most + 1) * count // most
    return edges[:-1] + (np.arange(most) ** 2 * _GOLDEN % 1 * np.diff(edges)).astype(np.intp)


def probe_values(columns: Sequence[Column], rows: np.ndarray) -> np.ndarray:
    """Shape (columns, rows), with NaN for a blank."""
    return np.stack([as_floats(column, rows) for column in columns])


def ranks(values: np.ndarray) -> np.ndarray:
    """From 0 to the number of values; equal values share the middle of their places."""
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (counts.cumsum() - counts / 2)[codes]


@dataclass(frozen=True)
class Outcomes:
    """Up to WIDE_ROWS rows that have a target, and the index in `classes` of each one's class."""

    name: str
    rows: np.ndarray
    y: np.ndarray
    classes: tuple[str, ...]

    @classmethod
    def of(cls, target: Column) -> Outcomes | None:
        """None where the target has too few or too many classes to judge other columns by."""
        rows = scattered(len(target), WIDE_ROWS)
        rows = rows[~target.take(rows).is_blank()]
        _, first, y = np.unique(target.data[rows], return_index=True, return_inverse=True)
        if not 2 <= len(first) <= MOST_CLASSES:
            return None
        named = target.take(rows[first]).as_category()
        return cls(target.name, rows, y, tuple(named.labels[code] for code in named.data))

    @classmethod
    def of_quarters(cls, target: Column) -> Outcomes | None:
        """For a number: which quarter of its values each row is in."""
        probed = as_floats(target, scattered(len(target), WIDE_ROWS))
        if np.isnan(probed).all():
            return None
        quarters = np.searchsorted(np.nanquantile(probed, [0.25, 0.5, 0.75]), target.data)
        return cls.of(Column(target.name, "number", np.where(target.is_blank(), np.nan, quarters)))

    def balanced(self) -> np.ndarray:
        """Positions in `rows` with the classes about equally often, well mixed."""
        each = max(PROBE_ROWS // len(self.classes), 8)
        members = (np.flatnonzero(self.y == label) for label in range(len(self.classes)))
        chosen = np.concatenate([found[scattered(len(found), each)] for found in members])
        return chosen[np.argsort(np.arange(len(chosen)) ** 2 * _GOLDEN % 1)]

    def counts_by(self, groups: np.ndarray) -> np.ndarray:
        """Shape (groups, classes), from a group number for each of `rows`."""
        return crosstab(groups, self.y, (int(groups.max()) + 1, len(self.classes)))

    def counts_by_value(self, column: Column) -> np.ndarray:
        """Shape (values, classes) in rising order of value; blanks, if any, come last."""
        return self.counts_by(np.unique(as_floats(column, self.rows), return_inverse=True)[1])


def best_cut_gain(counts: np.ndarray) -> float:
    """`counts` has shape (values, classes), in rising order of value."""
    return float(cut_gains(counts.cumsum(axis=0), counts.sum(axis=0)).max())
