"""Grow in the way that suits the number of rows, then cut back to the size that is worthwhile."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from treeweb.engine.progress import Progress, no_progress, stage
from treeweb.engine.splits.flat import FlatTree
from treeweb.engine.splits.kernels.layout import TWO_GROUPS
from treeweb.engine.splits.policy import make_policy, split_kinds
from treeweb.engine.splits.sample import Sample
from treeweb.engine.threads import parallel_map
from treeweb.engine.trees.auto.forest import Voter, grow_forest
from treeweb.engine.trees.auto.lookalikes import with_lookalikes
from treeweb.engine.trees.auto.pupil import real_ladder
from treeweb.engine.trees.auto.sizing import worthwhile_price
from treeweb.engine.trees.growth import grow_flat
from treeweb.engine.trees.pruning import Ladder, prune_by_errors
from treeweb.engine.trees.task import Grown, Task
from treeweb.engine.trees.tuning import Trial, curve_of, fold_parts, run_trials

_ROWS_TO_VALIDATE = 25
_FOLDS = 5
_ENOUGH_HELD_OUT = 100_000
# Where that is no more than this share of the rows, the trial's tree is as good as a second one.
_SHARE_NOT_MISSED = 0.02
# On more than this a forest has little to add, and takes too long.
_TAUGHT_ROWS, _TAUGHT_CELLS = 3000, 400_000
_LOOKALIKES, _LOOKALIKE_CELLS = 12_000, 500_000
# No rule for a smaller share of the rows is ever worth its place.
_SMALLEST_SHARE = 1 / 50_000
_CHOICE_COST = 0.5


def _grow(
    task: Task,
    sample: Sample,
    rows: np.ndarray,
    min_leaf: int,
    choice_cost: float,
    progress: Progress = no_progress,
    last: bool = True,
) -> FlatTree:
    entropy = task.settings.criterion != "gini"
    policy = make_policy(
        sample.encoding(),
        split_kinds(sample.inputs, TWO_GROUPS),
        task.stakes.weights,
        entropy=entropy,
        # Gini gains are about half of entropy's.
        choice_cost=choice_cost if entropy else choice_cost / 2,
        min_leaf=min_leaf,
        max_depth=task.settings.max_depth,
    )
    return grow_flat(sample.encoding(last_use=last), rows, policy, progress)


def _from_rows(task: Task) -> tuple[Ladder, list[Trial]]:
    sample, rows, stakes = task.sample, task.rows, task.stakes
    min_leaf = task.settings.min_samples_leaf or math.ceil(len(rows) * _SMALLEST_SHARE)

    def grow(rows: np.ndarray, progress: Progress, last: bool = False) -> Ladder:
        return Ladder.of(_grow(task, sample, rows, min_leaf, _CHOICE_COST, progress, last), stakes)

    if not task.settings.prune:
        return grow(rows, task.progress, last=True), []
    if len(rows) * _SHARE_NOT_MISSED >= _ENOUGH_HELD_OUT:
        (part,) = fold_parts(sample, rows, len(rows) // _ENOUGH_HELD_OUT, tried=1)
        ladder = grow(rows[~part], task.progress, last=True)
        trial = Trial.of(ladder, sample, stakes, rows[part], 1 - part.mean())
        tree = ladder.tree
        held_out = tree.totals(trial.leaves, trial.actual, len(sample.classes))
        return Ladder.of(replace(tree, counts=tree.counts + held_out), stakes), [trial]
    parts = fold_parts(sample, rows, _FOLDS, math.ceil(_FOLDS * _ENOUGH_HELD_OUT / len(rows)))
    tuned = 1 - 1 / (1 + len(parts))
    trials = run_trials(sample, rows, parts, grow, stakes, stage(task.progress, 0, tuned))
    return grow(rows, stage(task.progress, tuned, 1), last=True), trials


def _from_forests(task: Task) -> tuple[Ladder, list[Trial]]:
    """Each fold has its own forest, so that no trial learns from the rows that test it."""
    sample, stakes = task.sample, task.stakes
    rows, parts = task.rows, fold_parts(sample, task.rows, _FOLDS)
    count = min(_LOOKALIKES, _LOOKALIKE_CELLS // len(sample.columns))

    def learn(rows: np.ndarray, forest: Sequence[Voter], count: int, seed: int) -> Ladder:
        lesson = with_lookalikes(sample, rows, forest, count, seed)
        third_of_a_real_row = max(len(lesson.y) // len(rows) // 3, 1)
        tree = _grow(task, lesson, lesson.train_rows, third_of_a_real_row, choice_cost=0)
        min_leaf = task.settings.min_samples_leaf or 1
        return real_ladder(tree, lesson, np.arange(len(rows)), stakes, min_leaf)

    def run_fold(fold: int) -> tuple[list[Voter], Trial]:
        known, held_out = rows[~parts[fold]], rows[parts[fold]]
        forest = grow_forest(sample, known, seed=fold)
        ladder = learn(known, forest, count // 2, seed=fold)
        return forest, Trial.of(ladder, sample, stakes, held_out, len(known) / len(rows))

    folds = parallel_map(run_fold, range(len(parts)), stage(task.progress, 0, 0.8))
    ladder = learn(rows, [tree for forest, _ in folds for tree in forest], count, seed=_FOLDS)
    return ladder, [trial for _, trial in folds]


def _unvalidated(task: Task) -> FlatTree:
    """Too few rows to hold any out: C4.5's estimate of the errors decides."""
    min_leaf = task.settings.min_samples_leaf or 1
    tree = _grow(task, task.sample, task.rows, min_leaf, _CHOICE_COST)
    if task.settings.prune:
        tree = prune_by_errors(tree, task.sample, task.rows, task.stakes)
    return Ladder.of(tree, task.stakes).at(0)


def auto(task: Task) -> Grown:
    size, settings = len(task.rows), task.settings
    if size < _ROWS_TO_VALIDATE or not task.sample.columns:
        return _unvalidated(task), ()
    small = size <= _TAUGHT_ROWS and size * len(task.sample.columns) <= _TAUGHT_CELLS
    if small or size < len(task.sample.y) / 2:
        # Every growth passes over the whole sample once, however few of its rows it uses.
        task = replace(task, sample=task.sample.part(task.rows), rows=np.arange(size))
    # A forest's votes know nothing of costs.
    taught = small and not settings.costs and not settings.class_weight
    ladder, trials = _from_forests(task) if taught else _from_rows(task)
    if not settings.prune:
        return ladder.at(0, settings.max_rules), ()
    curve = curve_of(ladder, trials)
    price = worthwhile_price(curve, trials, task)
    return ladder.at(price, settings.max_rules), curve.points(price)
