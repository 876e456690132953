"""The columns that every node totals or averages: their figures, and the form that chooses them."""

from typing import Any

from django.http import QueryDict
from msgspec import UNSET
from msgspec.structs import replace

from apps.trees.models import StoredTree
from apps.trees.samples import sample_of
from treeweb.engine.errors import InputError
from treeweb.engine.rules.amounts import (
    amount_sentence,
    amount_text,
    amount_title,
    is_totalled,
)
from treeweb.engine.splits.sample import Sample
from treeweb.engine.trees.editing.edits import set_amounts
from treeweb.engine.trees.tree import Node, Tree

MOST_AMOUNTS = 10


def amount_figures(tree: Tree, node: Node) -> dict[str, Any]:
    """Each line has a title, a total, its share of the whole, and an average."""
    lines = []
    for amount in tree.target.amounts(node):
        figures: list[tuple[float | None, ...]] = [(amount.total, amount.share, amount.average)]
        if tree.target.sought is not None:
            figures.append((amount.outcome_total, amount.outcome_share, amount.outcome_average))
        for of_outcome, (total, share, average) in enumerate(figures):
            if not is_totalled(tree, amount.column):
                total = share = None
            title = amount_title(tree, amount.column, bool(of_outcome))
            texts = (amount_text(tree, amount.column, each) for each in (total, average))
            lines.append((title, *texts, share))
    sentence = "" if node is tree.root else amount_sentence(tree, node.train)
    return {"amount_lines": lines, "amount_sentence": sentence}


def offered_columns(tree: Tree, sample: Sample) -> list[str]:
    weights = tree.settings.weight, tree.settings.sampling_weight
    return [c.name for c in sample.table.columns if c.kind == "number" and c.name not in weights]


def amounts_form(tree: Tree, sample: Sample, posted: QueryDict | None) -> dict[str, Any]:
    return {
        "offered": offered_columns(tree, sample),
        "totalled": posted.getlist("amounts") if posted else tree.settings.amounts or (),
        "averaged": posted.getlist("averages") if posted else tree.settings.averages or (),
    }


def with_amounts(stored: StoredTree, sample: Sample, data: QueryDict) -> Tree:
    tree, offered = stored.tree, offered_columns(stored.tree, sample)
    totals, averages = (
        tuple(name for name in offered if name in data.getlist(field))
        for field in ("amounts", "averages")
    )
    settings = replace(tree.settings, amounts=totals or UNSET, averages=averages or UNSET)
    if len(settings.amount_columns) > MOST_AMOUNTS:
        raise InputError("Choose at most %(limit)s columns.", limit=MOST_AMOUNTS)
    assert stored.dataset_version is not None
    return set_amounts(tree, sample_of(stored.dataset_version, settings), settings)
