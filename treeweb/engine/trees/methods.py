"""The methods: each a few choices handed to the one grower, and a way to cut back."""

from collections.abc import Callable

import numpy as np

from treeweb.engine.progress import Progress, stage
from treeweb.engine.splits.kernels.layout import CUT, EACH_VALUE, TWO_GROUPS
from treeweb.engine.splits.policy import has_order, make_policy, split_kinds
from treeweb.engine.splits.search import is_distinct_valued
from treeweb.engine.trees.auto.method import auto
from treeweb.engine.trees.growth import grow_flat
from treeweb.engine.trees.pruning import Ladder, prune_by_errors
from treeweb.engine.trees.task import Grown, Task
from treeweb.engine.trees.tuning import curve_of, fold_parts, run_trials


def _by_gain(task: Task, kinds: list[int]) -> Grown:
    sample, settings = task.sample, task.settings
    as_labels = [
        column.name
        for column, kind in zip(sample.inputs, kinds, strict=True)
        if kind == EACH_VALUE and column.kind != "category"
    ]
    encoding = sample.encoding(as_labels, last_use=True)
    policy = make_policy(
        encoding,
        kinds,
        task.stakes.weights,
        entropy=settings.criterion != "gini",
        min_leaf=settings.min_samples_leaf or 1,
        max_depth=settings.max_depth,
    )
    return grow_flat(encoding, task.rows, policy, task.progress, at_observed=True), ()


def _id3(task: Task) -> Grown:
    return _by_gain(task, [EACH_VALUE] * len(task.sample.columns))


def _threshold_id3(task: Task) -> Grown:
    kinds = [
        (CUT if has_order(column) else TWO_GROUPS)
        if is_distinct_valued(task.sample, column.name)
        else EACH_VALUE
        for column in task.sample.inputs
    ]
    return _by_gain(task, kinds)


def _c45(task: Task) -> Grown:
    sample, settings = task.sample, task.settings
    policy = make_policy(
        sample.encoding(),
        split_kinds(sample.inputs, EACH_VALUE),
        task.stakes.weights,
        gain_ratio=True,
        choice_cost=1.0,
        min_leaf=settings.min_samples_leaf or 2,
        max_depth=settings.max_depth,
    )
    tree = grow_flat(
        sample.encoding(last_use=True), task.rows, policy, stage(task.progress, 0, 0.8)
    )
    return (prune_by_errors(tree, sample, task.rows, task.stakes) if settings.prune else tree), ()


def _cart(task: Task) -> Grown:
    sample, settings, rows = task.sample, task.settings, task.rows
    policy = make_policy(
        sample.encoding(),
        split_kinds(sample.inputs, TWO_GROUPS),
        task.stakes.weights,
        entropy=settings.criterion == "entropy",
        min_leaf=settings.min_samples_leaf or 1,
        max_depth=settings.max_depth,
    )
    if not settings.prune or len(rows) < 2:
        return grow_flat(sample.encoding(last_use=True), rows, policy, task.progress), ()

    def grow(rows: np.ndarray, progress: Progress, last: bool = False) -> Ladder:
        return Ladder.of(
            grow_flat(sample.encoding(last_use=last), rows, policy, progress), task.stakes
        )

    parts = fold_parts(sample, rows, folds=10 if len(rows) <= 50_000 else 5)
    trials = run_trials(sample, rows, parts, grow, task.stakes, stage(task.progress, 0, 0.85))
    ladder = grow(rows, stage(task.progress, 0.85, 1), last=True)
    curve = curve_of(ladder, trials)
    return ladder.at(curve.best_price()), curve.points(curve.best_price())


METHODS: dict[str, Callable[[Task], Grown]] = {
    "id3": _id3,
    "threshold-id3": _threshold_id3,
    "c45": _c45,
    "cart": _cart,
    "auto": auto,
}
