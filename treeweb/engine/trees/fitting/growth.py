"""Growth. The cores share the columns of a large node, and take small subtrees whole."""

import numpy as np

from treeweb.engine.progress import Progress, no_progress, stage
from treeweb.engine.splits.flat import FlatTree
from treeweb.engine.splits.kernels.growth import can_split, split_node
from treeweb.engine.splits.kernels.partition import partition_columns
from treeweb.engine.splits.kernels.search import search_columns
from treeweb.engine.splits.kernels.structures import PENDING, GrowingTree, Policy, Scratch
from treeweb.engine.splits.sample import Sample
from treeweb.engine.splits.workspace import SplitWorkspace, Subtrees, new_tree, with_room
from treeweb.engine.threads import available_threads, parallel_map, parallel_slices

# The least and the most cells of a subtree that one thread grows. Cancelling has to wait for it.
_SUBTREE_CELLS = (100_000, 4_000_000)
_SUBTREES_A_THREAD = 4
_LARGE_NODES_SHARE = 0.3  # of the progress


def grow_tree(
    sample: Sample,
    rows: np.ndarray,
    policy: Policy,
    progress: Progress = no_progress,
    at_observed: bool = False,
) -> FlatTree:
    """Grow on these rows until every node is pure, too small, too deep or has no split.

    A cut is a round number between two values or, `at_observed`, the higher of them.
    """
    workspace = SplitWorkspace(sample, rows, policy)
    top, columns = workspace.roots(), len(sample.columns)
    if not columns or not can_split(workspace.facts, policy, top, 0):
        return workspace.flatten(top)
    threads = available_threads()
    fair_share = len(rows) * columns // (_SUBTREES_A_THREAD * threads if threads > 1 else 1)
    subtree_rows = max(int(np.clip(fair_share, *_SUBTREE_CELLS)) // columns, 1)

    # Large nodes are split here, in `top`. The small ones below them wait, with their row counts.
    pending, small = [0], {}
    while pending:
        node = top.nodes[index := pending.pop()]
        size = int(node["stop"] - node["start"])
        if size <= subtree_rows:
            small[index] = size
            continue
        # The last child is taken first, so the rows past this node are done.
        progress(_LARGE_NODES_SHARE * (1 - int(node["stop"]) / len(rows)))
        top = with_room(top, workspace.most_bins(size))
        pending += _split_large_node(workspace, top, index, size)

    def grow_subtrees(roots: list[int]) -> Subtrees:
        tree = new_tree(top.nodes[roots], top.sums[roots], top.cases[roots])
        scratch = workspace.scratch(max(small[root] for root in roots))
        for index in range(len(roots)):
            tree = workspace.grow(tree, index, workspace.priority, scratch)
        return roots, tree

    # Tiny subtrees share a batch. The largest go first, so that the cores finish together.
    by_size = sorted(small, key=small.__getitem__, reverse=True)
    count = min(len(small), 4 * sum(small.values()) // subtree_rows + 1)
    batches = [by_size[first::count] for first in range(count)]
    subtrees = parallel_map(grow_subtrees, batches, stage(progress, _LARGE_NODES_SHARE, 1))
    return workspace.flatten(top, subtrees, at_observed)


def _split_large_node(
    workspace: SplitWorkspace, tree: GrowingTree, index: int, rows: int
) -> list[int]:
    """One round of `grow_pending`, on all cores. Returns the children that can be split."""
    columns, policy, priority = workspace.columns, workspace.policy, workspace.priority
    facts, shared = workspace.facts, workspace.scratch(rows)

    def own_scratch() -> Scratch:
        return workspace.scratch(rows)._replace(
            best=shared.best, goes_right=shared.goes_right, branch_of_row=shared.branch_of_row
        )

    def search(column_slice: slice) -> None:
        candidates = priority[column_slice].copy()
        search_columns(columns, facts, policy, tree, index, candidates, own_scratch())

    def partition(column_slice: slice) -> None:
        partition_columns(columns, tree, index, priority[column_slice].copy(), own_scratch())

    tree.used[PENDING] = 0
    parallel_slices(search, len(priority), cells=rows * len(priority))
    if split_node(columns, facts, policy, tree, index, priority, shared):
        parallel_slices(partition, len(priority), cells=rows * len(priority))
    return tree.pending[: tree.used[PENDING]].tolist()
