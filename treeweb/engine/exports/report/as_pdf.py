"""The report as a PDF: the finding on one page, the tree, all rules, then the audit."""

from itertools import pairwise

from treeweb.engine.exports.pdf.blocks import (
    Block,
    Bullets,
    Clauses,
    Columns,
    Contents,
    Heading,
    Hotspot,
    Landscape,
    Legend,
    OnePage,
    PageBreak,
    Paragraph,
    Picture,
    Together,
)
from treeweb.engine.exports.pdf.render import NARROWING, Paper, render_pdf, text_area
from treeweb.engine.exports.report.diagram import MARGIN, Diagram, draw_diagrams
from treeweb.engine.exports.report.diagram_layout import Area
from treeweb.engine.exports.report.gains_tables import tenth_blocks
from treeweb.engine.exports.report.plots import HALF_WIDTH, Plot, fitted, plot_chart
from treeweb.engine.exports.report.quality import quality_blocks
from treeweb.engine.exports.report.report import Report
from treeweb.engine.i18n import gettext as _
from treeweb.engine.progress import Progress, no_progress
from treeweb.engine.rules.summary import partial_sentence

MOST_LEAVES_DRAWN = 300
_SIZES = (10, 9, 8)
# Of a page's height, what a picture leaves for its heading and its key.
_HEADING_ROOM = 92
_PLOT_HEIGHT = 215


def report_pdf(report: Report, paper: Paper = "a4", progress: Progress = no_progress) -> bytes:
    blocks = [_first_page(report), PageBreak(), *_changes(report), *tree_pages(report, paper)]
    progress(0.3)
    rules = report.rules()
    has_grey = any(isinstance(row[1], Clauses) and row[1].faint for row in rules.table.rows)
    grey = _("Conditions repeated from the rule above are grey.") if has_grey else ""
    blocks += [
        Heading(rules.title),
        Paragraph(f"{rules.lead} {grey}", "lead"),
        rules.table,
        *report.amounts(),
    ]
    blocks += [PageBreak(), Heading(_("Appendix: how good the tree is"))]
    blocks += quality_blocks(report.rule_set, report.evaluation, report.wording)
    blocks += tenth_blocks(report.rule_set.gains) if report.rule_set.gains else []
    blocks += report.sources()
    progress(0.6)
    return render_pdf(report.title, blocks, report.data_name, paper)


def _first_page(report: Report) -> OnePage:
    page = report.finding
    above: list[Block] = [page.headline, page.figures, *filter(None, [report.conclusion])]
    trust: list[Block] = [Heading(_("How far to trust it"), 2), page.trust]
    below: list[Block] = [Columns([_plot(page.plot), trust])]
    if report.rule_set.is_partial:
        below.append(Paragraph(partial_sentence(report.rule_set), "note"))
    below.append(Contents(_("Further on"), inline=True))
    tables: list[list[Block]] = [[Heading(page.table_title, 2), each] for each in page.tables]
    return OnePage([[*above, *table, *below] for table in tables or [[]]])


def _plot(plot: Plot) -> list[Block]:
    chart = plot_chart(plot, HALF_WIDTH, _PLOT_HEIGHT)
    return [Heading(plot.title, 2), Picture(chart.svg(), plot.title)]


def _changes(report: Report) -> list[Block]:
    if not (changes := report.changes):
        return []
    chart = fitted(changes.chart, 2 * HALF_WIDTH)
    return [
        Heading(changes.title),
        Paragraph(f"{changes.headline.text} {changes.headline.lead}"),
        Picture(chart.svg(), chart.title),
        Bullets(changes.sentences),
        changes.table,
        PageBreak(),
    ]


def tree_pages(report: Report, paper: Paper) -> list[Block]:
    tiles = report.tiles
    areas = [
        Area(width - 2 * MARGIN, height - _HEADING_ROOM, NARROWING)
        for width, height in (text_area(paper), text_area(paper, landscape=True))
    ]
    parts, note = draw_diagrams(tiles, areas, _SIZES, MOST_LEAVES_DRAWN)
    opening: list[Block] = [Heading(_("The tree"), anchor=_anchor(1))]
    opening += [Paragraph(f"{tiles.reading} {note}", "note"), Legend(tiles.key)]
    blocks: list[Block] = [Together([*opening, _picture(parts[0])])]
    for before, part in pairwise(parts):
        heading: list[Block] = []
        if part.number != before.number:
            title = _("Part %(number)s") % {"number": part.number}
            heading = [Heading(title, 2, _anchor(part.number)), Paragraph(part.path, "note")]
        blocks.append(Together([*heading, _picture(part)]))
    return blocks if parts[0].area == areas[0] else [Landscape(blocks)]


def _picture(part: Diagram) -> Picture:
    leads = [
        (shape.box, part.above if shape.parent is None else shape.leads_to)
        for shape in part.shapes.values()
    ]
    spots = [
        Hotspot(box.x + MARGIN, box.y + MARGIN, box.width, box.height, _anchor(number))
        for box, number in leads
        if number
    ]
    alt = _("A picture of the tree. The rules say the same in words.")
    return Picture(part.svg(), alt, scale=1, hotspots=spots)


def _anchor(number: int) -> str:
    return f"part-{number}"
