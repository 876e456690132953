"""The few figures of a tree that lists and the studio's bar show without reading its document."""

import math
from typing import Any

import msgspec

from treeweb.engine.rules.extraction import rule_count
from treeweb.engine.rules.wording import one_line
from treeweb.engine.trees.quality.evaluation import Evaluation, stored_evaluation
from treeweb.engine.trees.quality.ranking import TOP_SHARE, rank
from treeweb.engine.trees.target import NumberTarget
from treeweb.engine.trees.tree import Tree


def summarise(tree: Tree) -> dict[str, Any]:
    """Of the set-aside rows if the tree has any, or else of the training rows."""
    target = tree.target
    return {
        "target": one_line(target.name),
        "method": tree.settings.method,
        "hand_edited": tree.hand_edited,
        "rules": rule_count(tree),
        "leaves": len(tree.leaves),
        "source": "set-aside" if tree.root.aside_rows else "training",
        "rows": tree.root.aside_rows or tree.root.rows,
    } | (
        _number_figures(tree, target) if isinstance(target, NumberTarget) else _class_figures(tree)
    )


def _number_figures(tree: Tree, target: NumberTarget) -> dict[str, Any]:
    """`error` is the root of the mean squared error, and `baseline_error` that of the mean."""
    tested = [each.aside if tree.root.aside_rows else each.train for each in tree.leaves]
    means, mean = [target.value(leaf) for leaf in tree.leaves], target.value(tree.root)
    whole = tree.root.aside if tree.root.aside_rows else tree.root.train
    error = sum(map(target.squared_error, tested, means, strict=True))
    variance = target.squared_error(whole)
    return {
        "unit": msgspec.to_builtins(target.info.unit),
        "spread": target.spread(tree.root),
        "mean": mean,
        "highest_mean": max(means),
        "error": math.sqrt(error / target.size(whole)),
        "baseline_error": math.sqrt(target.squared_error(whole, mean) / target.size(whole)),
        "r2": 1 - error / variance if variance else None,
    }


def _class_figures(tree: Tree) -> dict[str, Any]:
    evaluation, rare = stored_evaluation(tree), tree.target.sought
    return {
        "accuracy": evaluation.accuracy,
        "baseline": evaluation.baseline,
        "baseline_class": one_line(evaluation.baseline_class),
        "rare_class": None if rare is None else one_line(tree.classes[rare]),
        "recall": None if rare is None else evaluation.class_scores[rare].recall,
    } | _finding_figures(tree, evaluation)


def _finding_figures(tree: Tree, evaluation: Evaluation) -> dict[str, Any]:
    """For a tree of rates: the `top_share` of the rows holds `found` of the outcome."""
    overall, sought = tree.target.finding(tree.root), tree.target.sought
    if overall is None or sought is None:
        return {}
    ranking = rank(evaluation, sought)
    return {
        "outcome": one_line(tree.classes[sought]),
        "rate": overall.value,
        "highest_rate": max(map(tree.target.value, tree.leaves)),
        "top_share": TOP_SHARE,
        "found": ranking and ranking.gain_at(TOP_SHARE),
        "auc": ranking and ranking.auc,
    }
