"""The input columns as sorted entries, the form that the kernels search."""

from collections.abc import Sequence

import numpy as np

from treeweb.engine.errors import InputError
from treeweb.engine.splits.kernels import sorting
from treeweb.engine.splits.kernels.structures import FEW_VALUES, NEW_VALUE, SortedColumns
from treeweb.engine.tables.table import Column
from treeweb.engine.threads import parallel_slices


def encode(sources: Sequence[Column], y: np.ndarray, classes: int) -> SortedColumns:
    """`y` is each row's class. A category is sorted by the index of its label."""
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
    by_row = np.arange(rows, dtype=np.uint32) | np.maximum(y, 0).astype(np.uint32) << row_bits
    # The entries of one value are kept in order of class, so that a search takes them in runs.
    by_class = np.sort(by_row)
    columns = SortedColumns(
        entries=np.empty((len(sources), rows), dtype=np.uint32),
        row_bits=row_bits,
        distinct=np.empty(len(sources), dtype=np.int64),
        ranks=np.empty((len(sources), rows), dtype=np.uint8),
        examples=np.empty((len(sources), FEW_VALUES), dtype=np.int32),
    )

    def sort_columns(column_slice: slice) -> None:
        packed = np.empty(rows, dtype=np.uint64)
        for j in range(len(sources))[column_slice]:
            data, order = sources[j].data, columns.entries[j]
            if sources[j].kind == "category":
                columns.distinct[j] = _sort_labels(data, by_class, row_bits, order)
            else:
                bits = entry_bits, row_bits
                columns.distinct[j] = _sort_numbers(data, by_row, bits, packed, order)
            if columns.distinct[j] <= FEW_VALUES:
                sorting.rank_values(order, row_bits, columns.ranks[j], columns.examples[j])

    parallel_slices(sort_columns, len(sources), cells=rows * len(sources))
    return columns


def _sort_labels(data: np.ndarray, entries: np.ndarray, row_bits: int, order: np.ndarray) -> int:
    """Fill `order` with the sorted entries. Returns the number of distinct values."""
    codes = np.add(data, 1, dtype=np.intp)  # A blank becomes 0.
    sizes = np.bincount(codes)
    starts = np.cumsum(sizes) - sizes
    firsts = starts[1:][sizes[1:] > 0]
    sorting.sort_by_code(codes, entries, row_bits, starts, order)
    order[firsts] |= NEW_VALUE
    return len(firsts)


def _sort_numbers(
    data: np.ndarray,
    entries: np.ndarray,
    bits: tuple[int, int],
    packed: np.ndarray,
    order: np.ndarray,
) -> int:
    """As `_sort_labels`, with `packed` as working memory."""
    entry_bits, row_bits = bits
    # numba compiles once more for every writable or strided variant of an array.
    values = np.ascontiguousarray(data).view()
    values.flags.writeable = False
    exact = sorting.pack(values, entries, entry_bits, packed)
    packed.sort()
    if not exact and not sorting.order_near_ties(packed, values, entry_bits, row_bits):
        nearly_sorted = values[packed & np.uint64((1 << row_bits) - 1)]
        packed = packed[np.nan_to_num(nearly_sorted, nan=-np.inf).argsort(kind="stable")]
    return sorting.unpack(packed, values, exact, entry_bits, row_bits, order)
