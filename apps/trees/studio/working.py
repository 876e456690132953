"""A split's gain worked out with the node's own numbers, as a textbook sets it out."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from apps.trees.studio.previews import Preview
from treeweb.engine.i18n import format_number
from treeweb.engine.splits.measures import entropy, gini
from treeweb.engine.splits.split import Split
from treeweb.engine.splits.totals import Totals
from treeweb.engine.trees.tree import Node, Tree

BRANCHES_WORKED = 30
TERMS_WRITTEN = 30
CLASSES_NAMED = 4
DECIMALS = 4


def _fraction(part: float, whole: float) -> str:
    return f"{format_number(part)}/{format_number(whole)}"


def _abridged(terms: list[str], sign: str) -> list[str]:
    return terms if len(terms) <= TERMS_WRITTEN else [*terms[:TERMS_WRITTEN], f"{sign} …"]


def entropy_terms(counts: Sequence[float]) -> list[str]:
    fractions = [_fraction(count, sum(counts)) for count in counts if count]
    return _abridged([f"− {f} × log₂({f})" for f in fractions], "−") or ["0"]


def _added(terms: list[str]) -> list[str]:
    return _abridged([terms[0], *(f"+ {term}" for term in terms[1:])], "+")


def _classes(tree: Tree, counts: Sequence[int]) -> list[tuple[int, str, int]]:
    """The index, name and rows of the classes present, if they are few enough for one line."""
    present = [(index, tree.classes[index], rows) for index, rows in enumerate(counts) if rows]
    return present if len(present) <= CLASSES_NAMED else []


def working_context(
    tree: Tree, node: Node, split: Split | None, totals: Sequence[Totals]
) -> dict[str, Any]:
    """Without a split there is only the node's own entropy to work out."""
    context: dict[str, Any] = {
        "node_terms": entropy_terms(node.sums),
        "node_entropy": float(entropy(node.sums)),
    }
    if split is None:
        return context
    preview = Preview.of(tree, split, totals, BRANCHES_WORKED)
    counts = np.array([each.sums for each in totals])
    sizes, entropies = counts.sum(axis=1).tolist(), entropy(counts).tolist()
    weighted = [
        f"{_fraction(size, node.rows)} × {format_number(value, DECIMALS)}"
        for size, value in zip(sizes, entropies, strict=True)
    ]
    return context | {
        "worked": preview,
        "worked_branches": [
            (branch, _classes(tree, branch.totals.sums), entropy_terms(branch.totals.sums), value)
            for branch, value in zip(preview.branches, entropies, strict=False)
        ],
        "expected_terms": _added(weighted),
        "gini_before": float(gini(node.sums)),
        "gini_after": float(gini(node.sums)) - preview.measures.gini_gain,
        "size_terms": entropy_terms(sizes),
    }
