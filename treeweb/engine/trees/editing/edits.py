"""The edits of one node, and of what the tree looks for."""

from collections.abc import Sequence
from itertools import islice
from typing import Literal

import numpy as np
from msgspec.structs import replace
from numpy.typing import ArrayLike

from treeweb.engine.errors import InputError
from treeweb.engine.splits.flat import partition
from treeweb.engine.splits.sample import Sample
from treeweb.engine.splits.split import Split
from treeweb.engine.tables.units import Unit
from treeweb.engine.trees.editing.matching import match_branches
from treeweb.engine.trees.editing.splits import check_split, without_empty_branches
from treeweb.engine.trees.editing.structure import (
    aside_rows,
    branch_rows,
    counted,
    fresh_ids,
    new_leaf,
    refuse_if_locked,
    reshaped,
    training_rows,
    with_nodes,
    with_own_label,
)
from treeweb.engine.trees.fitting.losses import refuse_unknown_class
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.training import described, recounted
from treeweb.engine.trees.tree import Node, Tree

MAX_NAME = 80
MAX_NOTE = 2_000

LockScope = Literal["node", "subtree"]


def refuse_empty_branch(sizes: ArrayLike) -> None:
    empty = np.flatnonzero(np.equal(sizes, 0))
    if len(empty):
        raise InputError(
            "Branch %(number)s would have no rows. Every branch needs at least one.",
            number=int(empty[0]) + 1,
        )


def split_node(
    tree: Tree, sample: Sample, node_id: int, split: Split, allow_empty: bool = False
) -> Tree:
    """Give the node this split and a leaf for each branch, in place of whatever was below it.

    With `allow_empty`, a branch that no row takes is a leaf of the node's class, as in ID3.
    """
    check_split(tree, split)
    refuse_if_locked(tree.subtree(node_id))
    rows = training_rows(tree, sample, node_id)
    if not allow_empty:
        refuse_empty_branch(branch_rows(sample, split, rows))
    children = tuple(islice(fresh_ids(tree), split.branch_count))
    node = replace(with_own_label(tree, tree.by_id[node_id]), split=split, children=children)
    return described(reshaped(tree, _sent_down(tree, sample, node_id, [node])), sample)


def change_split(tree: Tree, sample: Sample, node_id: int, split: Split) -> Tree:
    """Give the node this split, keep what is below it, and send the rows down again.

    A lower branch that loses all its rows is removed, and so is a split left with one branch.
    """
    node = tree.by_id[node_id]
    if node.split is None:
        return split_node(tree, sample, node_id, split)
    check_split(tree, split)
    refuse_if_locked([node])
    rows = training_rows(tree, sample, node_id)
    refuse_empty_branch(branch_rows(sample, split, rows))
    ids = fresh_ids(tree)
    matches = match_branches(sample, node.split, split, rows)
    children = tuple(next(ids) if old is None else node.children[old] for old in matches)
    return change_splits(tree, sample, node_id, [replace(node, split=split, children=children)])


def change_splits(tree: Tree, sample: Sample, node_id: int, nodes: Sequence[Node]) -> Tree:
    """Put in these nodes, which lie at or below one, and send its rows down again."""
    changed = reshaped(tree, _sent_down(tree, sample, node_id, nodes))
    # A locked node may get other rows, but it keeps its place and its split.
    refuse_if_locked(
        old
        for old in tree.subtree(node_id)
        if old.id not in changed.by_id or changed.by_id[old.id].split != old.split
    )
    return described(changed, sample)


def _sent_down(tree: Tree, sample: Sample, top: int, changed: Sequence[Node]) -> list[Node]:
    """The node `top` and those below it, counted anew. A child that is new starts as a leaf."""
    nodes = {child: new_leaf(child) for node in changed for child in node.children}
    nodes |= tree.by_id | {node.id: node for node in changed}
    done: dict[int, Node] = {}
    pending = [(top, top, training_rows(tree, sample, top), aside_rows(tree, sample, top))]
    while pending:
        node_id, parent_id, own, aside = pending.pop()
        node = nodes[node_id]
        if node_id != top:
            node = counted(
                tree, node, sample.totals(own), sample.totals(aside), done[parent_id].label
            )
        if node.split is None:
            done[node_id] = node
            continue
        split, children = node.split, node.children
        parts = partition(sample.table, split, own)
        if any(nodes[c].rows and not len(p) for c, p in zip(children, parts, strict=True)):
            split, kept = without_empty_branches(split, [len(part) for part in parts])
            children, parts = tuple(children[i] for i in kept), [parts[i] for i in kept]
        if len(children) == 1:
            parent = done[parent_id]
            siblings = tuple(children[0] if c == node_id else c for c in parent.children)
            done[parent_id] = replace(parent, children=siblings)
            pending.append((children[0], parent_id, own, aside))
            continue
        done[node_id] = replace(node, split=split, children=children)
        below = zip(children, parts, partition(sample.table, split, aside), strict=True)
        pending.extend((child, node_id, part, others) for child, part, others in below)
    return list(done.values())


def prune(tree: Tree, node_id: int) -> Tree:
    """Make the node a leaf."""
    node = tree.by_id[node_id]
    if node.split is None:
        raise InputError("This node is already a leaf.")
    refuse_if_locked(tree.subtree(node_id))
    return reshaped(tree, [with_own_label(tree, replace(node, split=None, children=()))])


def set_label(tree: Tree, node_id: int, label: int | None) -> Tree:
    """Choose what a leaf predicts; None leaves it to the leaf's rows again."""
    node = tree.by_id[node_id]
    if node.split is not None:
        raise InputError("Only a leaf predicts a class. Prune this node first.")
    if label is None:
        return reshaped(tree, [with_own_label(tree, node)])
    if not 0 <= label < len(tree.classes):
        raise InputError("Choose one of the tree's classes.")
    return reshaped(tree, [replace(node, label=label, label_fixed=True)])


def set_outcome(tree: Tree, outcome: str | None) -> Tree:
    """Look for this class, or with None name the class. No node changes."""
    before = tree.class_target.outcome
    if outcome is not None:
        refuse_unknown_class(outcome, tree.classes)
    changed = replace(tree, settings=tree.settings.looking_for(outcome))
    # Only `auto` grows by the aim, and to it either of two classes is the same question.
    is_same_question = outcome == before or (outcome and before and len(tree.classes) == 2)
    return changed if is_same_question or tree.settings.method != "auto" else reshaped(changed, [])


def set_amounts(tree: Tree, sample: Sample, settings: Settings) -> Tree:
    """Total and average other columns. `settings` name them, and `sample` was made with those."""
    units = {name: Unit.of(sample.table[name]) for name in sample.amounts}
    return recounted(replace(tree, settings=settings, units=units), sample)


def set_lock(tree: Tree, node_id: int, locked: bool, scope: LockScope = "subtree") -> Tree:
    """A locked split stays as it is and a locked leaf stays a leaf, whatever is grown or pruned."""
    nodes = tree.subtree(node_id) if scope == "subtree" else [tree.by_id[node_id]]
    return with_nodes(tree, [replace(node, locked=locked) for node in nodes])


def tidy_words(name: str, note: str) -> tuple[str, str]:
    return " ".join(name.split()), note.replace("\r\n", "\n").strip()


def describe(tree: Tree, node_id: int, name: str, note: str) -> Tree:
    name, note = tidy_words(name, note)
    if len(name) > MAX_NAME:
        raise InputError("A name has at most %(limit)s characters.", limit=MAX_NAME)
    if len(note) > MAX_NOTE:
        raise InputError("A note has at most %(limit)s characters.", limit=MAX_NOTE)
    return with_nodes(tree, [replace(tree.by_id[node_id], name=name, note=note)])
