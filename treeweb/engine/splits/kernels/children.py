"""Write a column's best split into the tree, with its children. No entry moves yet.

Every kind of split is first put as bins of the column's entries, each with its branch.
"""

import numpy as np

from treeweb.engine.compiling import inlined
from treeweb.engine.splits.kernels.criterion import add_rows, clear, node_sums
from treeweb.engine.splits.kernels.cuts import count_blanks
from treeweb.engine.splits.kernels.groups import best_two_groups
from treeweb.engine.splits.kernels.histogram import fill_histogram, rows_in
from treeweb.engine.splits.kernels.structures import (
    CUT,
    FEW_VALUES,
    NEW_VALUE,
    NODES,
    TWO_GROUPS,
    VALUES,
    GrowingTree,
    Histogram,
    Policy,
    Scratch,
    SortedColumns,
)


@inlined
def _add_split_value(tree: GrowingTree, parent: np.void, row: int, branch: int) -> None:
    value = tree.values[tree.used[VALUES]]
    value["row"], value["column"], value["branch"] = row, parent["column"], branch
    tree.used[VALUES] += 1
    parent["values_stop"] = tree.used[VALUES]


@inlined
def _branch_for_each_value(
    columns: SortedColumns, tree: GrowingTree, parent: np.void, histogram: Histogram, bins: int
) -> int:
    """Returns the number of branches.

    Values that the node lacks get an empty leaf each or, past FEW_VALUES, share one.
    """
    column, row_mask = parent["column"], (1 << columns.row_bits) - 1
    entries, distinct = columns.entries[column][parent["start"] :], columns.distinct[column]
    blanks, few = np.int64(entries[0] < NEW_VALUE), distinct <= FEW_VALUES
    for rank in range(distinct if few else 0):
        _add_split_value(tree, parent, columns.row_of_rank[column, rank], rank)
    for i in range(blanks, bins):
        row = entries[histogram.starts[i]] & row_mask
        histogram.branch[i] = columns.rank_of_row[column, row] if few else i - blanks
        if not few:
            _add_split_value(tree, parent, row, i - blanks)
    branches = distinct if few else bins - blanks
    if branches < distinct:
        parent["unseen_branch"] = branches
        branches += 1
    if blanks:
        histogram.branch[0] = branches
    return int(branches + blanks)


@inlined
def _lay_out_children(tree: GrowingTree, parent: np.void, histogram: Histogram, bins: int) -> int:
    """Give each child its part of the parent's range. Returns the branch with the most rows."""
    children = tree.nodes[parent["first_child"] :]
    # A new node's range starts at 0, so at first `stop` is its number of rows.
    for i in range(bins):
        children[histogram.branch[i]]["stop"] += rows_in(histogram, i)
    start, largest, most = parent["start"], 0, -1
    for branch in range(parent["branches"]):
        child, rows = children[branch], children[branch]["stop"]
        child["start"], child["stop"], child["depth"] = start, start + rows, parent["depth"] + 1
        start += rows
        if rows > most:
            largest, most = branch, rows
    return largest


@inlined
def add_children(
    columns: SortedColumns, policy: Policy, tree: GrowingTree, index: int, scratch: Scratch
) -> int:
    """Split node `index` on its column. Returns the number of bins left in `scratch.histogram`."""
    parent, histogram = tree.nodes[index], scratch.histogram
    column, row_mask = parent["column"], (1 << columns.row_bits) - 1
    entries = columns.entries[column][parent["start"] : parent["stop"]]
    node = node_sums(tree.sums[index], len(entries), columns.row_bits, policy, scratch)
    starts, branch, blanks = histogram.starts, histogram.branch, count_blanks(entries)
    parent["kind"], parent["branches"], parent["unseen_branch"] = policy.kinds[column], 2, -1
    parent["values_start"] = parent["values_stop"] = tree.used[VALUES]
    if parent["kind"] == CUT:
        # The bins are the blanks, the entries left of the cut and those right of it.
        bins, position = 3, scratch.best[column]["position"]
        starts[0], starts[1], starts[2], starts[3] = 0, blanks, position, len(entries)
        branch[0], branch[1], branch[2] = 1 - scratch.best[column]["blanks_left"], 0, 1
        for i in range(bins):
            clear(histogram.sums[i], node)
            add_rows(histogram.sums[i], entries[starts[i] : starts[i + 1]], node)
        if position < len(entries):
            _add_split_value(tree, parent, entries[position - 1] & row_mask, 0)
            _add_split_value(tree, parent, entries[position] & row_mask, 1)
    elif parent["kind"] == TWO_GROUPS:
        # The search kept only each column's gain, so the winner's groups are found again.
        bins = fill_histogram(histogram, entries, node)
        best_two_groups(histogram, bins, node, policy.min_leaf)
        swap = branch[min(blanks, 1)]  # The lowest value's group becomes branch 0.
        for i in range(bins):
            branch[i] ^= swap
            if starts[i] >= blanks:
                _add_split_value(tree, parent, entries[starts[i]] & row_mask, branch[i])
    else:
        bins = fill_histogram(histogram, entries, node)
        parent["branches"] = _branch_for_each_value(columns, tree, parent, histogram, bins)

    parent["first_child"] = tree.used[NODES]
    tree.used[NODES] += parent["branches"]
    for i in range(bins):
        for c in range(len(node.total)):
            tree.sums[parent["first_child"] + branch[i], node.classes[c]] += histogram.sums[i, c]
    largest = _lay_out_children(tree, parent, histogram, bins)
    parent["blank_branch"] = branch[0] if blanks else largest
    if parent["unseen_branch"] < 0:
        parent["unseen_branch"] = largest
    return bins
