"""Which leaf of a stored tree each row of a prepared table reaches."""

from collections.abc import Sequence

import numpy as np

from treeweb.engine.splits.flat import FlatTree
from treeweb.engine.splits.sample import Sample
from treeweb.engine.splits.tallies import tally
from treeweb.engine.splits.totals import Totals
from treeweb.engine.tables.conditions import Condition
from treeweb.engine.tables.table import Table
from treeweb.engine.trees.tree import Tree


def _route(tree: Tree, table: Table, rows: np.ndarray) -> tuple[FlatTree, np.ndarray, np.ndarray]:
    """The tree as arrays, each row's leaf in it, and each of its nodes' place in `tree.nodes`."""
    columns, breadth_first = {name: table[name] for name in tree.used_columns}, [tree.root]
    for node in breadth_first:
        breadth_first.extend(tree.by_id[child] for child in node.children)
    flat = FlatTree.of_splits([node.split for node in breadth_first], columns)
    positions = np.array([tree.positions[node.id] for node in breadth_first])
    return flat, flat.leaves_of([*columns.values()], rows), positions


def leaf_positions(tree: Tree, table: Table, rows: np.ndarray | None = None) -> np.ndarray:
    """For each row, or each of the given rows, the position of its leaf in `tree.nodes`."""
    _, leaves, positions = _route(tree, table, np.arange(len(table)) if rows is None else rows)
    return positions[leaves]


def predict_classes(tree: Tree, table: Table, rows: np.ndarray | None = None) -> np.ndarray:
    """For each row, the index of its predicted class in `tree.classes`."""
    return np.array([node.label for node in tree.nodes])[leaf_positions(tree, table, rows)]


def node_totals(tree: Tree, sample: Sample, rows: np.ndarray) -> list[Totals]:
    """The totals of these rows at each of `tree.nodes`."""
    flat, leaves, positions = _route(tree, sample.table, rows)
    totals = tally(sample, leaves, flat.parents, rows)
    return [totals[index] for index in np.argsort(positions).tolist()]


def rows_passing(path: Sequence[Condition], table: Table, rows: np.ndarray) -> np.ndarray:
    for condition in path:
        rows = rows.compress(condition.matches(table[condition.column].take(rows)))
    return rows


def rows_at(tree: Tree, node_id: int, table: Table, rows: np.ndarray) -> np.ndarray:
    """Those of the rows that reach the node."""
    return rows_passing(tree.path(node_id), table, rows)
