"""The one rule for which of its table's values a tree may hold.

A tree is shared and exported without its dataset. So it keeps its classes, the values that its
splits and steps name, and the few that predicting must tell from those. Others are only counted.
"""

import math
import sys
from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime
from decimal import ROUND_FLOOR, Decimal
from itertools import pairwise

from msgspec.structs import replace

from treeweb.engine.splits.split import GroupSplit
from treeweb.engine.tables.conditions import Value
from treeweb.engine.tables.steps import (
    AddFormula,
    BandNumber,
    DeriveFromDate,
    FilterRows,
    MergeCategories,
    OrderCategories,
)
from treeweb.engine.tables.values import DAY, Kind, to_seconds
from treeweb.engine.trees.tree import ColumnInfo, Histogram, Tree
lazy from treeweb.engine.tables.typing.respelling import known_spellings

_TIME_UNITS = (100 * DAY, 10 * DAY, DAY, 3600, 60)


def redacted(tree: Tree) -> Tree:
    """The tree without the values that it does not need. It predicts exactly as before."""
    named, used = _named_values(tree), set(tree.used_columns)
    columns = tuple(_redacted(c, named[c.name], c.name in used) for c in tree.columns)
    sources = tuple(_redacted(c, named[c.name], False) for c in tree.sources)
    if (columns, sources) == (tree.columns, tree.sources):
        return tree
    return replace(tree, columns=columns, sources=sources)


def formula_labels(tree: Tree) -> dict[str, tuple[str, ...]]:
    """For each column of text that a formula makes, the values of it that the tree holds."""
    steps = (step for step in tree.settings.steps if isinstance(step, AddFormula))
    names = [step.name for step in steps if step.compiled().kind == "category"]
    named = _named_values(tree) if names else {}
    kept = {column.name: column.labels for column in tree.columns}
    return {name: tuple(sorted({*kept.get(name, ()), *map(str, named[name])})) for name in names}


def _named_values(tree: Tree) -> dict[str, set[Value]]:
    named: dict[str, set[Value]] = defaultdict(set, {tree.settings.target: set(tree.classes)})
    for node in tree.nodes:
        if isinstance(node.split, GroupSplit):
            named[node.split.column].update(*node.split.groups)
    for step in tree.settings.steps:
        match step:
            case FilterRows(condition=test):
                named[test.column].update(test.values or (), test.excluded)
            case MergeCategories():
                named[step.column].update(step.values, [step.into])
            case OrderCategories():
                named[step.column].update(step.order)
            case BandNumber():
                named[step.column].update(step.labels)
            case DeriveFromDate():
                named[step.name].update(step.labels)
    return named


def _redacted(column: ColumnInfo, named: Collection[Value], used: bool) -> ColumnInfo:
    labels = _needed_labels(column.labels, named)
    histogram = column.histogram if used else None
    if histogram and column.kind == "category":
        histogram = _only_values(histogram, set(labels))
    elif histogram and not histogram.rounded:
        histogram = replace(histogram, cuts=rounded_cuts(histogram.cuts, column.kind), rounded=True)
    unnamed = column.unnamed + len(column.labels) - len(labels)
    return replace(column, labels=labels, unnamed=unnamed, histogram=histogram)


def _needed_labels(labels: tuple[str, ...], named: Collection[Value]) -> tuple[str, ...]:
    """The named ones, and any that would otherwise be read as another spelling of one of them."""
    kept = tuple(label for label in labels if label in named)
    if len(kept) in (0, len(labels)):
        return kept
    spelled = known_spellings(labels, kept)
    return tuple(label for label, read_as in zip(labels, spelled, strict=True) if read_as in named)


def _only_values(histogram: Histogram, values: Collection[str]) -> Histogram:
    """The rows of any other value join those of "all others"."""
    kept = {v: n for v, n in zip(histogram.values, histogram.counts, strict=False) if v in values}
    if len(kept) == len(histogram.values):
        return histogram
    others = sum(histogram.counts[:-1]) - sum(kept.values())
    return Histogram((*kept.values(), others, *histogram.counts[-1:]), values=tuple(kept))


def rounded_cuts(cuts: Sequence[float], kind: Kind) -> tuple[float, ...]:
    """Rising cells as round numbers: each moves down by under a tenth of the range below it."""
    widths = [high - low for low, high in pairwise(cuts)]
    widths[:0] = widths[:1] or map(abs, cuts)
    return tuple(_floor(cut, width / 10, kind) for cut, width in zip(cuts, widths, strict=True))


def _floor(value: float, within: float, kind: Kind) -> float:
    if kind == "date":
        unit = next((unit for unit in _TIME_UNITS if unit <= within), None)
        return value if unit is None else max(value // unit * unit, to_seconds(datetime.min))
    if not 0 < within < math.inf:
        return value
    # In decimal, or 0.3 would come out as 0.30000000000000004.
    digits = math.floor(math.log10(within))
    units = Decimal(repr(value)).scaleb(-digits).to_integral_value(ROUND_FLOOR)
    return max(float(units.scaleb(digits)), -sys.float_info.max)
