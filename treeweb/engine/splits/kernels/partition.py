"""Move a node's entries to its children. Their order is kept, so nothing is sorted again.

Where an entry that starts a value goes to one child, its NEW_VALUE bit is carried over to the next
entry that each other child gets. Branches are looked up for a batch of entries before any moves, so
that the look-ups, which are scattered in memory, do not wait for one another.
"""

import numpy as np

from treeweb.engine.compiling import inlined, kernel
from treeweb.engine.splits.kernels.structures import (
    BATCH,
    NEW_VALUE,
    ROW_AND_CLASS,
    GrowingTree,
    Scratch,
    SortedColumns,
)

# numba turns a mix of signed and unsigned numbers into floats, so all of these are unsigned.
# Row r is bit r & 63 of word r >> 6 in an array of bits. NEW_VALUE is bit 31 of an entry.
_ONE, _SIX, _LOW_SIX, _TOP = np.uint64(1), np.uint64(6), np.uint64(63), np.uint64(31)


@inlined
def _look_up_bits(
    batch: np.ndarray, bits: np.ndarray, row_mask: np.uint64, found: np.ndarray
) -> None:
    for i in range(len(batch)):
        row = np.uint64(batch[i]) & row_mask
        found[i] = (bits[row >> _SIX] >> (row & _LOW_SIX)) & _ONE


@kernel
def filter_entries(
    entries: np.ndarray, wanted: np.ndarray, row_bits: int, kept: np.ndarray, found: np.ndarray
) -> None:
    """Copy the entries whose row has its bit set in `wanted`. `kept` has one place to spare."""
    at = carried = np.uint64(0)
    for start in range(0, len(entries), BATCH):
        batch = entries[start : start + BATCH]
        _look_up_bits(batch, wanted, np.uint64((1 << row_bits) - 1), found)
        for i in range(len(batch)):
            entry, keep = np.uint64(batch[i]) | carried, np.uint64(found[i])
            kept[at] = entry
            carried, at = entry & (keep ^ _ONE) << _TOP, at + keep


@inlined
def mark_branches(columns: SortedColumns, parent: np.void, bins: int, scratch: Scratch) -> None:
    """Record the branch of each of the node's rows, from the bins that `add_children` left."""
    entries = columns.entries[parent["column"]][parent["start"] :]
    histogram, bits = scratch.histogram, scratch.goes_right
    row_mask = np.uint64((1 << columns.row_bits) - 1)
    for i in range(bins):
        branch = np.uint64(histogram.branch[i])
        for entry in entries[histogram.starts[i] : histogram.starts[i + 1]]:
            row = entry & row_mask
            if parent["branches"] == 2:
                word, place = row >> _SIX, row & _LOW_SIX
                bits[word] = bits[word] & ~(_ONE << place) | branch << place
            else:
                scratch.branch_of_row[row] = branch


@inlined
def _partition_in_two(entries: np.ndarray, row_mask: np.uint64, scratch: Scratch) -> None:
    found, spare = scratch.batch, scratch.spare
    left = right = left_carry = right_carry = np.uint64(0)
    for start in range(0, len(entries), BATCH):
        batch = entries[start : start + BATCH]
        _look_up_bits(batch, scratch.goes_right, row_mask, found)
        for i in range(len(batch)):
            entry, goes_right = np.uint64(batch[i]), np.uint64(found[i])
            goes_left = goes_right ^ _ONE
            on_left, on_right = entry | left_carry, entry | right_carry
            # Written to both sides, of which only one advances: there is no jump to mispredict.
            entries[left], spare[right] = on_left, on_right
            left_carry, right_carry = on_left & goes_right << _TOP, on_right & goes_left << _TOP
            left, right = left + goes_left, right + goes_right
    tail = entries[np.int64(left) :]
    for i in range(len(tail)):
        tail[i] = spare[i]


@inlined
def _partition_in_many(
    entries: np.ndarray, row_mask: np.uint64, children: np.ndarray, scratch: Scratch
) -> None:
    # The histogram is done with, and its arrays have a place for each branch.
    places, last_value = scratch.histogram.order, scratch.histogram.buckets
    for branch in range(len(children)):
        places[branch], last_value[branch] = children[branch]["start"] - children[0]["start"], 0
    value = 0
    for start in range(0, len(entries), BATCH):
        batch = entries[start : start + BATCH]
        for i in range(len(batch)):
            scratch.batch[i] = scratch.branch_of_row[batch[i] & row_mask]
        for i in range(len(batch)):
            entry, goes_to = batch[i], np.uint64(scratch.batch[i])
            value += entry >> 31
            is_new = value != last_value[goes_to]
            scratch.spare[np.uint64(places[goes_to])] = entry & ROW_AND_CLASS | NEW_VALUE * is_new
            places[goes_to] += 1
            last_value[goes_to] = value
    for i in range(len(entries)):
        entries[i] = scratch.spare[i]


@kernel
def partition_columns(
    columns: SortedColumns, tree: GrowingTree, index: int, candidates: np.ndarray, scratch: Scratch
) -> None:
    """Partition node `index`'s range of the candidate columns, after `mark_branches`."""
    parent, row_mask = tree.nodes[index], np.uint64((1 << columns.row_bits) - 1)
    children = tree.nodes[parent["first_child"] : parent["first_child"] + parent["branches"]]
    for column in candidates:
        entries = columns.entries[column][parent["start"] : parent["stop"]]
        if len(children) == 2:
            _partition_in_two(entries, row_mask, scratch)
        else:
            _partition_in_many(entries, row_mask, children, scratch)
