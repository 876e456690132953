"""The figures from which one rule's page explains it."""

from typing import Any

from django.utils.translation import gettext as _

from treeweb.engine.rules.amounts import (
    amount_sentence,
    amount_sides,
    amount_text,
    amount_title,
    is_totalled,
)
from treeweb.engine.rules.rule import Rule
from treeweb.engine.rules.summary import size_title
from treeweb.engine.trees.target import Amount, NumberTarget
from treeweb.engine.trees.tree import Tree


def working_of(tree: Tree, rule: Rule) -> dict[str, Any]:
    target = tree.target
    effective = {
        "rows": target.effective_size(rule.train),
        "aside_rows": target.effective_size(rule.aside),
    }
    if isinstance(target, NumberTarget):
        return {"effective": effective, "working": _of_number(target, rule)}
    target, size = tree.class_target, target.size(rule)
    label = rule.label if target.outcome is None else tree.classes.index(target.outcome)
    right = target.hits(rule.train, label)
    return {
        "label": tree.class_captions[label],
        "interval": target.interval(rule.train, label),
        "size": size,
        "size_title": size_title(target),
        "whole_size": target.size(tree.root),
        "right": right,
        "effective": effective | {"right": effective["rows"] * right / (size or 1)},
        "overall": target.hits(tree.root.train, label) / target.size(tree.root),
    }


def _of_number(target: NumberTarget, rule: Rule) -> dict[str, Any]:
    text, median = target.value_text, target.median(rule)
    return {
        "mean": text(target.value(rule)),
        "size": target.size_text(rule),
        "interval": list(map(text, target.interval(rule.train))),
        "median": "–" if median is None else text(median),
        "range": list(map(text, target.usual_range(rule))),
        "spread": target.difference_text(target.spread(rule)),
        "overall": text(target.value(target.whole)),
        "overall_spread": target.difference_text(target.spread(target.whole)),
        "aside_mean": text(target.value(rule.aside)),
        "aside_size": target.size_text(rule.aside),
    }


def amounts_of(tree: Tree, rule: Rule) -> dict[str, Any] | None:
    """A sentence about all of the rule's rows, and a table that parts them."""
    if not tree.settings.amount_columns:
        return None
    root, both = tree.root, (rule.train + rule.aside, tree.root.train + tree.root.aside)
    parts = {_("All rows"): both}
    if root.aside_rows:
        parts[_("Training rows")] = rule.train, root.train
        parts[_("Set-aside rows")] = rule.aside, root.aside
    amounts = {title: tree.target.amounts(*pair) for title, pair in parts.items()}
    table = [
        (
            amount_title(tree, column, of_outcome),
            [(title, *_cells(tree, each[place], of_outcome)) for title, each in amounts.items()],
        )
        for place, column in enumerate(tree.settings.amount_columns)
        for of_outcome in amount_sides(tree)
    ]
    return {"sentence": amount_sentence(tree, *both), "table": table}


def _cells(tree: Tree, amount: Amount, of_outcome: bool) -> tuple[str, float | None, str]:
    total, average, share = amount[4:] if of_outcome else amount[1:4]
    if not is_totalled(tree, amount.column):
        total = share = None
    return amount_text(tree, amount.column, total), share, amount_text(tree, amount.column, average)
