"""CHAID: every node takes the grouping with the smallest adjusted p, while that is significant."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, cmp_to_key

import numpy as np

from treeweb.engine.splits.chaid import ALPHA, Grouping, effective_share, group_levels
from treeweb.engine.splits.flat import FlatTree, partition
from treeweb.engine.splits.levels import Levels
from treeweb.engine.splits.sample import Sample
from treeweb.engine.splits.split import Split
from treeweb.engine.threads import parallel_map
from treeweb.engine.trees.fitting.task import Grown, Task
from treeweb.engine.trees.settings import Settings

# SPSS's defaults.
DEPTH, CASES_TO_SPLIT, CASES_A_LEAF = 3, 100, 50


@dataclass(frozen=True, eq=False)
class _Input:
    """`codes` has the level of every row of the sample."""

    levels: Levels
    codes: np.ndarray
    design_effect: float


@dataclass(frozen=True, eq=False)
class ChaidSearch:
    """The groupings at any node of a tree that is grown on `rows`, whose tenths it keeps."""

    sample: Sample
    rows: np.ndarray
    settings: Settings

    @cached_property
    def _inputs(self) -> list[_Input]:
        def prepared(name: str) -> _Input:
            levels = Levels.of(self.sample, name, self.rows)
            codes = levels.codes()
            effect = self.sample.design_effect(self.rows, codes[self.rows])
            return _Input(levels, codes, effect)

        return parallel_map(prepared, self.sample.columns)

    def ranked(self, rows: np.ndarray) -> list[Grouping]:
        """Each column's grouping of these rows, the smallest adjusted p first."""
        alpha = self.settings.alpha_merge or ALPHA
        min_leaf = self.settings.min_samples_leaf or CASES_A_LEAF
        share = effective_share(self.sample, rows)

        def grouping(each: _Input) -> Grouping | None:
            scale, codes = share / each.design_effect, each.codes[rows]
            return group_levels(self.sample, each.levels, codes, rows, scale, alpha, min_leaf)

        return _by_significance(each for each in map(grouping, self._inputs) if each)

    def split(self, rows: np.ndarray) -> Split | None:
        if self.sample.cases(rows) < (self.settings.min_samples_split or CASES_TO_SPLIT):
            return None
        limit = math.log(self.settings.alpha_split or ALPHA)
        return next((each.split for each in self.ranked(rows)[:1] if each.log_p <= limit), None)


def _by_significance(groupings: Iterable[Grouping]) -> list[Grouping]:
    """Of those that differ only by rounding, the column with fewer values comes first."""

    def compare(one: Grouping, other: Grouping) -> float:
        if not math.isclose(one.log_p, other.log_p):
            return one.log_p - other.log_p
        return one.levels.column.distinct - other.levels.column.distinct

    return sorted(groupings, key=cmp_to_key(compare))  # type: ignore[arg-type]


def chaid(task: Task) -> Grown:
    sample, settings = task.sample, task.settings
    search = ChaidSearch(sample, task.rows, settings)
    depth = DEPTH if settings.max_depth is None else settings.max_depth
    splits: list[Split | None] = []
    sizes: list[int] = []
    sums: list[np.ndarray] = []
    level, reached = [task.rows], 0
    while level:
        found = [search.split(rows) if reached < depth else None for rows in level]
        splits += found
        sizes += map(sample.cases, level)
        sums += map(sample.sums, level)
        parted = zip(found, level, strict=True)
        level = [part for s, rows in parted if s for part in partition(sample.table, s, rows)]
        reached += 1
        task.progress(reached / (depth + 1))
    tree = FlatTree.of_splits(splits, {column.name: column for column in sample.inputs})
    return replace(tree, cases=np.array(sizes), sums=np.array(sums, dtype=float)), ()
