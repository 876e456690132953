"""The report's account of how good the tree is."""

from treeweb.engine.exports.charts import Chart
from treeweb.engine.exports.charts.quality import (
    gains_chart,
    importance_chart,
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
from treeweb.engine.exports.report.rule_table import lift_cell, number_width, share_cell
from treeweb.engine.i18n import format_number
from treeweb.engine.i18n import gettext as _
from treeweb.engine.rules.rule import RuleSet
from treeweb.engine.rules.targeting import Targeting, targeting
from treeweb.engine.rules.wording import Wording, brief
from treeweb.engine.trees.quality import wording as words
from treeweb.engine.trees.quality.evaluation import Evaluation
from treeweb.engine.trees.quality.ranking import Ranking, class_of_interest, outcome_ranking, rank
from treeweb.engine.trees.tree import Tree

# More classes than this do not fit side by side on a page.
WIDEST_MATRIX = 8
COLUMNS_CHARTED = 8


def quality_blocks(rule_set: RuleSet, evaluation: Evaluation, wording: Wording) -> list[Block]:
    tree = rule_set.tree
    opening = Paragraph(
        f"{words.source_sentence(evaluation)} {words.verdict(tree, evaluation)}", "lead"
    )
    blocks: list[Block] = [Heading(_("How good the tree is")), opening]
    if finding := outcome_ranking(tree, evaluation):
        return (
            [Together(blocks + _finding_charts(evaluation, finding))]
            if tree.used_columns
            else blocks
        )
    blocks += _by_class(evaluation)
    if 1 < len(evaluation.classes) <= WIDEST_MATRIX:
        blocks += _mistakes(evaluation)
    if not tree.used_columns or rule_set.gains:
        return blocks
    sought = class_of_interest(evaluation)
    if ranking := rank(evaluation, sought):
        roc = _("ROC, area %(auc)s") % {"auc": format_number(ranking.auc, 3)}
        charts = [
            _picture(gains_chart(ranking), words.gains_sentence(evaluation, ranking), _("Gains")),
            _picture(roc_chart(ranking), words.roc_sentence(evaluation, ranking), roc),
        ]
        title = _("Finding “%(label)s”") % {"label": ranking.label}
        blocks.append(Together([Heading(title, 2), SideBySide(charts)]))
        whole = rule_set.kind == "tree" and not rule_set.is_partial
        if whole and (order := targeting(rule_set, evaluation, sought)):
            blocks += _where_to_look(rule_set, order, wording)
    return blocks


def importance_blocks(tree: Tree) -> list[Block]:
    if not tree.used_columns:
        return []
    importance = _picture(importance_chart(tree, COLUMNS_CHARTED), words.importance_sentence(tree))
    return [Together([Heading(_("Columns that matter"), 2), importance])]


def _picture(chart: Chart, sentence: str, title: str = "") -> Picture:
    return Picture(chart.svg(), chart.title, sentence, title=title)


def _finding_charts(evaluation: Evaluation, ranking: Ranking) -> list[Block]:
    gains = _picture(gains_chart(ranking), "", _("Gains"))
    if not evaluation.is_test:
        return [gains]
    promise = words.promise_sentence(evaluation, ranking)
    return [
        SideBySide([gains, _picture(promise_chart(ranking), promise, _("Did the rates hold?"))])
    ]


def _where_to_look(rule_set: RuleSet, order: Targeting, wording: Wording) -> list[Block]:
    label = {"label": brief(order.label)}
    header = ["#", _("If"), _("Rows"), _("Share of “%(label)s”") % label, _("Lift")]
    header += [_("Rows so far"), _("“%(label)s” found so far") % label]
    rows: list[list[Cell]] = [
        [
            str(step.rule.number),
            Clauses(wording.conditions(step.rule.conditions), wording.joint, step.rule.name),
            format_number(step.figures.rows),
            share_cell(step.figures.confidence),
            lift_cell(step.figures.lift),
            *map(share_cell, (step.taken, step.found)),
        ]
        for step in order.steps
    ]
    return [
        Heading(_("Where to look first"), 2),
        Paragraph(order.caption, "lead"),
        Grid(header, rows, "rlrrrrr", (number_width(rule_set), -1, 44, 52, 34, 52, 56)),
    ]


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
            *map(share_cell, (score.recall, score.precision)),
            "–" if score.f1 is None else format_number(score.f1, 2),
        ]
        for score in evaluation.class_scores
    ]
    return [
        Heading(_("By class"), 2),
        Grid(header, rows, "lrrrr", (-1, 60, 80, 140, 50), words.class_sentence(evaluation)),
    ]


def _mistakes(evaluation: Evaluation) -> list[Block]:
    header = [_("Really ↓, predicted →"), *map(brief, evaluation.classes)]
    rows: list[list[Cell]] = [
        [Swatch(label, class_colour(index)), *map(format_number, counts)]
        for index, (label, counts) in enumerate(
            zip(evaluation.classes, evaluation.confusion.tolist(), strict=True)
        )
    ]
    classes = len(evaluation.classes)
    widths = (-1, *[min(90, 380 / classes)] * classes)
    note = words.confusion_sentence(evaluation)
    return [Heading(_("Mistakes"), 2), Grid(header, rows, "l" + "r" * classes, widths, note)]
