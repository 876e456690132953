"""Acting on a limited number of rows: the segments that fill it, and what they should yield."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from treeweb.engine.decisions.amounts import class_amounts
from treeweb.engine.rules.extraction import tree_rules
from treeweb.engine.rules.rule import Rule, RuleSet
from treeweb.engine.splits.totals import Totals
from treeweb.engine.trees.quality.empty_leaves import nearest_with_rows
from treeweb.engine.trees.quality.intervals import Z_95, wilson_interval
from treeweb.engine.trees.target import NumberTarget
from treeweb.engine.trees.tree import Tree


class Estimate(NamedTuple):
    """`low` and `high` bound a 95% range."""

    expected: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Stake:
    """A column that says what each row is worth if it has the outcome, such as its bill.

    `own` has that for each row to choose from, and NaN for a blank. Without it, the column must be
    one of the tree's amounts. `spread` is its standard deviation over its mean.
    """

    column: str
    own: np.ndarray | None = None
    spread: float = 0.0


class Part(NamedTuple):
    """`taken` of a segment's `rows` are acted on.

    `promised` is its rate or mean in training, and `rate` that on its `evidence`, the held-out
    rows. `worth` is the stake that should be found among the rows taken; without one, the finds.
    """

    rule: Rule
    promised: float
    evidence: Totals
    rate: float
    rows: int
    taken: int
    worth: float

    @property
    def finds(self) -> float:
        return self.taken * self.rate


def has_campaign(tree: Tree) -> bool:
    """Whether the tree ranks rows by something that adds up: an outcome or an amount."""
    return bool(tree.target.outcome or (tree.number and tree.number.is_amount))


@dataclass(frozen=True, eq=False)
class Campaign:
    """The `limit` rows that promise most by their segment's training rate, times any stake.

    Yields come from the set-aside rows, which had no say in that order, or else from the training
    rows. `rule_numbers` has the rule of each row to choose from, and 0 where a row has none.
    Without it, the rows are as many as in the tree's own table, and spread like the tested ones.
    For a number, what is found is its total.
    """

    tree: Tree
    limit: int
    rule_numbers: np.ndarray | None = None
    stake: Stake | None = None

    @cached_property
    def rule_set(self) -> RuleSet:
        return tree_rules(self.tree)

    @cached_property
    def _own_stakes(self) -> np.ndarray | None:
        own = self.stake.own if self.stake else None
        return None if own is None else np.where(np.isnan(own), np.nanmean(own), own)

    def _yield(self, totals: Totals) -> float:
        """What one of these rows yields on average, before any stake of its own."""
        target = self.tree.target
        if self.stake is None or self._own_stakes is not None:
            return target.value(totals)
        found = class_amounts(self.tree, totals, self.stake.column)[target.sought]
        return float(found / target.size(totals))

    def _in_training(self, figure: Callable[[Totals], float]) -> np.ndarray:
        """For each rule, in the order of their numbers."""
        known = (nearest_with_rows(self.tree, rule.nodes[0]) for rule in self.rule_set.rules)
        return np.array([figure(node.train) for node in known])

    @cached_property
    def _promises(self) -> np.ndarray:
        return self._in_training(self._yield)

    @cached_property
    def row_promises(self) -> np.ndarray:
        """What each row to choose from should yield by the training rows; NaN without a rule."""
        promises = np.append(np.nan, self._promises)[self.rule_numbers]
        return promises if self._own_stakes is None else promises * self._own_stakes

    @cached_property
    def listed(self) -> np.ndarray:
        """The rows to act on, best first."""
        assert self.rule_numbers is not None
        if self._own_stakes is not None:
            return best_rows(self.row_promises, self.limit)
        # Segments that promise the same are still taken one after another.
        places = np.argsort(np.argsort(-self._promises, kind="stable"))
        return best_rows(np.append(np.nan, -places)[self.rule_numbers], self.limit)

    @cached_property
    def segments(self) -> list[Part]:
        """All of them, best first."""
        tree, target = self.tree, self.tree.target
        order = np.argsort(-self._promises, kind="stable")
        rules = [self.rule_set.rules[place] for place in order]
        evidence = [rule.aside if tree.root.aside_rows else rule.train for rule in rules]
        if self.rule_numbers is None:
            sizes = np.cumsum(list(map(target.size, evidence)))
            ends = np.round(sizes / sizes[-1] * rows_available(tree)).astype(int)
            rows, taken = (np.diff(each, prepend=0) for each in (ends, ends.clip(max=self.limit)))
            staked = taken
        else:
            chosen = self.rule_numbers[self.listed]
            stakes = None if self._own_stakes is None else self._own_stakes[self.listed]
            rows, taken, staked = (
                np.bincount(numbers, each, len(rules) + 1)[order + 1]
                for numbers, each in ((self.rule_numbers, None), (chosen, None), (chosen, stakes))
            )
        promised = self._in_training(target.value)[order].tolist()
        rates, yields = (_tested(figure, evidence) for figure in (target.value, self._yield))
        figures = (each.tolist() for each in (rates, rows, taken, staked * yields))
        return list(map(Part, rules, promised, evidence, *figures, strict=True))

    @cached_property
    def parts(self) -> list[Part]:
        """The segments that are acted on."""
        return [part for part in self.segments if part.taken]

    @property
    def rows(self) -> int:
        return sum(part.taken for part in self.parts)

    @property
    def available(self) -> int:
        return sum(part.rows for part in self.segments)

    @cached_property
    def finds(self) -> Estimate:
        """The range allows for chance both in the held-out rows and in the rows acted on."""
        if not self.rows:
            return Estimate(0, 0, 0)
        target = self.tree.target
        return self._total(target) if isinstance(target, NumberTarget) else self._count()

    def _count(self, spread: float = 0.0) -> Estimate:
        """With the `spread` of a stake, the range is as wide as that of its total."""
        expected, rows, target = sum(part.finds for part in self.parts), self.rows, self.tree.target
        # Kish's effective size, as each held-out row stands for its segment's part of the list.
        evidence = sum(p.taken**2 / max(target.effective_size(p.evidence), 1) for p in self.parts)
        size = 1 / (evidence / rows**2 + self.tree.design_effect / rows)
        rate = min(expected / rows, 1)
        # A find of uneven worth has the variance p(1 − p) + p·spread², in place of p(1 − p).
        low, high = wilson_interval(rate * size, size)
        extra = Z_95 * spread * math.sqrt(rate / size)
        low, high = rate - math.hypot(rate - low, extra), rate + math.hypot(high - rate, extra)
        return Estimate(expected, max(low, 0) * rows, high * rows)

    def _total(self, target: NumberTarget) -> Estimate:
        expected, variance = sum(part.finds for part in self.parts), 0.0
        for part in self.parts:
            tested = max(target.effective_size(part.evidence), 1)
            of_rows = part.taken**2 / tested + part.taken * self.tree.design_effect
            variance += target.row_variance(part.evidence) * of_rows
        reach = Z_95 * math.sqrt(variance)
        return Estimate(expected, max(expected - reach, 0), expected + reach)

    @cached_property
    def worth(self) -> Estimate:
        """The stake that should be found; without one, the finds."""
        if self.stake is None or not self.finds.expected:
            return self.finds if self.stake is None else Estimate(0, 0, 0)
        each = sum(part.worth for part in self.parts) / self.finds.expected
        expected, *ends = (each * finds for finds in self._count(self.stake.spread))
        return Estimate(expected, *sorted(ends))

    @property
    def all_finds(self) -> float:
        """What acting on every row should yield."""
        return sum(part.rows * part.rate for part in self.segments)

    @property
    def recall(self) -> float | None:
        return self.finds.expected / self.all_finds if self.all_finds else None

    @property
    def finds_at_random(self) -> float:
        return self.all_finds * self.rows / (self.available or 1)

    def profit(self, cost: float, gain: float) -> Estimate:
        """`cost` is paid for each row, and `gain`, which is not negative, earned for each find or
        each unit of its stake."""
        return Estimate(*(worth * gain - self.rows * cost for worth in self.worth))

    def paying_rows(self, cost: float, gain: float) -> int:
        """The rows whose promise in training covers the cost."""
        if self.rule_numbers is not None:
            return int((self.row_promises * gain > cost).sum())
        pays = self._promises * gain > cost
        return sum(part.rows for part in self.segments if pays[part.rule.number - 1])


def rows_available(tree: Tree, rule_numbers: np.ndarray | None = None) -> int:
    if rule_numbers is None:
        return round(tree.target.cases(tree.root.train + tree.root.aside))
    return int(np.count_nonzero(rule_numbers))


def _tested(figure: Callable[[Totals], float], evidence: Sequence[Totals]) -> np.ndarray:
    """A segment with no tested row takes its figure from those next to it in the order."""
    known = {place: figure(totals) for place, totals in enumerate(evidence) if totals.rows}
    return np.interp(range(len(evidence)), list(known), list(known.values()))


def best_rows(priorities: np.ndarray, limit: int) -> np.ndarray:
    """Up to `limit` rows, highest first and then as they stand in the file. NaN is never listed.

    Equal rows that do not all fit give a random draw, since files are often sorted by date or
    region. The draw is always the same, so a longer list contains a shorter one.
    """
    drawn = np.random.default_rng(0).permutation(len(priorities))
    drawn = drawn[~np.isnan(priorities[drawn])]
    chosen = drawn[np.argsort(-priorities[drawn], kind="stable")[:limit]]
    return chosen[np.lexsort((chosen, -priorities[chosen]))]
