"""A tree grown on lookalikes, made into an ordinary tree of the real rows."""

from dataclasses import replace

import numpy as np

from treeweb.engine.splits.flat import FlatTree
from treeweb.engine.splits.sample import Sample
from treeweb.engine.trees.pruning import Ladder
from treeweb.engine.trees.stakes import Stakes

# How much the real rows say, beside the lookalikes, about what a split is worth.
_REAL_SAY = 0.2


def _counted(tree: FlatTree, sample: Sample, rows: np.ndarray) -> FlatTree:
    leaves = tree.leaves_of(sample.inputs, rows)
    return replace(tree, counts=tree.totals(leaves, sample.y[rows], len(sample.classes)))


def _without_thin_branches(tree: FlatTree, min_leaf: int) -> FlatTree:
    """A split with too few rows on one side gives way to its other side."""
    nodes, sizes = tree.nodes.copy(), tree.counts.sum(axis=1)
    left = nodes["first_child"][tree.inner]
    thin = np.minimum(sizes[left], sizes[left + 1]) < min_leaf
    for index, child in zip(tree.inner[thin][::-1], left[thin][::-1], strict=True):
        nodes[index] = nodes[child + (sizes[child] < sizes[child + 1])]
    return replace(tree, nodes=nodes).cut_back(np.ones(len(tree), dtype=bool))


def real_ladder(
    tree: FlatTree, lesson: Sample, real_rows: np.ndarray, stakes: Stakes, min_leaf: int
) -> Ladder:
    """Counts and classes are those of the lesson's real rows; risks mostly its lookalikes'."""
    tree = _counted(Ladder.of(tree, stakes).at(0), lesson, real_rows)
    tree = _counted(_without_thin_branches(tree, min_leaf), lesson, real_rows)
    taught = _counted(tree, lesson, lesson.train_rows).counts * (len(real_rows) / len(lesson.y))
    risks = stakes.risks(_REAL_SAY * tree.counts + (1 - _REAL_SAY) * taught)
    return Ladder(tree, risks[np.arange(len(tree)), stakes.labels(tree)])
