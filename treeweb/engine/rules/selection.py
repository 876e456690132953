"""Searching, filtering and sorting rules."""

import re
from collections.abc import Callable
from functools import cache, partial
from typing import Literal

import msgspec

from treeweb.engine.profiling.headers import has_words
from treeweb.engine.rules.rule import Rule, RuleSet
from treeweb.engine.rules.wording import Wording, shown_value
from treeweb.engine.tables.conditions import Condition
from treeweb.engine.trees.tree import Tree

SortKey = Literal[
    "number", "label", "conditions", "rows", "confidence", "lower_bound", "lift",
    "aside_rows", "aside_confidence", "aside_lower_bound", "aside_lift",
]  # fmt: skip

_SIGN = re.compile(r"([<>!=]=|=[<>]|<>|[<>=≤≥≠]) *")
# Not "≠", which the search would take for "=" with an accent.
_SIGNS = {">=": "≥", "=>": "≥", "<=": "≤", "=<": "≤", "==": "=", "!=": "¬", "<>": "¬", "≠": "¬"}
_COMPARISON = re.compile(r"[<>=≤≥¬]\S*")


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
        if selection.label in (None, rule_set.tree.target.prediction(rule))
        and (selection.column is None or any(c.column == selection.column for c in rule.conditions))
        and rule.rows >= selection.min_rows
        and rule_set.tree.target.confidence(rule) >= selection.min_confidence
    ]
    if selection.search.strip():
        rules = _search(rule_set, rules, selection.search)
    rules.sort(key=_sort_key(rule_set, selection.sort), reverse=selection.descending)
    return rule_set.showing(tuple(rules))


def _search(rule_set: RuleSet, rules: list[Rule], search: str) -> list[Rule]:
    wording, search = Wording(rule_set.tree), _plain_signs(search)
    comparisons, words = " ".join(_COMPARISON.findall(search)), _COMPARISON.sub("", search)
    in_signs = cache(partial(_in_signs, rule_set.tree))

    def is_found(rule: Rule) -> bool:
        text = f"{rule.name} {rule_set.sentence(rule, wording)}"
        if not has_words(text, words):
            return False
        spelled_out = " ".join([text, *map(in_signs, rule.conditions)])
        return has_words(_plain_signs(spelled_out), comparisons)

    return list(filter(is_found, rules))


def _in_signs(tree: Tree, test: Condition) -> str:
    """So that "age >= 30" finds "30 ≤ age < 50", and "town = Huế" finds "town is Huế"."""
    column = tree.column_by_name[test.column]
    terms = [] if test.low is None else [f">= {shown_value(column.kind, test.low)}"]
    for value in column.labels or test.values or test.excluded:
        terms.append(f"{'=' if test.accepts(value) else '!='} {shown_value(column.kind, value)}")
    return " ".join(terms)


def _plain_signs(text: str) -> str:
    """Each comparison as one character, which makes one word with its value: "age ≥30"."""
    return _SIGN.sub(lambda found: " " + _SIGNS.get(found[1], found[1]), text)


def _sort_key(rule_set: RuleSet, sort: SortKey) -> Callable[[Rule], float]:
    if sort == "conditions":
        return lambda rule: len(rule.conditions)
    if sort in ("number", "label"):
        return lambda rule: getattr(rule, sort)
    figures = rule_set.aside_figures if sort.startswith("aside_") else rule_set.figures
    return lambda rule: getattr(figures(rule), sort.removeprefix("aside_")) or 0
