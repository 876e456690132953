"""Write a found split into the tree, with its children and their counts. No row moves yet."""

import numpy as np

from treeweb.engine.compiling import inlined, routine
from treeweb.engine.splits.kernels.columns import load_mix, search_coded
from treeweb.engine.splits.kernels.cuts import add_classes, blanks_in
from treeweb.engine.splits.kernels.layout import (
    CUT,
    EACH_VALUE,
    LEAF,
    NARROW,
    SORTED,
    Columns,
    Items,
    Mix,
    Nodes,
    Policy,
    Workspace,
)


@inlined
def _add_children(nodes: Nodes, index: int, branches: int) -> int:
    first = nodes.used[0]
    nodes.used[0] += branches
    nodes.table[index]["first_child"], nodes.table[index]["branches"] = first, branches
    for child in range(first, first + branches):
        for c in range(nodes.counts.shape[1]):
            nodes.counts[child, c] = 0
    return first


@inlined
def _open_sorted(
    entries: np.ndarray,
    row_bits: int,
    result: np.void,
    mix: Mix,
    classes: int,
    last: int,
    nodes: Nodes,
    index: int,
) -> None:
    position, blanks_left = result["position"], result["blanks_left"] == 1
    node, blanks, row = nodes.table[index], blanks_in(entries), (1 << row_bits) - 1
    first = _add_children(nodes, index, 2)
    if position == blanks:
        position = len(entries)
    else:
        node["below"], node["above"] = entries[position - 1] & row, entries[position] & row
    if blanks:
        node["blank_branch"] = not blanks_left
    for c in range(classes):
        mix.left[c] = 0
    left = entries[0 if blanks_left else blanks : position]
    add_classes(left, row_bits, mix, classes, last, mix.left)
    for c in range(nodes.counts.shape[1]):
        if nodes.counts[index, c]:
            nodes.counts[first, c] = mix.left[mix.local[c]]
            nodes.counts[first + 1, c] = nodes.counts[index, c] - nodes.counts[first, c]


@inlined
def _pool(nodes: Nodes, code: int, branch: int) -> None:
    nodes.group_code[nodes.used[1]], nodes.group_branch[nodes.used[1]] = code, branch
    nodes.used[1] += 1


@inlined
def _branch_for_each(
    items: Items, count: int, codes: int, list_absent: bool, nodes: Nodes, index: int
) -> int:
    """Values absent here get a leaf each or, if the column has very many, one between them."""
    blanks = int(items.code[0] == 0)
    branches = codes - 1 if list_absent else count - blanks
    for code in range(1, codes if list_absent else 0):
        _pool(nodes, code, code - 1)
    for i in range(blanks, count):
        items.branch[i] = items.code[i] - 1 if list_absent else i - blanks
        if not list_absent:
            _pool(nodes, items.code[i], i - blanks)
    if branches < codes - 1:
        nodes.table[index]["unseen_branch"] = branches
        branches += 1
    if blanks:
        items.branch[0] = branches
    return branches + blanks


@inlined
def _open_coded(
    columns: Columns, items: Items, count: int, mix: Mix, nodes: Nodes, index: int
) -> None:
    node, blanks = nodes.table[index], np.int64(items.code[0] == 0)
    branches = 2
    if node["kind"] == EACH_VALUE:
        codes, narrow = columns.codes[node["column"]], columns.store[node["column"]] == NARROW
        branches = _branch_for_each(items, count, codes, narrow, nodes, index)
    elif node["kind"] == CUT:
        for i in range(blanks + 1, count):
            if items.branch[i] != items.branch[i - 1]:
                node["below"], node["above"] = items.code[i - 1], items.code[i]
    else:
        flip = items.branch[blanks]  # the first value's group comes first
        for i in range(count):
            items.branch[i] ^= flip
            if i >= blanks:
                _pool(nodes, items.code[i], items.branch[i])
    if blanks:
        node["blank_branch"] = items.branch[0]
    first = _add_children(nodes, index, branches)
    for c in range(nodes.counts.shape[1]):
        for i in range(count if nodes.counts[index, c] else 0):
            nodes.counts[first + items.branch[i], c] += items.counts[i, mix.local[c]]


@routine
def open_node(
    columns: Columns,
    work: Workspace,
    policy: Policy,
    nodes: Nodes,
    index: int,
    column: int,
    found: np.ndarray,
    mix: Mix,
    items: Items,
) -> None:
    node = nodes.table[index]
    start, stop = node["start"], node["stop"]
    node["kind"], node["column"] = policy.kinds[column], column
    node["below"] = node["above"] = node["blank_branch"] = node["unseen_branch"] = -1
    node["group_start"] = nodes.used[1]
    classes, last = load_mix(nodes.counts[index], policy, mix)
    if columns.store[column] == SORTED:
        entries = work.orders[columns.slot[column]][start:stop]
        _open_sorted(entries, columns.row_bits, found[column], mix, classes, last, nodes, index)
    else:
        rows = work.rows[start:stop]
        _, count = search_coded(columns, np.int64(column), rows, policy, mix, classes, items)
        _open_coded(columns, items, count, mix, nodes, index)
    node["group_stop"] = nodes.used[1]

    largest, most = 0, -1
    for branch in range(node["branches"]):
        child, size = nodes.table[node["first_child"] + branch], 0
        for rows_of_class in nodes.counts[node["first_child"] + branch]:
            size += rows_of_class
        child["kind"], child["depth"] = LEAF, node["depth"] + 1
        child["start"], child["stop"] = start, start + size
        start += size
        if size > most:
            largest, most = branch, size
    if node["blank_branch"] < 0:
        node["blank_branch"] = largest
    if node["unseen_branch"] < 0:
        node["unseen_branch"] = largest
