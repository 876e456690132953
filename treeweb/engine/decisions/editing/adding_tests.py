"""Adding a test of an uncertain event to a model, with the odds after it by Bayes' rule.

Every number becomes a named value and every derived probability a formula, so the model stays
consistent when one of them is changed.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count

from msgspec.structs import replace

from treeweb.engine.decisions.editing.values import add_values
from treeweb.engine.decisions.information.events import Event, find_events, rounded
from treeweb.engine.decisions.modelling.fields import stored_name
from treeweb.engine.decisions.modelling.figures import SUM_TOLERANCE, Figures
from treeweb.engine.decisions.modelling.formulas import as_name, calculate, is_name, names_in
from treeweb.engine.decisions.modelling.model import (
    MAX_FORMULA,
    REST,
    Model,
    NamedValue,
    Node,
    check_size,
)
from treeweb.engine.decisions.modelling.naming import branch_name, chance
from treeweb.engine.errors import InputError
from treeweb.engine.i18n import gettext as _
from treeweb.engine.rules.wording import brief
from treeweb.engine.tables.values import spelling_key

MAX_OUTCOMES = 12
MAX_RESULTS = 8
_NAME_PART = 20


@dataclass(frozen=True)
class Trial:
    """A test as the user describes it, in stored text.

    `rates[i][j]` is how often result j appears if outcome i is true. One rate of an outcome may be
    blank, and takes the rest.
    """

    name: str
    cost: str
    results: Sequence[str]
    rates: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Subject:
    """The chance node at `position` as the subject of a test, which joins the last decision
    before it."""

    figures: Figures
    position: int

    def __post_init__(self) -> None:
        if not can_be_tested(self.figures.model, self.position):
            raise InputError(
                "A test needs a chance with 2 to %(limit)s outcomes, and a decision before it.",
                limit=MAX_OUTCOMES,
            )
        if not self.twins or not set(self.options) & set(self.figures.model.path(self.position)):
            raise InputError(
                "This chance cannot be tested: it is never reached, or its probabilities depend "
                "on what happens after the decision before it."
            )

    @cached_property
    def events(self) -> list[Event]:
        return find_events(self.figures)[0]

    @cached_property
    def event(self) -> Event:
        return next((e for e in self.events if self.position in e.branches), Event("", {}, {}))

    @cached_property
    def decision(self) -> int:
        model = self.figures.model
        return [p for p in model.path(self.position) if model.kinds[p] == "decision"][-1]

    @cached_property
    def outcomes(self) -> list[int]:
        return self.figures.model.children[self.position]

    @cached_property
    def twins(self) -> dict[int, list[int]]:
        return _twins(self.event, self.position)

    @cached_property
    def options(self) -> list[int]:
        """Those that are open again after each result: all but other tests of the event."""
        model, others = self.figures.model, self.event.branches.keys() - self.twins.keys()
        return [o for o in model.children[self.decision] if others.isdisjoint(model.subtree(o))]


def _twins(event: Event, position: int) -> dict[int, list[int]]:
    """The event's nodes that have this one's odds, with their branches in this one's order."""
    own = event.branches.get(position, [])
    order = sorted(range(len(own)), key=own.__getitem__)
    return {
        node: [branches[outcome] for outcome in order]
        for node, branches in event.branches.items()
        if rounded(event.chances[node]) == rounded(event.chances[position])
    }


def can_be_tested(model: Model, position: int) -> bool:
    return (
        model.kinds[position] == "chance"
        and 2 <= len(model.children[position]) <= MAX_OUTCOMES
        and any(model.kinds[above] == "decision" for above in model.path(position))
    )


def add_test(subject: Subject, trial: Trial) -> Model:
    """The test is the decision's last option, and has the id `next_id(model)`."""
    _check(subject, trial)
    return _Builder(subject, trial).build()


def _check(subject: Subject, trial: Trial) -> None:
    figures = subject.figures
    if not trial.name:
        raise InputError("Give the test a name.")
    names = {*map(spelling_key, trial.results)} - {""}
    if not 2 <= len(names) == len(trial.results) <= MAX_RESULTS:
        raise InputError(
            "Give from 2 to %(limit)s results, each with a name of its own.", limit=MAX_RESULTS
        )
    if calculate(trial.cost or "0", figures.values) < 0:
        raise InputError("Enter the cost without a minus sign.")
    rates = [
        _shares(figures, branch_name(figures.model, outcome), typed)
        for outcome, typed in zip(subject.outcomes, trial.rates, strict=True)
    ]
    possible = [r for o, r in zip(subject.outcomes, rates, strict=True) if figures.probabilities[o]]
    for result, column in zip(trial.results, zip(*possible, strict=True), strict=True):
        if max(column) < SUM_TOLERANCE:
            raise InputError("“%(result)s” never appears. Leave it out.", result=result)
    if len(set(map(rounded, possible))) == 1:
        raise InputError("Each result is as likely whatever is true, so this test tells nothing.")


def _shares(figures: Figures, outcome: str, typed: Sequence[str]) -> list[float]:
    numbers = [None if text in ("", REST) else calculate(text, figures.values) for text in typed]
    for text, number in zip(typed, numbers, strict=True):
        if number is not None and not 0 <= number <= 1:
            raise InputError(
                "“%(text)s” is not between 0 and 1. For a percentage, add the %% sign.", text=text
            )
    if numbers.count(None) > 1:
        raise InputError("Say how often each result appears if “%(name)s” is true.", name=outcome)
    total = math.fsum(filter(None, numbers))
    if total > 1 + 1e-12 if None in numbers else abs(total - 1) > SUM_TOLERANCE:
        raise InputError(
            "If “%(name)s” is true, the results add up to %(total)s, not 100%%.",
            name=outcome,
            total=chance(total, 6),
        )
    return [1 - total if number is None else number for number in numbers]


class _Builder:
    def __init__(self, subject: Subject, trial: Trial) -> None:
        self.subject, self.trial, self.model = subject, trial, subject.figures.model
        self.nodes, self.values = list(self.model.nodes), list[NamedValue]()
        self.ids = count(max(self.model.positions) + 1)
        self.copied = [p for option in subject.options for p in self.model.subtree(option)]
        self.outcomes = [_part(branch_name(self.model, o)) for o in subject.outcomes]

    def build(self) -> Model:
        subject, trial = self.subject, self.trial
        check_size(len(self.nodes) + 1 + len(trial.results) * (1 + len(self.copied)))
        self._name_events()
        cost = self._cost()
        self._share_odds(subject.twins, subject.position, self.outcomes)
        priors = [self.nodes[outcome].probability for outcome in subject.outcomes]
        rates = [self._rates(*pair) for pair in zip(self.outcomes, trial.rates, strict=True)]
        self._share_numbers()
        decision = self.nodes[subject.decision]
        name = _unused(trial.name, (node.name for node in self.nodes))
        test = Node(next(self.ids), "chance", decision.id, name, payoff=cost, name=name)
        self.nodes.append(test)
        for result, column in zip(trial.results, zip(*rates, strict=True), strict=True):
            terms = [f"{rate} * {prior}" for rate, prior in zip(column, priors, strict=True)]
            total = self._value(_("P %(name)s") % {"name": _part(result)}, " + ".join(terms))
            again = Node(next(self.ids), "decision", test.id, result, total, name=decision.name)
            self.nodes.append(again)
            self._copy_options(again.id, [f"{term} / {total}" for term in terms])
        return add_values(replace(self.model, nodes=tuple(self.nodes)), self.values)

    def _name_events(self) -> None:
        """Only its name makes sure that a copy is the same event as its original."""
        copied = set(self.copied)
        for event in self.subject.events:
            first = self.nodes[event.first]
            if not first.name and not copied.isdisjoint(event.branches):
                wanted = brief(event.name or branch_name(self.model, event.first), 100)
                name = _unused(wanted, (node.name for node in self.nodes))
                for position in event.branches:
                    self.nodes[position] = replace(self.nodes[position], name=name)

    def _value(self, name: str, text: str) -> str:
        """The name of a value that holds the text: a new one, unless the text is just a name."""
        if is_name(text):
            return text
        check_size(len(self.nodes), len(self.model.values) + len(self.values) + 1)
        name = _unused(as_name(name), (named.name for named in (*self.model.values, *self.values)))
        self.values.append(NamedValue(name, stored_name(text, MAX_FORMULA)))
        return name

    def _shares(self, names: list[str], typed: Sequence[str]) -> list[str]:
        """Values that add up to 1 however they are varied, since one takes the rest."""
        blank = [i for i, text in enumerate(typed) if text in ("", REST)]
        plain = [i for i, text in enumerate(typed) if not names_in(text)]
        rest = next(iter(blank or plain[::-1]), None)
        shares = {i: self._value(names[i], text) for i, text in enumerate(typed) if i != rest}
        if rest is not None:
            shares[rest] = self._value(names[rest], " - ".join(["1", *shares.values()]))
        return [shares[i] for i in range(len(typed))]

    def _cost(self) -> str:
        name = _("Cost of %(branch)s") % {"branch": _part(self.trial.name)}
        return "-" * (self.model.goal == "gain") + self._value(name, self.trial.cost or "0")

    def _share_odds(self, twins: dict[int, list[int]], position: int, titles: list[str]) -> None:
        names = [_("P %(name)s") % {"name": title} for title in titles]
        shares = self._shares(names, [self.nodes[o].probability for o in twins[position]])
        for branches in twins.values():
            for branch, share in zip(branches, shares, strict=True):
                self.nodes[branch] = replace(self.nodes[branch], probability=share)

    def _share_numbers(self) -> None:
        """Name the other numbers that are copied, so that each is still changed in one place."""
        subject, model = self.subject, self.model
        event_at = {position: event for event in subject.events for position in event.branches}
        done = set(subject.twins)
        template = _("Cost of %(branch)s") if model.goal == "cost" else _("Payoff of %(branch)s")
        for position in self.copied:
            if position in event_at and position not in done:
                twins = _twins(event_at[position], position)
                self._share_odds(twins, position, [self._title(o) for o in twins[position]])
                done |= twins.keys()
            if (node := self.nodes[position]).payoff and not names_in(node.payoff):
                payoff = self._value(template % {"branch": self._title(position)}, node.payoff)
                self.nodes[position] = replace(node, payoff=payoff)

    def _title(self, position: int) -> str:
        parent = self.model.parents[position]
        steps = [position] if parent == self.subject.decision else [parent, position]
        return " › ".join(_part(branch_name(self.model, step)) for step in steps)

    def _rates(self, outcome: str, typed: Sequence[str]) -> list[str]:
        template = _("P %(result)s if %(outcome)s")
        names = [template % {"result": _part(r), "outcome": outcome} for r in self.trial.results]
        return self._shares(names, typed)

    def _copy_options(self, parent: int, posteriors: list[str]) -> None:
        changed = {
            branch: stored_name(posterior, MAX_FORMULA)
            for branches in self.subject.twins.values()
            for branch, posterior in zip(branches, posteriors, strict=True)
        }
        ids = {self.subject.decision: parent}
        for position in self.copied:
            node, ids[position] = self.nodes[position], next(self.ids)
            self.nodes.append(
                replace(
                    node,
                    id=ids[position],
                    parent=ids[self.model.parents[position]],
                    probability=changed.get(position, node.probability),
                )
            )


def _part(name: str) -> str:
    return brief(name, _NAME_PART)


def _unused(name: str, taken: Iterable[str]) -> str:
    keys = set(map(spelling_key, taken))
    numbered = (f"{name} {number}" if number > 1 else name for number in count(1))
    return next(candidate for candidate in numbered if spelling_key(candidate) not in keys)
