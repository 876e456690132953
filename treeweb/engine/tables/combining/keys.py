"""Which row of another table each key finds, and which columns are likely to be the keys."""

import numpy as np
import pyarrow as pa

from treeweb.engine.tables.arrays import matches, to_arrow, to_floats
from treeweb.engine.tables.combining.spellings import is_alone, label_texts, places_in
from treeweb.engine.tables.table import Column, Table
from treeweb.engine.tables.typing.categories import merge_keys

NO_ROW = -1
# With more digits, two codes could become one float.
_NUMBER = r"^-?0*\d{1,15}(\.\d{1,6})?$"
_ROWS_TRIED, _KEYS_TRIED, _COLUMNS_TRIED = 2_000, 3, 30


def find_rows(key: Column, other: Column) -> np.ndarray:
    """For each cell of `key`, the row of `other` that has its value, or NO_ROW."""
    if key.kind == other.kind != "category":
        rows = places_in(*(to_arrow(c.data.astype(float, copy=False)) for c in (key, other)))
        return np.where(key.is_blank(), NO_ROW, rows)
    as_numbers = {key.kind, other.kind} == {"number", "category"}
    key, other = (column.as_category().without_unused_labels() for column in (key, other))
    places = _find_labels(label_texts(key), label_texts(other), as_numbers)
    # The last place takes the blanks, and then serves for what was not found.
    row_of = np.empty(len(other.labels) + 1, np.int32)
    row_of[other.data] = np.arange(len(other), dtype=np.int32)
    row_of[-1] = NO_ROW
    return row_of[np.append(places, -1)][key.data]


def _find_labels(wanted: pa.Array, among: pa.Array, as_numbers: bool) -> np.ndarray:
    """The same text or else, if neither side has a rival for it, a text that means the same."""
    loosely = _numbers if as_numbers else merge_keys
    places = places_in(wanted, among)
    is_free = np.ones(len(among) + 1, bool)
    is_free[places] = False
    lost, free = np.flatnonzero(places < 0), np.flatnonzero(is_free[:-1])
    if not (len(lost) and len(free)):
        return places
    found = places_in(loosely(wanted.take(to_arrow(lost))), loosely(among.take(to_arrow(free))))
    lost, found = lost[found >= 0], free[found[found >= 0]]
    if len(lost):
        is_sure = is_alone(loosely(wanted))[lost] & is_alone(loosely(among))[found]
        places[lost[is_sure]] = found[is_sure]
    return places


def _numbers(texts: pa.Array) -> pa.Array:
    """A spreadsheet makes 123 of 00123. What is no number is null."""
    is_number = matches(texts, _NUMBER)
    buffers = [to_arrow(each).buffers()[1] for each in (is_number, to_floats(texts, is_number))]
    return pa.Array.from_buffers(pa.float64(), len(texts), buffers)


def _uniqueness(column: Column) -> float:
    return column.distinct / max(len(column) - column.blanks, 1)


def _counts_rows(column: Column) -> bool:
    return column.kind == "number" and np.array_equal(column.data, np.arange(1, len(column) + 1))


def guess_keys(table: Table, other: Table) -> tuple[str, str] | None:
    """The two columns that share most values, where the other table's seldom repeats one.

    Columns of one name come first. A count of the rows matches any other, so it is worth less.
    """
    sample = table.take(slice(None, None, len(table) // _ROWS_TRIED + 1))

    def worth(pair: tuple[Column, Column]) -> float:
        rows = find_rows(*pair)
        shared = len(np.unique(rows[rows != NO_ROW])) * _uniqueness(pair[1])
        shared *= 1.2 if sample.find(pair[1].name) is pair[0] else 1
        return shared / 2 if _counts_rows(pair[1]) else shared

    # Amounts and measures differ in every row too, but nobody looks up by them.
    codes = [c for c in other.columns if c.kind != "number" or not (c.data[:1000] % 1 > 0).any()]
    likely = sorted(codes, key=lambda column: -column.distinct)
    telling = [each for each in likely if _uniqueness(each) > 0.5 and not _counts_rows(each)]
    namesakes = [(found, each) for each in telling if (found := sample.find(each.name)) is not None]
    for pairs in (
        namesakes[:_KEYS_TRIED],
        [
            (column, each)
            for each in likely[:_KEYS_TRIED]
            for column in sample.columns[:_COLUMNS_TRIED]
        ],
    ):
        worths = list(map(worth, pairs))
        if any(worths):
            key, other_key = pairs[np.argmax(worths)]
            return key.name, other_key.name
    return None
