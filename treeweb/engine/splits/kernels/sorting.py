"""From a column to sorted entries.

The leading bits of a value and its entry are packed into 64 bits, which numpy sorts several times
faster than it finds a sorting permutation. All arrays are (rows,).
"""

import numpy as np

from treeweb.engine.compiling import kernel
from treeweb.engine.splits.kernels.structures import FEW_VALUES, NEW_VALUE, SortedColumns


@kernel
def pack(values: np.ndarray, entries: np.ndarray, entry_bits: int, packed: np.ndarray) -> bool:
    """Fill `packed`, blanks lowest. Returns whether every value fitted with no bits lost."""
    low = np.uint64((1 << entry_bits) - 1)
    sign = np.uint64(1) << np.uint64(63)
    lost = np.uint64(0)
    for i in range(len(values)):
        value = values[i] + 0.0  # -0 becomes 0
        bits = np.float64(value).view(np.uint64)
        # This maps floats to unsigned integers in the same order.
        key = np.uint64(0) - bits if bits & sign else bits | sign
        key = key if value == value else np.uint64(0)
        lost |= key & low
        packed[i] = (key & ~low) | entries[i]
    return bool(lost == 0)


@kernel
def unpack(
    packed: np.ndarray, values: np.ndarray, exact: bool, bits: int, columns: SortedColumns, j: int
) -> None:
    """Fill in column j from the sorted `packed`, whose low `bits` are the entries."""
    shift, low = np.uint64(bits), np.uint64((1 << bits) - 1)
    entries, row_mask = columns.entries[j], np.uint64((1 << columns.row_bits) - 1)
    before, distinct = np.uint64(0), 0
    for i in range(len(packed)):
        item, row = packed[i], packed[i] & row_mask
        new = item >> shift != before >> shift
        if not exact and not new:
            new = i > 0 and values[row] > values[before & row_mask]
        entries[i] = (item & low) | np.uint64(NEW_VALUE * new)
        before, distinct = item, distinct + new
        if 0 < distinct <= FEW_VALUES:
            columns.rank_of_row[j, row], columns.row_of_rank[j, distinct - 1] = distinct - 1, row
    columns.distinct[j] = distinct
