"""Every column's best split at a node."""

from functools import lru_cache
from weakref import ref

from treeweb.engine.errors import InputError
from treeweb.engine.splits.sample import Sample
from treeweb.engine.splits.search import Style
from treeweb.engine.tables.conditions import Condition
from treeweb.engine.trees.editing.structure import rows_on_path
from treeweb.engine.trees.editing.suggesting import Order, Suggestion, in_order, suggest_splits
from treeweb.engine.trees.tree import Node, Tree


@lru_cache(maxsize=64)
def _ranked(held: ref[Sample], path: tuple[Condition, ...], style: Style) -> list[Suggestion]:
    # The reference is weak so that this cache keeps no table alive.
    sample = held()
    assert sample is not None
    return suggest_splits(sample, rows_on_path(held, path, False), style)


def ranked_splits(
    tree: Tree, sample: Sample, node: Node, style: Style, order: Order = "gain"
) -> list[Suggestion]:
    """Found on training rows alone, and remembered: taking a suggestion searches nothing."""
    return in_order(_ranked(ref(sample), tree.path(node.id), style), order)


def suggestion_for(tree: Tree, sample: Sample, node: Node, style: Style, column: str) -> Suggestion:
    for candidate in ranked_splits(tree, sample, node, style):
        if candidate.split.column == column:
            return candidate
    raise InputError(
        "All rows here have the same “%(name)s”, so it cannot split them.", name=column
    )
