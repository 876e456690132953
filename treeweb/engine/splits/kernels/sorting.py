"""From a column to sorted entries.

For numbers, the leading bits of a value and its entry are packed into 64 bits, which numpy sorts
several times faster than it finds a sorting permutation.
"""

import numpy as np

from treeweb.engine.compiling import kernel
from treeweb.engine.splits.kernels.structures import NEW_VALUE


@kernel
def pack(values: np.ndarray, entries: np.ndarray, entry_bits: int, packed: np.ndarray) -> bool:
    """Fill `packed`, blanks lowest. Returns whether every value fitted with no bits lost."""
    low = np.uint64((1 << entry_bits) - 1)
    sign = np.uint64(1) << np.uint64(63)
    lost = np.uint64(0)
    for i in range(len(values)):
        value = np.float64(values[i]) + 0.0  # -0 becomes 0
        bits = np.float64(value).view(np.uint64)
        # This maps floats to unsigned integers in the same order.
        key = np.uint64(0) - bits if bits & sign else bits | sign
        key = key if value == value else np.uint64(0)
        lost |= key & low
        packed[i] = (key & ~low) | entries[i]
    return bool(lost == 0)


@kernel
def order_near_ties(packed: np.ndarray, values: np.ndarray, entry_bits: int, row_bits: int) -> bool:
    """Order the values that packing made look equal. Gives up, with False, if there are many."""
    shift, row = np.uint64(entry_bits), np.uint64((1 << row_bits) - 1)
    budget = 4 * len(packed)
    for i in range(1, len(packed)):
        moving, at = packed[i], i
        while (
            at > 0
            and packed[at - 1] >> shift == moving >> shift
            and values[packed[at - 1] & row] > values[moving & row]
        ):
            packed[at] = packed[at - 1]
            at -= 1
        packed[at] = moving
        budget -= i - at
        if budget < 0:
            return False
    return True


@kernel
def unpack(
    packed: np.ndarray,
    values: np.ndarray,
    exact: bool,
    entry_bits: int,
    row_bits: int,
    order: np.ndarray,
) -> int:
    """Fill `order` with the sorted entries. Returns the number of distinct values."""
    shift, row = np.uint64(entry_bits), np.uint64((1 << row_bits) - 1)
    low = np.uint64((1 << entry_bits) - 1)
    before = np.uint64(0)
    distinct = 0
    for i in range(len(packed)):
        item = packed[i]
        new = item >> shift != before >> shift
        if not exact and not new:
            new = i > 0 and values[item & row] > values[before & row]
        order[i] = (item & low) | np.uint64(NEW_VALUE * new)
        distinct += new
        before = item
    return distinct


@kernel
def sort_by_code(
    codes: np.ndarray, entries: np.ndarray, row_bits: int, starts: np.ndarray, order: np.ndarray
) -> None:
    """A stable counting sort. `starts[code]` is where a code's entries begin, and is used up."""
    row_mask = np.uint64((1 << row_bits) - 1)
    for entry in entries:
        code = np.uint64(codes[entry & row_mask])
        order[np.uint64(starts[code])] = entry
        starts[code] += 1


@kernel
def rank_values(order: np.ndarray, row_bits: int, ranks: np.ndarray, examples: np.ndarray) -> None:
    """From sorted entries, give each row the rank of its value, and each rank a row that has it."""
    row_mask, rank = (1 << row_bits) - 1, -1
    for entry in order:
        if entry >= NEW_VALUE:
            rank += 1
            examples[rank] = entry & row_mask
        ranks[entry & row_mask] = rank
