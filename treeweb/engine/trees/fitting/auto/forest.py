"""A forest that labels synthetic rows for one tree to learn from, and is then thrown away."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from treeweb.engine.splits.flat import FlatTree, cells_of
from treeweb.engine.splits.kernels.structures import TWO_GROUPS
from treeweb.engine.splits.policy import make_policy, split_kinds
from treeweb.engine.splits.sample import Sample
from treeweb.engine.trees.fitting.growth import grow_tree

_TREES = 24
_ROW_SHARE = 0.7
_COLUMN_SHARE = 0.4


class ForestTree(NamedTuple):
    """One tree of the forest, with each node's commonest class in place of its sums."""

    tree: FlatTree
    labels: np.ndarray

    def predict(self, cells: np.ndarray) -> np.ndarray:
        return self.labels[self.tree.leaves_at(cells)]


def grow_forest(sample: Sample, rows: np.ndarray, seed: int) -> list[ForestTree]:
    """Every other tree prefers the rows that the trees before it got wrong."""
    random, kinds = np.random.default_rng(seed), split_kinds(sample.inputs, TWO_GROUPS)
    policy = make_policy(kinds, np.ones(len(sample.classes)), entropy=False)
    cells, mistakes = cells_of(sample.inputs, range(len(kinds)), rows), np.zeros(len(rows))
    trees = []
    for number in range(_TREES):
        # The lowest of these keys are a weighted draw without replacement (Efraimidis-Spirakis).
        keys = random.exponential(size=len(rows)) / (1 + number % 2 * mistakes**2)
        drawn = rows[keys <= np.quantile(keys, _ROW_SHARE)]
        own_policy = policy._replace(max_features=_COLUMN_SHARE, seed=int(random.integers(1 << 62)))
        tree = grow_tree(sample, drawn, own_policy)
        trees.append(ForestTree(tree.without_sums(), tree.sums.argmax(axis=1)))
        mistakes += trees[-1].predict(cells) != sample.y[rows]
    return trees


def vote_shares(trees: Sequence[ForestTree], cells: np.ndarray, classes: int) -> np.ndarray:
    """The share of the trees that vote for each class, (rows, classes)."""
    firsts = np.arange(cells.shape[1]) * classes
    votes = np.zeros(len(firsts) * classes, dtype=np.int16)
    for tree in trees:
        votes[firsts + tree.predict(cells)] += 1
    return votes.reshape(-1, classes) / len(trees)
