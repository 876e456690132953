"""`auto` for the aim `rates`: segments that rank an outcome well, and whose rates hold."""

import math

import numpy as np

from treeweb.engine.progress import stage
from treeweb.engine.splits.flat import FlatTree, cells_of
from treeweb.engine.splits.kernels.routing import add_up
from treeweb.engine.splits.kernels.structures import TWO_GROUPS
from treeweb.engine.splits.policy import make_policy, split_kinds
from treeweb.engine.splits.sample import Sample
from treeweb.engine.tables.table import Column, Table
from treeweb.engine.trees.fitting.auto.boosting import boost
from treeweb.engine.trees.fitting.auto.distillation import counted, without_thin_branches
from treeweb.engine.trees.fitting.auto.synthetic_rows import synthetic_inputs
from treeweb.engine.trees.fitting.growth import grow_tree
from treeweb.engine.trees.fitting.pruning import ROUNDING, PruningPath
from treeweb.engine.trees.fitting.task import Grown, Task
from treeweb.engine.trees.tree import SizePoint

# Splits are found on this many rows, or on as many more as hold this many of the rarer side.
_ENOUGH_ROWS, _ENOUGH_OF_THE_RARER = 40_000, 2000
# Synthetic rows fill a smaller table up to this size.
_TAUGHT_ROWS, _TAUGHT_CELLS = 16_000, 500_000
_COPIES = 4
# Where the outcome is mostly chance, a segment needs this share of the rows or, if that is fewer,
# as many rows as this share of the rarer side.
_SHARE_OF_ROWS, _SHARE_OF_THE_RARER, _FEWEST_ROWS = 0.005, 0.05, 10
_MOST_SEGMENTS = 100
# The penalty on the log of the leaves at this many rows. More rows bear out more segments.
_SIZE_PENALTY, _USUAL_ROWS = 0.025, 5000
# Beside the squared error, so that a segment's likelier class is also right.
_MISTAKE_COST = 0.3
# The teacher's held-out chances must follow the outcome by this many standard errors.
_EVIDENCE = 3.0
_FEWEST_OF_THE_RARER = 4


def segments(task: Task) -> Grown:
    sample, rows, settings = task.sample, task.rows, task.settings
    outcome = sample.classes.index(settings.outcome) if settings.outcome in sample.classes else -1
    found = sample.y[rows] == outcome
    rarer = int(min(found.sum(), (~found).sum()))
    if rarer < _FEWEST_OF_THE_RARER or not sample.columns:
        return counted(FlatTree.of_splits([None], {}), sample, rows), ()
    taught = _outcome_sample(task, found, rarer)
    teacher = boost(taught, stage(task.progress, 0, 0.7))
    count = max(min(_TAUGHT_ROWS, _TAUGHT_CELLS // len(taught.columns)) - len(taught.y), 0)
    inputs, _bases = synthetic_inputs(taught, taught.train_rows, count, seed=0)
    cells = cells_of(inputs, range(len(inputs)), np.arange(len(inputs[0])))
    chances = teacher.chances(cells)
    # On this scale equal differences are equally sure, whether the chance is 2% or 50%.
    angles = np.arcsin(np.sqrt(chances))
    task.progress(0.8)

    unexplained = np.mean((taught.y - teacher.held_out) ** 2) / taught.y.var()
    min_leaf = settings.min_samples_leaf or _smallest_segment(len(rows), rarer, unexplained)
    tree = _regression_tree(taught, inputs, angles, min_leaf / len(rows), settings.max_depth)
    tree = counted(without_thin_branches(counted(tree, sample, rows), min_leaf), sample, rows)
    sizes, angle_sums, expected = _node_sums(tree, tree.leaves_at(cells), angles, chances).T
    # The squared error, less a constant.
    losses = -(angle_sums**2) / np.maximum(sizes, 1)
    path = PruningPath(tree, losses + _MISTAKE_COST * np.minimum(expected, sizes - expected))
    if not settings.prune:
        return path.subtree(max_leaves=settings.max_rules), ()
    if not _beats_chance(taught, teacher.held_out):
        return path.subtree(np.inf), ()
    alphas, leaves, aucs = _size_curve(path, outcome, expected, sizes - expected)
    penalty = _SIZE_PENALTY * (_USUAL_ROWS / min(len(rows), _ENOUGH_ROWS)) ** 0.1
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


def _sample(name: str, inputs: list[Column], y: np.ndarray) -> Sample:
    table = Table((*inputs, Column.from_codes(name, y, ("0", "1"))))
    return Sample(table, name, [column.name for column in inputs], all_labels=True)


def _outcome_sample(task: Task, found: np.ndarray, rarer: int) -> Sample:
    """The rows that splits are found on, with the class 1 for the outcome and 0 for all others."""
    size = max(_ENOUGH_ROWS, len(found) * _ENOUGH_OF_THE_RARER // rarer)
    drawn = np.sort(np.random.default_rng(0).permutation(len(found))[:size])
    part = task.sample.part(task.rows[drawn])
    sample = _sample(part.target, list(part.inputs), found[drawn])
    sample.group = part.group
    return sample


def _regression_tree(
    sample: Sample, inputs: list[Column], values: np.ndarray, min_share: float, depth: int | None
) -> FlatTree:
    """A tree of least squared error in `values`.

    The grower takes classes. So each row stands in a few copies, of which a share in proportion
    to its value has the class 1: the fall in Gini is then the fall in squared error.
    """
    scaled = (values - values.min()) / (np.ptp(values) or 1)
    ones = np.floor(scaled * _COPIES + np.random.default_rng(0).random(len(values)))
    copies = np.tile(np.arange(len(values)), _COPIES)
    y = (np.arange(_COPIES)[:, None] < ones).ravel()
    copied = _sample(sample.target, [column.take(copies) for column in inputs], y)
    policy = make_policy(
        split_kinds(inputs, TWO_GROUPS),
        np.ones(2),
        entropy=False,
        min_leaf=max(int(len(y) * min_share), 1),
        max_depth=depth,
    )
    return grow_tree(copied, copied.train_rows, policy)


def _node_sums(tree: FlatTree, leaves: np.ndarray, *values: np.ndarray) -> np.ndarray:
    """For each node, its rows and then the sum of each of `values` over them."""
    sums = np.stack([np.bincount(leaves, each, len(tree)) for each in (None, *values)], axis=1)
    add_up(tree.parents, sums)
    return sums


def _size_curve(
    path: PruningPath, outcome: int, found: np.ndarray, others: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The alphas of the smaller subtrees, their leaves, and their AUC if the teacher is right.

    `found` and `others` (nodes,) are the rows that it expects with the outcome and without.
    """
    tree = path.tree
    alphas = np.unique(np.append(np.maximum(path.alphas, ROUNDING), ROUNDING))
    alphas = alphas[path.leaf_counts(alphas) <= _MOST_SEGMENTS][::-1]
    # Segments are ranked by their real rates, so thin ones pay for their noise.
    order = np.argsort(tree.sums[:, outcome] / tree.rows, kind="stable")
    own, above = path.alphas[order], np.append(np.inf, path.alphas[tree.parents[1:]])[order]
    sizes, aucs = [], []
    for alpha in alphas:
        leaves = order[(own <= alpha) & (above > alpha)]
        below = others[leaves].cumsum() - others[leaves] / 2
        sizes.append(len(leaves))
        aucs.append(found[leaves] @ below / (found[0] * others[0]))
    return alphas, np.array(sizes), np.clip(aucs, 0, 1)


def _beats_chance(sample: Sample, held_out: np.ndarray) -> bool:
    """A test of the correlation of the outcome with the teacher's held-out chances."""
    if not np.ptp(held_out):
        return False
    independent_rows = len(held_out) / sample.design_effect(sample.train_rows)
    return bool(np.corrcoef(held_out, sample.y)[0, 1] * math.sqrt(independent_rows) > _EVIDENCE)
