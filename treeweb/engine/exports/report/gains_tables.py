"""The report's gains tables for a tree of rates: by segment and by tenth."""

from treeweb.engine.exports.pdf.blocks import Block, Cell, Detailed, Grid, Heading, Paragraph
from treeweb.engine.exports.report.rule_table import lift_cell, number_width, premises, share_cell
from treeweb.engine.i18n import format_number
from treeweb.engine.i18n import gettext as _
from treeweb.engine.rules.gains import Gains, Standing, tenths_note
from treeweb.engine.rules.rule import RuleSet
from treeweb.engine.rules.summary import figure_meanings, reading_sentence
from treeweb.engine.rules.wording import Wording
from treeweb.engine.trees.quality.ranking import Band


def segment_blocks(rule_set: RuleSet, gains: Gains, wording: Wording) -> list[Block]:
    header: list[Cell] = ["#", _("Segment"), Detailed(_("Rate"), _("Lift")), _("Rows")]
    so_far = Detailed(_("Found so far"), _("Rows so far"))
    header.append(so_far)
    rows_width = max(10 + 4.5 * len(format_number(rule_set.tree.root.rows)), 36)
    widths = [number_width(rule_set), -1, 40, rows_width, 58]
    lead = [reading_sentence(rule_set), gains.held_sentence]
    if rule_set.has_aside:
        header += [Detailed(_("Set aside"), _("Rows")), Detailed(_("Did it hold?"), _("Expected"))]
        header.append(so_far)
        widths += [46, 62, 58]
        lead.append(_("The last three columns are for the set-aside rows."))
    cells, remark = premises(rule_set, wording)
    rows = [
        [str(rule.number), premise, *_standing_cells(gains.by_leaf[rule.nodes[0]])]
        for rule, premise in zip(rule_set.shown, cells, strict=True)
    ]
    notes = " ".join(figure_meanings(rule_set))
    return [
        Heading(_("The segments")),
        Paragraph(" ".join(filter(None, [*lead, remark])), "lead"),
        Grid(header, rows, "rl" + "r" * (len(header) - 2), widths, notes),
    ]


def tenth_blocks(gains: Gains) -> list[Block]:
    if not (gains.tree.used_columns and gains.rankings):
        return []
    header: list[Cell] = [_("Tenth"), _("Rows so far")]
    for title in (_("Training rows"), _("Set-aside rows"))[: len(gains.rankings)]:
        header += [Detailed(name, title) for name in (_("Rate"), _("Lift"), _("Found so far"))]
    rows = [
        [str(number), share_cell(bands[0].taken), *(c for b in bands for c in _tenth_cells(b))]
        for number, bands in enumerate(gains.tenths, 1)
    ]
    widths = [42, *[-1] * (len(header) - 1)]
    return [Heading(_("By tenth"), 2), Grid(header, rows, "r" * len(header), widths, tenths_note())]


def _standing_cells(standing: Standing) -> list[Cell]:
    train, aside = standing.train, standing.aside
    cells: list[Cell] = [
        Detailed(share_cell(train.rate), lift_cell(train.lift)),
        format_number(train.rows),
        _so_far(train),
    ]
    if aside:
        cells += [
            Detailed(share_cell(aside.rate), format_number(aside.rows)),
            Detailed(standing.verdict, standing.expected_text),
            _so_far(aside),
        ]
    return cells


def _so_far(band: Band) -> Cell:
    return Detailed(share_cell(band.recall), share_cell(band.taken))


def _tenth_cells(band: Band) -> list[str]:
    return [share_cell(band.rate), lift_cell(band.lift), share_cell(band.recall)]
