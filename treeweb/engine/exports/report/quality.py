"""The report's account of how good the tree is."""

from treeweb.engine.exports.charts import Chart
from treeweb.engine.exports.charts.quality import gains_chart, importance_chart, roc_chart
from treeweb.engine.exports.palette import class_colour
from treeweb.engine.exports.pdf.blocks import (
    Block,
    Cell,
    Grid,
    Heading,
    Paragraph,
    Picture,
    SideBySide,
    Swatch,
    Together,
)
from treeweb.engine.i18n import format_number, format_percent
from treeweb.engine.i18n import gettext as _
from treeweb.engine.trees import quality_wording as words
from treeweb.engine.trees.evaluation import Evaluation
from treeweb.engine.trees.ranking import class_of_interest, rank
from treeweb.engine.trees.tree import Tree

# More classes than this do not fit side by side on a page.
WIDEST_MATRIX = 8


def quality_blocks(tree: Tree, evaluation: Evaluation) -> list[Block]:
    sentences = (
        words.source_sentence(evaluation),
        words.accuracy_sentence(evaluation),
        words.weighting_sentence(tree, evaluation),
    )
    opening = Paragraph(" ".join(filter(None, sentences)))
    blocks: list[Block] = [Together([Heading(_("How good the tree is")), opening])]
    blocks += _by_class(evaluation)
    if 1 < len(evaluation.classes) <= WIDEST_MATRIX:
        blocks.append(_mistakes(evaluation))
    if not tree.used_columns:
        return blocks
    if ranking := rank(evaluation, class_of_interest(evaluation)):
        charts = [
            _picture(gains_chart(ranking), words.gains_sentence(evaluation, ranking)),
            _picture(roc_chart(ranking), words.roc_sentence(evaluation, ranking)),
        ]
        title = _("Finding “%(label)s”") % {"label": ranking.label}
        blocks.append(Together([Heading(title, 2), SideBySide(charts)]))
    importance = _picture(importance_chart(tree), words.importance_sentence(tree))
    return [*blocks, Together([Heading(_("Columns that matter"), 2), importance])]


def _picture(chart: Chart, sentence: str) -> Picture:
    return Picture(chart.svg(), chart.title, sentence)


def _percent(share: float | None) -> str:
    return "–" if share is None else format_percent(share)


def _by_class(evaluation: Evaluation) -> list[Block]:
    header = [
        _("Class"),
        _("Rows"),
        _("Found (recall)"),
        _("Right when predicted (precision)"),
        "F1",
    ]
    rows: list[list[Cell]] = [
        [
            Swatch(score.label, class_colour(score.index)),
            format_number(score.rows),
            *map(_percent, (score.recall, score.precision, score.f1)),
        ]
        for score in evaluation.class_scores
    ]
    return [
        Heading(_("By class"), 2),
        Grid(header, rows, "lrrrr", (-1, 60, 80, 140, 50)),
        Paragraph(words.class_sentence(evaluation), "note"),
    ]


def _mistakes(evaluation: Evaluation) -> Block:
    header = [_("Actual class ↓, predicted →"), *evaluation.classes]
    rows: list[list[Cell]] = [
        [Swatch(label, class_colour(index)), *map(format_number, counts)]
        for index, (label, counts) in enumerate(
            zip(evaluation.classes, evaluation.confusion.tolist(), strict=True)
        )
    ]
    classes = len(evaluation.classes)
    grid = Grid(header, rows, "l" + "r" * classes, (-2, *[-1] * classes))
    note = Paragraph(words.confusion_sentence(evaluation), "note")
    return Together([Heading(_("Mistakes"), 2), grid, note])
