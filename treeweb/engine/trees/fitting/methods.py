"""The methods. Each but CHAID is a policy for the one grower, and a way to prune."""

from collections.abc import Callable
from functools import partial
from typing import Any

from treeweb.engine.progress import stage
from treeweb.engine.splits.kernels.structures import CUT, EACH_VALUE, TWO_GROUPS, Policy
from treeweb.engine.splits.policy import has_order, make_policy, split_kinds
from treeweb.engine.splits.sample import Sample
from treeweb.engine.splits.search import is_distinct_valued
from treeweb.engine.trees.fitting.auto.method import auto
from treeweb.engine.trees.fitting.chaid import chaid
from treeweb.engine.trees.fitting.growth import grow_tree
from treeweb.engine.trees.fitting.pruning import prune_by_errors
from treeweb.engine.trees.fitting.task import Grown, Task
from treeweb.engine.trees.fitting.tuning import ValidationCurve, fit_folds, grown_path, make_folds

_ROWS_FOR_A_MEAN = 7  # as in rpart


def _policy(task: Task, kinds: list[int], usual_min_leaf: int = 1, **choices: Any) -> Policy:
    min_leaf, depth = task.settings.min_samples_leaf or usual_min_leaf, task.settings.max_depth
    return make_policy(
        kinds, task.loss.class_weights, min_leaf=min_leaf, max_depth=depth, **choices
    )


def id3_kinds(sample: Sample, method: str) -> list[int]:
    """A branch for each value. With thresholds, a column of many values is split in two."""
    return [
        (CUT if has_order(column) else TWO_GROUPS)
        if method == "threshold-id3" and is_distinct_valued(sample, column.name)
        else EACH_VALUE
        for column in sample.inputs
    ]


def _id3(task: Task) -> Grown:
    kinds = id3_kinds(task.sample, task.settings.method)
    policy = _policy(task, kinds, entropy=task.settings.criterion != "gini")
    return grow_tree(task.sample, task.rows, policy, task.progress, at_observed=True), ()


def _c45(task: Task) -> Grown:
    sample, settings = task.sample, task.settings
    kinds = split_kinds(sample.inputs, EACH_VALUE)
    policy = _policy(task, kinds, usual_min_leaf=2, gain_ratio=True, mdl_penalty=1.0)
    tree = grow_tree(sample, task.rows, policy, stage(task.progress, 0, 0.8))
    return (prune_by_errors(tree, sample, task.rows, task.loss) if settings.prune else tree), ()


def _cart(task: Task) -> Grown:
    sample, settings, rows = task.sample, task.settings, task.rows
    kinds = split_kinds(sample.inputs, TWO_GROUPS)
    # A mean of a few rows is noise, and one huge value would get a leaf to itself.
    needs_rows = settings.prune and sample.number is not None
    min_leaf = min(max(task.cases // 10, 2), _ROWS_FOR_A_MEAN) if needs_rows else 1
    policy = _policy(task, kinds, min_leaf, entropy=settings.criterion == "entropy")
    if not settings.prune or len(rows) < 2:
        return grow_tree(sample, rows, policy, task.progress), ()
    folds = make_folds(sample, rows, folds=10 if task.cases <= 50_000 else 5)
    fitted = fit_folds(task, folds, partial(grown_path, policy), stage(task.progress, 0, 0.85))
    path = grown_path(policy, task.between(0.85, 1))
    curve = ValidationCurve.of(path, fitted)
    return path.subtree(curve.best_alpha()), curve.points(curve.best_alpha(), sample)


METHODS: dict[str, Callable[[Task], Grown]] = {
    "id3": _id3,
    "threshold-id3": _id3,
    "c45": _c45,
    "cart": _cart,
    "chaid": chaid,
    "auto": auto,
}
