"""Growth repeats three steps: `search_columns`, `split_node` and `partition_columns`.

`index` is a node of the tree, and `candidates` are the numbers of the columns that may split it.
"""

import numpy as np

from treeweb.engine.compiling import kernel
from treeweb.engine.splits.kernels.children import add_children
from treeweb.engine.splits.kernels.criterion import has_one_class
from treeweb.engine.splits.kernels.partition import mark_branches, partition_columns
from treeweb.engine.splits.kernels.search import choose_column, search_columns
from treeweb.engine.splits.kernels.structures import (
    NODES,
    PENDING,
    VALUES,
    GrowingTree,
    Policy,
    RowFacts,
    Scratch,
    SortedColumns,
)


@kernel
def can_split(facts: RowFacts, policy: Policy, tree: GrowingTree, index: int) -> bool:
    """Sums cannot tell for sure whether a number is constant, so that is left to the search."""
    node = tree.nodes[index]
    if tree.cases[index] < 2 * policy.min_leaf or node["depth"] >= policy.max_depth:
        return False
    return len(facts.number) > 0 or not has_one_class(tree.sums[index], policy)


@kernel
def split_node(
    columns: SortedColumns,
    facts: RowFacts,
    policy: Policy,
    tree: GrowingTree,
    index: int,
    candidates: np.ndarray,
    scratch: Scratch,
) -> bool:
    """Split a searched node on the best candidate column, and add its children to `pending`.

    Returns whether any child can be split in turn. Only then need the columns be partitioned.
    """
    parent, column = tree.nodes[index], choose_column(policy, candidates, scratch.best)
    if column < 0:
        return False
    parent["column"] = column
    bins, before = add_children(columns, facts, policy, tree, index, scratch), tree.used[PENDING]
    for child in range(parent["first_child"], tree.used[NODES]):
        if can_split(facts, policy, tree, child):
            tree.pending[tree.used[PENDING]] = child
            tree.used[PENDING] += 1
    if tree.used[PENDING] == before:
        return False
    mark_branches(columns, parent, bins, scratch)
    return True


@kernel
def grow_pending(
    columns: SortedColumns,
    facts: RowFacts,
    policy: Policy,
    tree: GrowingTree,
    room: int,
    candidates: np.ndarray,
    scratch: Scratch,
) -> None:
    """Grow depth first until no node is pending, or fewer than `room` nodes or values are free."""
    while tree.used[PENDING]:
        if min(len(tree.nodes) - tree.used[NODES], len(tree.values) - tree.used[VALUES]) < room:
            return
        tree.used[PENDING] -= 1
        index = np.int64(tree.pending[tree.used[PENDING]])  # as from Python, to compile once
        search_columns(columns, facts, policy, tree, index, candidates, scratch)
        if split_node(columns, facts, policy, tree, index, candidates, scratch):
            partition_columns(columns, tree, index, candidates, scratch)
