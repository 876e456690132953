"""The report's table of rules."""

from treeweb.engine.exports.palette import class_colour
from treeweb.engine.exports.pdf.blocks import (
    Block,
    Cell,
    Clauses,
    Detailed,
    Grid,
    Heading,
    Paragraph,
    Swatch,
)
from treeweb.engine.i18n import format_number, format_percent, pgettext
from treeweb.engine.i18n import gettext as _
from treeweb.engine.rules.rule import Rule, RuleSet
from treeweb.engine.rules.summary import figure_meanings, reading_sentence, weighting_note
from treeweb.engine.rules.wording import Wording, brief

# Up to so many conditions in all, each has a line of its own; past the second limit, plain text
# keeps a table of hundreds of pages quick to set.
_STACKED_CONDITIONS, _COLOURED_CONDITIONS = 500, 5_000


def rule_blocks(rule_set: RuleSet, wording: Wording) -> list[Block]:
    tree = rule_set.tree
    outcome = _("then %(target)s is") % {"target": brief(tree.target.name)}
    header: list[Cell] = ["#", _("If"), outcome]
    header += [
        Detailed(_("Rows"), pgettext("part of all rows", "Share")),
        Detailed(_("Confidence"), _("Lower bound")),
    ]
    header.append(_("Lift"))
    longest = max(len(word) for label in tree.classes for word in label.split() or [""])
    # Fixed widths: typst would measure every cell to fit a column.
    widths = [number_width(rule_set), -1, min(max(20 + 5 * longest, 10 + 4.5 * len(outcome)), 96)]
    widths += [max(10 + 4.5 * len(format_number(tree.root.rows)), 38), 54, 34]
    notes = figure_meanings(rule_set)
    if rule_set.has_aside:
        header.append(Detailed(_("Set aside"), _("Rows")))
        widths.append(46)
        notes.append(_("Set aside: the confidence on rows that training never saw."))
    cells, remark = premises(rule_set, wording)
    rows = [_row(rule_set, *pair) for pair in zip(rule_set.shown, cells, strict=True)]
    lead = [reading_sentence(rule_set), weighting_note(rule_set), remark]
    return [
        Heading(_("The rules") if rule_set.kind == "tree" else _("The shortened list of rules")),
        Paragraph(" ".join(filter(None, lead)), "lead"),
        Grid(header, rows, "rll" + "r" * (len(header) - 3), widths, " ".join(notes)),
    ]


def premises(rule_set: RuleSet, wording: Wording) -> tuple[list[Cell], str]:
    """The conditions of each shown rule, and what the reader must be told of their look."""
    conditions = sum(len(rule.conditions) for rule in rule_set.shown)
    cells = [
        _premise(rule_set, rule, above, wording, conditions)
        for above, rule in zip((None, *rule_set.shown), rule_set.shown, strict=False)
    ]
    has_grey = any(isinstance(cell, Clauses) and cell.faint for cell in cells)
    return cells, _("Conditions repeated from the rule above are grey.") if has_grey else ""


def number_width(rule_set: RuleSet) -> float:
    return 12 + 5 * len(str(len(rule_set.rules)))


def share_cell(share: float | None) -> str:
    return "–" if share is None else format_percent(share)


def lift_cell(lift: float | None) -> str:
    return "–" if lift is None else format_number(lift, 2)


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
    figures = rule_set.figures(rule)
    cells: list[Cell] = [
        str(rule.number),
        premise,
        Swatch(rule_set.tree.target.prediction(rule), class_colour(rule.label)),
        Detailed(format_number(figures.rows), share_cell(figures.share)),
        Detailed(share_cell(figures.confidence), share_cell(figures.lower_bound)),
        lift_cell(figures.lift),
    ]
    if rule_set.has_aside:
        aside = rule_set.aside_figures(rule)
        cells.append(Detailed(share_cell(aside.confidence), format_number(aside.rows)))
    return cells
