"""The profile of a table: what each column holds and, given a target, what it tells about it."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import batched
from typing import Any

import msgspec
import numpy as np

from treeweb.engine.i18n import Message
from treeweb.engine.i18n import gettext as _
from treeweb.engine.profiling.advice import advise
from treeweb.engine.profiling.cases import case_rows, written_out
from treeweb.engine.profiling.chance import chance_gain_of_branches, chance_gain_of_cut
from treeweb.engine.profiling.counts import find_counts, find_sampling_weight
from treeweb.engine.profiling.groups import find_group
from treeweb.engine.profiling.orders import natural_order
from treeweb.engine.profiling.ranges import value_groups
from treeweb.engine.profiling.variance import Variance, VarianceAnalysis
from treeweb.engine.profiling.verdict import Advice
from treeweb.engine.progress import Progress, no_progress
from treeweb.engine.splits.measures import Measures, entropy, measure, shares
from treeweb.engine.splits.sample import Sample
from treeweb.engine.splits.split import CutSplit
from treeweb.engine.splits.totals import Totals
from treeweb.engine.splits.weights import NO_WEIGHTS, Weights
from treeweb.engine.tables.table import Column, Table
from treeweb.engine.tables.units import Unit
from treeweb.engine.tables.values import Kind
from treeweb.engine.threads import parallel_map
lazy from treeweb.engine.splits.search import rank_splits

# Columns are searched this many cells at a time, which bounds memory and paces the progress.
_CELLS_AT_ONCE = 4_000_000
# A category with more labels is only counted: the search would spell out a branch for each.
_MOST_BRANCHES = 255


class ColumnProfile(msgspec.Struct, frozen=True):
    """`measures` are those of the best cut, or of a branch for each value of an unordered category.

    For a number to predict there is `variance` instead, and the gain is the share explained.
    With frequencies, `blanks` counts cases.
    A gain up to `chance_gain` could be luck. `cut` is the best cut of a number or date.
    `order` has the labels of a category in their natural order, if one is there to offer.
    """

    name: str
    kind: Kind
    distinct: int
    blanks: int
    advice: Advice | None = None
    measures: Measures | None = None
    chance_gain: float = 0.0
    cut: float | None = None
    order: tuple[str, ...] = ()
    variance: Variance | None = None

    @property
    def advised(self) -> bool:
        return self.advice is None or self.advice.use

    @property
    def gain(self) -> float:
        if self.variance:
            return self.variance.explained
        return self.measures.gain if self.measures else 0.0

    @property
    def within_chance(self) -> bool:
        return self.gain <= self.chance_gain + 1e-9


class Profile(msgspec.Struct, frozen=True):
    """`columns` are all the table's, in its order. Gains leave out rows with a blank target.

    `whole` adds up the rows that have a target and a weight; with frequencies they are `cases`.
    A number to predict has a `unit` and an `offset`, and no classes. `reserved` has the reason
    for each column that cannot be an input, such as a weight.

    `group` is the column that says which rows belong to one person or firm. `counts` looks like
    the count in a table of counts and `survey_weight` like a sampling weight, but neither is used.
    """

    rows: int
    columns: tuple[ColumnProfile, ...]
    target: str | None = None
    classes: tuple[str, ...] = ()
    whole: Totals = Totals()
    cases: int = 0
    unit: Unit | None = None
    offset: float = 0.0
    reserved: dict[str, Message] = {}
    group: str | None = None
    counts: str | None = None
    survey_weight: str | None = None

    @property
    def class_counts(self) -> tuple[float, ...]:
        return self.whole.sums if self.classes else ()

    @property
    def class_cases(self) -> list[float]:
        """Each class's weighted share of the cases, whatever the scale of the weights."""
        return (shares(self.class_counts) * self.cases).round(6).tolist()

    @property
    def entropy(self) -> float:
        return float(entropy(self.class_counts))

    @property
    def inputs(self) -> list[ColumnProfile]:
        return [c for c in self.columns if c.name != self.target and c.name not in self.reserved]

    def share_told(self, column: ColumnProfile) -> float:
        """The part of the target's entropy, or of its variance, that the column accounts for."""
        return column.gain if self.unit else column.gain / (self.entropy or 1)

    def distinct_value_limit(self, inputs_used: int) -> int:
        """(m - 2) x |Y|, where m counts the inputs in use and the target."""
        return max(inputs_used - 1, 0) * len(self.classes)

    def to_json(self) -> dict[str, Any]:
        """What `treeweb inspect --json` prints."""
        whole: dict[str, Any] = {"cases": self.cases} if self.cases != self.whole.rows else {}
        if self.unit:
            size, first, second = self.whole.sums
            variance = max(second / size - (first / size) ** 2, 0)
            whole |= {"mean": self.offset + first / size, "spread": math.sqrt(variance)}
        elif self.target is not None:
            whole["entropy"] = round(self.entropy, 4)
        named = {"group": self.group, "likely_sampling_weight": self.survey_weight}
        whole |= {key: name for key, name in named.items() if name}
        return {"rows": self.rows, **whole, "columns": list(map(self._column_json, self.columns))}

    def _column_json(self, column: ColumnProfile) -> dict[str, Any]:
        facts = {
            "name": column.name,
            "type": column.kind,
            "distinct": column.distinct,
            "blanks": column.blanks,
        }
        if self.target is None:
            return facts
        if column.name == self.target:
            return facts | {"gain": None, "use": False, "reason": _("It is the column to predict.")}
        if column.name in self.reserved:
            return facts | {"gain": None, "use": False, "reason": str(self.reserved[column.name])}
        reason = str(column.advice.reason) if column.advice else ""
        return facts | {"gain": round(column.gain, 4), "use": column.advised, "reason": reason}


def profile_table(
    table: Table,
    target: str | None = None,
    progress: Progress = no_progress,
    *,
    as_number: bool = False,
    weights: Weights = NO_WEIGHTS,
    reserved: Mapping[str, Message] = frozendict(),
) -> Profile:
    """`trees.profiled` works out the last three from a tree's settings."""
    if target is None:
        return Profile(len(table), tuple(parallel_map(_facts, table.columns, progress)))
    target = table[target].name
    offered = table.select(name for name in table.names if name not in reserved)
    group = find_group(written_out(offered, target, weights), target)
    grouping = table[group] if group else None
    whole = Sample(offered, target, (), group=grouping, as_number=as_number, weights=weights)
    advice = advise(offered, target, as_number=as_number, weights=weights)
    found = {name: _facts(table[name]) for name in reserved}
    found[target] = _facts(whole.table[target], whole)
    measurer = _Measurer(whole)
    for column in measurer.variances() if as_number else measurer.gains():
        found[column.name] = msgspec.structs.replace(column, advice=advice.get(column.name))
        progress(len(found) / len(table.columns))
    return Profile(
        len(table),
        tuple(found[name] for name in table.names),
        target,
        whole.classes,
        measurer.whole,
        whole.cases(whole.train_rows),
        Unit.of(table[target]) if as_number else None,
        whole.offset,
        dict(reserved),
        group,
        find_counts(offered, target) if weights.frequencies is None else None,
        find_sampling_weight(offered, target) if weights.combined is None else None,
    )


def _facts(column: Column, sample: Sample | None = None, distinct: int = 0) -> ColumnProfile:
    blanks = sample.cases(np.flatnonzero(column.is_blank())) if sample else column.blanks
    return ColumnProfile(column.name, column.kind, distinct or column.distinct, blanks)


class _Measurer:
    """Measures each column of a sample's table against its target."""

    def __init__(self, sample: Sample) -> None:
        self.sample, self.rows = sample, sample.train_rows
        self.whole = sample.totals(self.rows)
        self.columns = [c for c in sample.table.columns if c.name != sample.target]
        self.case_rows = case_rows(sample.table, sample.weights)
        self.labelled_cases = self.case_rows[sample.y[self.case_rows] >= 0]

    def _among_groups(self, codes: np.ndarray) -> float:
        """By how much luck is raised because one person's rows are not independent."""
        if self.sample.group is None:
            return 1.0
        return self.sample.design_effect(self.labelled_cases, codes[self.labelled_cases])

    def variances(self) -> Iterator[ColumnProfile]:
        analysis = VarianceAnalysis(self.sample)

        def measured(column: Column) -> ColumnProfile:
            groups = value_groups(column, self.case_rows)
            found = analysis.of(groups[self.rows], self._among_groups(groups))
            return msgspec.structs.replace(
                _facts(column, self.sample),
                variance=found,
                chance_gain=found.beyond_luck(found.luck_limit),
                order=natural_order(column),
            )

        for columns in self._batches(self.columns):
            yield from parallel_map(measured, columns)

    def _batches(self, columns: list[Column]) -> Iterator[tuple[Column, ...]]:
        return batched(columns, max(_CELLS_AT_ONCE // len(self.sample.table), 4), strict=False)

    def gains(self) -> Iterator[ColumnProfile]:
        searched = []
        for column in self.columns:
            if len(column.labels) > _MOST_BRANCHES and not column.ordered:
                yield self._counted(column)
            else:
                searched.append(column)
        for columns in self._batches(searched):
            yield from self._searched([column.name for column in columns])

    def _chance_gain(self, column: Column, distinct: int) -> float:
        sample, cases = self.sample, self.sample.cases(self.rows)
        whole = shares(sample.train_sums) * cases
        if column.kind == "category" and not column.ordered:
            frequencies = sample.weights.take(self.rows).frequencies
            sizes = np.bincount(column.data[self.rows] + np.int32(1), frequencies)
            gain = chance_gain_of_branches(whole, sizes.astype(np.int64))
        else:
            gain = chance_gain_of_cut(whole, distinct - 1)
        # Uneven sampling weights make the cases tell less (Kish).
        unevenness = cases * self.whole.squares / sum(self.whole.sums) ** 2 or 1.0
        return min(gain * unevenness * self._among_groups(column.data), float(entropy(whole)))

    def _counted(self, column: Column) -> ColumnProfile:
        sample, rows = self.sample, self.rows
        branches = column.data[rows] + np.int32(1)
        shared = np.bincount(branches) > 1
        alone = ~shared[branches]
        counts = sample.cross_sums(
            (shared.cumsum() - 1)[branches[~alone]], int(shared.sum()), rows[~alone]
        )
        # A branch of one row is pure, so all those of one class gain as much as a single branch.
        pooled = measure(np.vstack([counts, np.diag(sample.sums(rows[alone]))]))
        information = float(entropy(np.bincount(branches, sample.weights.take(rows).combined)))
        ratio = pooled.gain / information if information else 0.0
        return msgspec.structs.replace(
            _facts(column, sample),
            measures=replace(pooled, split_information=information, gain_ratio=ratio),
            chance_gain=self._chance_gain(column, column.distinct),
        )

    def _searched(self, names: list[str]) -> Iterator[ColumnProfile]:
        sample = Sample(self.sample.table, self.sample.target, names, weights=self.sample.weights)
        ranked = rank_splits(sample, sample.train_rows, "each-value")
        candidates = {candidate.split.column: candidate for candidate in ranked}
        unsplit = measure(sample.train_sums[None])
        for column in sample.inputs:
            facts = _facts(column, sample, sample.distinct(column.name))
            measures, chance, cut = unsplit, 0.0, None
            if best := candidates.get(column.name):
                measures, chance = best.measures, self._chance_gain(column, facts.distinct)
                if isinstance(best.split, CutSplit) and best.split.cuts:
                    cut = best.split.cuts[0]
            yield msgspec.structs.replace(
                facts, measures=measures, chance_gain=chance, cut=cut, order=natural_order(column)
            )
