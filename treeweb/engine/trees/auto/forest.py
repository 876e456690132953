"""A forest that knows the rows better than one tree can. It teaches, and is then thrown away."""

from collections.abc import Sequence

import numpy as np

from treeweb.engine.splits.flat import FlatTree, cells_of
from treeweb.engine.splits.kernels.layout import TWO_GROUPS, Cells
from treeweb.engine.splits.policy import make_policy, split_kinds
from treeweb.engine.splits.sample import Sample
from treeweb.engine.trees.growth import grow_flat

_TREES = 24
_ROW_SHARE = 0.7
_COLUMN_SHARE = 0.4


def grow_forest(sample: Sample, rows: np.ndarray, seed: int) -> list[FlatTree]:
    """Every other tree prefers the rows that the trees before it got wrong."""
    random, encoding = np.random.default_rng(seed), sample.encoding()
    kinds = split_kinds(sample.inputs, TWO_GROUPS)
    policy = make_policy(encoding, kinds, np.ones(len(sample.classes)), entropy=False)
    cells, mistakes = cells_of(sample.inputs, range(len(kinds)), rows), np.zeros(len(rows))
    trees = []
    for number in range(_TREES):
        # The rows with the shortest waits are a weighted draw without replacement.
        waits = random.exponential(size=len(rows)) / (1 + number % 2 * mistakes**2)
        drawn = rows[waits <= np.quantile(waits, _ROW_SHARE)]
        own_policy = policy._replace(tried=_COLUMN_SHARE, seed=int(random.integers(1 << 62)))
        trees.append(grow_flat(encoding, drawn, own_policy))
        mistakes += _predict(trees[-1], cells) != sample.y[rows]
    return trees


def _predict(tree: FlatTree, cells: Cells) -> np.ndarray:
    return tree.counts.argmax(axis=1)[tree.leaves_at(cells)]


def vote_shares(trees: Sequence[FlatTree], cells: Cells, classes: int) -> np.ndarray:
    """(rows, classes)."""
    firsts = np.arange(cells.numbers.shape[1]) * classes
    votes = np.zeros(len(firsts) * classes, dtype=np.int16)
    for tree in trees:
        votes[firsts + _predict(tree, cells)] += 1
    return votes.reshape(-1, classes) / len(trees)
