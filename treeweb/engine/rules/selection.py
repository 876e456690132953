"""Searching, filtering and sorting rules."""

import re
from functools import cache, partial
from typing import Literal

import msgspec

from treeweb.engine.profiling.headers import has_words
from treeweb.engine.rules.amounts import leading_figure
from treeweb.engine.rules.rule import Rule, RuleSet
from treeweb.engine.rules.wording import Wording, shown_value, value_caption
from treeweb.engine.tables.conditions import Condition
from treeweb.engine.trees.tree import Tree

SortKey = Literal[
    "number", "label", "conditions", "rows", "confidence", "lower_bound", "lift",
    "aside_rows", "aside_confidence", "aside_lower_bound", "aside_lift",
    "rate", "aside_rate", "amount", "outcome_amount",
]  # fmt: skip

_SIGN = re.compile(r"([<>!=]=|=[<>]|<>|[<>=≤≥≠]) *")
# Not "≠", which the search would take for "=" with an accent.
_SIGNS = {">=": "≥", "=>": "≥", "<=": "≤", "=<": "≤", "==": "=", "!=": "¬", "<>": "¬", "≠": "¬"}
_COMPARISON = re.compile(r"[<>=≤≥¬]\S*")


class Selection(msgspec.Struct, frozen=True, omit_defaults=True):
    """Every word of `search` must occur in a rule's sentence or name, with or without accents.

    Without `sort`, the rules keep the order of their set. For a number, the rate is the mean.
    `amount` names the column of a sort by amount.
    """

    search: str = ""
    label: str | None = None
    column: str | None = None
    min_rows: float = 0
    min_confidence: float = 0.0
    min_rate: float | None = None
    sort: SortKey | None = None
    amount: str | None = None
    descending: bool = False


def select_rules(rule_set: RuleSet, selection: Selection) -> RuleSet:
    if selection == Selection():
        return rule_set.showing(rule_set.in_order)
    target = rule_set.tree.target
    figure = partial(_figure, rule_set, selection.amount)
    rules = [
        rule
        for rule in rule_set.in_order
        if selection.label in (None, target.prediction(rule))
        and (selection.column is None or any(c.column == selection.column for c in rule.conditions))
        and target.cases(rule.train) >= selection.min_rows
        and (not selection.min_confidence or figure("confidence", rule) >= selection.min_confidence)
        and (selection.min_rate is None or figure("rate", rule) >= selection.min_rate)
    ]
    if selection.search.strip():
        rules = _search(rule_set, rules, selection.search)
    if selection.sort:
        rules.sort(key=partial(figure, selection.sort), reverse=selection.descending)
    return rule_set.showing(tuple(rules))


def _search(rule_set: RuleSet, rules: list[Rule], search: str) -> list[Rule]:
    wording, search = Wording(rule_set.tree), _plain_signs(search)
    comparisons, words = " ".join(_COMPARISON.findall(search)), _COMPARISON.sub("", search)
    in_signs = cache(partial(_in_signs, rule_set.tree))

    def is_found(rule: Rule) -> bool:
        # Every segment's sentence names the outcome, and its figures would pass for values.
        said = (
            wording.premise(rule.conditions) if rule_set.gains else rule_set.sentence(rule, wording)
        )
        text = f"{rule.name} {said}"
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
        terms.append(f"{'=' if test.accepts(value) else '!='} {value_caption(column, value)}")
    return " ".join(terms)


def _plain_signs(text: str) -> str:
    """Each comparison as one character, which makes one word with its value: "age ≥30"."""
    return _SIGN.sub(lambda found: " " + _SIGNS.get(found[1], found[1]), text)


def _figure(rule_set: RuleSet, amount: str | None, key: SortKey, rule: Rule) -> float:
    """0 for a figure that the rule lacks."""
    if key == "conditions":
        return len(rule.conditions)
    if key in ("number", "label"):
        return int(getattr(rule, key))
    target = rule_set.tree.target
    if key in ("amount", "outcome_amount"):
        chosen = (each for each in target.amounts(rule) if each.column == amount)
        return sum(leading_figure(rule_set.tree, each, key != "amount") or 0 for each in chosen)
    if key in ("rows", "aside_rows"):
        return target.size(rule.train if key == "rows" else rule.aside)
    name, is_aside = key.removeprefix("aside_"), key.startswith("aside_")
    figures: object
    if name in ("rate", "lift") and (standing := rule_set.standing(rule)):
        figures = standing.aside if is_aside else standing.train
    else:
        figures = rule_set.aside_figures(rule) if is_aside else rule_set.figures(rule)
    return getattr(figures, name, None) or 0
