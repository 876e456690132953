"""The PDF of a decision analysis."""

from treeweb.engine.decisions import wording
from treeweb.engine.decisions.information.value import value_of_information
from treeweb.engine.decisions.modelling.fields import shown_number
from treeweb.engine.decisions.modelling.naming import amount, chance, path_name, score_name
from treeweb.engine.decisions.modelling.outline import outline
from treeweb.engine.decisions.sensitivity.analysis import MAX_LINES, one_way, tornado
from treeweb.engine.decisions.solving.evaluation import Evaluation
from treeweb.engine.errors import InputError
from treeweb.engine.exports.charts import Chart
from treeweb.engine.exports.decisions import charts
from treeweb.engine.exports.decisions.picture import Drawing, draw_model
from treeweb.engine.exports.pdf import blocks as pdf
from treeweb.engine.exports.pdf.render import Paper, render_pdf, text_area
from treeweb.engine.i18n import format_number
from treeweb.engine.i18n import gettext as _
from treeweb.engine.progress import Progress, no_progress, stage
from treeweb.engine.tables.values import spelling_key

MAX_PARTS = 20
MAX_LISTED = 300
_FLIPS_FOR = 5
_HEADING_ROOM = 80
# Below this scale an upright page is too narrow for the picture's small print.
_SMALLEST_SCALE = 0.55


def decision_pdf(
    name: str, evaluation: Evaluation, paper: Paper = "a4", progress: Progress = no_progress
) -> bytes:
    blocks = [
        *_summary(evaluation),
        *_pictures(evaluation, paper),
        *_risk(evaluation),
        *_information(evaluation),
        *_sensitivity(evaluation, stage(progress, 0.2, 0.9)),
        *_named_values(evaluation),
    ]
    return render_pdf(name, blocks, _("Decision analysis"), paper)


def _chart(chart: Chart, caption: str = "") -> pdf.Picture:
    return pdf.Picture(chart.svg(), chart.title, caption)


def _first_of(shown: int, total: int) -> list[pdf.Block]:
    text = _("%(shown)s of %(total)s are shown. The CSV exports have them all.")
    words = {"shown": format_number(shown), "total": format_number(total)}
    return [pdf.Paragraph(text % words, "note")] if shown < total else []


def _summary(evaluation: Evaluation) -> list[pdf.Block]:
    options, sentences = evaluation.leading_options(MAX_LISTED), wording.policy(evaluation)
    columns = wording.option_columns(evaluation, options)
    names = [_("%(option)s (best)") % {"option": o.name} if o.is_best else o.name for o in options]
    rows = list(zip(names, *(column.texts for column in columns), strict=True))
    header = [_("Option"), *(column.title for column in columns)]
    policy: list[pdf.Block] = [pdf.Heading(_("What to do")), pdf.Bullets(sentences[:MAX_LISTED])]
    # Shares of the width, so that billions of đồng do not run into the next column.
    widths = [-18, *(-max(12, *map(len, column.texts)) for column in columns)]
    meanings = " ".join(f"{column.title}: {column.meaning}" for column in columns)
    return [
        pdf.Paragraph(wording.verdict(evaluation), "notice"),
        pdf.Paragraph(wording.criterion_sentence(evaluation)),
        pdf.Grid(header, rows, "l" + "r" * len(columns), widths, meanings),
        *_first_of(len(options), len(evaluation.options)),
        # A lone first choice is the verdict again.
        *(policy if len(sentences) > (0 in evaluation.solution.best) else []),
        *_first_of(MAX_LISTED, len(sentences)),
    ]


def _pictures(evaluation: Evaluation, paper: Paper) -> list[pdf.Block]:
    """A large tree comes in parts that each stay legible; folded nodes name their part."""
    model, tops = evaluation.model, [0]
    legend = _(
        "Squares are decisions, circles are chances and triangles are ends. The thick line is the "
        "best path. %(measure)s stands in bold at each node, with the earlier payoffs included."
    ) % {"measure": score_name(model)}
    blocks: list[pdf.Block] = []
    is_complete = True
    for number, top in enumerate(tops, 1):
        part = outline(model, top=top, max_ends=16, max_depth=4, max_branches=14)
        captions = {}
        for position, drawn in part.branches.items():
            if part.left_out(position) and not drawn and len(tops) < MAX_PARTS:
                tops.append(position)
                captions[position] = _("see part %(number)s") % {"number": len(tops)}
            elif part.left_out(position):
                is_complete = False
        drawing = draw_model(part, evaluation, captions=captions)
        words = {"number": number, "path": path_name(model, top)}
        title = _("Part %(number)s: %(path)s") % words if top else _("The tree")
        blocks.append(
            _page(pdf.Heading(title, 2 if top else 1), drawing, "" if top else legend, paper)
        )
    if not is_complete:
        note = _("Not every branch is drawn. The CSV of branches lists them all.")
        blocks.append(pdf.Paragraph(note, "note"))
    return blocks


def _page(heading: pdf.Heading, drawing: Drawing, caption: str, paper: Paper) -> pdf.Block:
    def scale(landscape: bool) -> float:
        width, height = text_area(paper, landscape)
        return min(0.75, width / drawing.width, (height - _HEADING_ROOM) / drawing.height)

    turned = scale(False) < min(_SMALLEST_SCALE, scale(True))
    page: list[pdf.Block] = [
        heading,
        pdf.Picture(drawing.svg, heading.text, caption, scale(turned)),
    ]
    return pdf.Landscape(page) if turned else pdf.Together(page)


def _risk(evaluation: Evaluation) -> list[pdf.Block]:
    options = evaluation.leading_options(MAX_LINES)
    pair = (
        make(evaluation.model, options) for make in (charts.profile_chart, charts.cumulative_chart)
    )
    pictures = pdf.SideBySide([_chart(chart, chart.title) for chart in pair])
    return [pdf.Together([pdf.Heading(_("Risk profiles")), pictures])]


def _information(evaluation: Evaluation) -> list[pdf.Block]:
    heading = pdf.Heading(_("The value of information"))
    try:
        information = value_of_information(evaluation.figures)
    except InputError as error:
        return [heading, pdf.Paragraph(str(error), "note")]
    blocks: list[pdf.Block] = [
        heading,
        *map(pdf.Paragraph, wording.test_sentences(information)),
        pdf.Paragraph(
            " ".join(wording.information_sentences(information, evaluation.figures.sign))
        ),
        pdf.Paragraph(" ".join(wording.information_assumptions(information, hints=False)), "note"),
    ]
    if len(information.by_event) > 1:
        rows = [(name, amount(worth)) for name, worth in information.by_event[: charts.MAX_BARS]]
        blocks.append(pdf.Grid([_("Knowing only"), _("Adds to the best policy")], rows, "lr"))
    return blocks


def _sensitivity(evaluation: Evaluation, progress: Progress) -> list[pdf.Block]:
    figures = evaluation.figures
    swings = tornado(figures, progress=stage(progress, 0, 0.5))
    if not swings:
        return []
    rows, leading = [], swings[:_FLIPS_FOR]
    for done, swing in enumerate(leading):
        part = stage(progress, 0.5 + done / len(leading) / 2, 0.5 + (done + 1) / len(leading) / 2)
        try:
            found = one_way(figures, swing.varied, progress=part)
            sentences = wording.sensitivity_sentences(evaluation.model, found)
        except InputError as error:
            sentences = [str(error)]
        now = wording.input_value(swing.varied, swing.varied.base or 0)
        rows.append((swing.varied.label, now, "\n".join(sentences)))
    caption = _(
        "Each input moves alone, between its own low and high or else by %(share)s either way."
    ) % {"share": chance(0.2)}
    if any(swing.varied.base == 0 for swing in swings[: charts.MAX_BARS]):
        caption += " " + _(
            "An amount of 0 moves by that share of a typical payoff, and a probability of 0 rises "
            "to it."
        )
    chart = _chart(charts.tornado_chart(evaluation, swings), caption)
    return [
        pdf.Together([pdf.Heading(_("Which numbers matter most")), chart]),
        pdf.Grid([_("Input"), _("Now"), _("When the choice flips")], rows, "lll", [-1, 0, -2]),
    ]


def _named_values(evaluation: Evaluation) -> list[pdf.Block]:
    values = evaluation.figures.values
    rows = [
        (named.name, shown_number(named.value), amount(values[spelling_key(named.name)], 7))
        for named in evaluation.model.values
    ]
    grid = pdf.Grid([_("Name"), _("As typed"), _("Value")], rows, "llr")
    return [pdf.Heading(_("Named values")), grid] if rows else []
