"""Nodes written out from their class counts, and plain ways to recount them."""

import numpy as np
from msgspec.structs import replace

from treeweb.engine.trees.prediction import node_counts
from treeweb.engine.trees.totals import Totals
from treeweb.engine.trees.tree import Node


def totals(counts):
    return Totals(sum(counts), tuple(counts))


def make_node(id, counts, label, split=None, children=(), aside=()):
    return Node(id, split, children, sums=(), label=label).with_totals(
        totals(counts), totals(aside)
    )


def with_counts(tree, sample):
    """The tree with every node's rows counted afresh, by sending them down its splits."""
    train = node_counts(tree, sample, sample.train_rows).tolist()
    aside = node_counts(tree, sample, sample.aside_rows).tolist()
    nodes = (
        node.with_totals(totals(own), totals(kept if len(sample.aside_rows) else ()))
        for node, own, kept in zip(tree.nodes, train, aside, strict=True)
    )
    return replace(tree, nodes=tuple(nodes))


def matching_rows(table, conditions):
    """For each row of the table, whether it passes every condition."""
    passes = np.ones(len(table), dtype=bool)
    for condition in conditions:
        passes &= condition.matches(table[condition.column])
    return passes
