"""The report's gains tables for a tree that ranks: by segment and by tenth."""

from treeweb.engine.exports.pdf.blocks import Block, Cell, Detailed, Grid, Heading
from treeweb.engine.exports.report import cells
from treeweb.engine.exports.report.rule_table import Listing, premises, size_cell, size_heading
from treeweb.engine.i18n import gettext as _
from treeweb.engine.i18n import pgettext
from treeweb.engine.rules.gains import Gains, tenths_note
from treeweb.engine.rules.rule import Rule, RuleSet
from treeweb.engine.rules.summary import (
    figure_meanings,
    partial_sentence,
    reading_sentence,
    so_far_title,
    value_heading,
)
from treeweb.engine.rules.wording import Wording
from treeweb.engine.trees.quality.ranking import Band
from treeweb.engine.trees.target import NumberTarget


def segment_table(rule_set: RuleSet, gains: Gains, wording: Wording) -> Listing:
    tree = rule_set.tree
    value, so_far = value_heading(gains.target), so_far_title(gains.target)
    header: list[Cell] = [
        "#",
        _("Segment"),
        Detailed(value, _("Lift")) if gains.has_total else value,
    ]
    if tree.number:
        header.append(Detailed(_("80% from"), pgettext("end of a range", "to")))
    running = Detailed(so_far, _("Rows so far")) if gains.has_total else _("Rows so far")
    header += [size_heading(tree), running]
    lead = [reading_sentence(rule_set), partial_sentence(rule_set), gains.held_sentence]
    if rule_set.has_aside and tree.number:
        header.append(Detailed(_("Set aside"), _("Did it hold?")))
    elif rule_set.has_aside:
        header += [Detailed(_("Set aside"), _("Rows")), Detailed(_("Did it hold?"), _("Expected"))]
    rows = [
        [str(rule.number), premise, *_standing_cells(gains, rule)]
        for rule, premise in zip(rule_set.shown, premises(rule_set, wording), strict=True)
    ]
    widths, notes = cells.column_widths(header, rows), " ".join(figure_meanings(rule_set))
    table = Grid(header, rows, "rl".ljust(len(header), "r"), widths, notes)
    return Listing(_("The segments"), " ".join(filter(None, lead)), table)


def tenth_blocks(gains: Gains) -> list[Block]:
    if not (gains.tree.used_columns and gains.rankings):
        return []
    value, so_far = value_heading(gains.target), so_far_title(gains.target)
    names = (value, _("Lift"), so_far) if gains.has_total else (value,)
    header: list[Cell] = [_("Tenth"), _("Rows so far")]
    for title in (_("Training rows"), _("Set-aside rows"))[: len(gains.rankings)]:
        header += [Detailed(name, title) for name in names]
    rows: list[list[Cell]] = []
    for number, bands in enumerate(gains.tenths, 1):
        rows.append([str(number), cells.percent(bands[0].taken)])
        for band in bands:
            figures = _value(gains, band), cells.times(band.lift), cells.percent(band.recall)
            rows[-1] += figures[: len(names)]
    widths, note = [42, *[-1] * (len(header) - 1)], tenths_note(bool(gains.tree.number))
    return [Heading(_("By tenth"), 2), Grid(header, rows, "r" * len(header), widths, note)]


def _value(gains: Gains, band: Band) -> cells.Figure:
    return cells.target_value(gains.tree, band.rate)


def _standing_cells(gains: Gains, rule: Rule) -> list[Cell]:
    tree, standing = gains.tree, gains.by_leaf[rule.nodes[0]]
    train, aside = standing.train, standing.aside
    value, taken = _value(gains, train), cells.percent(train.taken)
    row: list[Cell] = [Detailed(value, cells.times(train.lift)) if gains.has_total else value]
    if isinstance(target := tree.target, NumberTarget):
        ends = target.usual_range(rule) if rule.rows else (None, None)
        row.append(Detailed(*(cells.target_value(tree, end) for end in ends)))
    row.append(size_cell(tree, rule.train))
    row.append(Detailed(cells.percent(train.recall), taken) if gains.has_total else taken)
    if aside and tree.number:
        # Amounts are long, and a range of them would leave the conditions no room.
        row.append(Detailed(_value(gains, aside), standing.verdict))
    elif aside:
        row.append(Detailed(_value(gains, aside), cells.count(rule.aside_rows)))
        row.append(Detailed(standing.verdict, standing.expected_text))
    return row
