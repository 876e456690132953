"""Rules as the pages show them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from textwrap import shorten
from typing import NamedTuple

from django.utils.html import escape, format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe

from treeweb.engine.rules.amounts import amount_sides, amount_text, is_totalled, leading_figure
from treeweb.engine.rules.gains import Gains, Standing
from treeweb.engine.rules.rule import Rule, RuleSet
from treeweb.engine.rules.wording import Wording, one_line
from treeweb.engine.splits.totals import Totals
from treeweb.engine.trees.quality.ranking import Band
from treeweb.engine.trees.target import Figures
from treeweb.web.tags import NO_VALUE, class_chip

# A longer condition may be broken across lines.
LONGEST_UNBROKEN = 36
# In a list of segments, a longer condition is folded and shows only its start.
LONGEST_UNFOLDED, FOLDED_LENGTH = 100, 60


class AmountCell(NamedTuple):
    text: str
    share: float | None
    so_far: float | None


@dataclass(frozen=True)
class Line:
    rule: Rule
    sentence: SafeString
    figures: Figures
    aside: Figures
    amounts: list[AmountCell]


class BandCells(NamedTuple):
    """`real_rows` are given where the band's are weighted."""

    band: Band
    value: str
    bar: float
    share: float | None = None
    real_rows: int | None = None
    usual_range: list[str] | None = None


@dataclass(frozen=True)
class SegmentLine:
    """Each of the `conditions` is its text, and its start if it is to be folded."""

    rule: Rule
    conditions: list[tuple[str, str]]
    standing: Standing
    train: BandCells
    aside: BandCells | None
    amounts: list[AmountCell]


@dataclass(frozen=True, eq=False)
class BandWriter:
    """Puts the bands of one gains table on one scale."""

    gains: Gains

    @cached_property
    def _ends(self) -> tuple[float, float]:
        bands = (band for each in self.gains.by_leaf.values() for band in (each.train, each.aside))
        values = [band.rate for band in bands if band and band.rate is not None]
        return 0 if self.gains.has_total else min(values), max(values)

    def cells(self, band: Band, totals: Totals | None = None) -> BandCells:
        target, (low, high) = self.gains.target, self._ends
        real_rows = totals.rows if totals and target.settings.has_weights else None
        if band.rate is None:
            return BandCells(band, NO_VALUE, 0, real_rows=real_rows)
        bar = (band.rate - low) / (high - low or 1)
        return BandCells(band, target.value_text(band.rate), bar, real_rows=real_rows)


def lines_of(rule_set: RuleSet, rules: Iterable[Rule]) -> list[Line] | list[SegmentLine]:
    wording = Wording(rule_set.tree)
    if not rule_set.gains:
        return [_class_line(rule_set, rule, wording) for rule in rules]
    writer = BandWriter(rule_set.gains)
    return [_segment_line(rule_set, rule, wording, writer) for rule in rules]


def _segment_line(
    rule_set: RuleSet, rule: Rule, wording: Wording, writer: BandWriter
) -> SegmentLine:
    standing, target = writer.gains.by_leaf[rule.nodes[0]], rule_set.tree.target
    conditions = [
        (
            text,
            shorten(text, FOLDED_LENGTH, placeholder="…") if len(text) > LONGEST_UNFOLDED else "",
        )
        for text in wording.conditions(rule.conditions)
    ]
    train, amounts = writer.cells(standing.train, rule.train), _amount_cells(rule_set, rule)
    if amounts:
        # To be read beside the share of each amount.
        train = train._replace(share=target.share(rule))
    if rule_set.tree.number:
        ends = [target.value_text(end) if rule.rows else "" for end in target.span(rule)]
        train = train._replace(usual_range=ends)
    aside = writer.cells(standing.aside, rule.aside) if standing.aside else None
    return SegmentLine(rule, conditions, standing, train, aside, amounts)


def _amount_cells(rule_set: RuleSet, rule: Rule) -> list[AmountCell]:
    """In the order of `amount_sorts`."""
    tree, standing, cells = rule_set.tree, rule_set.standing(rule), []
    for place, amount in enumerate(tree.target.amounts(rule)):
        _own, *so_far = standing.amounts[place] if standing else (amount, None, None)
        shares = zip((amount.share, amount.outcome_share), so_far, strict=True)
        for of_outcome, parts in zip(amount_sides(tree), shares, strict=False):
            text = amount_text(tree, amount.column, leading_figure(tree, amount, of_outcome))
            is_total = is_totalled(tree, amount.column)
            cells.append(AmountCell(text, *(parts if is_total else (None, None))))
    return cells


def _class_line(rule_set: RuleSet, rule: Rule, wording: Wording) -> Line:
    """The sentence is the plain one, with its conditions and class picked out."""
    tree = rule_set.tree
    joint = escape(wording.joint)
    texts = (
        (" is-long" * (len(text) > LONGEST_UNBROKEN), text)
        for text in wording.conditions(rule.conditions)
    )
    parts = {
        "conditions": format_html_join(joint, '<span class="condition{}">{}</span>', texts),
        "target": format_html("<span>{}</span>", one_line(tree.target.caption)),
        "label": class_chip(one_line(tree.target.prediction_text(rule)), rule.label),
    }
    template = wording.template(bool(rule.conditions), rule_set.follows(rule))
    sentence = mark_safe(escape(template) % parts)
    figures = rule_set.figures(rule), rule_set.aside_figures(rule)
    return Line(rule, sentence, *figures, _amount_cells(rule_set, rule))
