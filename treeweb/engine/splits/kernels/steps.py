"""The one step of growth: search, open, move. Python calls its parts to share out a large node."""

from typing import NamedTuple

import numpy as np

from treeweb.engine.compiling import inlined, kernel
from treeweb.engine.splits.kernels.children import open_node
from treeweb.engine.splits.kernels.columns import choose_column, search_columns
from treeweb.engine.splits.kernels.layout import (
    Blocks,
    Columns,
    Items,
    Mix,
    Moves,
    Nodes,
    Policy,
    Workspace,
)
from treeweb.engine.splits.kernels.partition import direct_rows, move_entries

SEARCH, OPEN, MOVE, GROW, OPEN_EACH = range(5)


class Scratch(NamedTuple):
    """One thread's working memory."""

    mix: Mix
    items: Items
    blocks: Blocks
    spare: np.ndarray


@inlined
def _queue_children(nodes: Nodes, index: int, policy: Policy) -> bool:
    """Queue the children that may be split further, and say whether there are any."""
    node, before = nodes.table[index], nodes.used[2]
    for child in range(node["first_child"], node["first_child"] + node["branches"]):
        rows, most = nodes.table[child]["stop"] - nodes.table[child]["start"], 0
        for count in nodes.counts[child]:
            most = max(most, count)
        if most < rows and rows >= 2 * policy.min_leaf and node["depth"] + 1 < policy.max_depth:
            nodes.pending[nodes.used[2]] = child
            nodes.used[2] += 1
    return nodes.used[2] > before


@kernel
def run_step(
    step: int,
    index: int,
    chosen: np.ndarray,
    slots: np.ndarray,
    room: int,
    columns: Columns,
    work: Workspace,
    policy: Policy,
    nodes: Nodes,
    found: np.ndarray,
    moves: Moves,
    scratch: Scratch,
) -> bool:
    """One entry point for all steps, so that the routines below it are compiled once.

    SEARCH the chosen columns at node `index`; OPEN it on the best, which returns whether its
    entries need to MOVE. GROW does all three for every pending node, and stops early when fewer
    than `room` nodes or grouped values are free. OPEN_EACH splits node j on column j.
    """
    mix, items, blocks, spare = scratch
    turn = 0
    while True:
        if step == GROW:
            free = min(len(nodes.table) - nodes.used[0], len(nodes.group_code) - nodes.used[1])
            if nodes.used[2] == 0 or free < room:
                return False
            nodes.used[2] -= 1
            index = nodes.pending[nodes.used[2]]
        searched = chosen
        if step == OPEN_EACH:
            if turn == len(chosen):
                return False
            index, searched = chosen[turn], chosen[turn : turn + 1]
            turn += 1
        node, column, moving = nodes.table[index], -1, step == MOVE
        if step != OPEN and step != MOVE:
            start, stop = np.int64(node["start"]), np.int64(node["stop"])
            search_columns(
                columns,
                work,
                policy,
                start,
                stop,
                nodes.counts[index],
                searched,
                not policy.gain_ratio,
                mix,
                items,
                blocks,
                found,
            )
        if step == OPEN_EACH:
            column = index if found[index]["gain"] > -np.inf else -1
        elif step in (OPEN, GROW):
            column = choose_column(columns, policy, found)
        if column >= 0:
            open_node(columns, work, policy, nodes, index, column, found, mix, items)
            moving = step != OPEN_EACH and _queue_children(nodes, index, policy)
            if moving:
                direct_rows(columns, work, nodes, index, found, items, moves)
        if moving and step != OPEN:
            move_entries(columns, work, nodes, index, slots, moves, items, spare)
        if step < GROW:
            return moving
