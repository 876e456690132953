"""A rule, its figures, and the set of rules that is shown or exported."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from treeweb.engine.rules.wording import Wording
from treeweb.engine.tables.conditions import Condition
from treeweb.engine.trees.target import Figures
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
        return Gains(self.tree) if self.tree.target.ranks else None

    def standing(self, rule: Rule) -> Standing | None:
        return self.gains.by_leaf[rule.nodes[0]] if self.gains else None

    @cached_property
    def in_order(self) -> tuple[Rule, ...]:
        """As they are read: highest rate or mean first, and otherwise by number."""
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
        return sum(map(self.tree.target.share, self.shown)) if self.is_partial else 1.0

    def showing(self, rules: tuple[Rule, ...]) -> RuleSet:
        return replace(self, chosen=rules)

    @cached_property
    def condition_count(self) -> int:
        return sum(len(rule.conditions) for rule in self.rules)

    @cached_property
    def accuracy(self) -> float:
        """On the training rows."""
        target = self.tree.class_target
        return sum(target.hits(r.train, r.label) for r in self.rules) / target.size(self.tree.root)

    @property
    def has_aside(self) -> bool:
        return self.tree.root.aside_rows > 0

    @cached_property
    def aside_accuracy(self) -> float | None:
        if not self.has_aside:
            return None
        target = self.tree.class_target
        right = sum(target.hits(rule.aside, rule.label) for rule in self.rules)
        return right / target.size(self.tree.root.aside)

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
            rule.conditions, self.tree.target.prediction_text(rule), self.follows(rule)
        )
