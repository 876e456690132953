"""`auto` for the aim `rates`: segments that rank an outcome well, and whose rates hold."""

import math

import numpy as np

from treeweb.engine.progress import stage
from treeweb.engine.splits.flat import FlatTree
from treeweb.engine.splits.measures import entropy, means, shares
from treeweb.engine.trees.fitting.auto.boosting import boost
from treeweb.engine.trees.fitting.auto.teaching import (
    ENOUGH_ROWS,
    Lesson,
    bare_root,
    beats_chance,
    drawn_part,
    readable_alphas,
)
from treeweb.engine.trees.fitting.pruning import PruningPath
from treeweb.engine.trees.fitting.task import Grown, Task
from treeweb.engine.trees.quality.ranking import rank_groups
from treeweb.engine.trees.tree import SizePoint

# Splits are found on as many rows as hold this many of the rarer side, if that is more than enough.
_ENOUGH_OF_THE_RARER = 2000
# Where the outcome is mostly chance, a segment needs this share of the rows or, if that is fewer,
# as many rows as this share of the rarer side.
_SHARE_OF_ROWS, _SHARE_OF_THE_RARER, _FEWEST_ROWS = 0.005, 0.05, 10
# The penalty on the log of the leaves at this many rows. More rows bear out more segments.
_SIZE_PENALTY, _USUAL_ROWS = 0.025, 5000
# Beside the squared error, so that a segment's likelier class is also right.
_MISTAKE_COST = 0.3
_FEWEST_OF_THE_RARER = 4
_BITS_A_SPLIT = 2.0  # what a split must save in describing the real rows' outcomes


def rate_segments(task: Task) -> Grown:
    sample, rows, settings, cases = task.sample, task.rows, task.settings, task.cases
    outcome = sample.classes.index(settings.outcome) if settings.outcome in sample.classes else -1
    found = sample.y[rows] == outcome
    rarer = min(sample.cases(rows[found]), sample.cases(rows[~found]))
    if rarer < _FEWEST_OF_THE_RARER or not sample.columns:
        return bare_root(task), ()
    part, places = drawn_part(task, max(ENOUGH_ROWS, cases * _ENOUGH_OF_THE_RARER // rarer))
    real = part.with_outcome(found[places])
    teacher = boost(real, stage(task.progress, 0, 0.7))
    lesson, unexplained = Lesson.of(real, real.train_rows, teacher), teacher.held_out.unexplained
    task.progress(0.8)
    # On this scale equal differences are equally sure, whether the chance is 2% or 50%.
    angles = np.arcsin(np.sqrt(lesson.expected))
    min_leaf = settings.min_samples_leaf or _smallest_segment(cases, rarer, unexplained)
    tree = _borne_out(lesson.tree(task, angles, min_leaf), outcome)
    of_angles = lesson.sums(tree, angles)
    sizes, expected, _squares = lesson.sums(tree, lesson.expected).T
    # The squared error, less a constant.
    losses = -of_angles[:, 1] * means(of_angles)
    path = PruningPath(tree, losses + _MISTAKE_COST * np.minimum(expected, sizes - expected))
    if not settings.prune:
        return path.subtree(max_leaves=settings.max_rules), ()
    if not beats_chance(teacher, real):
        return path.subtree(np.inf), ()
    alphas = readable_alphas(path)
    alphas, leaves = alphas[::-1], path.leaf_counts(alphas)[::-1]
    # Segments are ranked by their real rates, so thin ones pay for their noise.
    rates = shares(tree.sums)[:, outcome]
    aucs = np.array([_auc(rates[at], sizes[at], expected[at]) for at in map(path.leaves, alphas)])
    penalty = _SIZE_PENALTY * (_USUAL_ROWS / min(sample.effective_size(rows), ENOUGH_ROWS)) ** 0.1
    # The square root makes a point of AUC worth more segments at 0.99 than at 0.7.
    alpha = alphas[np.argmin(2 * np.sqrt(1 - aucs) + penalty * np.log(leaves))]
    curve = (
        SizePoint(int(n), auc=round(float(auc), 5)) for n, auc in zip(leaves, aucs, strict=True)
    )
    return path.subtree(alpha, settings.max_rules), tuple(curve)


def _smallest_segment(rows: int, rarer: int, unexplained: float) -> int:
    """The less of the outcome's variance is left to chance, the fewer rows make a rate sure."""
    size = max(min(_SHARE_OF_ROWS * rows, _SHARE_OF_THE_RARER * rarer), _FEWEST_ROWS)
    return math.ceil(size * min(max(unexplained, 0.1), 1))


def _borne_out(tree: FlatTree, outcome: int) -> FlatTree:
    """Without the splits that only the teacher believes in: pruned by the real rows' likelihood."""
    sizes, found = tree.sums.sum(axis=1), tree.sums[:, outcome]
    losses = sizes * entropy(np.stack([found, np.maximum(sizes - found, 0)], axis=1))
    return PruningPath(tree, losses).subtree(_BITS_A_SPLIT)


def _auc(rates: np.ndarray, sizes: np.ndarray, expected: np.ndarray) -> float:
    """If the teacher is right about how many rows of each segment have the outcome."""
    ranking = rank_groups("", rates, sizes, expected, design_effect=1)
    return min(ranking.auc, 1) if ranking else 0.5
