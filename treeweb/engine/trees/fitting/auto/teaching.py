"""What trees of rates and of means share: a teacher, and a tree that follows what it expects."""

import math
from dataclasses import dataclass

import numpy as np

from treeweb.engine.splits.flat import FlatTree, cells_of
from treeweb.engine.splits.kernels.structures import TWO_GROUPS
from treeweb.engine.splits.policy import make_policy, split_kinds
from treeweb.engine.splits.sample import Sample
from treeweb.engine.splits.tallies import counted
from treeweb.engine.splits.weights import Weights
from treeweb.engine.trees.fitting.auto.boosting import Boosting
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
        places, (thinned, rows) = np.flatnonzero(cases), sample.with_cases(task.rows, cases)
        part = thinned.part(rows)
    return part.normalised(part.train_rows), places


def beats_chance(teacher: Boosting, real: Sample) -> bool:
    """A test of the correlation of the target with the teacher's held-out predictions."""
    independent_rows = real.effective_size(real.train_rows) / real.design_effect(real.train_rows)
    return teacher.held_out.correlation * math.sqrt(independent_rows) > _EVIDENCE


@dataclass(frozen=True, eq=False)
class Lesson:
    """`enlarged` has real rows and then synthetic ones. Its number is what the teacher expects."""

    enlarged: Sample

    @classmethod
    def of(cls, real: Sample, rows: np.ndarray, teacher: Boosting) -> Lesson:
        count = max(min(TAUGHT_ROWS, _TAUGHT_CELLS // len(real.columns)) - real.cases(rows), 0)
        inputs, bases = synthetic_inputs(real, rows, count, seed=0)
        sources = np.concatenate([rows, bases])
        expected = teacher.predict(cells_of(inputs, range(len(inputs)), np.arange(len(sources))))
        enlarged = real.with_inputs(inputs, sources).with_number(expected)
        if count > len(rows) and real.number is not None:
            # Synthetic rows also stray where real ones never are, so they get only half the say.
            weights = enlarged.weights_of(enlarged.train_rows)
            weights[: len(rows)] *= count / len(rows)
            enlarged = enlarged.with_weights(Weights(sampling=weights / weights.mean()))
        return cls(enlarged)

    @property
    def expected(self) -> np.ndarray:
        assert self.enlarged.number is not None
        return self.enlarged.number

    def tree(self, task: Task, values: np.ndarray, min_leaf: int) -> FlatTree:
        """A tree of least squared error in `values`, one for each enlarged row, with the sums of
        the task's own rows. Every leaf has `min_leaf` of those."""
        rows = self.enlarged.train_rows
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
