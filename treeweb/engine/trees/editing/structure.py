"""What every edit needs: a node's rows, new leaves, and putting changed nodes into a tree."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import count
from weakref import ref

import numpy as np
from msgspec.structs import replace

from treeweb.engine.errors import InputError
from treeweb.engine.splits.flat import branches_of
from treeweb.engine.splits.sample import Sample
from treeweb.engine.splits.split import Split
from treeweb.engine.splits.totals import Totals
from treeweb.engine.tables.conditions import Condition
from treeweb.engine.traversal import depth_first
from treeweb.engine.trees.prediction import rows_passing
from treeweb.engine.trees.tree import Node, Tree


@lru_cache(maxsize=8)
def rows_on_path(held: ref[Sample], path: tuple[Condition, ...], aside: bool) -> np.ndarray:
    """Cached, since a node's ranking, previews and edit all need it. The weak reference keeps
    the cache from holding a table in memory."""
    sample = held()
    assert sample is not None
    return rows_passing(path, sample.table, sample.aside_rows if aside else sample.train_rows)


def training_rows(tree: Tree, sample: Sample, node_id: int) -> np.ndarray:
    return rows_on_path(ref(sample), tree.path(node_id), False)


def aside_rows(tree: Tree, sample: Sample, node_id: int) -> np.ndarray:
    return rows_on_path(ref(sample), tree.path(node_id), True)


def fresh_ids(tree: Tree) -> Iterator[int]:
    return count(max(tree.by_id) + 1)


def renumbered(tree: Tree, earlier: Tree, first_id: int) -> Tree:
    """The tree with the nodes that `earlier` lacks numbered from `first_id`, in their order."""
    added = sorted(tree.by_id.keys() - earlier.by_id.keys())
    ids = dict(zip(added, count(first_id), strict=False))

    def moved(node: Node) -> Node:
        children = tuple(ids.get(child, child) for child in node.children)
        return replace(node, id=ids.get(node.id, node.id), children=children)

    return replace(tree, nodes=tuple(map(moved, tree.nodes))) if ids else tree


def branch_rows(sample: Sample, split: Split, rows: np.ndarray) -> np.ndarray:
    """How many real rows take each branch."""
    return np.bincount(branches_of(sample.table, split, rows), minlength=split.branch_count)


def counted(tree: Tree, node: Node, train: Totals, aside: Totals, above: int) -> Node:
    """The node with these totals, and the class they give it unless the user chose one."""
    label = node.label if node.label_fixed else tree.target.best_label(train, above)
    return replace(node, label=label).with_totals(
        train, aside if tree.root.aside_rows else Totals()
    )


def new_leaf(node_id: int) -> Node:
    """A leaf whose rows are yet to be counted."""
    return Node(node_id, sums=(), label=0)


def with_own_label(tree: Tree, node: Node) -> Node:
    """The node with the class that its rows give it."""
    above = tree.parents[node.id][0].label if node.id in tree.parents else 0
    return replace(node, label=tree.target.best_label(node.train, above), label_fixed=False)


def with_nodes(tree: Tree, changed: Iterable[Node]) -> Tree:
    """Put nodes in by their ids, and drop those that the root no longer leads to."""
    by_id = tree.by_id | {node.id: node for node in changed}
    ids = depth_first(tree.root.id, lambda node_id: by_id[node_id].children)
    return replace(tree, nodes=tuple(by_id[node_id] for node_id in ids))


def reshaped(tree: Tree, changed: Iterable[Node]) -> Tree:
    """`with_nodes` for an edit that changes predictions, after which the size curve is stale."""
    return replace(with_nodes(tree, changed), hand_edited=True, size_curve=())


def refuse_if_locked(nodes: Iterable[Node]) -> None:
    if any(node.locked for node in nodes):
        raise InputError("This would change a locked part of the tree. Unlock it first.")
