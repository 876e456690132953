"""The report's table of rules."""

from typing import NamedTuple

from treeweb.engine.exports.palette import class_colour
from treeweb.engine.exports.pdf.blocks import Cell, Clauses, Detailed, Grid, Swatch
from treeweb.engine.exports.report import cells
from treeweb.engine.i18n import gettext as _
from treeweb.engine.i18n import pgettext
from treeweb.engine.rules.rule import Rule, RuleSet
from treeweb.engine.rules.summary import (
    comparison_sentence,
    figure_meanings,
    partial_sentence,
    reading_sentence,
    size_title,
    weighting_note,
)
from treeweb.engine.rules.wording import Wording, brief
from treeweb.engine.splits.totals import Totals
from treeweb.engine.trees.tree import Tree

# Up to so many conditions in all, each has a line of its own; past the second limit, plain text
# keeps a table of hundreds of pages quick to set.
_STACKED_CONDITIONS, _COLOURED_CONDITIONS = 500, 5_000


class Listing(NamedTuple):
    """The `lead` says how to read the table."""

    title: str
    lead: str
    table: Grid


def rule_table(rule_set: RuleSet, wording: Wording) -> Listing:
    tree = rule_set.tree
    outcome = _("then %(target)s is") % {"target": brief(tree.target.caption)}
    header: list[Cell] = ["#", _("If"), outcome, size_heading(tree)]
    header += [Detailed(_("Confidence"), _("Lower bound")), _("Lift")]
    notes = figure_meanings(rule_set)
    if rule_set.has_aside:
        header.append(Detailed(_("Set aside"), _("Rows")))
        notes.append(_("Set aside: the confidence on rows that training never saw."))
    rows = [
        _row(rule_set, *pair)
        for pair in zip(rule_set.shown, premises(rule_set, wording), strict=True)
    ]
    lead = [reading_sentence(rule_set), partial_sentence(rule_set), weighting_note(rule_set)]
    lead += [comparison_sentence(rule_set)] if rule_set.kind == "short" else []
    widths = cells.column_widths(header, rows)
    return Listing(
        _("The rules") if rule_set.kind == "tree" else _("The shortened list of rules"),
        " ".join(filter(None, lead)),
        Grid(header, rows, "rll".ljust(len(header), "r"), widths, " ".join(notes)),
    )


def premises(rule_set: RuleSet, wording: Wording) -> list[Cell]:
    """The conditions of each shown rule. Those repeated from the rule above are faint."""
    conditions = sum(len(rule.conditions) for rule in rule_set.shown)
    return [
        _premise(rule_set, rule, above, wording, conditions)
        for above, rule in zip((None, *rule_set.shown), rule_set.shown, strict=False)
    ]


def size_heading(tree: Tree) -> Cell:
    if tree.settings.has_weights:
        return Detailed(size_title(tree.target), _("Real rows"))
    return Detailed(_("Rows"), pgettext("size of a segment", "Share"))


def size_cell(tree: Tree, totals: Totals) -> Cell:
    """With weights, the real rows stand beside the weighted figure."""
    size = cells.count(tree.target.size(totals))
    if tree.settings.has_weights:
        return Detailed(size, cells.count(totals.rows))
    return Detailed(size, cells.percent(tree.target.share(totals)))


def _premise(
    rule_set: RuleSet, rule: Rule, above: Rule | None, wording: Wording, conditions: int
) -> Cell:
    texts = wording.conditions(rule.conditions)
    texts = texts or [_("Otherwise") if rule_set.follows(rule) else _("Always")]
    if conditions > _COLOURED_CONDITIONS:
        return Clauses(texts, wording.joint, rule.name) if rule.name else wording.joint.join(texts)
    repeated = [i for i, c in enumerate(rule.conditions) if above and c in above.conditions]
    joint = "\n" + wording.joint.lstrip() if conditions <= _STACKED_CONDITIONS else wording.joint
    return Clauses(texts, joint, rule.name, repeated)


def _row(rule_set: RuleSet, rule: Rule, premise: Cell) -> list[Cell]:
    tree, figures = rule_set.tree, rule_set.figures(rule)
    row: list[Cell] = [
        str(rule.number),
        premise,
        Swatch(tree.target.prediction_text(rule), class_colour(rule.label)),
        size_cell(tree, rule.train),
        Detailed(cells.percent(figures.confidence), cells.percent(figures.lower_bound)),
        cells.times(figures.lift),
    ]
    if rule_set.has_aside:
        aside = rule_set.aside_figures(rule)
        row.append(Detailed(cells.percent(aside.confidence), cells.count(aside.rows)))
    return row
