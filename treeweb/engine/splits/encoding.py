"""The input columns as sorted entries, the form that the kernels search."""

from collections.abc import Sequence

import numpy as np

from treeweb.engine.errors import InputError
from treeweb.engine.splits.kernels import sorting
from treeweb.engine.splits.kernels.structures import FEW_VALUES, SortedColumns
from treeweb.engine.tables.table import Column, as_floats
from treeweb.engine.threads import parallel_slices


def encode(sources: Sequence[Column], y: np.ndarray, classes: int) -> SortedColumns:
    """`y` (rows,) is each row's class. A category is sorted by the index of its label."""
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
    # The class is above the row, so one value's entries sort by class and are searched in runs.
    by_class = np.arange(rows, dtype=np.uint32) | np.maximum(y, 0).astype(np.uint32) << row_bits
    by_class.sort()
    row_mask = (1 << row_bits) - 1
    columns = SortedColumns(
        entries=np.empty((len(sources), rows), dtype=np.uint32),
        row_bits=row_bits,
        distinct=np.empty(len(sources), dtype=np.int64),
        rank_of_row=np.empty((len(sources), rows), dtype=np.uint8),
        row_of_rank=np.empty((len(sources), FEW_VALUES), dtype=np.int32),
    )

    def sort_columns(column_slice: slice) -> None:
        unsorted, spare = np.empty((2, rows), dtype=np.uint64)
        for j in range(len(sources))[column_slice]:
            values = as_floats(sources[j])
            differing = int(sorting.pack(values, by_class, row_bits, entry_bits, unsorted))
            lowest = (differing & -differing).bit_length() - 1
            exact = not 0 <= lowest < entry_bits
            bits = max(lowest, entry_bits), differing.bit_length()
            packed = sorting.radix_sort(unsorted, spare, *bits)
            if not exact:
                # Values that differ only in the bits that packing lost are still out of order.
                nearly_sorted = np.fmax(values[(packed & row_mask).view(np.int64)], -np.inf)
                packed = packed[nearly_sorted.argsort(kind="stable")]
            sorting.unpack(packed, values, exact, entry_bits, columns, j)

    parallel_slices(sort_columns, len(sources), cells=rows * len(sources))
    return columns
