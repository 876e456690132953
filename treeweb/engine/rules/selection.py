"""Searching, filtering and sorting rules."""

from collections.abc import Callable
from typing import Literal

import msgspec

from treeweb.engine.profiling.headers import has_words
from treeweb.engine.rules.rule import Rule, RuleSet
from treeweb.engine.rules.wording import Wording

SortKey = Literal[
    "number", "label", "conditions", "rows", "confidence", "lower_bound", "lift",
    "aside_rows", "aside_confidence", "aside_lower_bound", "aside_lift",
]  # fmt: skip


class Selection(msgspec.Struct, frozen=True, omit_defaults=True):
    """Every word of `search` must occur in a rule's sentence or name, with or without accents."""

    search: str = ""
    label: str | None = None
    column: str | None = None
    min_rows: float = 0
    min_confidence: float = 0.0
    sort: SortKey = "number"
    descending: bool = False


def select_rules(rule_set: RuleSet, selection: Selection) -> RuleSet:
    if selection == Selection():
        return rule_set.showing(rule_set.rules)
    rules = [
        rule
        for rule in rule_set.rules
        if selection.label in (None, rule_set.tree.classes[rule.label])
        and (selection.column is None or any(c.column == selection.column for c in rule.conditions))
        and rule.rows >= selection.min_rows
        and rule.confidence >= selection.min_confidence
    ]
    if selection.search.strip():
        rules = _search(rule_set, rules, selection.search)
    rules.sort(key=_sort_key(rule_set, selection.sort), reverse=selection.descending)
    return rule_set.showing(tuple(rules))


def _search(rule_set: RuleSet, rules: list[Rule], search: str) -> list[Rule]:
    wording = Wording(rule_set.tree)
    texts = (f"{rule.name} {rule_set.sentence(rule, wording)}" for rule in rules)
    return [rule for rule, text in zip(rules, texts, strict=True) if has_words(text, search)]


def _sort_key(rule_set: RuleSet, sort: SortKey) -> Callable[[Rule], float]:
    if sort == "conditions":
        return lambda rule: len(rule.conditions)
    if sort in ("number", "label"):
        return lambda rule: getattr(rule, sort)
    figures = rule_set.aside_figures if sort.startswith("aside_") else rule_set.figures
    return lambda rule: getattr(figures(rule), sort.removeprefix("aside_")) or 0
