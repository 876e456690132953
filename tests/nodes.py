"""Nodes written out from their class counts, and plain ways to recount them."""

import numpy as np

from treeweb.engine.splits.totals import Totals
from treeweb.engine.trees.training import recounted
from treeweb.engine.trees.tree import Node


def totals(counts):
    return Totals(sum(counts), tuple(counts))


def make_node(id, counts, label, split=None, children=(), aside=()):
    return Node(id, split, children, sums=(), label=label).with_totals(
        totals(counts), totals(aside)
    )


def with_counts(tree, sample):
    """The tree with every node's rows counted afresh, by sending them down its splits."""
    return recounted(tree, sample)


def matching_rows(table, conditions):
    """For each row of the table, whether it passes every condition."""
    passes = np.ones(len(table), dtype=bool)
    for condition in conditions:
        passes &= condition.matches(table[condition.column])
    return passes
