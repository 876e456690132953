"""The few figures of a tree that lists and the studio's bar show without reading its document."""

from collections.abc import Callable
from typing import Any

import msgspec
from django.utils.translation import gettext as _

from treeweb.engine.i18n import format_number, format_percent
from treeweb.engine.rules.extraction import rule_count
from treeweb.engine.rules.wording import one_line
from treeweb.engine.tables.units import Unit
from treeweb.engine.trees.quality.evaluation import Evaluation, stored_evaluation
from treeweb.engine.trees.quality.number_evaluation import NumberEvaluation
from treeweb.engine.trees.quality.ranking import TOP_SHARE, rank
from treeweb.engine.trees.target import NumberTarget
from treeweb.engine.trees.tree import Tree


def summarise(tree: Tree) -> dict[str, Any]:
    """Of the set-aside rows if the tree has any, or else of the training rows."""
    evaluation = stored_evaluation(tree)
    common = {
        "target": one_line(tree.target.name),
        "caption": one_line(tree.target.caption),
        "method": tree.settings.method,
        "hand_edited": tree.hand_edited,
        "refreshed": tree.is_just_refreshed,
        "rules": rule_count(tree),
        "leaves": len(tree.leaves),
        "source": evaluation.source,
        "rows": tree.root.aside_rows or tree.root.rows,
    }
    if isinstance(evaluation, NumberEvaluation):
        return common | _number_figures(tree, evaluation)
    return common | _class_figures(tree, evaluation)


def _number_figures(tree: Tree, evaluation: NumberEvaluation) -> dict[str, Any]:
    """`error` is the root of the mean squared error, and `baseline_error` that of the mean."""
    target = tree.target
    assert isinstance(target, NumberTarget)
    return {
        "unit": msgspec.to_builtins(target.info.unit),
        "spread": target.spread(tree.root),
        "mean": target.value(tree.root),
        "highest_mean": max(map(target.value, tree.leaves)),
        "error": evaluation.typical_error,
        "baseline_error": evaluation.baseline_error,
        "r2": evaluation.r2,
    }


def _class_figures(tree: Tree, evaluation: Evaluation) -> dict[str, Any]:
    rare = tree.target.sought
    return {
        "accuracy": evaluation.accuracy,
        "baseline": evaluation.baseline,
        "baseline_class": one_line(evaluation.baseline_class),
        "rare_class": None if rare is None else one_line(tree.class_captions[rare]),
        "recall": None if rare is None else evaluation.class_scores[rare].recall,
    } | _finding_figures(tree, evaluation)


def _finding_figures(tree: Tree, evaluation: Evaluation) -> dict[str, Any]:
    """For a tree of rates: the `top_share` of the rows holds `found` of the outcome."""
    overall, sought = tree.target.finding(tree.root), tree.target.sought
    if overall is None or sought is None:
        return {}
    ranking = rank(evaluation, sought)
    return {
        "outcome": one_line(tree.class_captions[sought]),
        "rate": overall.value,
        "highest_rate": max(map(tree.target.value, tree.leaves)),
        "top_share": TOP_SHARE,
        "found": ranking and ranking.gain_at(TOP_SHARE),
        "auc": ranking and ranking.auc,
    }


def headline(summary: dict[str, Any]) -> list[tuple[str, str]]:
    """The figures by which two states of one tree are compared, each with its name."""

    def text(name: str, write: Callable[[float, int], str], decimals: int) -> str:
        return "–" if summary[name] is None else write(summary[name], decimals)

    if "error" in summary:
        error = Unit(**summary["unit"]).distance_text(summary["error"])
        return [(_("Typical error"), error), ("R²", text("r2", format_number, 4))]
    if "outcome" not in summary:
        return [(_("Accuracy"), text("accuracy", format_percent, 2))]
    words = {"top": format_percent(summary["top_share"], 0), "label": summary["outcome"]}
    return [
        (_("Share of “%(label)s” in the top %(top)s") % words, text("found", format_percent, 1)),
        (_("AUC"), text("auc", format_number, 4)),
    ]
