"""One description of a tree's report, behind the PDF, slides, HTML file and workbook."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from treeweb.engine.exports.palette import ACCENT
from treeweb.engine.exports.pdf.blocks import Block, Callout, Headline
from treeweb.engine.exports.report.amounts import amount_blocks
from treeweb.engine.exports.report.appendices import fallback_blocks, list_blocks
from treeweb.engine.exports.report.data import data_blocks
from treeweb.engine.exports.report.finding.classes import class_page
from treeweb.engine.exports.report.finding.overall import overall_page
from treeweb.engine.exports.report.finding.page import FirstPage
from treeweb.engine.exports.report.finding.segments import Segments, top_segments
from treeweb.engine.exports.report.gains_tables import segment_table
from treeweb.engine.exports.report.rule_table import Listing, rule_table
from treeweb.engine.exports.report.tiles import Tiles
from treeweb.engine.i18n import gettext as _
from treeweb.engine.rules.extraction import rule_numbers
from treeweb.engine.rules.rule import RuleSet
from treeweb.engine.rules.value_lists import ValueLists
from treeweb.engine.rules.wording import Wording
from treeweb.engine.trees.quality.evaluation import (
    AnyEvaluation,
    Evaluation,
    stored_evaluation,
    training_evaluation,
)
from treeweb.engine.trees.quality.ranking import gains_curve
from treeweb.engine.trees.tree import Tree
lazy from treeweb.engine.exports.report.changes import Changes
lazy from treeweb.engine.rules.change import change_of
lazy from treeweb.engine.trees.editing.merging import can_merge_leaves, merge_leaves

MOST_RULES = 5_000
MERGED_FROM_LEAVES = 50


@dataclass(frozen=True, eq=False)
class Report:
    """Each part is worked out when it is first asked for. The finding and the picture are of the
    whole tree, whichever rules are shown."""

    rule_set: RuleSet
    title: str
    data_name: str
    evaluation: AnyEvaluation

    @classmethod
    def of(
        cls,
        rule_set: RuleSet,
        name: str = "",
        data_name: str = "",
        evaluation: AnyEvaluation | None = None,
    ) -> Self:
        """`name` is the title unless the tree has its own."""
        tree = rule_set.tree
        title = tree.title or name or _usual_title(tree)
        return cls(rule_set, title, data_name, evaluation or stored_evaluation(tree))

    @property
    def tree(self) -> Tree:
        return self.rule_set.tree

    @cached_property
    def lists(self) -> ValueLists:
        return ValueLists()

    @cached_property
    def wording(self) -> Wording:
        return Wording(self.tree, self.lists)

    @cached_property
    def finding(self) -> FirstPage:
        page = self._first_page()
        if self.changes:
            lead = f"{page.headline.lead} {self.changes.in_brief}"
            page = replace(page, headline=Headline(page.headline.text, lead))
        return page

    def _first_page(self) -> FirstPage:
        rule_set, evaluation = self.rule_set, self.evaluation
        if gains := rule_set.gains:
            top, curve = top_segments(rule_set), gains_curve(self.tree, evaluation)
            if top and not curve and gains.rankings:
                # The tested rows lack the outcome, and so can confirm nothing.
                curve, evaluation = gains.rankings[0], training_evaluation(self.tree)
            if top and curve:
                return Segments(rule_set, gains, top, evaluation, curve, self.wording).page()
        elif isinstance(evaluation, Evaluation) and len(rule_set.rules) > 1:
            return class_page(rule_set, evaluation, self.wording)
        return overall_page(self.tree)

    @cached_property
    def changes(self) -> Changes | None:
        """None for a tree that was never refreshed."""
        change = change_of(self.tree) if self.tree.earlier else None
        return Changes.of(change, self.wording) if change else None

    @property
    def conclusion(self) -> Callout | None:
        paragraphs = list(filter(None, map(str.strip, self.tree.conclusion.splitlines())))
        return Callout(_("Conclusion"), paragraphs, ACCENT) if paragraphs else None

    @cached_property
    def tiles(self) -> Tiles:
        """A large tree has one box a rule: a branch for every value would fill pages with leaves
        that say the same."""
        tree = self.tree
        if len(tree.leaves) > MERGED_FROM_LEAVES and can_merge_leaves(tree, tree.root.id):
            tree = merge_leaves(tree, tree.root.id)
        numbers = rule_numbers(tree) if self.rule_set.kind == "tree" else {}
        return Tiles(tree, self.wording, numbers, self.finding.picked)

    def listed(self, most: int | None = None) -> RuleSet:
        """Past `most`, the rules with most rows, which then say that they are partial."""
        shown, most = self.rule_set.shown, most or MOST_RULES
        if len(shown) <= most:
            return self.rule_set
        kept = {rule.number for rule in sorted(shown, key=lambda rule: -rule.rows)[:most]}
        return self.rule_set.showing(tuple(rule for rule in shown if rule.number in kept))

    def rules(self, most: int | None = None) -> Listing:
        rule_set = self.listed(most)
        if rule_set.gains:
            return segment_table(rule_set, rule_set.gains, self.wording)
        return rule_table(rule_set, self.wording)

    def amounts(self, most: int | None = None) -> list[Block]:
        return amount_blocks(self.listed(most), self.wording)

    def sources(self) -> list[Block]:
        """Ask for it last: it ends with the long lists of values that other parts refer to."""
        return [*data_blocks(self.tree), *fallback_blocks(self.listed()), *list_blocks(self.lists)]


def _usual_title(tree: Tree) -> str:
    words = {"target": tree.target.caption, "label": tree.target.outcome_caption}
    if tree.target.outcome:
        return _("Where %(target)s is likely to be %(label)s") % words
    if tree.target.ranks:
        return _("Where %(target)s is high, and where it is low") % words
    return _("Rules that predict %(target)s") % words
