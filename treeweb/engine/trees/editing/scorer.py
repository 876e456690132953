"""What a node's rows add to the score of a split: luck, and the ways it could have been made."""

from functools import cached_property

import numpy as np

from treeweb.engine.profiling.chance import (
    chance_gain_of_branches,
    chance_gain_of_cut,
    chance_share_of_cut,
)
from treeweb.engine.profiling.variance import VarianceAnalysis
from treeweb.engine.splits.chaid import Grouping, effective_share, multiplier
from treeweb.engine.splits.flat import branches_of
from treeweb.engine.splits.measures import shares
from treeweb.engine.splits.policy import has_order
from treeweb.engine.splits.sample import Sample
from treeweb.engine.splits.split import GroupSplit, Split
from treeweb.engine.splits.totals import Totals
from treeweb.engine.trees.editing.scores import Order, ScoredSplit
from treeweb.engine.trees.editing.structure import branch_rows


class Scorer:
    """Scores splits of a node's rows, with as much as the order needs."""

    def __init__(self, sample: Sample, rows: np.ndarray, order: Order) -> None:
        self.sample, self.rows, self.order = sample, rows, order
        self.is_number, self.share = sample.number is not None, effective_share(sample, rows)

    def scored(self, split: Split, sums: np.ndarray) -> ScoredSplit:
        column, totals = self.sample.table[split.column], self._totals(split, sums)
        in_two = sum(each.rows > 0 for each in totals) == 2
        is_corrected = self.order == "ratio" and has_order(column) and in_two
        scale = self.share
        if self.order == "test":
            scale /= self.sample.design_effect(self.rows, column.data[self.rows])
        return ScoredSplit(
            split,
            totals,
            self.is_number,
            scale,
            self._luck(split, sums) if self.order == "lasting" else None,
            self._ways(split, totals) if is_corrected or self.order == "test" else None,
            is_corrected,
        )

    def grouped(self, grouping: Grouping) -> ScoredSplit:
        split, sums = grouping.split, grouping.sums
        return ScoredSplit(
            split,
            self._totals(split, sums),
            self.is_number,
            grouping.scale,
            self._luck(split, sums, grouping) if self.order == "lasting" else None,
            grouping.multiplier,
            grouping=grouping,
        )

    def _totals(self, split: Split, sums: np.ndarray) -> list[Totals]:
        """Without the amounts and quantiles, which take time to find."""
        if self.sample.row_weights is None:
            rows = self.sample.sizes(sums).astype(np.int64)
        else:
            rows = branch_rows(self.sample, split, self.rows)
        return list(map(Totals, rows.tolist(), map(tuple, sums.tolist()), strict=True))

    def _ways(self, split: Split, totals: list[Totals]) -> int:
        column = self.sample.table[split.column].take(self.rows)
        # C4.5 counts only the cuts between values.
        has_blanks = bool(column.blanks) and self.order == "test"
        values, groups = column.distinct + has_blanks, sum(each.rows > 0 for each in totals)
        is_choice = values > groups > 1
        return multiplier(values, groups, has_order(column), has_blanks) if is_choice else 1

    def _luck(self, split: Split, sums: np.ndarray, grouping: Grouping | None = None) -> float:
        """No grouping of a column's values gains more than a branch for each."""
        sample, rows, column = self.sample, self.rows, self.sample.table[split.column]
        if grouping:
            codes = grouping.levels.codes(rows)
        elif isinstance(split, GroupSplit) and split.branch_count > 2:
            codes = branches_of(sample.table, split, rows)
        elif not has_order(column):
            codes = column.data[rows] + np.int32(1)
        else:
            codes = None
        cases = sample.cases(rows)
        effect = sample.design_effect(rows, column.data[rows]) if sample.group else 1.0
        # Uneven weights and rows in groups make the cases tell less.
        dilution = effect * cases / sample.effective_size(rows)
        cuts = min(sample.distinct(column.name), len(rows)) - 1
        if self.is_number:
            if codes is None:
                return min(dilution * chance_share_of_cut(cases, cuts), 1.0)
            return self._variances.of(codes, effect).luck_limit
        whole = shares(sums.sum(axis=0)) * cases
        if codes is None:
            return dilution * chance_gain_of_cut(whole, cuts)
        each = np.bincount(codes, sample.cases_of(rows)).astype(np.int64)
        return dilution * chance_gain_of_branches(whole, each)

    @cached_property
    def _variances(self) -> VarianceAnalysis:
        return VarianceAnalysis(self.sample, self.rows)
