"""`auto` for a number: segments whose means differ, and hold."""

import math

import numpy as np

from treeweb.engine.splits.kernels.structures import TWO_GROUPS
from treeweb.engine.splits.measures import means, squared_error
from treeweb.engine.splits.policy import make_policy, split_kinds
from treeweb.engine.splits.sample import Sample
from treeweb.engine.trees.fitting.auto.boosting import SQUARED_ERROR
from treeweb.engine.trees.fitting.auto.teaching import (
    ENOUGH_ROWS,
    Lesson,
    bare_root,
    drawn_part,
    readable_alphas,
)
from treeweb.engine.trees.fitting.pruning import PruningPath
from treeweb.engine.trees.fitting.task import Grown, Task
from treeweb.engine.trees.fitting.tuning import grown_path
from treeweb.engine.trees.tree import SizePoint

# Where the number is mostly chance, a segment needs this share of the rows, or this many.
_SHARE_OF_ROWS, _FEWEST_ROWS = 0.005, 15
_ROWS_FOR_A_MEAN = 4  # however well the teacher does
_SIZE_PENALTY = 0.04  # on the log of the leaves


def mean_segments(task: Task) -> Grown:
    sample, settings = task.sample, task.settings
    part, _places = drawn_part(task, ENOUGH_ROWS)
    values = _capped(part)
    centre = np.average(values, weights=part.row_weights)
    unit = math.sqrt(np.average((values - centre) ** 2, weights=part.row_weights))
    if not np.ptp(values) or not sample.columns:
        return bare_root(task), ()
    lesson = Lesson.of(task, part.with_number((values - centre) / unit), SQUARED_ERROR)
    size = max(_SHARE_OF_ROWS * task.cases, _FEWEST_ROWS) * min(max(lesson.unexplained, 0.1), 1)
    min_leaf = settings.min_samples_leaf or max(math.ceil(size), _ROWS_FOR_A_MEAN)
    tree = lesson.tree(lesson.expected, min_leaf)
    # A segment predicts its real mean, so one whose mean is mostly noise pays for it.
    predicted = (means(tree.sums) + sample.offset - centre) / unit
    sums = lesson.sums(tree, lesson.expected)
    losses = squared_error(sums) + sums[:, 0] * (predicted - means(sums)) ** 2
    path = PruningPath(tree, losses / sums[0, 0])
    if not settings.prune:
        return path.subtree(max_leaves=settings.max_rules), ()
    if not lesson.beats_chance:
        return path.subtree(np.inf), ()
    alphas = readable_alphas(path)
    leaves, missed = path.leaf_counts(alphas), path.sum_over_leaves(path.losses, alphas)
    # What the tree misses of the teacher's predictions, and the teacher of the number.
    unexplained = 1 - max(1 - lesson.unexplained, 0) * (1 - missed / missed[-1])
    alpha = alphas[np.argmin(2 * np.sqrt(unexplained.clip(0)) + _SIZE_PENALTY * np.log(leaves))]
    points = zip(leaves.tolist(), (1 - unexplained).clip(0, 1).round(5).tolist(), strict=True)
    curve = tuple(SizePoint(count, r2=r2) for count, r2 in points)[::-1]
    return path.subtree(alpha, settings.max_rules), curve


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
