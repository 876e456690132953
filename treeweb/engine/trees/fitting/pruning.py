"""Pruning: by cost and complexity as in CART, and by expected errors as in C4.5."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from treeweb.engine.splits.flat import FlatTree, cells_of
from treeweb.engine.splits.sample import Sample
from treeweb.engine.trees.fitting.kernels.pessimistic import prune_pessimistically
from treeweb.engine.trees.fitting.kernels.weakest_link import collapse_alphas
from treeweb.engine.trees.fitting.losses import Loss

ROUNDING = 1e-9  # a loss or an alpha below this is none


@dataclass(frozen=True, eq=False)
class PruningPath:
    """Cost-complexity pruning: for each alpha, the subtree of least loss + alpha x leaves.

    `losses` (nodes,) is each node's loss if it were a leaf. It is a total, not a mean for each row.
    """

    tree: FlatTree
    losses: np.ndarray

    @classmethod
    def of(cls, tree: FlatTree, loss: Loss) -> PruningPath:
        return cls(tree, loss.as_leaf(tree))

    @cached_property
    def _leaves_added(self) -> np.ndarray:
        return np.maximum(self.tree.nodes["branches"] - 1.0, 0)

    @cached_property
    def alphas(self) -> np.ndarray:
        """For each node, the least alpha at which its split is pruned."""
        tree = self.tree
        of_children = np.bincount(tree.parents[1:], self.losses[1:], minlength=len(tree))
        return collapse_alphas(tree.parents, self.losses - of_children, self._leaves_added)

    def subtree(self, alpha: float = 0.0, max_leaves: int | None = None) -> FlatTree:
        """The subtree for this alpha or, if that is too large, the best that is small enough."""
        stays = self.alphas > max(alpha, ROUNDING)
        if max_leaves and 1 + self._leaves_added[stays].sum() > max_leaves:
            # The path skips sizes. An exact search runs on a subtree four times the size wanted.
            alphas = np.unique(self.alphas)
            looser = alphas[max(int((self.leaf_counts(alphas) >= 4 * max_leaves).sum()) - 1, 0)]
            stays = _best_of_size(self, np.flatnonzero(stays & (self.alphas > looser)), max_leaves)
        return self.tree.pruned(stays)

    def leaf_above(self, alpha: float) -> np.ndarray:
        """For each node that is cut off at this alpha, the leaf in its place; else itself."""
        parents = self.tree.parents.clip(0)
        remains = self.alphas[parents] > max(alpha, ROUNDING)
        found = np.where(remains, np.arange(len(parents)), parents)
        while not np.array_equal(higher := found[found], found):
            found = higher
        return found

    def leaves(self, alpha: float) -> np.ndarray:
        """The nodes that are leaves at this alpha."""
        above = np.append(np.inf, self.alphas[self.tree.parents[1:]])
        return np.flatnonzero((self.alphas <= alpha) & (above > alpha))

    def leaf_counts(self, alphas: np.ndarray) -> np.ndarray:
        """The number of leaves at each of these rising alphas."""
        return self.sum_over_leaves(np.ones(len(self.tree)), alphas).astype(int)

    def sum_over_leaves(self, per_node: np.ndarray, alphas: np.ndarray) -> np.ndarray:
        """The sum of `per_node` (nodes,) over the leaves, at each of these rising alphas."""
        # A node is a leaf from its own alpha until its parent's.
        first = np.searchsorted(alphas, self.alphas)
        last, size = np.append(len(alphas), first[self.tree.parents[1:]]), len(alphas) + 1
        changes = np.bincount(first, per_node, size) - np.bincount(last, per_node, size)
        return np.cumsum(changes)[:-1]


def _best_of_size(path: PruningPath, splits: np.ndarray, max_leaves: int) -> np.ndarray:
    """Whether each node stays split in the subtree of least loss with up to so many leaves.

    Only the nodes in `splits` may. This is a knapsack over each node's children, from the bottom.
    """
    tree, least = path.tree, {}  # least[node][n] is the node's least loss with n leaves
    for node in np.flatnonzero(np.isin(tree.parents, [-1, *splits])).tolist():
        least[node] = np.array([np.inf, path.losses[node]])
    child_leaves = {}  # [child][n]: its share of the n leaves of it and its earlier siblings
    for node in splits[::-1].tolist():
        total = np.zeros(1)
        for child in tree.children(node):
            total, child_leaves[child] = _add_child(total, least[child], max_leaves)
        least[node] = np.concatenate([least[node], total[2:]])
    stays, pending = np.zeros(len(tree), dtype=bool), [(0, int(least[0].round(9).argmin()))]
    while pending:
        node, leaves = pending.pop()
        stays[node] = leaves > 1
        for child in reversed(tree.children(node)) if stays[node] else ():
            pending.append((child, int(child_leaves[child][leaves])))
            leaves -= int(child_leaves[child][leaves])
    return stays


def _add_child(before: np.ndarray, child: np.ndarray, limit: int) -> tuple[np.ndarray, np.ndarray]:
    """By number of leaves: the least loss of both together, and the leaves that `child` gets."""
    total = np.full(min(len(before) + len(child) - 1, limit + 1), np.inf)
    child_leaves = np.zeros(len(total), dtype=int)
    for leaves in range(1, min(len(child), len(total))):
        offered = before[: len(total) - leaves] + child[leaves]
        better = np.flatnonzero(offered < total[leaves : leaves + len(offered)])
        total[better + leaves], child_leaves[better + leaves] = offered[better], leaves
    return total, child_leaves


def prune_by_errors(tree: FlatTree, sample: Sample, rows: np.ndarray, loss: Loss) -> FlatTree:
    """C4.5: collapse the splits that lower no training error, then prune by expected errors."""
    tree = PruningPath.of(tree, loss).subtree()
    leaves = tree.leaves_of(sample.inputs, rows)
    # A subtree's rows are put side by side, since they are routed together. This is a stable
    # argsort, at the speed of numpy's plain sort.
    starts = tree.nodes["start"].astype(np.int64)[leaves]
    order = np.sort(starts << 32 | np.arange(len(rows))) & 0xFFFFFFFF
    rows, leaves = rows[order], leaves[order]
    cells, y = cells_of(sample.inputs, tree.used_columns, rows), sample.y[rows].astype(np.int16)
    arrays = tree.nodes, tree.values, tree.branches, tree.cases, tree.sums
    weights, frequencies = sample.weights_of(rows), sample.cases_of(rows)
    prune_pessimistically(arrays, cells, y, weights, frequencies, leaves, loss.class_weights)
    return tree.pruned()
