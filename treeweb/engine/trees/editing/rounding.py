"""Moving cuts to round numbers and dates that do about as well."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
from msgspec.structs import replace

from treeweb.engine.errors import InputError
from treeweb.engine.splits.flat import partition
from treeweb.engine.splits.sample import Sample
from treeweb.engine.splits.split import CutSplit
from treeweb.engine.tables.values import DAY
from treeweb.engine.trees.editing.cut_ranges import CutRange, cut_range
from treeweb.engine.trees.editing.edits import change_splits
from treeweb.engine.trees.editing.structure import training_rows
from treeweb.engine.trees.prediction import leaf_positions
from treeweb.engine.trees.tree import Node, Tree

MOST_CUTS = 1_000
# A number moves by no more than this share of itself, so that it is still known as the same cut.
_FARTHEST = 0.05
_MONTHS, _SECONDS = (12, 3, 1), (DAY, 3600, 60)


@dataclass(frozen=True)
class Move:
    node_id: int
    column: str
    span: CutRange
    to: float


def _round_numbers(cut: float) -> Iterator[tuple[float, ...]]:
    """The cut's two neighbours among the multiples of 1,000, of 500, of 100 and so on."""
    exact = Decimal(repr(cut))
    for power in range(exact.adjusted() + 1, exact.adjusted() - 17, -1):
        for step in (Decimal(1).scaleb(power), Decimal(5).scaleb(power - 1)):
            both = (float(edge(exact / step) * step) for edge in (math.ceil, math.floor))
            yield tuple(each for each in both if abs(each - cut) <= _FARTHEST * abs(cut))


def _round_dates(cut: float) -> Iterator[tuple[float, ...]]:
    """Its neighbours among the starts of years, quarters, months, days, hours and minutes."""
    month = int(np.datetime64(math.floor(cut), "s").astype("datetime64[M]").astype(int))
    for step in _MONTHS:
        starts = np.array([month // step + 1, month // step]) * step
        yield tuple(starts.astype("datetime64[M]").astype("datetime64[s]").astype(float).tolist())
    for step in _SECONDS:
        yield float((cut // step + 1) * step), float(cut // step * step)


def roundest(span: CutRange, is_date: bool, others: Collection[float] = ()) -> float:
    """The roundest cut in the range that neither meets nor passes one of the `others`."""
    cut = span.cut
    low = max((other for other in others if other < cut), default=-math.inf)
    high = min((other for other in others if other > cut), default=math.inf)
    for pair in _round_dates(cut) if is_date else _round_numbers(cut):
        if cut in pair:
            break
        if fitting := [each for each in pair if each in span and low < each < high]:
            return min(fitting, key=lambda each: abs(each - cut))
    return cut


def _cuts_below(tree: Tree, node: Node, column: str) -> list[float]:
    splits = (each.split for each in tree.subtree(node.id)[1:])
    return [c for s in splits if isinstance(s, CutSplit) and s.column == column for c in s.cuts]


def round_cuts(
    tree: Tree, sample: Sample, node_id: int, only: Collection[int] | None = None
) -> tuple[Tree, list[Move]]:
    """Round the cuts at and below the node, or `only` those of some nodes, from the top down.

    Each is judged on the training rows that reach it then. Locked splits stay as they are.
    """
    open_to_it = {
        node.id: len(node.split.cuts)
        for node in tree.subtree(node_id)
        if isinstance(node.split, CutSplit) and not node.locked
        if only is None or node.id in only
    }
    if sum(open_to_it.values()) > MOST_CUTS:
        raise InputError(
            "At most %(limit)s cuts can be rounded at once. Choose a smaller branch.",
            limit=MOST_CUTS,
        )
    on_the_way = {above for each in open_to_it for above in (each, *tree.ancestors(each))}
    moves: list[Move] = []
    splits = {}
    pending = [(tree.by_id[node_id], training_rows(tree, sample, node_id))]
    while pending:
        node, rows = pending.pop()
        if (split := node.split) is None or node.id not in on_the_way:
            continue
        if isinstance(split, CutSplit) and node.id in open_to_it:
            is_date = sample.table[split.column].kind == "date"
            below = _cuts_below(tree, node, split.column)
            for index in range(len(split.cuts)):
                span = cut_range(sample, rows, split, index)
                if span and (cut := roundest(span, is_date, below)) != span.cut:
                    cuts = (*split.cuts[:index], cut, *split.cuts[index + 1 :])
                    split = splits[node.id] = replace(split, cuts=cuts)
                    moves.append(Move(node.id, split.column, span, cut))
        parts = zip(node.children, partition(sample.table, split, rows), strict=True)
        pending.extend(reversed([(tree.by_id[child], part) for child, part in parts]))
    nodes = [replace(tree.by_id[each], split=split) for each, split in splits.items()]
    return change_splits(tree, sample, node_id, nodes) if moves else tree, moves


def rows_moved(tree: Tree, changed: Tree, sample: Sample) -> float:
    """The share of all rows, by weight, that reach another leaf in the changed tree."""
    rows = np.concatenate([sample.train_rows, sample.aside_rows])
    before, after = (
        np.array(list(each.by_id))[leaf_positions(each, sample.table, rows)]
        for each in (tree, changed)
    )
    return float(np.average(before != after, weights=sample.weights_of(rows)))
