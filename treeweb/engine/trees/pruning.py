"""Ways to cut a grown tree back."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from treeweb.engine.splits.chunks import chunks
from treeweb.engine.splits.flat import FlatTree, cells_of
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
    def of(cls, tree: FlatTree, stakes: Stakes) -> Ladder:
        return cls(tree, stakes.least_risks(tree))

    @cached_property
    def _added(self) -> np.ndarray:
        added = np.zeros(len(self.tree))
        added[self.tree.inner] = self.tree.nodes["branches"][self.tree.inner] - 1
        return added

    @cached_property
    def prices(self) -> np.ndarray:
        tree = self.tree
        below = np.bincount(tree.parents[1:], self.risk[1:], minlength=len(tree))
        return collapse_prices(tree.parents, self.risk - below, self._added)

    def at(self, price: float, most_leaves: int | None = None) -> FlatTree:
        """The subtree for this price or, if that is too large, the best that is small enough."""
        stays = self.prices > max(price, FREE)
        if most_leaves and 1 + self._added[stays].sum() > most_leaves:
            # The exact search runs on a subtree some times larger than the one that is wanted.
            prices = np.unique(self.prices)
            ample = prices[max(int((self.sizes(prices) >= 4 * most_leaves).sum()) - 1, 0)]
            stays = _least_risk(self, np.flatnonzero(stays & (self.prices > ample)), most_leaves)
        return self.tree.cut_back(stays)

    def leaf_above(self, price: float) -> np.ndarray:
        """For each node that is cut off at this price, the leaf in its place; else itself."""
        parents = self.tree.parents.clip(0)
        found = np.where(self.prices[parents] > max(price, FREE), np.arange(len(parents)), parents)
        while not np.array_equal(higher := found[found], found):
            found = higher
        return found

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


def _least_risk(ladder: Ladder, splits: np.ndarray, leaves: int) -> np.ndarray:
    """Which of these splits stay in the subtree of least risk with no more leaves than this."""
    tree, best = ladder.tree, {}  # the least risk, by node and number of leaves
    for node in np.flatnonzero(np.isin(tree.parents, [-1, *splits])).tolist():
        best[node] = np.array([np.inf, ladder.risk[node]])
    shares: dict[int, list[np.ndarray]] = {}
    for node in splits[::-1].tolist():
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
    return stays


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


def prune_by_errors(tree: FlatTree, sample: Sample, rows: np.ndarray, stakes: Stakes) -> FlatTree:
    """C4.5: drop the splits that mend no error, then those that are not expected to on new rows."""
    tree = Ladder.of(tree, stakes).at(0)
    rows, leaves = _by_leaf(tree, sample, rows)
    cells, y = cells_of(sample.inputs, tree.used_columns, rows), sample.y[rows].astype(np.int16)
    prune_pessimistically(
        tree.nodes, tree.counts, tree.values, tree.branches, cells, y, leaves, stakes.weights
    )
    return tree.cut_back(np.ones(len(tree), dtype=bool))


def _by_leaf(tree: FlatTree, sample: Sample, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows and their leaves, with a subtree's rows side by side, since they move together."""
    leaves = tree.leaves_of(sample.inputs, rows)
    # Several times as fast as argsort.
    order = np.arange(len(rows))
    starts = tree.nodes["start"].copy()
    for part in chunks(len(rows)):
        order[part] |= starts[leaves[part]].astype(np.int64) << 32
    order.sort()
    order &= (1 << 32) - 1
    return rows[order], leaves[order]
