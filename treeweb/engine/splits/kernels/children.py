"""Write a column's best split into the tree, with its children. No entry moves yet.

Every kind of split is first put as bins of the column's entries, each with its branch.
"""

import numpy as np

from treeweb.engine.compiling import inlined
from treeweb.engine.splits.kernels.criterion import node_sums
from treeweb.engine.splits.kernels.cuts import bin_cut, count_blanks
from treeweb.engine.splits.kernels.groups import best_two_groups
from treeweb.engine.splits.kernels.histogram import fill_histogram
from treeweb.engine.splits.kernels.moments import add_shifted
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
    RowFacts,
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
    """Give each child its part of the parent's range. Returns the branch with the most cases."""
    children, cases = tree.nodes[parent["first_child"] :], tree.cases[parent["first_child"] :]
    # A new node's range starts at 0, so at first `stop` is its number of rows.
    for i in range(bins):
        children[histogram.branch[i]]["stop"] += histogram.starts[i + 1] - histogram.starts[i]
        cases[histogram.branch[i]] += histogram.cases[i]
    start, largest = parent["start"], 0
    for branch in range(parent["branches"]):
        child, rows = children[branch], children[branch]["stop"]
        child["start"], child["stop"], child["depth"] = start, start + rows, parent["depth"] + 1
        start += rows
        if cases[branch] > cases[largest]:
            largest = branch
    return largest


@inlined
def add_children(
    columns: SortedColumns,
    facts: RowFacts,
    policy: Policy,
    tree: GrowingTree,
    index: int,
    scratch: Scratch,
) -> int:
    """Split node `index` on its column. Returns the number of bins left in `scratch.histogram`."""
    parent, histogram = tree.nodes[index], scratch.histogram
    column, row_mask = parent["column"], (1 << columns.row_bits) - 1
    entries = columns.entries[column][parent["start"] : parent["stop"]]
    node = node_sums(tree, index, entries, columns.row_bits, facts, policy, scratch)
    starts, branch, blanks = histogram.starts, histogram.branch, count_blanks(entries)
    parent["kind"], parent["branches"], parent["unseen_branch"] = policy.kinds[column], 2, -1
    parent["values_start"] = parent["values_stop"] = tree.used[VALUES]
    if parent["kind"] == CUT:
        bins = bin_cut(histogram, entries, scratch.best[column], node)
        position = scratch.best[column]["position"]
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
        sums = tree.sums[parent["first_child"] + branch[i]]
        if node.is_number:
            add_shifted(sums, histogram.sums[i], node.centre - facts.offset)
        else:
            for c in range(len(node.total)):
                sums[node.classes[c]] += histogram.sums[i, c]
    largest = _lay_out_children(tree, parent, histogram, bins)
    parent["blank_branch"] = branch[0] if blanks else largest
    if parent["unseen_branch"] < 0:
        parent["unseen_branch"] = largest
    return bins
