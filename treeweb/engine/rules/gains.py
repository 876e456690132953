"""A tree's rules as a gains table: highest rate or mean first, with running totals."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from treeweb.engine.i18n import format_number, pgettext
from treeweb.engine.i18n import gettext as _
from treeweb.engine.splits.totals import Totals
from treeweb.engine.trees.quality.empty_leaves import nearest_with_rows
from treeweb.engine.trees.quality.evaluation import stored_evaluation, training_evaluation
from treeweb.engine.trees.quality.intervals import Interval
from treeweb.engine.trees.quality.ranking import Band, GainsCurve, bands, gains_curve
from treeweb.engine.trees.target import Amount, Target
from treeweb.engine.trees.tree import Node, Tree


class RunningAmount(NamedTuple):
    """A segment's `amount`, and the shares of the column's total, in all rows and in those with
    the outcome, that it holds together with the segments above it."""

    amount: Amount
    so_far: float | None
    outcome_so_far: float | None


@dataclass(frozen=True)
class Standing:
    """A segment's line in the table, whose first `place` is 0.

    `expected` is the 95% range for its rate or mean on the set-aside rows. That and `held` are
    None where there are too few of them to tell.
    """

    place: int
    train: Band
    aside: Band | None
    expected: Interval | None
    held: bool | None
    amounts: list[RunningAmount]
    aside_amounts: list[RunningAmount]
    target: Target

    @property
    def verdict(self) -> str:
        if self.aside is None or self.held is None:
            return _("Too few rows")
        if self.held:
            return pgettext("a rate on new rows", "Held")
        if (self.aside.rate or 0) > self.aside.promised:
            return pgettext("a rate on new rows", "Higher")
        return pgettext("a rate on new rows", "Lower")

    @property
    def expected_text(self) -> str:
        ends = list(map(self.target.value_text, self.expected or ()))
        # Beside a minus sign, a date or a unit, a bare dash is hard to see.
        return ("–" if self.target.outcome else " – ").join(ends)

    @property
    def verdict_sentence(self) -> str:
        """Empty without a verdict."""
        if not (self.aside and self.expected):
            return ""
        return _("%(verdict)s when tested: %(rate)s, expected %(range)s.") % {
            "verdict": self.verdict,
            "rate": self.target.value_text(self.aside.rate or 0),
            "range": self.expected_text,
        }


@dataclass(frozen=True, eq=False)
class Gains:
    """The training rows alone set the order, so the set-aside rows are a fair test of it."""

    tree: Tree

    @property
    def target(self) -> Target:
        return self.tree.target

    @cached_property
    def has_total(self) -> bool:
        """Whether a share of the outcome or number means something."""
        number = self.tree.number
        return number is None or (number.is_amount and self.target.value(self.tree.root) > 0)

    @cached_property
    def by_leaf(self) -> dict[int, Standing]:
        """By the leaf's id, highest rate or mean first. Ties keep their order."""
        tree, target = self.tree, self.target
        values = {leaf.id: target.value(nearest_with_rows(tree, leaf.id)) for leaf in tree.leaves}
        leaves = sorted(tree.leaves, key=lambda leaf: -values[leaf.id])
        promised = np.array([values[leaf.id] for leaf in leaves])
        train, amounts = self._lines([leaf.train for leaf in leaves], tree.root.train, promised)
        aside, aside_amounts = self._lines([n.aside for n in leaves], tree.root.aside, promised)

        def standing(place: int, leaf: Node) -> Standing:
            held = target.held(leaf)
            return Standing(
                place,
                train[place],
                aside[place] if tree.root.aside_rows else None,
                None if held is None else target.aside_range(leaf),
                held,
                amounts[place],
                aside_amounts[place] if tree.root.aside_rows else [],
                target,
            )

        return {leaf.id: standing(place, leaf) for place, leaf in enumerate(leaves)}

    def _lines(
        self, parts: list[Totals], whole: Totals, promised: np.ndarray
    ) -> tuple[list[Band], list[list[RunningAmount]]]:
        target = self.target
        sizes, found = (
            np.array(list(map(sum_of, parts))) for sum_of in (target.size, target.total)
        )
        lines = [
            # The target's own figure, which division would blur in the last digit.
            replace(band, rate=target.value(part)) if part.rows else band
            for band, part in zip(bands(sizes, found, promised, self.has_total), parts, strict=True)
        ]
        if not target.settings.amount_columns:
            return lines, [[]] * len(parts)
        return lines, [
            [
                RunningAmount(own, running.share, running.outcome_share)
                for own, running in zip(
                    target.amounts(part, whole), target.amounts(so_far, whole), strict=True
                )
            ]
            for part, so_far in zip(parts, accumulate(parts), strict=True)
        ]

    @cached_property
    def rankings(self) -> list[GainsCurve]:
        """On the training rows and then on any set-aside rows, up to the first of them that lack
        the outcome or have only that."""
        tree = self.tree
        train = gains_curve(tree, training_evaluation(tree))
        tested = gains_curve(tree, stored_evaluation(tree)) if tree.root.aside_rows else None
        return list(filter(None, (train, tested))) if train else []

    @property
    def tenths(self) -> list[tuple[Band, ...]]:
        """For each tenth of the rows, its band in each ranking."""
        return list(zip(*(ranking.tenths() for ranking in self.rankings), strict=True))

    @property
    def held_sentence(self) -> str:
        """Empty if no segment has enough set-aside rows to tell."""
        judged = [each.held for each in self.by_leaf.values() if each.held is not None]
        if self.target.outcome:
            of_all = _("Rates that held on the set-aside rows: %(held)s of %(judged)s.")
            of_some = _(
                "Rates that held on the set-aside rows: %(held)s of the %(judged)s that have "
                "enough rows to tell."
            )
        else:
            of_all = _("Means that held on the set-aside rows: %(held)s of %(judged)s.")
            of_some = _(
                "Means that held on the set-aside rows: %(held)s of the %(judged)s that have "
                "enough rows to tell."
            )
        template = of_some if len(judged) < len(self.by_leaf) else of_all
        counts = {"held": format_number(sum(judged)), "judged": format_number(len(judged))}
        return template % counts if judged else ""


def tenths_note(for_number: bool = False) -> str:
    if for_number:
        return _(
            "The rows in order of their segment’s training mean, cut into ten equal parts. A "
            "segment that lies across two tenths is shared between them."
        )
    return _(
        "The rows in order of their segment’s training rate, cut into ten equal parts. A segment "
        "that lies across two tenths is shared between them."
    )
