"""Automatic growth below a node of a tree that may hold the user's own work."""

from collections.abc import Callable, Collection

import numpy as np
from msgspec.structs import replace

from treeweb.engine.errors import InputError
from treeweb.engine.progress import Progress, no_progress, stage
from treeweb.engine.splits.flat import partition
from treeweb.engine.splits.sample import Sample
from treeweb.engine.splits.totals import Totals
from treeweb.engine.trees.editing.scores import NO_GAIN, Order
from treeweb.engine.trees.editing.structure import (
    counted,
    new_leaf,
    reshaped,
    training_rows,
    with_own_label,
)
from treeweb.engine.trees.editing.suggesting import Search, Style, suggest_splits
from treeweb.engine.trees.settings import Method
from treeweb.engine.trees.training import described, grow, with_totals
from treeweb.engine.trees.tree import Node, Tree

# From a leaf, its rows and the first free id, a subtree in depth-first order.
Grower = Callable[[Node, np.ndarray, int, Progress], tuple[Node, ...]]


def grow_below(
    tree: Tree,
    sample: Sample,
    node_id: int,
    method: Method,
    *,
    regrow: bool = False,
    levels: int | None = None,
    min_rows: int | None = None,
    progress: Progress = no_progress,
) -> Tree:
    """Grow from each leaf below the node; with `regrow`, also in place of the splits there.

    Locked nodes, leaves whose class the user chose, and the splits above either stay as they are.
    """
    settings = replace(
        tree.settings,
        method=method,
        criterion=tree.settings.criterion if method == tree.settings.method else None,
        max_depth=levels,
        min_samples_leaf=min_rows,
        max_rules=None,
        prune=True,
    )

    def grower(leaf: Node, rows: np.ndarray, first_id: int, report: Progress) -> tuple[Node, ...]:
        return grow(sample, rows, settings, report, first_id, leaf.label)

    return _grow(tree, sample, node_id, grower, regrow, progress)


def grow_one_level(
    tree: Tree,
    sample: Sample,
    node_id: int,
    style: Style,
    progress: Progress = no_progress,
    order: Order = "gain",
) -> Tree:
    """Give each leaf below the node the split that tops its list of suggestions."""
    search = Search.of(tree, style, order)

    def grower(leaf: Node, rows: np.ndarray, first_id: int, _report: Progress) -> tuple[Node, ...]:
        ranked = suggest_splits(sample, rows, search)
        best = next((found for found in ranked if found.gain >= NO_GAIN), None)
        if best is None:
            return (leaf,)
        leaves = [
            counted(tree, new_leaf(first_id + i), totals, Totals(), leaf.label)
            for i, totals in enumerate(best.totals)
        ]
        return (replace(leaf, split=best.split, children=tuple(n.id for n in leaves)), *leaves)

    return _grow(tree, sample, node_id, grower, False, progress)


def _grow(
    tree: Tree, sample: Sample, node_id: int, grower: Grower, regrow: bool, progress: Progress
) -> Tree:
    nodes = tree.subtree(node_id)
    kept = {node.id for node in nodes if node.split and not regrow}
    for node in reversed(nodes):
        chosen = node.label_fixed and node.id != node_id
        if node.locked or chosen or not kept.isdisjoint(node.children):
            kept.add(node.id)
    starts = _starts(tree, sample, node_id, kept)
    if not starts:
        raise InputError("Everything here is locked, so nothing can grow. Unlock it first.")

    changed: list[Node] = []
    next_id, done, total = max(tree.by_id) + 1, 0, max(sum(len(rows) for _, rows in starts), 1)
    for start, rows in starts:
        leaf = with_own_label(tree, replace(start, split=None, children=()))
        report = stage(progress, done / total, (done + len(rows)) / total)
        top, *below = (leaf,) if tree.target.is_pure(leaf) else grower(leaf, rows, next_id, report)
        if below or start.split:
            changed += [replace(leaf, split=top.split, children=top.children), *below]
        next_id, done = next_id + len(below) + 1, done + len(rows)
        report(1)
    if not changed:
        raise InputError("No split here would improve the tree, so nothing was added.")
    return with_totals(described(reshaped(tree, changed), sample), sample)


def _starts(
    tree: Tree, sample: Sample, node_id: int, kept: Collection[int]
) -> list[tuple[Node, np.ndarray]]:
    """The highest nodes that are not kept, each with its training rows."""
    starts, pending = [], [(node_id, training_rows(tree, sample, node_id))]
    while pending:
        current, rows = pending.pop()
        node = tree.by_id[current]
        if current not in kept:
            starts.append((node, rows))
        elif node.split:
            below = zip(node.children, partition(sample.table, node.split, rows), strict=True)
            pending.extend(reversed(list(below)))
    return starts
