"""The methods. Each but CHAID is a policy for the one grower, and a way to prune."""

from collections.abc import Callable
from typing import Any

import numpy as np

from treeweb.engine.progress import Progress, stage
from treeweb.engine.splits.kernels.structures import CUT, EACH_VALUE, TWO_GROUPS, Policy
from treeweb.engine.splits.policy import has_order, make_policy, split_kinds
from treeweb.engine.splits.search import is_distinct_valued
from treeweb.engine.trees.fitting.auto.method import auto
from treeweb.engine.trees.fitting.chaid import chaid
from treeweb.engine.trees.fitting.growth import grow_tree
from treeweb.engine.trees.fitting.pruning import PruningPath, prune_by_errors
from treeweb.engine.trees.fitting.task import Grown, Task
from treeweb.engine.trees.fitting.tuning import ValidationCurve, fit_folds, held_out_masks


def _policy(task: Task, kinds: list[int], usual_min_leaf: int = 1, **choices: Any) -> Policy:
    min_leaf, depth = task.settings.min_samples_leaf or usual_min_leaf, task.settings.max_depth
    return make_policy(
        kinds, task.loss.class_weights, min_leaf=min_leaf, max_depth=depth, **choices
    )


def _unpruned(task: Task, kinds: list[int]) -> Grown:
    policy = _policy(task, kinds, entropy=task.settings.criterion != "gini")
    return grow_tree(task.sample, task.rows, policy, task.progress, at_observed=True), ()


def _id3(task: Task) -> Grown:
    return _unpruned(task, [EACH_VALUE] * len(task.sample.columns))


def _threshold_id3(task: Task) -> Grown:
    """ID3, except that a column with many values is split in two."""
    kinds = [
        (CUT if has_order(column) else TWO_GROUPS)
        if is_distinct_valued(task.sample, column.name)
        else EACH_VALUE
        for column in task.sample.inputs
    ]
    return _unpruned(task, kinds)


def _c45(task: Task) -> Grown:
    sample, settings = task.sample, task.settings
    kinds = split_kinds(sample.inputs, EACH_VALUE)
    policy = _policy(task, kinds, usual_min_leaf=2, gain_ratio=True, mdl_penalty=1.0)
    tree = grow_tree(sample, task.rows, policy, stage(task.progress, 0, 0.8))
    return (prune_by_errors(tree, sample, task.rows, task.loss) if settings.prune else tree), ()


def _cart(task: Task) -> Grown:
    sample, settings, rows = task.sample, task.settings, task.rows
    kinds = split_kinds(sample.inputs, TWO_GROUPS)
    policy = _policy(task, kinds, entropy=settings.criterion == "entropy")
    if not settings.prune or len(rows) < 2:
        return grow_tree(sample, rows, policy, task.progress), ()

    def grow(rows: np.ndarray, progress: Progress) -> PruningPath:
        return PruningPath.of(grow_tree(sample, rows, policy, progress), task.loss)

    masks = held_out_masks(sample, rows, folds=10 if len(rows) <= 50_000 else 5)
    folds = fit_folds(task, masks, grow, stage(task.progress, 0, 0.85))
    path = grow(rows, stage(task.progress, 0.85, 1))
    curve = ValidationCurve.of(path, folds)
    return path.subtree(curve.best_alpha()), curve.points(curve.best_alpha())


METHODS: dict[str, Callable[[Task], Grown]] = {
    "id3": _id3,
    "threshold-id3": _threshold_id3,
    "c45": _c45,
    "cart": _cart,
    "chaid": chaid,
    "auto": auto,
}
