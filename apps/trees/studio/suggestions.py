"""Every column's best split at a node, and splits worded for the page."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Self
from weakref import ref

import numpy as np

from treeweb.engine.errors import InputError
from treeweb.engine.rules.wording import branch_text
from treeweb.engine.splits.measures import Measures, measure
from treeweb.engine.splits.sample import Sample
from treeweb.engine.splits.search import Style
from treeweb.engine.splits.split import Split
from treeweb.engine.tables.conditions import Condition
from treeweb.engine.trees.editing.structure import rows_on_path
from treeweb.engine.trees.editing.suggesting import Order, Suggestion, in_order, suggest_splits
from treeweb.engine.trees.tree import Node, Tree

VALUES_NAMED = 4
BRANCHES_IN_BRIEF = 4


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


@dataclass(frozen=True)
class Branch:
    """Some rows in brief: `share` of them have the class `featured`."""

    text: str
    counts: list[int]
    featured: str
    share: float

    @classmethod
    def of(cls, tree: Tree, text: str, counts: list[int]) -> Self:
        return cls(text, counts, *tree.target.featured(counts))

    @property
    def rows(self) -> int:
        return sum(self.counts)


@dataclass(frozen=True)
class Preview:
    """A split as the page shows it. `listed` are the indexes of `branches`; `more` are left out."""

    split: Split
    measures: Measures
    listed: Sequence[int]
    branches: list[Branch]
    more: int
    doubt: str

    @property
    def column(self) -> str:
        return self.split.column

    @classmethod
    def of(cls, tree: Tree, split: Split, counts: np.ndarray, first: int | None = None) -> Self:
        """Lists that many `first` branches, or else the largest few."""
        column, limit = tree.column_by_name[split.column], first or BRANCHES_IN_BRIEF
        shown = len(counts) if len(counts) <= limit + 1 else limit
        largest = np.argsort(-counts.sum(axis=1), kind="stable")[:shown]
        listed = range(shown) if first else sorted(largest.tolist())
        branches = [
            Branch.of(tree, branch_text(split, branch, column, VALUES_NAMED), own)
            for branch, own in zip(listed, counts[listed].tolist(), strict=True)
        ]
        doubt = str(tree.doubts.get(split.column, ""))
        return cls(split, measure(counts), listed, branches, len(counts) - shown, doubt)


def branch_counts(tree: Tree, node: Node) -> np.ndarray:
    """Those of the node's own split, which need no rows."""
    return np.array([tree.by_id[child].sums for child in node.children])
