"""From a learned tree and what each action pays for each class, to the best action by rule."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from treeweb.engine.decisions.amounts import class_amounts
from treeweb.engine.decisions.modelling.fields import stored_name
from treeweb.engine.decisions.modelling.formulas import LARGEST, as_name
from treeweb.engine.decisions.modelling.model import (
    MAX_NAME,
    Builder,
    Model,
    NamedValue,
    check_model,
    check_size,
)
from treeweb.engine.decisions.solving.rollback import TIE
from treeweb.engine.errors import InputError
from treeweb.engine.i18n import gettext as _
from treeweb.engine.rules.extraction import rule_of
from treeweb.engine.rules.rule import Rule, RuleSet
from treeweb.engine.rules.wording import Wording, brief
from treeweb.engine.splits.totals import Totals
from treeweb.engine.tables.values import number_text, spelling_key
from treeweb.engine.traversal import depth_first

MAX_ACTIONS = 8


class Action(NamedTuple):
    """`payoffs` has the profit from one case of each of the tree's classes.

    To that come `margins`: by one of the tree's amounts, the profit from each unit of it.
    """

    name: str
    payoffs: Sequence[float]
    margins: Mapping[str, Sequence[float]] = {}


class RuleAction(NamedTuple):
    """`profits` are expected for one case, by action; `best` indexes the actions that tie.

    `part` counts from 1 where `rule` is a piece of the tree's rule of that number.
    """

    rule: Rule
    profits: list[float]
    best: list[int]
    part: int = 0

    @property
    def title(self) -> str:
        template = _("Rule %(number)s, part %(part)s") if self.part else _("Rule %(number)s")
        return template % {"number": self.rule.number, "part": self.part}

    @property
    def profit(self) -> float:
        return self.profits[self.best[0]]


class Profit(NamedTuple):
    """For one case: when acting by rule, and with the best single action for everyone."""

    rows: int
    by_rule: float
    blanket: float


@dataclass(frozen=True)
class ActionPlan:
    """Odds are the real class shares of each rule's training rows, whatever the class weights."""

    rule_set: RuleSet
    actions: Sequence[Action]

    def __post_init__(self) -> None:
        names = {spelling_key(action.name) for action in self.actions} - {""}
        if not 2 <= len(self.actions) <= MAX_ACTIONS or len(names) < len(self.actions):
            raise InputError(
                "Give from 2 to %(limit)s actions, each with a name of its own.", limit=MAX_ACTIONS
            )
        if np.abs(self._payoffs).max() > LARGEST:
            raise InputError("A payoff is too large. The limit is 1e30.")

    @cached_property
    def columns(self) -> list[str]:
        """The amounts that some payoff depends on."""
        return [*dict.fromkeys(column for action in self.actions for column in action.margins)]

    @cached_property
    def _payoffs(self) -> np.ndarray:
        """Of shape (actions, terms, classes). The terms are the case itself, then `columns`."""
        none = [0.0] * len(self.rule_set.tree.classes)
        return np.array(
            [[a.payoffs, *(a.margins.get(c, none) for c in self.columns)] for a in self.actions],
            dtype=float,
        )

    def _terms(self, totals: Totals) -> np.ndarray:
        """What the payoffs multiply, of shape (terms, classes)."""
        tree = self.rule_set.tree
        return np.array([totals.sums, *(class_amounts(tree, totals, c) for c in self.columns)])

    def _choose(self, totals: Totals) -> tuple[list[float], list[int]]:
        terms, size = self._terms(totals), sum(totals.sums) or 1
        profits = np.tensordot(self._payoffs, terms) / size
        noise = TIE * np.tensordot(np.abs(self._payoffs), np.abs(terms)).max() / size
        return profits.tolist(), np.flatnonzero(profits >= profits.max() - noise).tolist()

    @cached_property
    def by_rule(self) -> list[RuleAction]:
        """A rule with no training rows is judged by the odds among all rows."""
        everyone, found = self.rule_set.tree.root.train, []
        for rule in self.rule_set.rules:
            parts = self._parts(rule)
            found += [
                RuleAction(part, *self._choose(part.train if part.rows else everyone), number)
                for number, part in enumerate(parts, len(parts) > 1)
            ]
        return found

    @cached_property
    def _best_throughout(self) -> dict[int, set[int]]:
        """For each node, the actions that are best in every leaf below it."""
        best: dict[int, set[int]] = {}
        for node in reversed(self.rule_set.tree.nodes):
            below = [best[child] for child in node.children]
            best[node.id] = set.intersection(*below) if below else {*self._choose(node.train)[1]}
        return best

    def _parts(self, rule: Rule) -> list[Rule]:
        """A rule joins leaves of one class, yet 40% leavers may be worth a call and 5% not."""
        tree, best = self.rule_set.tree, self._best_throughout
        if set(range(len(self.actions))).intersection(*(best[node] for node in rule.nodes)):
            return [rule]
        ids = (
            each
            for top in rule.nodes
            for each in depth_first(top, lambda id: () if best[id] else tree.by_id[id].children)
        )
        return [
            rule_of([tree.by_id[i]], rule.number, tree.path(i), rule.label) for i in ids if best[i]
        ]

    @cached_property
    def blanket(self) -> int:
        """The best action if everyone must get the same."""
        return self._choose(self.rule_set.tree.root.train)[1][0]

    def profit(self, set_aside: bool = False) -> Profit:
        """Actions are always chosen on the training rows, so set-aside rows are a fair test."""
        rows, size, by_rule, blanket = 0, 0.0, 0.0, 0.0
        for rule, _profits, best, _part in self.by_rule:
            totals = rule.aside if set_aside else rule.train
            if totals.rows:
                profits = np.tensordot(self._payoffs, self._terms(totals)).tolist()
                rows, size = rows + totals.rows, size + sum(totals.sums)
                by_rule += profits[best[0]]
                blanket += profits[self.blanket]
        return Profit(rows, by_rule / (size or 1), blanket / (size or 1))

    def model(self) -> Model:
        """Acting by rule set against each action for everyone, with the payoffs as named values."""
        tree, rules = self.rule_set.tree, [found for found in self.by_rule if found.rule.rows]
        check_size(
            (len(rules) + 1) * (1 + len(self.actions) * (1 + len(tree.classes))) + 1,
            self._payoffs.size,
        )
        names, wording = self._value_names(), Wording(tree)
        built = Builder(_("How to act?"))

        def add_action(parent: int, label: str, action: int, totals: Totals) -> None:
            node = built.add(parent, "chance", label, name=_short(tree.target.caption))
            sizes, *amounts = self._terms(totals).tolist()
            for index, (name, size) in enumerate(zip(tree.class_captions, sizes, strict=True)):
                payoff, *margins = (term[index] for term in names[action])
                for margin, amount in zip(margins, amounts, strict=True):
                    if margin and size:
                        payoff += f" + {margin} * {_figure(amount[index] / size)}"
                share = _fraction(size, sum(sizes))
                built.add(node, "end", _short(name), probability=share, payoff=payoff)

        # Under the target's name, the rule would be taken for the same event.
        event = _("Rule") + " №" * (spelling_key(tree.target.caption) == spelling_key(_("Rule")))
        which = built.add(0, "chance", _("Act by rule"), name=event)
        for found in rules:
            rule = found.rule
            share = _fraction(sum(rule.sums), sum(tree.root.sums))
            note = _short(wording.premise(rule.conditions))
            choice = built.add(which, "decision", found.title, probability=share, note=note)
            for index, action in enumerate(self.actions):
                add_action(choice, _short(action.name), index, rule.train)
        for index, action in enumerate(self.actions):
            label = _("Always: %(action)s") % {"action": action.name}
            add_action(0, _short(label), index, tree.root.train)
        values = (
            NamedValue(name, number_text(float(payoff)))
            for name, payoff in zip(np.ravel(names).tolist(), self._payoffs.flat, strict=True)
            if name
        )
        return check_model(Model(values=tuple(values), nodes=tuple(built.nodes)))

    def _value_names(self) -> list[list[list[str]]]:
        """In the shape of the payoffs. A margin of 0 has none."""
        taken: set[str] = set()

        def name(action: str, label: str, column: str = "") -> str:
            template = _("Payoff of %(action)s if %(label)s")
            if column:
                template = _("Margin of %(action)s on %(column)s if %(label)s")
            words = {"action": action, "label": label, "column": column}
            text = as_name(
                template % {key: _short(word, 40 if column else 60) for key, word in words.items()}
            )
            if spelling_key(text) in taken:
                text = f"{text} [{len(taken)}]"
            taken.add(spelling_key(text))
            return text

        classes = self.rule_set.tree.classes
        return [
            [
                [
                    name(action.name, label, column) if payoff or not column else ""
                    for label, payoff in zip(classes, payoffs, strict=True)
                ]
                for column, payoffs in zip(("", *self.columns), terms, strict=True)
            ]
            for action, terms in zip(self.actions, self._payoffs, strict=True)
        ]


def _figure(value: float) -> str:
    """Without the last digits, which sums of floats leave to chance."""
    return number_text(float(f"{value:.13g}"))


def _fraction(part: float, whole: float) -> str:
    return f"{_figure(part)}/{_figure(whole)}"


def _short(text: str, limit: int = MAX_NAME) -> str:
    return brief(stored_name(text, 3 * len(text)), limit)
