"""The rules of a tree of rates as a gains table: highest rate first, with running totals."""

from dataclasses import dataclass
from functools import cached_property

from treeweb.engine.i18n import format_number, format_percent, pgettext
from treeweb.engine.i18n import gettext as _
from treeweb.engine.trees.quality.evaluation import (
    Evaluation,
    stored_evaluation,
    training_evaluation,
)
from treeweb.engine.trees.quality.intervals import Interval
from treeweb.engine.trees.quality.ranking import Band, Ranking, leaf_gains, rank
from treeweb.engine.trees.target import RateTarget
from treeweb.engine.trees.tree import Tree


@dataclass(frozen=True)
class Standing:
    """A segment's line in the table, whose first `place` is 0.

    `expected` is the 95% range for its rate on the set-aside rows. That and `held` are None where
    there are too few of them to tell.
    """

    place: int
    train: Band
    aside: Band | None
    expected: Interval | None
    held: bool | None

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
        return "–".join(map(format_percent, self.expected or ()))

    @property
    def verdict_sentence(self) -> str:
        """Empty without a verdict."""
        if not (self.aside and self.expected):
            return ""
        return _("%(verdict)s when tested: %(rate)s, expected %(range)s.") % {
            "verdict": self.verdict,
            "rate": format_percent(self.aside.rate or 0),
            "range": self.expected_text,
        }


@dataclass(frozen=True, eq=False)
class Gains:
    """The training rows alone set the order, so the set-aside rows are a fair test of it."""

    tree: Tree
    target: RateTarget

    @cached_property
    def evaluations(self) -> list[Evaluation]:
        """On the training rows, then on the set-aside rows if there are any."""
        aside = [stored_evaluation(self.tree)] if self.tree.root.aside_rows else []
        return [training_evaluation(self.tree), *aside]

    @cached_property
    def by_leaf(self) -> dict[int, Standing]:
        """By the leaf's id, highest rate first."""
        train, *tested = (leaf_gains(each, self.target.sought) for each in self.evaluations)
        standings = {}
        for place, (index, band) in enumerate(train.items()):
            leaf = self.tree.leaves[index]
            held = self.target.held(leaf)
            expected = None if held is None else self.target.aside_range(leaf)
            aside = tested[0][index] if tested else None
            standings[leaf.id] = Standing(place, band, aside, expected, held)
        return standings

    @cached_property
    def rankings(self) -> list[Ranking]:
        """For each evaluation, up to the first whose rows lack the outcome or have only that."""
        train, *tested = (rank(each, self.target.sought) for each in self.evaluations)
        return [train, *filter(None, tested)] if train else []

    @property
    def tenths(self) -> list[tuple[Band, ...]]:
        """For each tenth of the rows, its band in each ranking."""
        return list(zip(*(ranking.tenths() for ranking in self.rankings), strict=True))

    @property
    def held_sentence(self) -> str:
        """Empty if no segment has enough set-aside rows to tell."""
        judged = [each.held for each in self.by_leaf.values() if each.held is not None]
        template = _("Rates that held on the set-aside rows: %(held)s of %(judged)s.")
        if len(judged) < len(self.by_leaf):
            template = _(
                "Rates that held on the set-aside rows: %(held)s of the %(judged)s that have "
                "enough rows to tell."
            )
        counts = {"held": format_number(sum(judged)), "judged": format_number(len(judged))}
        return template % counts if judged else ""


def tenths_note() -> str:
    return _(
        "The rows in order of their segment’s training rate, cut into ten equal parts. A segment "
        "that lies across two tenths is shared between them."
    )
