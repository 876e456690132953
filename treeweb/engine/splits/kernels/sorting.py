"""From a column to sorted entries.

The leading bits of a value and its entry are packed into 64 bits, and radix-sorted on those bits
in which the column's values differ: one or two passes for a category, four for a float32. All
arrays are (rows,).
"""

import numpy as np

from treeweb.engine.compiling import allocating_kernel, kernel
from treeweb.engine.splits.kernels.structures import FEW_VALUES, NEW_VALUE, SortedColumns

# Larger digits scatter the entries over more places than the processor's cache holds.
_DIGIT_BITS = 9


@kernel
def pack(
    values: np.ndarray, entries: np.ndarray, row_bits: int, entry_bits: int, packed: np.ndarray
) -> np.uint64:
    """Fill `packed` in the order of `entries`, blanks lowest. Returns the bits in which the values
    differ. Any among the low `entry_bits` were lost in packing."""
    low, row_mask = np.uint64((1 << entry_bits) - 1), np.uint64((1 << row_bits) - 1)
    sign = np.uint64(1) << np.uint64(63)
    in_any, in_all = np.uint64(0), ~np.uint64(0)
    for i in range(len(entries)):
        value = values[entries[i] & row_mask] + 0.0  # -0 becomes 0
        bits = np.float64(value).view(np.uint64)
        # This maps floats to unsigned integers in the same order.
        key = np.uint64(0) - bits if bits & sign else bits | sign
        key = key if value == value else np.uint64(0)
        in_any, in_all = in_any | key, in_all & key
        packed[i] = (key & ~low) | entries[i]
    return in_any & ~in_all


@allocating_kernel
def radix_sort(packed: np.ndarray, spare: np.ndarray, lowest: int, past: int) -> np.ndarray:
    """A stable sort by the bits from `lowest` up to `past`. Returns the array with the result."""
    mask, one = np.uint64((1 << _DIGIT_BITS) - 1), np.uint32(1)
    counts = np.zeros(1 << _DIGIT_BITS, dtype=np.uint32)
    for i in range(len(packed)):
        counts[packed[i] >> np.uint64(lowest) & mask] += one
    for bit in range(lowest, past, _DIGIT_BITS):
        places = (np.cumsum(counts) - counts).astype(np.uint32)
        counts[:] = 0
        shift, next_shift = np.uint64(bit), np.uint64(min(bit + _DIGIT_BITS, 63))
        for i in range(len(packed)):
            item = packed[i]
            place = places[item >> shift & mask]
            spare[place], places[item >> shift & mask] = item, place + one
            # The next pass's digits are counted on the way.
            counts[item >> next_shift & mask] += one
        packed, spare = spare, packed
    return packed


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
