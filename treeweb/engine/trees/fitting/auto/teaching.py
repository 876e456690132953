"""What trees of rates and of means share: a teacher, and a tree that follows what it expects."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from treeweb.engine.progress import stage
from treeweb.engine.splits.flat import FlatTree, cells_of
from treeweb.engine.splits.kernels.structures import TWO_GROUPS
from treeweb.engine.splits.policy import make_policy, split_kinds
from treeweb.engine.splits.sample import Sample
from treeweb.engine.splits.tallies import counted
from treeweb.engine.splits.weights import Weights
from treeweb.engine.trees.fitting.auto.boosting import HeldOut, Objective, boost
from treeweb.engine.trees.fitting.auto.distillation import without_thin_branches
from treeweb.engine.trees.fitting.auto.synthetic_rows import synthetic_inputs
from treeweb.engine.trees.fitting.growth import grow_tree
from treeweb.engine.trees.fitting.pruning import ROUNDING, PruningPath
from treeweb.engine.trees.fitting.task import Task

ENOUGH_ROWS = 40_000  # to find splits on
# Synthetic rows fill a smaller table up to this size.
TAUGHT_ROWS, _TAUGHT_CELLS = 16_000, 500_000
_MOST_SEGMENTS = 100
# The teacher's held-out predictions must follow the target by this many standard errors.
_EVIDENCE = 3.0


def drawn_part(task: Task, size: int) -> tuple[Sample, np.ndarray]:
    """About so many of the task's cases, or all. Also their rows' places among the task's."""
    random, sample = np.random.default_rng(0), task.sample
    if sample.weights.frequencies is None:
        places = np.sort(random.permutation(len(task.rows))[:size])
        part = sample.part(task.rows[places])
    else:
        cases = random.binomial(sample.cases_of(task.rows), min(size / task.cases, 1))
        places = np.flatnonzero(cases)
        part = sample.part(task.rows[places])
        part = part.with_weights(Weights(cases[places].astype(float), part.weights.sampling))
    return part.normalised(part.train_rows), places


@dataclass(frozen=True, eq=False)
class Lesson:
    """`enlarged` has the `real` rows and then synthetic ones. Its number is what the teacher
    expects of each."""

    task: Task
    real: Sample
    enlarged: Sample
    held_out: HeldOut

    @classmethod
    def of(cls, task: Task, real: Sample, objective: Objective) -> Lesson:
        """`real` is a part of the task's sample, with the number that is to be learned."""
        teacher, rows = boost(real, objective, stage(task.progress, 0, 0.7)), real.train_rows
        count = max(min(TAUGHT_ROWS, _TAUGHT_CELLS // len(real.columns)) - real.cases(rows), 0)
        inputs, bases = synthetic_inputs(real, rows, count, seed=0)
        sources = np.concatenate([rows, bases])
        expected = teacher.predict(cells_of(inputs, range(len(inputs)), np.arange(len(sources))))
        enlarged = real.with_inputs(inputs, sources).with_number(expected)
        task.progress(0.8)
        return cls(task, real, enlarged, teacher.held_out)

    @property
    def expected(self) -> np.ndarray:
        assert self.enlarged.number is not None
        return self.enlarged.number

    @cached_property
    def _covariances(self) -> np.ndarray:
        actual, expected, weights = self.held_out
        return np.cov(actual, expected, ddof=0, aweights=weights)

    @property
    def variance(self) -> float:
        return float(self._covariances[0, 0])

    @property
    def unexplained(self) -> float:
        """The share of the variance that the teacher misses on rows that it has not seen."""
        actual, expected, weights = self.held_out
        return float(np.average((actual - expected) ** 2, weights=weights)) / self.variance

    @property
    def beats_chance(self) -> bool:
        """A test of the correlation of the target with the teacher's held-out predictions."""
        if not np.ptp(self.held_out.expected):
            return False
        rows, covariances = self.real.train_rows, self._covariances
        correlation = covariances[0, 1] / math.sqrt(covariances.diagonal().prod())
        independent_rows = self.real.effective_size(rows) / self.real.design_effect(rows)
        return bool(correlation * math.sqrt(independent_rows) > _EVIDENCE)

    def tree(self, values: np.ndarray, min_leaf: int) -> FlatTree:
        """A tree of least squared error in `values`, one for each enlarged row, with the sums of
        the task's own rows. Every leaf has `min_leaf` of those."""
        task, rows = self.task, self.enlarged.train_rows
        policy = make_policy(
            split_kinds(task.sample.inputs, TWO_GROUPS),
            np.ones(self.enlarged.width),
            min_leaf=max(self.enlarged.cases(rows) * min_leaf // task.cases, 1),
            max_depth=task.settings.max_depth,
        )
        tree = grow_tree(self.enlarged.with_number(values), rows, policy)
        tree = without_thin_branches(counted(tree, task.sample, task.rows), min_leaf)
        return counted(tree, task.sample, task.rows)

    def sums(self, tree: FlatTree, values: np.ndarray) -> np.ndarray:
        """The moments of `values` over each node's enlarged rows, (nodes, 3)."""
        return counted(tree, self.enlarged.with_number(values), self.enlarged.train_rows).sums


def readable_alphas(path: PruningPath) -> np.ndarray:
    """In rising order, those of the subtrees that are not too large to read."""
    alphas = np.unique(np.append(np.maximum(path.alphas, ROUNDING), ROUNDING))
    return alphas[path.leaf_counts(alphas) <= _MOST_SEGMENTS]


def bare_root(task: Task) -> FlatTree:
    return counted(FlatTree.of_splits([None], {}), task.sample, task.rows)
