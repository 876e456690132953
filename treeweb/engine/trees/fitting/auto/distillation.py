"""A tree grown mostly on synthetic rows, made into an ordinary tree of the real ones."""

from dataclasses import replace

import numpy as np

from treeweb.engine.splits.flat import FlatTree
from treeweb.engine.splits.sample import Sample
from treeweb.engine.splits.tallies import counted
from treeweb.engine.trees.fitting.losses import LossMatrix
from treeweb.engine.trees.fitting.pruning import PruningPath

# The real rows' part in the losses that pruning goes by. All rows together have the rest.
_REAL_SHARE = 0.2


def without_thin_branches(tree: FlatTree, min_leaf: int) -> FlatTree:
    """In a binary tree, a split with too few cases on one side is replaced by its other side."""
    nodes, cases = tree.nodes.copy(), tree.cases
    left = nodes["first_child"][tree.inner]
    thin = np.minimum(cases[left], cases[left + 1]) < min_leaf
    for index, child in zip(tree.inner[thin][::-1], left[thin][::-1], strict=True):
        nodes[index] = nodes[child + (cases[child] < cases[child + 1])]
    return replace(tree, nodes=nodes).pruned()


def path_on_real_rows(
    tree: FlatTree, enlarged: Sample, real_rows: np.ndarray, loss: LossMatrix, min_leaf: int
) -> PruningPath:
    """`enlarged` has the real rows, then synthetic ones. A node's rows, sums and label come from
    the real rows alone. Its loss is taken 20% on those, and 80% on all rows."""
    tree = counted(PruningPath.of(tree, loss).subtree(), enlarged, real_rows)
    tree = counted(without_thin_branches(tree, min_leaf), enlarged, real_rows)
    of_all = counted(tree, enlarged, enlarged.train_rows).sums
    of_all *= tree.sums[0].sum() / of_all[0].sum()
    losses = loss.of_each_label(_REAL_SHARE * tree.sums + (1 - _REAL_SHARE) * of_all)
    return PruningPath(tree, losses[np.arange(len(tree)), loss.labels(tree)])
