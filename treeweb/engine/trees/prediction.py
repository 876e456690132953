"""Which leaf of a stored tree each row of a prepared table reaches."""

from collections.abc import Sequence

import numpy as np

from treeweb.engine.splits.flat import FlatTree
from treeweb.engine.splits.kernels.layout import CUT, LEAF, MANY_CUTS, NODE, TWO_GROUPS
from treeweb.engine.splits.sample import Sample
from treeweb.engine.splits.split import CutSplit
from treeweb.engine.tables.conditions import Condition
from treeweb.engine.tables.table import Column, Table
from treeweb.engine.trees.tree import Tree


def _compile(tree: Tree, columns: Sequence[Column]) -> tuple[FlatTree, np.ndarray]:
    """The tree as arrays for these columns, and each flat node's position in `tree.nodes`."""
    place = {name: j for j, name in enumerate(tree.used_columns)}
    codes = [{label: float(code) for code, label in enumerate(c.labels)} for c in columns]
    order, records = [tree.root], []
    pool: list[tuple[float, int]] = []
    for node in order:
        split, start = node.split, len(pool)
        if split is None:
            records.append((0.0, LEAF, *[0] * 12))
            continue
        j, cut, unseen = place[split.column], 0.0, 0
        if isinstance(split, CutSplit) and len(split.cuts) == 1:
            kind, cut = CUT, split.cuts[0]
        elif isinstance(split, CutSplit):
            kind = MANY_CUTS
            pool.extend((value, 0) for value in split.cuts)
        else:
            kind, unseen = TWO_GROUPS, split.unseen_branch
            coded = (
                (codes[j].get(value) if isinstance(value, str) else value, branch)
                for branch, group in enumerate(split.groups)
                for value in group
            )
            pool.extend(sorted((value, branch) for value, branch in coded if value is not None))
        routing = (len(order), len(node.children), split.blank_branch, unseen, start, len(pool))
        records.append((cut, kind, j, *routing, *[0] * 5))
        order.extend(tree.by_id[child] for child in node.children)
    values, branches = np.array(pool, dtype=float).reshape(-1, 2).T
    nodes, no_counts = np.array(records, dtype=NODE), np.empty((len(order), 0))
    flat = FlatTree(nodes, no_counts, values.copy(), branches.astype(np.int32))
    return flat, np.array([tree.positions[node.id] for node in order])


def leaf_positions(tree: Tree, table: Table, rows: np.ndarray | None = None) -> np.ndarray:
    """For each row, or each of the given rows, the position of its leaf in `tree.nodes`."""
    columns = [table[name] for name in tree.used_columns]
    flat, positions = _compile(tree, columns)
    return positions[flat.leaves_of(columns, len(table) if rows is None else rows)]


def predict_classes(tree: Tree, table: Table, rows: np.ndarray | None = None) -> np.ndarray:
    """For each row, the index of its predicted class in `tree.classes`."""
    return np.array([node.label for node in tree.nodes])[leaf_positions(tree, table, rows)]


def node_counts(tree: Tree, sample: Sample, rows: np.ndarray) -> np.ndarray:
    """The class counts of these rows at each of `tree.nodes`."""
    columns = [sample.table[name] for name in tree.used_columns]
    flat, positions = _compile(tree, columns)
    counts = flat.totals(flat.leaves_of(columns, rows), sample.y[rows], len(sample.classes))
    return counts[np.argsort(positions)]


def rows_passing(path: Sequence[Condition], table: Table, rows: np.ndarray) -> np.ndarray:
    for condition in path:
        rows = rows.compress(condition.matches(table[condition.column].take(rows)))
    return rows


def rows_at(tree: Tree, node_id: int, table: Table, rows: np.ndarray) -> np.ndarray:
    """Those of the rows that reach the node."""
    return rows_passing(tree.path(node_id), table, rows)
