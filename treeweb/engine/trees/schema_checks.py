"""The checks that a tree from outside must pass, beyond the types and ranges of its fields."""

import math
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from itertools import chain, pairwise
from typing import get_args

from treeweb.engine.errors import InputError
from treeweb.engine.i18n import gettext as _
from treeweb.engine.splits import totals
from treeweb.engine.splits.split import CutSplit, Split
from treeweb.engine.splits.totals import Totals
from treeweb.engine.tables.conditions import Value
from treeweb.engine.tables.options import ClockUnit, DateOrder, DecimalMark
from treeweb.engine.tables.steps import (
    AddFormula,
    BandNumber,
    DeriveFromDate,
    FilterRows,
    MergeCategories,
    OrderCategories,
    Step,
    made_column,
    step_columns,
)
from treeweb.engine.tables.values import Kind, to_seconds
from treeweb.engine.trees.earlier import Earlier
from treeweb.engine.trees.editing.splits import check_split
from treeweb.engine.trees.totals import Segment
from treeweb.engine.trees.tree import ColumnInfo, Node, Tree
lazy from treeweb.engine.tables.formulas.compiler import KINDS

_CONVENTIONS = {
    "category": ("",),
    "number": ("", *get_args(DecimalMark), *get_args(ClockUnit)),
    "date": ("", *get_args(DateOrder)),
}
_DATES = (to_seconds(datetime(1, 1, 1)), to_seconds(datetime(9999, 12, 31, 23, 59, 59)))


def check_tree(tree: Tree) -> None:
    """Raise InputError for anything that prediction, pictures or exports could trip over."""
    fault = (
        _columns_fault(tree) or _steps_fault(tree) or _shape_fault(tree.nodes) or _nodes_fault(tree)
    )
    if fault:
        raise InputError("This tree file is damaged. %(fault)s Export it again.", fault=fault)


def _columns_fault(tree: Tree) -> str | None:
    if (tree.settings.aim == "number") != (tree.number is not None):
        return _("The number that it predicts does not fit its aim.")
    if bool(tree.classes) == bool(tree.number) or not _all_differ(tree.classes):
        return _("Its classes are missing or repeated.")
    aim, outcome = tree.settings.aim, tree.settings.outcome
    if outcome not in tree.classes if aim == "rates" else outcome:
        return _("The outcome that it looks for does not fit its aim or its classes.")
    for columns in (tree.columns, tree.sources):
        if not _all_differ([column.name for column in columns]):
            return _("A column is listed twice.")
        for column in columns:
            if not _is_valid_column(column):
                return _("The description of column “%(name)s” is wrong.") % {"name": column.name}
    weights = tree.settings.class_weight
    amounts = [*weights.values()] if isinstance(weights, dict) else []
    amounts += [cost for row in (tree.settings.costs or {}).values() for cost in row.values()]
    if any(amount < 0 for amount in amounts):
        return _("A class weight or a cost is negative.")
    return None


def _is_valid_column(column: ColumnInfo) -> bool:
    if not _all_differ(column.labels) or "" in column.labels:
        return False
    if column.notation.convention not in _CONVENTIONS[column.kind]:
        return False
    if (histogram := column.histogram) is None:
        return not (column.labels and column.kind != "category")
    misplaced = histogram.cuts if column.kind == "category" else histogram.values + column.labels
    return not misplaced and _rises(histogram.cuts) and _are_of_kind(histogram.cuts, column.kind)


def _steps_fault(tree: Tree) -> str | None:
    """Follow each column's type through the steps: it must end as the tree describes it."""
    kinds = {column.name: column.kind for column in (*tree.columns, *tree.sources)}
    for number, step in enumerate(tree.settings.steps, 1):
        if not _is_valid_step(step, kinds):
            return _("Preparation step %(number)s is wrong.") % {"number": number}
        if isinstance(step, AddFormula):
            kinds[step.name] = step.compiled().kind
        elif not isinstance(step, FilterRows):
            kinds[made_column(step) or step.column] = "category"
    for column in tree.columns:
        if kinds[column.name] != column.kind:
            return _("The description of column “%(name)s” is wrong.") % {"name": column.name}
    return None


def _is_valid_step(step: Step, kinds: Mapping[str, Kind]) -> bool:
    kind = kinds.get(next(iter(step_columns(step)), ""))
    match step:
        case AddFormula():
            return _is_valid_formula(step, kinds)
        case FilterRows(condition=test):
            values = [*(test.values or ()), *test.excluded]
            values += [bound for bound in (test.low, test.high) if bound is not None]
            return kind is not None and _are_of_kind(values, kind)
        case BandNumber(cuts=cuts, labels=labels):
            fits = kind is not None and _are_of_kind(cuts, kind) and kind != "category"
            return fits and _rises(cuts) and len(labels) == len(cuts) + 1 and all(labels)
        case DeriveFromDate(part=part, labels=labels):
            return kind == "date" and len(labels) == (12 if part == "month" else 7) and all(labels)
        case OrderCategories(order=order):
            return kind is not None and _all_differ(order)
        case MergeCategories(into=into):
            return kind is not None and bool(into)


def _is_valid_formula(step: AddFormula, kinds: Mapping[str, Kind]) -> bool:
    try:
        step.compiled()
    except InputError:
        return False
    fits = all(kinds.get(name) == KINDS[type] for name, type in step.reads)
    return fits and bool(step.name and step.reads) and step.name not in step_columns(step)


def _shape_fault(nodes: Sequence[Node]) -> str | None:
    if not nodes:
        return _("It has no nodes.")
    if not _all_differ([node.id for node in nodes]):
        return _("Its node numbers are repeated or out of range.")
    expected = [nodes[0].id]
    for node in nodes:
        if not expected or expected.pop() != node.id:
            return _("Node %(id)s is out of place.") % {"id": node.id}
        expected += node.children[::-1]
    return _("Node %(id)s is missing.") % {"id": expected[-1]} if expected else None


def _nodes_fault(tree: Tree) -> str | None:
    for node in tree.nodes:
        if not is_valid_segment(node, tree):
            return _("The counts or the class of node %(id)s are wrong.") % {"id": node.id}
    for node in tree.nodes:
        split, below = node.split, [tree.by_id[child] for child in node.children]
        if split is None and not below:
            continue
        if not split or len(below) != split.branch_count or not _is_valid_split(split, tree):
            return _("The split of node %(id)s is wrong.") % {"id": node.id}
        if not add_up_to(below, node):
            return _("The rows below node %(id)s do not add up to its own.") % {"id": node.id}
    if tree.earlier and not _is_valid_earlier(tree, tree.earlier):
        return _("The counts of its earlier rows are wrong.")
    return None if tree.root.rows else _("It was trained on no rows.")


def _is_valid_earlier(tree: Tree, earlier: Earlier) -> bool:
    root = earlier.nodes.get(tree.root.id)
    are_valid = all(tree.target.is_valid(node.totals) for node in earlier.nodes.values())
    return are_valid and root is not None and root.totals.rows > 0


def is_valid_segment(segment: Segment, tree: Tree) -> bool:
    def is_valid(totals: Totals) -> bool:
        if not tree.target.is_valid(totals):
            return False
        are_whole = bool(tree.number) or all(isinstance(n, int) for n in totals.sums)
        counts_rows = are_whole and math.isclose(tree.target.size(totals), totals.rows)
        return counts_rows or tree.settings.has_weights

    return (
        is_valid(segment.train)
        and (segment.aside == Totals() or is_valid(segment.aside))
        and 0 <= segment.label < max(len(tree.classes), 1)
    )


def add_up_to(parts: Sequence[Segment], whole: Segment) -> bool:
    trained, aside = [part.train for part in parts], [part.aside for part in parts]
    return totals.add_up_to(trained, whole.train) and totals.add_up_to(aside, whole.aside)


def _is_valid_split(split: Split, tree: Tree) -> bool:
    try:
        check_split(tree, split, most_branches=math.inf)
    except InputError:
        return False
    values = split.cuts if isinstance(split, CutSplit) else chain(*split.groups)
    return _are_of_kind(values, tree.column_by_name[split.column].kind)


def _all_differ(items: Sequence[object]) -> bool:
    return len(set(items)) == len(items)


def _rises(cuts: Sequence[float]) -> bool:
    return all(low < high for low, high in pairwise(cuts))


def _are_of_kind(values: Iterable[Value], kind: Kind) -> bool:
    if kind == "category":
        return all(isinstance(value, str) and value for value in values)
    low, high = _DATES if kind == "date" else (-math.inf, math.inf)
    return all(not isinstance(value, str) and low <= value <= high for value in values)
