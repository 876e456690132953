"""Move a node's entries to its children. Order is kept, so nothing is ever sorted again."""

import numpy as np

from treeweb.engine.compiling import inlined, kernel, routine
from treeweb.engine.splits.kernels.cuts import blanks_in
from treeweb.engine.splits.kernels.layout import (
    CUT,
    ENTRY_BITS,
    NARROW,
    NEW_VALUE,
    SORTED,
    Columns,
    Items,
    Moves,
    Nodes,
    Workspace,
)
from treeweb.engine.splits.kernels.prefetch import prefetch

_NONE, _ONE, _NEW = np.uint64(0), np.uint64(1), np.uint64(NEW_VALUE)
# With more rows than this, their bits outgrow the nearest caches and are fetched ahead.
_NEAR_ROWS = 1 << 20
_AHEAD = np.uint64(48)
_LOPSIDED = 30  # rows for each one on the smaller side


@kernel
def renumber(entries: np.ndarray, places: np.ndarray, row_bits: int) -> None:
    """Put `places[row]` in the place of each entry's row."""
    row = np.uint64((1 << row_bits) - 1)
    for i in range(len(entries)):
        entries[i] = entries[i] & ~row | places[entries[i] & row]


@kernel
def keep_entries(
    orders: np.ndarray, slots: np.ndarray, wanted: np.ndarray, row_bits: int, into: np.ndarray
) -> None:
    """Copy the entries of these sorted columns whose row's bit is set in `wanted`.

    `into` has one place to spare in each column, or is `orders` itself.
    """
    row = np.uint64((1 << row_bits) - 1)
    for slot in slots:
        entries, kept = orders[slot], into[slot]
        at = carried = np.uint64(0)
        for i in range(len(entries)):
            if len(entries) > _NEAR_ROWS:
                _fetch_ahead(wanted, entries, i, row)
            entry = np.uint64(entries[i])
            keep = _bit(wanted, entry & row)
            kept[at] = entry | carried
            carried = (entry | carried) & _NEW & (keep - _ONE)
            at += keep


@inlined
def _bit(bits: np.ndarray, row: np.uint64) -> np.uint64:
    return (bits[row >> np.uint64(6)] >> (row & np.uint64(63))) & _ONE


@inlined
def _is_far(columns: Columns) -> bool:
    return bool(columns.narrow.shape[1] > _NEAR_ROWS)


@inlined
def _fetch_ahead(bits: np.ndarray, entries: np.ndarray, i: int, row: np.uint64) -> None:
    later = entries[min(np.uint64(i) + _AHEAD, np.uint64(len(entries) - 1))]
    prefetch(bits, (later & row) >> np.uint64(6))


@inlined
def _send(moves: Moves, row: np.uint64, branch: int, two_way: bool) -> None:
    if two_way:
        word, place = row >> np.uint64(6), row & np.uint64(63)
        moves.bits[word] = moves.bits[word] & ~(_ONE << place) | np.uint64(branch) << place
    else:
        moves.branch[row] = branch


@inlined
def _send_by_code(
    codes: np.ndarray,
    rows: np.ndarray,
    row: np.uint64,
    by_code: np.ndarray,
    above: int,
    moves: Moves,
    two_way: bool,
) -> None:
    for entry in rows:
        code = codes[entry & row]
        _send(moves, entry & row, by_code[code] + (code >= above), two_way)


@routine
def direct_rows(
    columns: Columns,
    work: Workspace,
    nodes: Nodes,
    index: int,
    found: np.ndarray,
    items: Items,
    moves: Moves,
) -> None:
    """Note in `moves` the branch of each of the node's rows."""
    node, row = nodes.table[index], np.uint64((1 << columns.row_bits) - 1)
    column, two_way = node["column"], node["branches"] == 2
    slot = columns.slot[column]
    if columns.store[column] == SORTED:
        entries = work.orders[slot][node["start"] : node["stop"]]
        blanks = blanks_in(entries)
        position = found[column]["position"] if node["above"] >= 0 else len(entries)
        for i in range(len(entries)):
            if _is_far(columns):
                _fetch_ahead(moves.bits, entries, i, row)
            branch = node["blank_branch"] if i < blanks else i >= position
            _send(moves, entries[i] & row, branch, True)
        return
    rows, by_code = work.rows[node["start"] : node["stop"]], items.by_code
    above = node["above"] if node["kind"] == CUT and node["above"] >= 0 else columns.codes[column]
    by_code[0] = node["blank_branch"]
    for i in range(node["group_start"], node["group_stop"]):
        by_code[nodes.group_code[i]] = nodes.group_branch[i]
    if columns.store[column] == NARROW:
        _send_by_code(columns.narrow[slot], rows, row, by_code, above, moves, two_way)
    else:
        _send_by_code(columns.wide[slot], rows, row, by_code, above, moves, two_way)
    by_code[0] = 0
    for i in range(node["group_start"], node["group_stop"]):
        by_code[nodes.group_code[i]] = 0


@inlined
def _part_in_two(
    entries: np.ndarray,
    row: np.uint64,
    bits: np.ndarray,
    far: bool,
    lopsided: bool,
    spare: np.ndarray,
) -> None:
    left = right = left_new = right_new = np.uint64(0)
    for i in range(len(entries)):
        if far:
            _fetch_ahead(bits, entries, i, row)
        entry = np.uint64(entries[i])
        goes_right = _bit(bits, entry & row)
        on_left, on_right = entry | left_new, entry | right_new
        if not lopsided:
            # Written to both sides, of which only one advances: no branch to mispredict.
            entries[left], spare[right] = on_left, on_right
            left_new = on_left & (goes_right << np.uint64(31))
            right_new = on_right & ((goes_right ^ _ONE) << np.uint64(31))
            left, right = left + (goes_right ^ _ONE), right + goes_right
        elif goes_right:
            spare[right], right = on_right, right + _ONE
            left_new, right_new = on_left & _NEW, _NONE
        else:
            entries[left], left = on_left, left + _ONE
            left_new, right_new = _NONE, on_right & _NEW
    tail = entries[np.int64(left) :]
    for i in range(len(tail)):
        tail[i] = spare[i]


@inlined
def _part_in_many(
    entries: np.ndarray,
    row: np.uint64,
    children: np.ndarray,
    moves: Moves,
    items: Items,
    spare: np.ndarray,
) -> None:
    places, last_value = items.order, items.trial
    for branch in range(len(children)):
        places[branch], last_value[branch] = children[branch]["start"] - children[0]["start"], 0
    value = 0
    for entry in entries:
        branch = moves.branch[entry & row]
        value += entry >> 31
        spare[places[branch]] = entry & ENTRY_BITS | NEW_VALUE * (value != last_value[branch])
        places[branch] += 1
        last_value[branch] = value
    for i in range(len(entries)):
        entries[i] = spare[i]


@routine
def move_entries(
    columns: Columns,
    work: Workspace,
    nodes: Nodes,
    index: int,
    slots: np.ndarray,
    moves: Moves,
    items: Items,
    spare: np.ndarray,
) -> None:
    """Partition the node's range of these sorted columns; slot -1 stands for the row list."""
    node, row = nodes.table[index], np.uint64((1 << columns.row_bits) - 1)
    children = nodes.table[node["first_child"] : node["first_child"] + node["branches"]]
    size, left = node["stop"] - node["start"], children[0]["stop"] - node["start"]
    far, lopsided = _is_far(columns), _LOPSIDED * min(left, size - left) < size
    for slot in slots:
        entries = (work.rows if slot < 0 else work.orders[slot])[node["start"] : node["stop"]]
        if len(children) == 2:
            _part_in_two(entries, row, moves.bits, far, lopsided, spare)
        else:
            _part_in_many(entries, row, children, moves, items, spare)
