"""Splits and their branches, worded for the page."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from treeweb.engine.exports.working.choice import score_name, score_text
from treeweb.engine.i18n import format_percent
from treeweb.engine.rules.wording import branch_text
from treeweb.engine.splits.split import Split
from treeweb.engine.splits.totals import Totals, added
from treeweb.engine.trees.editing.scores import Order, ScoredSplit
from treeweb.engine.trees.target import NumberTarget, Target
from treeweb.engine.trees.tree import Node, Tree

VALUES_NAMED = 4
BRANCHES_IN_BRIEF = 4


def bar_length(target: Target, part: Totals, whole: Totals) -> float:
    """From 0 to 1: a rate, or where a mean lies among those that parts of `whole` tend to have."""
    if not isinstance(target, NumberTarget):
        return target.value(part)
    mean, reach = target.value(whole), 2 * target.spread(whole)
    low, high = mean - reach, mean + reach
    if target.info.is_amount:
        # A few huge values widen the spread far more than they part the means.
        low, high = 0, min(high, 3 * mean)
    return (target.value(part) - low) / (high - low) if part.rows and high > low else 0.0


@dataclass(frozen=True)
class Branch:
    """Some rows in brief. `figure` is their mean, or their share of the class `featured`."""

    text: str
    totals: Totals
    figure: str
    featured: str
    bar: float
    weight: float | None
    size_text: str

    @classmethod
    def of(cls, tree: Tree, text: str, totals: Totals, whole: Totals) -> Self:
        target = tree.target
        if target.ranks:
            featured, figure = target.outcome_caption, target.value_text(target.value(totals))
        else:
            featured, share = tree.class_target.featured(totals.sums)
            figure = format_percent(share, 0)
        bar, size = bar_length(target, totals, whole), target.size_text(totals)
        return cls(text, totals, figure, featured, bar, target.weight(totals), size)

    @property
    def rows(self) -> int:
        return self.totals.rows


@dataclass(frozen=True)
class Preview:
    """A split as the page shows it. `listed` are the indexes of `branches`; `more` are left out."""

    split: Split
    scored: ScoredSplit
    listed: Sequence[int]
    branches: list[Branch]
    more: int
    doubt: str

    @property
    def column(self) -> str:
        return self.split.column

    @classmethod
    def of(
        cls, tree: Tree, split: Split, totals: Sequence[Totals], first: int | None = None
    ) -> Self:
        """Lists that many `first` branches, or else the largest few."""
        column, limit = tree.column_by_name[split.column], first or BRANCHES_IN_BRIEF
        shown, whole = len(totals) if len(totals) <= limit + 1 else limit, added(totals)
        largest = sorted(range(len(totals)), key=lambda i: -tree.target.size(totals[i]))
        listed = range(shown) if first else sorted(largest[:shown])
        branches = [
            Branch.of(tree, branch_text(split, i, column, VALUES_NAMED), totals[i], whole)
            for i in listed
        ]
        doubt = str(tree.doubts.get(split.column, ""))
        scored = ScoredSplit(split, totals, not tree.classes)
        return cls(split, scored, listed, branches, len(totals) - shown, doubt)


def gain_words(scored: ScoredSplit, order: Order) -> tuple[str, str]:
    """The name and the figure of a gain that the branches' sums alone give."""
    by = order if order == "gini" else "gain"
    return score_name(by, scored.is_number), score_text(scored, by)


def branch_totals(tree: Tree, node: Node) -> list[Totals]:
    """Those of the node's own split, which need no rows."""
    return [tree.by_id[child].train for child in node.children]
