"""A rule, its figures, and the set of rules that is shown or exported."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import msgspec

from treeweb.engine.rules.wording import Wording
from treeweb.engine.tables.conditions import Condition
from treeweb.engine.trees.intervals import wilson_interval
from treeweb.engine.trees.tree import Tree

RuleSetKind = Literal["tree", "short"]


class Rule(msgspec.Struct, frozen=True, gc=False):
    """`counts` and `aside` are the training and set-aside rows that the rule decides, by class.

    `nodes` are the ids of the sibling nodes that a tree's own rule stands for. A shortened rule
    names the nodes of the rule that it was cut from; a list's default has none.
    """

    number: int
    conditions: tuple[Condition, ...]
    label: int
    counts: tuple[int, ...]
    aside: tuple[int, ...] = ()
    nodes: tuple[int, ...] = ()
    name: str = ""

    @property
    def rows(self) -> int:
        return sum(self.counts)

    @property
    def confidence(self) -> float:
        """The share of its training rows that have its class; 0 with no rows."""
        return self.counts[self.label] / max(self.rows, 1)


class Figures(msgspec.Struct, frozen=True, gc=False):
    """How a rule does on some rows. With none of them, it has no confidence and no lift."""

    rows: int
    share: float
    confidence: float | None = None
    lower_bound: float | None = None
    lift: float | None = None


def figures(counts: tuple[int, ...], label: int, whole: tuple[int, ...]) -> Figures:
    """`lower_bound` is the low end of Wilson's 95% interval for the confidence."""
    rows = sum(counts)
    if not rows:
        return Figures(0, 0.0)
    total, confidence = sum(whole), counts[label] / rows
    lower_bound = wilson_interval(counts[label], rows)[0]
    lift = confidence * total / whole[label] if whole[label] else None
    return Figures(rows, rows / total, confidence, lower_bound, lift)


@dataclass(frozen=True, eq=False)
class RuleSet:
    """Every row matches exactly one of a tree's own rules. In a shortened list the first rule
    that matches decides, and the last has no conditions.

    `rules` is always the whole set; `chosen` narrows what is shown or exported.
    """

    tree: Tree
    rules: tuple[Rule, ...]
    kind: RuleSetKind = "tree"
    chosen: tuple[Rule, ...] | None = None

    @property
    def shown(self) -> tuple[Rule, ...]:
        return self.rules if self.chosen is None else self.chosen

    @property
    def is_partial(self) -> bool:
        return len(self.shown) < len(self.rules)

    @property
    def shown_share(self) -> float:
        """The part of the training rows that the shown rules decide."""
        return sum(r.rows for r in self.shown) / self.tree.root.rows if self.is_partial else 1.0

    def showing(self, rules: tuple[Rule, ...]) -> RuleSet:
        return replace(self, chosen=rules)

    @cached_property
    def condition_count(self) -> int:
        return sum(len(rule.conditions) for rule in self.rules)

    @cached_property
    def accuracy(self) -> float:
        """On the training rows."""
        return sum(rule.counts[rule.label] for rule in self.rules) / max(self.tree.root.rows, 1)

    @property
    def has_aside(self) -> bool:
        return any(self.tree.root.aside)

    @cached_property
    def aside_accuracy(self) -> float | None:
        if not self.has_aside:
            return None
        right = sum(rule.aside[rule.label] for rule in self.rules if rule.aside)
        return right / sum(self.tree.root.aside)

    def figures(self, rule: Rule) -> Figures:
        return figures(rule.counts, rule.label, self.tree.root.counts)

    def aside_figures(self, rule: Rule) -> Figures:
        return figures(rule.aside, rule.label, self.tree.root.aside)

    def follows(self, rule: Rule) -> bool:
        return self.kind == "short" and rule.number > 1

    def sentence(self, rule: Rule, wording: Wording | None = None) -> str:
        """Pass one `wording` along when putting many rules into words."""
        wording = wording or Wording(self.tree)
        return wording.sentence(rule.conditions, rule.label, self.follows(rule))
