"""Every column's best split at a node, and splits worded for the page."""

from dataclasses import dataclass
from functools import lru_cache
from weakref import ref

import numpy as np

from treeweb.engine.errors import InputError
from treeweb.engine.rules.wording import branch_text
from treeweb.engine.splits.measures import Measures, measure
from treeweb.engine.splits.sample import Sample
from treeweb.engine.splits.search import Candidate, Style, rank_splits
from treeweb.engine.splits.split import Split
from treeweb.engine.tables.conditions import Condition, matching_rows
from treeweb.engine.trees.tree import Node, Tree

VALUES_NAMED = 4
BRANCHES_IN_BRIEF = 4


@lru_cache(maxsize=64)
def _ranked(held: ref[Sample], path: tuple[Condition, ...], style: Style) -> list[Candidate]:
    # The reference is weak so that this cache keeps no table alive.
    sample = held()
    assert sample is not None
    rows = sample.train_rows
    return rank_splits(
        sample, rows[matching_rows(sample.table, path)[rows]] if path else rows, style
    )


def ranked_splits(tree: Tree, sample: Sample, node: Node, style: Style) -> list[Candidate]:
    """Found on training rows alone, and remembered: taking a suggestion searches nothing."""
    return _ranked(ref(sample), tree.path(node.id), style)


def suggestion_for(tree: Tree, sample: Sample, node: Node, style: Style, column: str) -> Candidate:
    for candidate in ranked_splits(tree, sample, node, style):
        if candidate.split.column == column:
            return candidate
    raise InputError(
        "All rows here have the same “%(name)s”, so it cannot split them.", name=column
    )


@dataclass(frozen=True)
class Branch:
    """`featured` is the class whose share is written beside the branch."""

    text: str
    counts: list[int]
    featured: int

    @property
    def rows(self) -> int:
        return sum(self.counts)

    @property
    def share(self) -> float:
        return self.counts[self.featured] / max(self.rows, 1)


def _featured(tree: Tree, counts: list[int]) -> int:
    """Of two classes the rarer in the whole tree, so that rates compare; else the commonest."""
    if len(counts) == 2:
        return int(tree.root.counts[1] <= tree.root.counts[0])
    return counts.index(max(counts))


@dataclass(frozen=True)
class Preview:
    """A split as the page shows it. `more` counts the branches that are not listed."""

    split: Split
    measures: Measures
    branches: list[Branch]
    more: int
    doubt: str

    @property
    def column(self) -> str:
        return self.split.column

    @classmethod
    def of(
        cls, tree: Tree, split: Split, counts: np.ndarray, limit: int = BRANCHES_IN_BRIEF
    ) -> "Preview":
        column = tree.column_by_name[split.column]
        shown = len(counts) if len(counts) <= limit + 1 else limit
        branches = [
            Branch(branch_text(split, branch, column, VALUES_NAMED), own, _featured(tree, own))
            for branch, own in enumerate(counts[:shown].tolist())
        ]
        doubt = str(tree.doubts.get(split.column, ""))
        return cls(split, measure(counts), branches, len(counts) - shown, doubt)


def branch_counts(tree: Tree, node: Node) -> np.ndarray:
    """Those of the node's own split, which need no rows."""
    return np.array([tree.by_id[child].counts for child in node.children])
