"""Grow in the way that suits the number of rows, then prune to the size that is worth reading."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from treeweb.engine.progress import stage
from treeweb.engine.splits.flat import FlatTree
from treeweb.engine.splits.kernels.structures import TWO_GROUPS, Policy
from treeweb.engine.splits.policy import make_policy, split_kinds
from treeweb.engine.splits.weights import Weights
from treeweb.engine.threads import parallel_map
from treeweb.engine.trees.fitting.auto.distillation import path_on_real_rows
from treeweb.engine.trees.fitting.auto.forest import ForestTree, grow_forest
from treeweb.engine.trees.fitting.auto.means import few_mean_segments, mean_segments
from treeweb.engine.trees.fitting.auto.rates import rate_segments
from treeweb.engine.trees.fitting.auto.sizing import choose_alpha
from treeweb.engine.trees.fitting.auto.synthetic_rows import with_synthetic_rows
from treeweb.engine.trees.fitting.auto.teaching import TAUGHT_ROWS
from treeweb.engine.trees.fitting.growth import grow_tree
from treeweb.engine.trees.fitting.losses import LossMatrix
from treeweb.engine.trees.fitting.pruning import PruningPath, prune_by_errors
from treeweb.engine.trees.fitting.task import Grown, Task
from treeweb.engine.trees.fitting.tuning import (
    FoldFit,
    ValidationCurve,
    fit_folds,
    grown_path,
    make_folds,
)

_ROWS_TO_VALIDATE = 25
_FOLDS = 5
# No more folds are tried once this many rows have been held out.
_ENOUGH_HELD_OUT = 100_000
# On more than this a forest has little to add, and takes too long.
_FOREST_ROWS, _FOREST_CELLS = 3000, 400_000
_SYNTHETIC_ROWS, _SYNTHETIC_CELLS = 12_000, 500_000
# No rule for a smaller share of the rows is ever worth its place.
_SMALLEST_SHARE = 1 / 50_000
_MDL_PENALTY = 0.5


def _policy(task: Task, min_leaf: int, mdl_penalty: float = _MDL_PENALTY) -> Policy:
    entropy = task.settings.criterion != "gini"
    return make_policy(
        split_kinds(task.sample.inputs, TWO_GROUPS),
        task.loss.class_weights,
        entropy=entropy,
        # Gini gains are about half of entropy's.
        mdl_penalty=mdl_penalty if entropy else mdl_penalty / 2,
        min_leaf=min_leaf,
        max_depth=task.settings.max_depth,
    )


def _grown_on_real_rows(task: Task) -> tuple[PruningPath, list[FoldFit]]:
    min_leaf = task.settings.min_samples_leaf or math.ceil(task.cases * _SMALLEST_SHARE)
    grow = partial(grown_path, _policy(task, min_leaf))
    if not task.settings.prune:
        return grow(task), []
    tried = math.ceil(_FOLDS * _ENOUGH_HELD_OUT / task.cases)
    folds = make_folds(task.sample, task.rows, _FOLDS, tried)
    share_of_folds = 1 - 1 / (1 + len(folds))
    fitted = fit_folds(task, folds, grow, stage(task.progress, 0, share_of_folds))
    return grow(task.between(share_of_folds, 1)), fitted


def _distilled(task: Task) -> tuple[PruningPath, list[FoldFit]]:
    """Each fold has its own forest, so that no tree learns from the rows that test it."""
    sample, loss, folds = task.sample, task.loss, make_folds(task.sample, task.rows, _FOLDS)
    assert isinstance(loss, LossMatrix)
    count = min(_SYNTHETIC_ROWS, _SYNTHETIC_CELLS // len(sample.columns))
    min_leaf = task.settings.min_samples_leaf or 1

    def distil(rows: np.ndarray, forest: list[ForestTree], count: int, seed: int) -> PruningPath:
        enlarged = with_synthetic_rows(sample, rows, forest, count, seed)
        # A leaf needs a third as many rows as stand for one real row.
        policy = _policy(task, max(len(enlarged.y) // len(rows) // 3, 1), mdl_penalty=0)
        tree = grow_tree(enlarged, enlarged.train_rows, policy)
        return path_on_real_rows(tree, enlarged, np.arange(len(rows)), loss, min_leaf)

    def fit_fold(fold: int) -> tuple[list[ForestTree], FoldFit]:
        known = folds[fold].rows
        forest = grow_forest(sample, known, seed=fold)
        return forest, FoldFit.of(distil(known, forest, count // 2, seed=fold), loss, folds[fold])

    fitted = parallel_map(fit_fold, range(len(folds)), stage(task.progress, 0, 0.8))
    all_trees = [tree for forest, _ in fitted for tree in forest]
    return distil(task.rows, all_trees, count, seed=_FOLDS), [fold for _, fold in fitted]


def _unvalidated(task: Task) -> FlatTree:
    """With too few rows to hold any out, C4.5's estimate of the errors decides."""
    tree = grow_tree(task.sample, task.rows, _policy(task, task.settings.min_samples_leaf or 1))
    if task.settings.prune:
        tree = prune_by_errors(tree, task.sample, task.rows, task.loss)
    return PruningPath.of(tree, task.loss).subtree()


def _written_out(task: Task) -> Task:
    """With a row for each case, as synthetic rows need."""
    part = task.sample.part(np.repeat(task.rows, task.sample.cases_of(task.rows)))
    sample = part.with_weights(Weights(sampling=part.weights.sampling))
    return replace(task, sample=sample, rows=sample.train_rows)


def auto(task: Task) -> Grown:
    size, settings = task.cases, task.settings
    if task.sample.weights.frequencies is not None and size <= TAUGHT_ROWS:
        task = _written_out(task)
    if task.sample.number is not None:
        return mean_segments(task) if size >= _ROWS_TO_VALIDATE else few_mean_segments(task)
    if settings.outcome and size >= _ROWS_TO_VALIDATE:
        return rate_segments(task)
    if size < _ROWS_TO_VALIDATE or not task.sample.columns:
        return _unvalidated(task), ()
    small = size <= _FOREST_ROWS and size * len(task.sample.columns) <= _FOREST_CELLS
    if small or len(task.rows) < len(task.sample.y) / 2:
        # Every growth passes over the whole sample once, however few of its rows it uses.
        task = replace(task, sample=task.sample.part(task.rows), rows=np.arange(len(task.rows)))
    # A forest's votes know nothing of costs.
    path, folds = (
        _distilled(task) if small and not settings.is_weighted else _grown_on_real_rows(task)
    )
    if not settings.prune:
        return path.subtree(max_leaves=settings.max_rules), ()
    curve = ValidationCurve.of(path, folds)
    alpha = choose_alpha(curve, folds, task)
    return path.subtree(alpha, settings.max_rules), curve.points(alpha, task.sample)
