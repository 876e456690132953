"""`auto` for a number: segments whose means differ, and hold."""

import math
from dataclasses import replace

import numpy as np

from treeweb.engine.progress import stage
from treeweb.engine.splits.kernels.structures import TWO_GROUPS
from treeweb.engine.splits.measures import means, squared_error
from treeweb.engine.splits.policy import make_policy, split_kinds
from treeweb.engine.splits.sample import Sample
from treeweb.engine.splits.tallies import counted
from treeweb.engine.threads import parallel_map
from treeweb.engine.trees.fitting.auto.boosting import Boosting, boost
from treeweb.engine.trees.fitting.auto.teaching import (
    ENOUGH_ROWS,
    Lesson,
    bare_root,
    beats_chance,
    drawn_part,
    readable_alphas,
)
from treeweb.engine.trees.fitting.losses import SquaredError
from treeweb.engine.trees.fitting.pruning import PruningPath
from treeweb.engine.trees.fitting.task import Grown, Task
from treeweb.engine.trees.fitting.tuning import FoldFit, geometric_middles, grown_path
from treeweb.engine.trees.tree import SizePoint

# Where the number is mostly chance, a segment needs this share of the rows, or this many.
_SHARE_OF_ROWS, _FEWEST_ROWS = 0.005, 15
_ROWS_FOR_A_MEAN = 4  # however well the teacher does
_SIZE_PENALTY = 0.026  # on the log of the leaves


def mean_segments(task: Task) -> Grown:
    sample, settings = task.sample, task.settings
    part, _places = drawn_part(task, ENOUGH_ROWS)
    values = _capped(part)
    centre = np.average(values, weights=part.row_weights)
    unit = math.sqrt(np.average((values - centre) ** 2, weights=part.row_weights))
    if not np.ptp(values) or not sample.columns:
        return bare_root(task), ()
    real = part.with_number((values - centre) / unit)
    teacher = boost(real, stage(task.progress, 0, 0.7))
    if settings.prune and not beats_chance(teacher, real):
        return bare_root(task), ()
    unexplained = min(teacher.held_out.unexplained, 1)
    size = max(_SHARE_OF_ROWS * task.cases, _FEWEST_ROWS) * max(unexplained, 0.1)
    min_leaf = settings.min_samples_leaf or max(math.ceil(size), _ROWS_FOR_A_MEAN)
    path = _taught_path(task, real, real.train_rows, teacher, min_leaf)
    if not settings.prune:
        return path.subtree(max_leaves=settings.max_rules), ()
    alphas = readable_alphas(path)
    leaves, missed = path.leaf_counts(alphas), path.sum_over_leaves(path.losses, alphas)
    # The teacher's estimate is smooth but hopeful, and the folds' is fair but noisy.
    expected = (1 - unexplained) * (1 - missed / (missed[-1] or 1))
    tested = _cross_validated(task.between(0.75, 1), teacher, min_leaf, alphas)
    # On this scale a point of R² is worth most near 100%, and where there is little to find.
    angles = np.arccos(np.sqrt(np.clip((expected + tested) / 2, 0, 1)))
    alpha = alphas[np.argmin(angles + _SIZE_PENALTY * np.log(leaves))]
    # What capping took off the variance stays unexplained.
    tested *= min(unit**2 * part.train_sums[0] / (squared_error(part.train_sums) or np.inf), 1)
    points = zip(leaves.tolist(), tested.round(5).tolist(), strict=True)
    curve = tuple(SizePoint(count, r2=r2) for count, r2 in points)[::-1]
    return path.subtree(alpha, settings.max_rules), curve


def _taught_path(
    task: Task, real: Sample, rows: np.ndarray, teacher: Boosting, min_leaf: int
) -> PruningPath:
    """A node loses the squared distance of its real mean from what the teacher expects of its real
    rows. So one whose mean is mostly noise pays for it."""
    lesson = Lesson.of(real, rows, teacher)
    tree = lesson.tree(task, lesson.expected, min_leaf)
    actual = counted(tree, real, rows).sums
    expected = counted(tree, lesson.enlarged, np.arange(len(rows))).sums
    variances = squared_error(expected) / np.where(expected[:, 0], expected[:, 0], 1)
    return PruningPath(tree, actual[:, 0] * (variances + (means(actual) - means(expected)) ** 2))


def _cross_validated(
    task: Task, teacher: Boosting, min_leaf: int, alphas: np.ndarray
) -> np.ndarray:
    """R² at each alpha, of which the last is the root's. A fold's tree has that fold's teacher."""

    def errors(number: int) -> np.ndarray:
        fold = teacher.folds[number]
        own = replace(task, sample=fold.sample, rows=fold.rows)
        smallest = max(min_leaf * own.cases // task.cases, 1)
        path = _taught_path(own, fold.sample, fold.rows, teacher.of_fold(number), smallest)
        losses = FoldFit.of(path, SquaredError(variance=1), fold).losses
        return path.sum_over_leaves(losses, middles * fold.share)

    middles = geometric_middles(alphas)
    error = np.sum(parallel_map(errors, range(len(teacher.folds)), task.progress), axis=0)
    return 1 - error / error[-1]


def _capped(sample: Sample) -> np.ndarray:
    """The number, with its few most extreme values drawn in to the next.

    One huge claim would otherwise be all that there is to explain.
    """
    assert sample.number is not None
    cases, frequencies = sample.cases(sample.train_rows), sample.weights.frequencies
    share = (math.ceil(math.sqrt(cases) / 10) + 0.5) / cases
    ends = np.quantile(
        sample.number, [share, 1 - share], method="inverted_cdf", weights=frequencies
    )
    return sample.number.clip(*ends)


def few_mean_segments(task: Task) -> Grown:
    """With too few rows to hold any out, a split must gain more than the best of so many tries
    would by luck: the risk inflation criterion."""
    settings, kinds = task.settings, split_kinds(task.sample.inputs, TWO_GROUPS)
    min_leaf, depth = settings.min_samples_leaf or 2, settings.max_depth
    policy = make_policy(kinds, task.loss.class_weights, min_leaf=min_leaf, max_depth=depth)
    alpha = 2 * math.log(max(task.cases * len(kinds), 1)) if settings.prune else 0
    return grown_path(policy, task).subtree(alpha), ()
