"""The input columns in the form that the kernels search."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from treeweb.engine.errors import InputError
from treeweb.engine.splits.chunks import chunks
from treeweb.engine.splits.kernels import sorting
from treeweb.engine.splits.kernels.layout import NARROW, SORTED, WIDE, Columns
from treeweb.engine.tables.table import Column
from treeweb.engine.threads import parallel_slices

# A number with no more values than this is counted at each node instead of kept sorted.
FEW_VALUES = 64
NARROW_VALUES = 255


@dataclass(frozen=True, eq=False)
class Encoding:
    """`levels[j][code]` is the number or label index behind a code of coded column j.

    A `disposable` encoding has no later use, so a tree is grown in it instead of in a copy.
    """

    sources: tuple[Column, ...]
    columns: Columns
    entries: np.ndarray
    orders: np.ndarray
    levels: tuple[np.ndarray, ...]
    distinct: np.ndarray
    disposable: bool = False

    @property
    def nbytes(self) -> int:
        cell_bytes = np.where(self.columns.store == NARROW, 1, 4).sum()
        return self.entries.nbytes + int(cell_bytes) * len(self.entries)


def _sort(
    values: np.ndarray,
    entries: np.ndarray,
    bits: tuple[int, int],
    packed: np.ndarray,
    order: np.ndarray,
) -> int:
    """Fill `order` with the column's sorted entries, and count its distinct values."""
    entry_bits, row_bits = bits
    # numba compiles once more for every writable or strided variant of an array.
    values = np.ascontiguousarray(values).view()
    values.flags.writeable = False
    exact = sorting.pack(values, entries, entry_bits, packed)
    packed.sort()
    if not exact and not sorting.settle(packed, values, entry_bits, row_bits):
        in_place = values[packed & np.uint64((1 << row_bits) - 1)]
        packed = packed[np.argsort(np.nan_to_num(in_place, nan=-np.inf), kind="stable")]
    return sorting.unpack(packed, values, exact, entry_bits, row_bits, order)


def _category_levels(column: Column, codes: np.ndarray) -> np.ndarray:
    """Fill `codes`, leaving out the labels that no row has."""
    np.add(
        column.data, 1, out=codes, casting="unsafe", dtype=np.promote_types(column.data.dtype, "i2")
    )
    present = np.zeros(len(column.labels) + 1, dtype=bool)
    present[0] = True
    present[codes[:20_000]] = True
    if not present.all():
        present[codes] = True
    if not present.all():
        codes[:] = (np.cumsum(present) - 1)[codes]
    return np.flatnonzero(present) - 1.0


def encode(
    sources: Sequence[Column], y: np.ndarray, classes: int, as_labels: Collection[str] = ()
) -> Encoding:
    """`as_labels` names the numbers that get a branch for each value, and so need codes."""
    rows = len(y)
    row_bits = max(rows - 1, 1).bit_length()
    entry_bits = row_bits + max(classes - 1, 1).bit_length()
    if entry_bits > 31:
        raise InputError(
            "With %(rows)s rows, the column to predict can have at most %(most)s classes. "
            "Merge some of them, or filter the rows.",
            rows=rows,
            most=1 << 31 - row_bits,
        )
    entries = np.arange(rows, dtype=np.uint32)
    for chunk in chunks(rows):
        entries[chunk] |= np.maximum(y[chunk], 0).astype(np.uint32) << row_bits

    # Rows of these arrays that stay unused are never touched, and so take no memory.
    may_be_wide = [len(c.labels) > NARROW_VALUES or c.name in as_labels for c in sources]
    wide_slot = np.cumsum(may_be_wide) - 1
    narrow = np.empty((len(sources), rows), dtype=np.uint8)
    wide = np.empty((sum(may_be_wide), rows), dtype=np.uint32)
    is_number = np.array([source.kind != "category" for source in sources], dtype=bool)
    orders = np.empty((is_number.sum(), rows), dtype=np.uint32)
    order_slot = np.cumsum(is_number) - 1
    store, distinct = np.empty((2, len(sources)), dtype=np.int64)
    slot = np.arange(len(sources))
    levels = [np.empty(0)] * len(sources)

    def codes_for(j: int, values: int) -> np.ndarray:
        if values <= NARROW_VALUES:
            store[j] = NARROW
            return narrow[j]
        store[j], slot[j] = WIDE, wide_slot[j]
        return wide[slot[j]]

    def encode_columns(part: slice) -> None:
        packed = np.empty(rows, dtype=np.uint64)
        free_slots = order_slot[part][is_number[part]][::-1].tolist()
        for j in range(len(sources))[part]:
            source = sources[j]
            if source.kind == "category":
                levels[j] = _category_levels(source, codes_for(j, len(source.labels)))
                distinct[j] = len(levels[j]) - 1
                continue
            order = orders[free_slots[-1]]
            distinct[j] = _sort(source.data, entries, (entry_bits, row_bits), packed, order)
            if distinct[j] > FEW_VALUES and source.name not in as_labels:
                store[j], slot[j] = SORTED, free_slots.pop()
                continue
            examples = np.zeros(distinct[j] + 1, dtype=np.int64)
            sorting.rank_codes(order, row_bits, codes_for(j, distinct[j]), examples)
            levels[j] = source.data[examples].astype(float)

    parallel_slices(encode_columns, len(sources), cells=rows * len(sources))
    columns = Columns(store, slot, distinct + 1, narrow, wide, row_bits)
    return Encoding(tuple(sources), columns, entries, orders, tuple(levels), distinct)
