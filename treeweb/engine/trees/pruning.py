"""Ways to cut a grown tree back."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from treeweb.engine.splits.flat import FlatTree, fill_cells
from treeweb.engine.splits.sample import Sample
from treeweb.engine.trees.kernels.pessimistic import prune_pessimistically
from treeweb.engine.trees.kernels.weakest_link import collapse_prices
from treeweb.engine.trees.stakes import Stakes

FREE = 1e-9  # a price below this is rounding


@dataclass(frozen=True, eq=False)
class Ladder:
    """A tree and all its best subtrees: a split stays while a leaf costs less than its price."""

    tree: FlatTree
    risk: np.ndarray

    @classmethod
    def of(cls, tree: FlatTree, stakes: Stakes) -> "Ladder":
        return cls(tree, stakes.risks(tree.counts).min(axis=1))

    @cached_property
    def _added(self) -> np.ndarray:
        added = np.zeros(len(self.tree))
        added[self.tree.inner] = self.tree.nodes["branches"][self.tree.inner] - 1
        return added

    @cached_property
    def prices(self) -> np.ndarray:
        tree = self.tree
        below = np.bincount(tree.parents[1:], self.risk[1:], minlength=len(tree))
        return collapse_prices(tree.parents, np.maximum(self.risk - below, 0), self._added)

    def at(self, price: float) -> FlatTree:
        return self.tree.cut_back(self.prices > max(price, FREE))

    def sizes(self, prices: np.ndarray) -> np.ndarray:
        """The number of leaves at each of these rising prices."""
        gone = np.bincount(np.searchsorted(prices, self.prices), self._added, len(prices) + 1)
        return (1 + self._added.sum() - np.cumsum(gone)[:-1]).astype(int)

    def losses(self, node_losses: np.ndarray, prices: np.ndarray) -> np.ndarray:
        """The total over the leaves at each of these rising prices."""
        first = np.searchsorted(prices, self.prices)
        last = np.append(len(prices), first[self.tree.parents[1:]])
        size = len(prices) + 1
        return np.cumsum(
            np.bincount(first, node_losses, size) - np.bincount(last, node_losses, size)
        )[:-1]


def with_at_most(tree: FlatTree, stakes: Stakes, leaves: int) -> FlatTree:
    """The subtree of least risk among those with no more leaves than this."""
    if tree.leaf_count <= leaves:
        return tree
    ladder = Ladder.of(tree, stakes)
    # The exact search runs on a subtree some times larger than the one that is wanted.
    prices = np.unique(ladder.prices)
    tree = ladder.at(prices[max(int((ladder.sizes(prices) >= 4 * leaves).sum()) - 1, 0)])
    risk = Ladder.of(tree, stakes).risk
    best = [np.array([np.inf, value]) for value in risk]  # by node and number of leaves
    shares: dict[int, list[np.ndarray]] = {}
    for node in tree.inner[::-1].tolist():
        total, shares[node] = np.zeros(1), []
        for child in tree.children(node):
            total, share = _share_leaves(total, best[child], leaves)
            shares[node].append(share)
        best[node] = np.concatenate([best[node], total[2:]])
    stays, pending = np.zeros(len(tree), dtype=bool), [(0, int(best[0].round(9).argmin()))]
    while pending:
        node, count = pending.pop()
        stays[node] = count > 1
        for child, share in (
            zip(tree.children(node)[::-1], shares[node][::-1], strict=True) if count > 1 else ()
        ):
            pending.append((child, int(share[count])))
            count -= int(share[count])
    return tree.cut_back(stays)


def _share_leaves(
    before: np.ndarray, child: np.ndarray, limit: int
) -> tuple[np.ndarray, np.ndarray]:
    """The least risk for each number of leaves with one more child, and how many it gets."""
    total = np.full(min(len(before) + len(child) - 1, limit + 1), np.inf)
    share = np.zeros(len(total), dtype=int)
    for given in range(1, min(len(child), len(total))):
        offered = before[: len(total) - given] + child[given]
        better = np.flatnonzero(offered < total[given : given + len(offered)])
        total[better + given], share[better + given] = offered[better], given
    return total, share


def cells_of(sample: Sample, used: Sequence[int], rows: np.ndarray) -> np.ndarray:
    """These rows as routing reads them. Columns not in use are never touched."""
    cells = np.empty((len(sample.inputs), len(rows)))
    for j in used:
        fill_cells(sample.inputs[j], rows, cells[j])
    return cells


def prune_by_errors(tree: FlatTree, sample: Sample, rows: np.ndarray, stakes: Stakes) -> FlatTree:
    """C4.5: drop the splits that mend no error, then those that are not expected to on new rows."""
    tree = Ladder.of(tree, stakes).at(0)
    tree = replace(tree, nodes=tree.nodes.copy(), counts=tree.counts.copy())
    cells, y = cells_of(sample, tree.used_columns, rows), sample.y[rows].astype(np.int64)
    prune_pessimistically(
        tree.nodes, tree.counts, tree.values, tree.branches, cells, y, stakes.weights
    )
    return tree.cut_back(np.ones(len(tree), dtype=bool))
