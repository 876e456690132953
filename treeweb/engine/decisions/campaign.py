"""Acting on a limited number of rows: the segments that fill it, and what they should yield."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from treeweb.engine.rules.extraction import tree_rules
from treeweb.engine.rules.rule import Rule, RuleSet
from treeweb.engine.trees.quality.intervals import wilson_interval
from treeweb.engine.trees.quality.ranking import Band
from treeweb.engine.trees.tree import Tree


class Estimate(NamedTuple):
    """`low` and `high` bound a 95% range."""

    expected: float
    low: float
    high: float


class Part(NamedTuple):
    """`taken` of a segment's `rows` are acted on. `evidence` is from the held-out rows."""

    rule: Rule
    evidence: Band
    rows: int
    taken: int
    rate: float

    @property
    def finds(self) -> float:
        return self.taken * self.rate


@dataclass(frozen=True, eq=False)
class Campaign:
    """Segments are taken in the order of their training rates until they hold `limit` rows.

    Yields come from the set-aside rows, which had no say in that order, or else from the training
    rows. `rule_numbers` has the rule of each row to choose from, and 0 where a row has none.
    Without it, the rows are as many as in the tree's own table, and spread like the tested ones.
    """

    tree: Tree
    limit: int
    rule_numbers: np.ndarray | None = None

    @cached_property
    def rule_set(self) -> RuleSet:
        return tree_rules(self.tree)

    @cached_property
    def segments(self) -> list[Part]:
        """All of them, best first."""
        tree, gains = self.tree, self.rule_set.gains
        assert gains is not None  # Only a tree of rates has a campaign.
        by_leaf = {rule.nodes[0]: rule for rule in self.rule_set.rules}
        rules = [by_leaf[leaf] for leaf in gains.by_leaf]
        bands = [each.aside or each.train for each in gains.by_leaf.values()]
        if self.rule_numbers is None:
            ends = np.round([band.taken * rows_available(tree) for band in bands]).astype(int)
        else:
            sizes = np.bincount(self.rule_numbers, minlength=len(rules) + 1)
            ends = sizes[[rule.number for rule in rules]].cumsum()
        rows, taken = (
            np.diff(each, prepend=0).tolist() for each in (ends, ends.clip(max=self.limit))
        )
        return list(map(Part, rules, bands, rows, taken, _rates(bands), strict=True))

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
        expected, rows = sum(part.finds for part in self.parts), self.rows
        if not rows:
            return Estimate(0, 0, 0)
        # Kish's effective size, as each held-out row stands for its segment's part of the list.
        evidence = rows**2 / sum(p.taken**2 / max(p.evidence.rows, 1) for p in self.parts)
        size = 1 / (1 / evidence + 1 / rows)
        low, high = wilson_interval(min(expected / rows, 1) * size, size, self.tree.design_effect)
        return Estimate(expected, low * rows, high * rows)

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
        """`cost` is paid for each row, and `gain`, which is not negative, earned for each find."""
        return Estimate(*(finds * gain - self.rows * cost for finds in self.finds))

    def paying_rows(self, cost: float, gain: float) -> int:
        """The rows of the segments whose training rate covers the cost."""
        return sum(part.rows for part in self.segments if part.evidence.promised * gain > cost)


def rows_available(tree: Tree, rule_numbers: np.ndarray | None = None) -> int:
    if rule_numbers is None:
        return tree.root.rows + tree.root.aside_rows
    return int(np.count_nonzero(rule_numbers))


def _rates(bands: Sequence[Band]) -> list[float]:
    """A segment with no tested row takes its rate from those next to it in the order."""
    known = {place: band.rate for place, band in enumerate(bands) if band.rate is not None}
    return np.interp(range(len(bands)), list(known), list(known.values())).tolist()


def listed_rows(rule_numbers: np.ndarray, order: Sequence[int], limit: int) -> np.ndarray:
    """Up to `limit` rows of the rules in `order`, rule by rule and then as they stand in the file.

    A rule that does not fit whole gives a random draw, since files are often sorted by date or
    region. The draw is always the same, so a longer list contains a shorter one.
    """
    places = np.full(max([rule_numbers.max(initial=0), *order]) + 1, len(order))
    places[list(order)] = range(len(order))
    place = places[rule_numbers]
    drawn = np.random.default_rng(0).permutation(len(place))
    drawn = drawn[place[drawn] < len(order)]
    chosen = drawn[np.argsort(place[drawn], kind="stable")[:limit]]
    return chosen[np.lexsort((chosen, place[chosen]))]
