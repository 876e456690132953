"""The first page for a tree that ranks its segments, by an outcome's rate or by a mean."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from treeweb.engine.exports.palette import ACCENT
from treeweb.engine.exports.pdf.blocks import (
    Cell,
    Clauses,
    Grid,
    Headline,
    KeyFigures,
)
from treeweb.engine.exports.report import cells
from treeweb.engine.exports.report.amounts import amount_cell, amount_heading
from treeweb.engine.exports.report.finding.page import MOST_LINES, FirstPage, trust
from treeweb.engine.exports.report.plots import QUIET, Bar, Bars, Curve, Plot
from treeweb.engine.i18n import format_number, format_percent, ngettext, pgettext
from treeweb.engine.i18n import gettext as _
from treeweb.engine.rules.gains import Gains
from treeweb.engine.rules.rule import Rule, RuleSet
from treeweb.engine.rules.summary import size_title, value_heading
from treeweb.engine.rules.wording import Wording, brief
from treeweb.engine.splits.totals import Totals
from treeweb.engine.tables.conditions import Condition
from treeweb.engine.trees.quality.evaluation import AnyEvaluation, Evaluation
from treeweb.engine.trees.quality.intervals import student_95, wilson_interval
from treeweb.engine.trees.quality.ranking import TOP_SHARE, GainsCurve
from treeweb.engine.trees.target import Target
from treeweb.engine.trees.target.base import FEWEST_CASES
from treeweb.engine.trees.totals import Segment
from treeweb.engine.trees.tree import Tree

_MOST_AMOUNTS = 2
_CURVE_POINTS = 100
_LONGEST_SHARED = 110


def top_segments(rule_set: RuleSet) -> list[Rule]:
    """The highest segments that come nearest to a fifth of the rows, all above the average."""
    target = rule_set.tree.target
    overall, top, taken = target.value(target.whole), list[Rule](), 0.0
    for rule in filter(lambda rule: rule.rows, rule_set.in_order):
        share = target.share(rule)
        is_enough = taken >= TOP_SHARE / 2 and taken + share / 2 > TOP_SHARE
        if is_enough or target.value(rule) <= overall:
            break
        top.append(rule)
        taken += share
    return top


class Outlook(NamedTuple):
    """The `value` to expect in the top segments, its 95% range, and that of all rows."""

    value: float
    low: float
    high: float
    overall: float


@dataclass(frozen=True, eq=False)
class Segments:
    """`curve` is the gains curve of the `evaluation`."""

    rule_set: RuleSet
    gains: Gains
    top: Sequence[Rule]
    evaluation: AnyEvaluation
    curve: GainsCurve
    wording: Wording

    def page(self) -> FirstPage:
        tree = self.tree
        grounds = (self._test_sentence(), self.gains.held_sentence)
        caution = _("A tree shows what goes together, not what causes it.")
        return FirstPage(
            self._headline(),
            self._figures(),
            self._plot(),
            trust(tree, self.evaluation, self._stands_out, *grounds, caution),
            _("The top segments"),
            [self._table(lines) for lines in range(min(len(self.top), MOST_LINES), 0, -1)],
            frozenset(rule.nodes[0] for rule in self.top),
        )

    @property
    def tree(self) -> Tree:
        return self.rule_set.tree

    @property
    def target(self) -> Target:
        return self.tree.target

    @cached_property
    def _together(self) -> Segment:
        return self.top[0].covering(self.top)

    @property
    def _share(self) -> float:
        return self.target.share(self._together)

    @cached_property
    def _shared(self) -> list[Condition]:
        """The conditions that several top segments all have."""
        first, *others = self.top
        return [c for c in first.conditions if others and all(c in r.conditions for r in others)]

    @cached_property
    def _outlook(self) -> Outlook:
        target, label = self.target, self.target.sought or 0
        aside = self._together.aside
        if self.evaluation.source == "set-aside" and target.cases(aside) >= FEWEST_CASES:
            overall = target.value(self.tree.root.aside)
            return Outlook(target.value(aside), *target.interval(aside, label), overall)
        train, evaluation = self._together.train, self.evaluation
        if not evaluation.is_test:
            interval = target.interval(train, label)
            return Outlook(target.value(train), *interval, target.value(target.whole))
        # The tested leaves are not ours, so as large a top of their ranking stands in.
        value, overall = self.curve.rates_at(self._share)[1], self.curve.rates_at(1)[1]
        rows = self._share * evaluation.effective_rows
        if isinstance(evaluation, Evaluation):
            return Outlook(value, *wilson_interval(min(max(value, 0), 1) * rows, rows), overall)
        # Growth makes a segment's own rows look more alike than new ones are.
        error = max(evaluation.typical_error / rows**0.5, target.value_variance(train) ** 0.5)
        reach = student_95(rows - 1) * error
        return Outlook(value, value - reach, value + reach, overall)

    @property
    def _stands_out(self) -> bool:
        return self._outlook.low > self._outlook.overall

    @property
    def _has_total(self) -> bool:
        """Whether a part of the whole, and a multiple of the average, have a meaning."""
        finding = self.target.finding(self.target.whole)
        return bool(finding and finding.lift and self._outlook.overall)

    def _round_text(self, value: float) -> str:
        """A large mean keeps only the digits that its range supports."""
        reach = (self._outlook.high - self._outlook.low) / 2
        if self.target.kind == "number" and 100 <= reach < math.inf:
            value = round(value, 1 - math.floor(math.log10(reach)))
        return self.target.value_text(value).replace(" ", "\N{NO-BREAK SPACE}")

    @cached_property
    def _words(self) -> dict[str, str]:
        text = self._round_text
        words = {name: text(value) for name, value in self._outlook._asdict().items()}
        found = format_percent(self.curve.gain_at(self._share), 0) if self._has_total else ""
        return words | {
            "target": brief(self.target.caption, 60),
            "label": brief(self.target.outcome_caption),
            "count": format_number(len(self.top)),
            "share": format_percent(self._share, 0),
            "found": found,
            "trained": text(self.target.value(self._together)),
        }

    def _headline(self) -> Headline:
        is_test, count = self.evaluation.is_test, len(self.top)
        if is_test and not self._stands_out:
            text = _("No segment stands out reliably on %(target)s")
            lead = _(
                "The top segments reached %(trained)s in training and %(value)s when tested, "
                "against %(overall)s overall. That could be chance, so get more rows before "
                "acting on them."
            )
            return Headline(text % self._words, lead % self._words)
        text = _(
            "In the top %(share)s of the rows, %(target)s averages %(value)s, against %(overall)s "
            "overall"
        )
        expect = _("Expect a mean of %(low)s to %(high)s there.")
        if self.target.outcome:
            text = _(
                "%(share)s of the rows hold %(found)s of the cases where %(target)s is “%(label)s”"
            )
            expect = _("Expect a rate of %(low)s to %(high)s there, against %(overall)s overall.")
        if not is_test:
            expect = _(
                "The figure there is %(value)s, against %(overall)s overall; on new rows, expect "
                "a smaller gap."
            )
        start = ngettext(
            "Start with the top segment.", "Start with the top %(count)s segments.", count
        )
        shared = self.wording.premise(self._shared)
        common = _("In all of them, %(conditions)s.") % {"conditions": shared}
        steps = [
            start % self._words,
            common * (0 < len(shared) <= _LONGEST_SHARED),
            expect % self._words,
        ]
        return Headline(text % self._words, " ".join(filter(None, steps)))

    def _figures(self) -> KeyFigures:
        outlook, words, target = self._outlook, self._words, self.target
        if target.outcome:
            tested = _("are “%(label)s” there, when tested")
            untested = _("are “%(label)s” there, in training")
        else:
            tested = _("is their mean, when tested")
            untested = _("is their mean, in training")
        size = ngettext(
            "of the rows are in the top segment",
            "of the rows are in the top %(count)s segments",
            len(self.top),
        )
        items = [
            (words["share"], size),
            (words["value"], tested if self.evaluation.is_test else untested),
        ]
        if self._has_total:
            lift = f"{format_number(outlook.value / outlook.overall, 1)}×"
            found = _("of all “%(label)s” rows are among them")
            found = found if target.outcome else _("of the total %(target)s is theirs")
            items += [(lift, _("the overall %(overall)s")), (words["found"], found)]
        else:
            gap = cells.target_difference(self.tree, outlook.value - outlook.overall)
            items.append((gap.text, _("from the overall %(overall)s")))
        items = [(figure, caption % words) for figure, caption in items]
        totalled = self.tree.settings.amounts or ()
        for amount in target.amounts(self._together):
            if amount.column in totalled and amount.share is not None:
                caption = _("of the total %(target)s is theirs") % {
                    "target": brief(self.tree.caption(amount.column))
                }
                items[3:] = [(format_percent(amount.share, 0), caption)]
                break
        return KeyFigures(items)

    def _test_sentence(self) -> str:
        if not self.evaluation.is_test:
            return ""
        template = _(
            "The top segments reached %(trained)s in training and %(value)s when tested (95%% "
            "range: %(low)s to %(high)s)."
        )
        return template % self._words

    def _plot(self) -> Plot:
        curve, words, tree = self.curve, self._words, self.tree
        if self.target.outcome:
            few = len(curve.taken) <= _CURVE_POINTS
            taken = curve.taken if few else np.linspace(0, 1, _CURVE_POINTS)
            return Curve(
                _("How much of “%(label)s” the best rows hold") % words,
                [(round(float(x), 4), round(curve.gain_at(x), 4)) for x in taken],
                (self._share, curve.gain_at(self._share)),
                words["found"],
                _("Rows picked, likeliest first"),
                _("“%(label)s” rows found") % words,
                _("At random"),
            )
        tenths = [band.rate or 0.0 for band in curve.tenths()]
        means = [(a + b) / 2 for a, b in zip(tenths[::2], tenths[1::2], strict=True)]
        names = (
            _("Top fifth"),
            _("Second fifth"),
            _("Middle fifth"),
            _("Fourth fifth"),
            _("Bottom fifth"),
        )
        if self._has_total:
            title = _("Mean %(target)s in each fifth of the rows")
            figures = [cells.target_value(tree, mean) for mean in means]
        else:
            title = _("%(target)s in each fifth of the rows, from the overall mean")
            figures = [cells.target_difference(tree, m - self._outlook.overall) for m in means]
        bars = zip(names, figures, (ACCENT, *[QUIET] * 4), strict=True)
        return Bars(title % words, [Bar(*bar) for bar in bars])

    def _table(self, lines: int) -> Grid:
        rule_set, tree = self.rule_set, self.tree
        named, further = self.top[:lines], self.top[lines:]
        if len(further) == 1 and lines == MOST_LINES:
            named, further = self.top, ()
        rows: list[list[Cell]] = [
            [str(rule.number), self._premise(rule), *self._cells(rule)] for rule in named
        ]
        if further:
            more = ngettext("%(count)s more segment", "%(count)s more segments", len(further))
            label = more % {"count": format_number(len(further))}
            rows.append(["", label, *self._cells(further[0].covering(further))])
        if len(self.top) > 1:
            rows.append(["", _("These segments together"), *self._cells(self._together)])
        rows.append(["", _("All rows"), *self._cells(tree.root)])
        header: list[Cell] = [
            "#",
            _("Segment"),
            pgettext("size of a segment", "Share"),
            size_title(self.target),
        ]
        header.append(value_heading(self.target))
        header += [_("Tested")] * rule_set.has_aside
        header += [amount_heading(tree, c) for c in tree.settings.amount_columns[:_MOST_AMOUNTS]]
        amounts = min(len(tree.settings.amount_columns), _MOST_AMOUNTS)
        header, rows, widths = cells.without_crowding(header, rows, max(amounts - 1, 0))
        note = _("Counted on the training data: %(size)s.") % {
            "size": self.target.size_text(tree.root)
        }
        if rule_set.has_aside:
            note += " " + _("“Tested” is the same figure on the set-aside rows.")
        return Grid(header, rows, "rl".ljust(len(header), "r"), widths, note, [len(rows) - 2])

    def _premise(self, rule: Rule) -> Clauses:
        return Clauses(self.wording.conditions(rule.conditions), self.wording.joint, rule.name)

    def _cells(self, segment: Segment) -> list[Cell]:
        tree, target = self.tree, self.target
        value = target.value(segment)
        bar = value / target.value(self.top[0]) if self._has_total else None
        found: list[Cell] = [
            cells.percent(target.share(segment)),
            cells.count(target.size(segment)),
            cells.target_value(tree, value, bar),
        ]
        if self.rule_set.has_aside:
            found.append(self._tested(segment.aside))
        return found + [amount_cell(tree, a) for a in target.amounts(segment)[:_MOST_AMOUNTS]]

    def _tested(self, aside: Totals) -> Cell:
        if self.target.cases(aside) < FEWEST_CASES:
            return cells.NONE
        return cells.target_value(self.tree, self.target.value(aside))
