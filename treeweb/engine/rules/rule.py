"""A rule, its figures, and the set of rules that is shown or exported."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from treeweb.engine.rules.wording import Wording
from treeweb.engine.tables.conditions import Condition
from treeweb.engine.trees.target import Figures, RateTarget
from treeweb.engine.trees.totals import Segment
from treeweb.engine.trees.tree import Tree
lazy from treeweb.engine.rules.gains import Gains, Standing

RuleSetKind = Literal["tree", "short"]


class Rule(Segment, frozen=True, gc=False):
    """`nodes` are the ids of the sibling nodes that a tree's own rule stands for. A shortened rule
    names the nodes of the rule that it was cut from; a list's default has none."""

    number: int
    conditions: tuple[Condition, ...]
    nodes: tuple[int, ...] = ()
    name: str = ""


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

    @cached_property
    def gains(self) -> Gains | None:
        """None for a tree that names the class."""
        target = self.tree.target
        return Gains(self.tree, target) if isinstance(target, RateTarget) else None

    def standing(self, rule: Rule) -> Standing | None:
        return self.gains.by_leaf[rule.nodes[0]] if self.gains else None

    @cached_property
    def in_order(self) -> tuple[Rule, ...]:
        """As they are read: highest rate first in a tree of rates, and otherwise by number."""
        if not (gains := self.gains):
            return self.rules
        return tuple(sorted(self.rules, key=lambda rule: gains.by_leaf[rule.nodes[0]].place))

    @property
    def shown(self) -> tuple[Rule, ...]:
        return self.in_order if self.chosen is None else self.chosen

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
        return (
            sum(self.tree.target.hits(r.train, r.label) for r in self.rules) / self.tree.root.rows
        )

    @property
    def has_aside(self) -> bool:
        return self.tree.root.aside_rows > 0

    @cached_property
    def aside_accuracy(self) -> float | None:
        if not self.has_aside:
            return None
        right = sum(self.tree.target.hits(rule.aside, rule.label) for rule in self.rules)
        return right / self.tree.root.aside_rows

    def figures(self, rule: Rule) -> Figures:
        return self.tree.target.figures(rule.train, rule.label, self.tree.root.train)

    def aside_figures(self, rule: Rule) -> Figures:
        return self.tree.target.figures(rule.aside, rule.label, self.tree.root.aside)

    def follows(self, rule: Rule) -> bool:
        return self.kind == "short" and rule.number > 1

    def sentence(self, rule: Rule, wording: Wording | None = None) -> str:
        """Pass one `wording` along when putting many rules into words."""
        wording = wording or Wording(self.tree)
        if standing := self.standing(rule):
            return wording.finding(rule.conditions, standing.train.rate, standing.train.lift)
        return wording.sentence(
            rule.conditions, self.tree.target.prediction(rule), self.follows(rule)
        )
