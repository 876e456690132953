"""The calculation behind a split, set out as a textbook does, for the studio and for PDF."""

from treeweb.engine.exports.working.choice import choice_step, cut_step
from treeweb.engine.exports.working.impurity import gain_steps, node_step
from treeweb.engine.exports.working.parts import Formula, Step, Table, Words
from treeweb.engine.exports.working.significance import significance_steps
from treeweb.engine.trees.editing.scores import Order, ScoredSplit
from treeweb.engine.trees.tree import Tree

__all__ = [
    "Formula",
    "Step",
    "Table",
    "Words",
    "choice_step",
    "cut_step",
    "node_step",
    "split_steps",
]


def split_steps(tree: Tree, scored: ScoredSplit, order: Order) -> list[Step]:
    """They follow `node_step`. A grouping shows its merges and its test under any order."""
    tested = significance_steps(tree, scored) if scored.grouping or order == "test" else []
    return tested if order == "test" else tested + gain_steps(tree, scored, order)
