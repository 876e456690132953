"""The report's table of rules."""

from treeweb.engine.exports.palette import class_colour
from treeweb.engine.exports.pdf.blocks import (
    Block,
    Bullets,
    Cell,
    Clauses,
    Grid,
    Heading,
    Paragraph,
    Swatch,
)
from treeweb.engine.i18n import format_number, format_percent
from treeweb.engine.i18n import gettext as _
from treeweb.engine.rules.rule import Rule, RuleSet
from treeweb.engine.rules.summary import figure_meanings, reading_sentence
from treeweb.engine.rules.ways import way_sentences
from treeweb.engine.rules.wording import Wording

_NONE = "–"


def rule_blocks(rule_set: RuleSet) -> list[Block]:
    tree = rule_set.tree
    header = ["#", _("If"), _("then %(target)s is") % {"target": _brief(tree.target)}]
    header += [_("Rows"), _("Confidence"), _("Lower bound"), _("Lift")]
    longest = max(len(word) for label in tree.classes for word in label.split() or [""])
    # Fixed widths: typst would measure every cell to fit a column.
    widths = [14 + 5 * len(str(len(rule_set.rules))), -1, min(max(20 + 5 * longest, 56), 96)]
    widths += [max(12 + 4.5 * len(format_number(tree.root.rows)), 32), 52, 36, 28]
    notes = figure_meanings()
    if rule_set.has_aside:
        header.append(_("Set aside: right (rows)"))
        widths.append(64)
        notes.append(_("Set aside: the same on rows that training never saw."))
    wording = Wording(tree)
    rows = [_row(rule_set, rule, wording) for rule in rule_set.shown]
    blocks: list[Block] = [
        Heading(_("The rules") if rule_set.kind == "tree" else _("The shortened list of rules")),
        Paragraph(reading_sentence(rule_set), "lead"),
        Grid(header, rows, "rll" + "r" * (len(header) - 3), widths),
        Paragraph(" ".join(notes), "note"),
    ]
    if ways := way_sentences(rule_set):
        blocks += [Heading(_("Blanks and new values"), 2), Bullets(ways)]
    return blocks


def _brief(name: str) -> str:
    return name if len(name) <= 40 else name[:39] + "…"


def _row(rule_set: RuleSet, rule: Rule, wording: Wording) -> list[Cell]:
    premise = wording.conditions(rule.conditions)
    premise = premise or [_("Otherwise") if rule_set.follows(rule) else _("Always")]
    figures = rule_set.figures(rule)
    cells: list[Cell] = [
        str(rule.number),
        Clauses(premise, wording.joint, rule.name),
        Swatch(rule_set.tree.classes[rule.label], class_colour(rule.label)),
        format_number(figures.rows),
        _NONE if figures.confidence is None else format_percent(figures.confidence),
        _NONE if figures.lower_bound is None else format_percent(figures.lower_bound),
        _NONE if figures.lift is None else format_number(figures.lift, 1),
    ]
    if rule_set.has_aside:
        aside = rule_set.aside_figures(rule)
        right = None if aside.confidence is None else format_percent(aside.confidence)
        cells.append(f"{right} ({format_number(aside.rows)})" if right else _NONE)
    return cells
