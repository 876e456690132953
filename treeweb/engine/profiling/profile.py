"""The profile of a table: what each column holds and, given a target, what it tells about it."""

from dataclasses import replace
from typing import Any

import msgspec
import numpy as np

from treeweb.engine.i18n import gettext as _
from treeweb.engine.profiling.advice import advise
from treeweb.engine.profiling.chance import chance_gain_of_branches, chance_gain_of_cut
from treeweb.engine.profiling.groups import find_group
from treeweb.engine.profiling.orders import natural_order
from treeweb.engine.profiling.verdict import Advice
from treeweb.engine.progress import Progress, no_progress
from treeweb.engine.splits.measures import Measures, entropy, measure
from treeweb.engine.splits.sample import Sample
from treeweb.engine.splits.split import CutSplit
from treeweb.engine.tables.table import Column, Table
from treeweb.engine.tables.values import Kind
from treeweb.engine.threads import parallel_map
lazy from treeweb.engine.splits.search import rank_splits

# Columns are searched this many cells at a time, which bounds memory and paces the progress.
_CELLS_AT_ONCE = 4_000_000
# A category with more labels is only counted: the search would spell out a branch for each.
_MOST_BRANCHES = 255


class ColumnProfile(msgspec.Struct, frozen=True):
    """`measures` are those of the best cut, or of a branch for each value of an unordered category.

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

    @property
    def advised(self) -> bool:
        return self.advice is None or self.advice.use

    @property
    def gain(self) -> float:
        return self.measures.gain if self.measures else 0.0

    @property
    def within_chance(self) -> bool:
        return self.gain <= self.chance_gain + 1e-9


class Profile(msgspec.Struct, frozen=True):
    """`columns` are all the table's, in its order. Gains leave out rows with a blank target.

    `group` is the column that says which rows belong to one person or firm.
    """

    rows: int
    columns: tuple[ColumnProfile, ...]
    target: str | None = None
    classes: tuple[str, ...] = ()
    class_counts: tuple[int, ...] = ()
    group: str | None = None

    @property
    def entropy(self) -> float:
        return float(entropy(self.class_counts))

    @property
    def labelled_rows(self) -> int:
        return sum(self.class_counts)

    @property
    def inputs(self) -> list[ColumnProfile]:
        return [column for column in self.columns if column.name != self.target]

    def distinct_value_limit(self, inputs_used: int) -> int:
        """(m - 2) x |Y|, where m counts the inputs in use and the target."""
        return max(inputs_used - 1, 0) * len(self.classes)

    def to_json(self) -> dict[str, Any]:
        """What `treeweb inspect --json` prints."""
        whole: dict[str, Any] = {} if self.target is None else {"entropy": round(self.entropy, 4)}
        whole |= {"group": self.group} if self.group else {}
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
        reason = str(column.advice.reason) if column.advice else ""
        return facts | {"gain": round(column.gain, 4), "use": column.advised, "reason": reason}


def profile_table(
    table: Table, target: str | None = None, progress: Progress = no_progress
) -> Profile:
    if target is None:
        return Profile(len(table), tuple(parallel_map(_facts, table.columns, progress)))
    group = find_group(table, target)
    whole = Sample(table, target, (), group=table[group] if group else None)
    counts = tuple(whole.train_sums.tolist())
    advice = advise(table, whole.target)
    found = {whole.target: _facts(table[whole.target])}
    for column in table.columns:
        if len(column.labels) > _MOST_BRANCHES and not column.ordered and column.name not in found:
            found[column.name] = _measure_many_labels(whole, column, advice.get(column.name))
            progress(len(found) / len(table.columns))
    names = [name for name in table.names if name not in found]
    at_once = max(_CELLS_AT_ONCE // len(table), 4)
    for start in range(0, len(names), at_once):
        part = Sample(table, target, names[start : start + at_once], group=whole.group)
        found |= _measure_columns(part, advice)
        progress(len(found) / len(table.columns))
    columns = tuple(found[name] for name in table.names)
    return Profile(len(table), columns, whole.target, whole.classes, counts, group)


def _facts(column: Column) -> ColumnProfile:
    return ColumnProfile(column.name, column.kind, column.distinct, column.blanks)


def _among_groups(chance_gain: float, sample: Sample, column: Column) -> float:
    """The gain by chance, raised because one person's rows are not independent."""
    if sample.group is None:
        return chance_gain
    effect = sample.design_effect(sample.train_rows, column.data[sample.train_rows])
    return min(chance_gain * effect, float(entropy(sample.train_sums)))


def _measure_many_labels(sample: Sample, column: Column, advice: Advice | None) -> ColumnProfile:
    rows = sample.train_rows
    branches = column.data[rows] + np.int32(1)
    sizes = np.bincount(branches)
    shared = sizes > 1
    alone = ~shared[branches]
    counts = sample.cross_sums(
        (shared.cumsum() - 1)[branches[~alone]], int(shared.sum()), rows[~alone]
    )
    # A branch of one row is pure, so all those of one class gain as much as a single branch.
    pooled = measure(np.vstack([counts, np.diag(sample.sums(rows[alone]))]))
    information = float(entropy(sizes))
    ratio = pooled.gain / information if information else 0.0
    return msgspec.structs.replace(
        _facts(column),
        advice=advice,
        measures=replace(pooled, split_information=information, gain_ratio=ratio),
        chance_gain=_among_groups(
            chance_gain_of_branches(sample.train_sums, sizes), sample, column
        ),
    )


def _measure_columns(sample: Sample, advice: dict[str, Advice]) -> dict[str, ColumnProfile]:
    ranked = rank_splits(sample, sample.train_rows, "each-value")
    candidates = {candidate.split.column: candidate for candidate in ranked}
    whole = sample.train_sums
    unsplit = measure(whole[None])
    found = {}
    for column in sample.inputs:
        distinct = sample.distinct(column.name)
        measures, chance, cut = unsplit, 0.0, None
        if best := candidates.get(column.name):
            measures = best.measures
            if column.kind == "category" and not column.ordered:
                chance = chance_gain_of_branches(whole, best.counts.sum(axis=1))
            else:
                chance = chance_gain_of_cut(whole, distinct - 1)
            chance = _among_groups(chance, sample, column)
            if isinstance(best.split, CutSplit) and best.split.cuts:
                cut = best.split.cuts[0]
        facts = column.name, column.kind, distinct, column.blanks
        found[column.name] = ColumnProfile(
            *facts, advice.get(column.name), measures, chance, cut, natural_order(column)
        )
    return found
