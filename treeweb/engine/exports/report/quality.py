"""The report's account of how good the tree is."""

from treeweb.engine.exports.charts import Chart
from treeweb.engine.exports.charts.quality import (
    gains_chart,
    importance_chart,
    predicted_chart,
    promise_chart,
    roc_chart,
)
from treeweb.engine.exports.palette import class_colour
from treeweb.engine.exports.pdf.blocks import (
    Block,
    Cell,
    Clauses,
    Grid,
    Heading,
    Paragraph,
    Picture,
    SideBySide,
    Swatch,
    Together,
)
from treeweb.engine.exports.report import cells
from treeweb.engine.exports.report.plots import HALF_WIDTH, fitted
from treeweb.engine.exports.report.rule_table import Listing
from treeweb.engine.i18n import format_number
from treeweb.engine.i18n import gettext as _
from treeweb.engine.rules.rule import RuleSet
from treeweb.engine.rules.targeting import targeting
from treeweb.engine.rules.wording import Wording, brief
from treeweb.engine.trees.quality import number_wording
from treeweb.engine.trees.quality import wording as words
from treeweb.engine.trees.quality.evaluation import AnyEvaluation, Evaluation
from treeweb.engine.trees.quality.ranking import (
    class_of_interest,
    number_curve,
    outcome_ranking,
    rank,
)

# More classes than this do not fit side by side on a page.
WIDEST_MATRIX = 8
COLUMNS_CHARTED = 8


def quality_blocks(rule_set: RuleSet, evaluation: AnyEvaluation, wording: Wording) -> list[Block]:
    tree = rule_set.tree
    verdict = f"{words.source_sentence(evaluation)} {words.verdict(tree, evaluation)}"
    blocks: list[Block] = [Paragraph(verdict, "lead")]
    ranking = outcome_ranking(tree, evaluation)
    if isinstance(evaluation, Evaluation) and not ranking:
        blocks += _by_class(evaluation)
        blocks += _mistakes(evaluation) if 1 < len(evaluation.classes) <= WIDEST_MATRIX else []
    if not tree.used_columns:
        return blocks
    charts = [
        _picture(
            importance_chart(tree, COLUMNS_CHARTED),
            words.importance_sentence(tree),
            _("Columns that matter"),
        )
    ]
    if not isinstance(evaluation, Evaluation):
        promise = number_wording.promise_sentence(evaluation, number_curve(evaluation))
        charts.append(_picture(predicted_chart(evaluation), promise, _("Predicted against actual")))
    elif ranking and evaluation.is_test:
        promise = words.promise_sentence(evaluation, ranking)
        charts.append(_picture(promise_chart(ranking), promise, _("Did the rates hold?")))
    blocks.append(SideBySide(charts))
    if isinstance(evaluation, Evaluation) and not rule_set.gains:
        blocks += _finding_a_class(evaluation)
    if order := targeting_table(rule_set, evaluation, wording):
        blocks += [Heading(order.title, 2), Paragraph(order.lead, "lead"), order.table]
    return blocks


def targeting_table(
    rule_set: RuleSet, evaluation: AnyEvaluation, wording: Wording
) -> Listing | None:
    """The gains table of a tree that names the class, for its rarest class."""
    is_whole = rule_set.kind == "tree" and not rule_set.is_partial
    if rule_set.gains or not is_whole or not isinstance(evaluation, Evaluation):
        return None
    if not (order := targeting(rule_set, evaluation, class_of_interest(evaluation))):
        return None
    label = {"label": brief(order.label)}
    header: list[Cell] = ["#", _("If"), _("Rows"), _("Share of “%(label)s”") % label, _("Lift")]
    header += [_("Rows so far"), _("“%(label)s” found so far") % label]
    rows: list[list[Cell]] = [
        [
            str(step.rule.number),
            Clauses(wording.conditions(step.rule.conditions), wording.joint, step.rule.name),
            cells.count(step.figures.rows),
            cells.percent(step.figures.confidence),
            cells.times(step.figures.lift),
            *map(cells.percent, (step.taken, step.found)),
        ]
        for step in order.steps
    ]
    widths = [cells.column_widths(header, rows)[0], -1, 44, 52, 40, 52, 56]
    return Listing(_("Where to look first"), order.caption, Grid(header, rows, "rlrrrrr", widths))


def _picture(chart: Chart, sentence: str, title: str) -> Picture:
    return Picture(fitted(chart, HALF_WIDTH).svg(), chart.title, sentence, title=title)


def _finding_a_class(evaluation: Evaluation) -> list[Block]:
    if not (ranking := rank(evaluation, class_of_interest(evaluation))):
        return []
    roc = _("ROC, area %(auc)s") % {"auc": format_number(ranking.auc, 3)}
    charts = [
        _picture(gains_chart(ranking), words.gains_sentence(evaluation, ranking), _("Gains")),
        _picture(roc_chart(ranking), words.roc_sentence(evaluation, ranking), roc),
    ]
    title = _("Finding “%(label)s”") % {"label": ranking.label}
    return [Together([Heading(title, 2), SideBySide(charts)])]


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
            *map(cells.percent, (score.recall, score.precision)),
            "–" if score.f1 is None else format_number(score.f1, 2),
        ]
        for score in evaluation.class_scores
    ]
    return [
        Heading(_("By class"), 2),
        Grid(header, rows, "lrrrr", (-1, 60, 80, 140, 50), words.class_sentence(evaluation)),
    ]


def _mistakes(evaluation: Evaluation) -> list[Block]:
    header = [_("Really ↓, predicted →"), *map(brief, evaluation.class_captions)]
    rows: list[list[Cell]] = [
        [Swatch(label, class_colour(index)), *map(format_number, counts)]
        for index, (label, counts) in enumerate(
            zip(evaluation.class_captions, evaluation.confusion.tolist(), strict=True)
        )
    ]
    classes = len(evaluation.classes)
    widths = (-1, *[min(90, 380 / classes)] * classes)
    note = words.confusion_sentence(evaluation)
    return [Heading(_("Mistakes"), 2), Grid(header, rows, "l" + "r" * classes, widths, note)]
