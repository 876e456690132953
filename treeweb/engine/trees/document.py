"""A tree as versioned JSON, and the checks that a file from outside must pass."""

import codecs
from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import pairwise

import msgspec

from treeweb.engine.errors import InputError
from treeweb.engine.i18n import gettext as _
from treeweb.engine.splits.split import CutSplit, Split
from treeweb.engine.tables.conditions import Value
from treeweb.engine.tables.steps import (
    BandNumber,
    DeriveFromDate,
    FilterRows,
    MergeCategories,
    OrderCategories,
    Step,
)
from treeweb.engine.tables.values import to_seconds
from treeweb.engine.trees.tree import FORMAT_VERSION, ColumnInfo, Node, Tree

# One reader for each format ever released. An older format's reader upgrades what it reads.
_READERS = {1: msgspec.json.Decoder(Tree).decode}
_LARGEST_ID = 2**31 - 1
_LARGEST_COUNT = 2**40
_DATES = (to_seconds(datetime(1, 1, 1)), to_seconds(datetime(9999, 12, 31, 23, 59, 59)))


class _Header(msgspec.Struct):
    format: int


def dump_tree(tree: Tree) -> bytes:
    return msgspec.json.encode(tree)


def load_tree(document: bytes | str, check: bool = True) -> Tree:
    """Raises InputError unless this is a sound tree. Skip `check` only for JSON stored by us."""
    if isinstance(document, bytes):
        document = document.removeprefix(codecs.BOM_UTF8)
    try:
        version = msgspec.json.decode(document, type=_Header).format
        tree = _READERS[version](document) if version in _READERS else None
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(
            "This is not a tree saved by TreeWeb (%(cause)s). Choose a file exported as tree JSON.",
            cause=str(error)[:200],
        ) from error
    if tree is None:
        raise InputError(
            "This tree has format %(found)s, and this release of TreeWeb reads formats up to "
            "%(known)s. Open it with the release that saved it, or a later one.",
            found=str(version)[:20],
            known=FORMAT_VERSION,
        )
    if check:
        check_tree(tree)
    return tree


def check_tree(tree: Tree) -> None:
    """Raise InputError for anything that prediction, pictures or exports could trip over."""
    fault = _columns_fault(tree) or _shape_fault(tree.nodes) or _nodes_fault(tree)
    if fault:
        raise InputError("This tree file is damaged. %(fault)s Export it again.", fault=fault)


def _columns_fault(tree: Tree) -> str | None:
    if not tree.classes or not _all_differ(tree.classes):
        return _("Its classes are missing or repeated.")
    for columns in (tree.columns, tree.sources):
        if not _all_differ([column.name for column in columns]):
            return _("A column is listed twice.")
        for column in columns:
            if not _all_differ(column.labels) or "" in column.labels or column.blanks < 0:
                return _("The description of column “%(name)s” is wrong.") % {"name": column.name}
    weights = tree.settings.class_weight
    amounts = [*weights.values()] if isinstance(weights, dict) else []
    amounts += [cost for row in (tree.settings.costs or {}).values() for cost in row.values()]
    if any(amount < 0 for amount in amounts):
        return _("A class weight or a cost is negative.")
    if not 0 <= tree.blank_targets <= _LARGEST_COUNT:
        return _("Its count of rows left out is wrong.")
    # What each column is before the steps; a step may change that for the ones after it.
    kinds = {column.name: column.kind for column in (*tree.columns, *tree.sources)}
    for number, step in enumerate(tree.settings.steps, 1):
        kind = None if isinstance(step, FilterRows) else kinds.get(step.column)
        if not _is_sound_step(step, kind):
            return _("Preparation step %(number)s is wrong.") % {"number": number}
        if isinstance(step, BandNumber | DeriveFromDate):
            kinds[step.name if isinstance(step, DeriveFromDate) else step.column] = "category"
    return None


def _is_sound_step(step: Step, kind: str | None) -> bool:
    match step:
        case BandNumber(cuts=cuts, labels=labels):
            fits = kind != "date" or _are_dates(cuts)
            return fits and kind != "category" and _rises(cuts) and len(labels) == len(cuts) + 1
        case DeriveFromDate(part=part, labels=labels):
            return kind in ("date", None) and len(labels) == (12 if part == "month" else 7)
        case OrderCategories(order=order):
            return _all_differ(order)
        case MergeCategories(into=into):
            return bool(into)
    return True


def _shape_fault(nodes: Sequence[Node]) -> str | None:
    if not nodes:
        return _("It has no nodes.")
    ids = [node.id for node in nodes]
    if not _all_differ(ids) or min(ids) < 0 or max(ids) > _LARGEST_ID:
        return _("Its node numbers are repeated or out of range.")
    expected = [nodes[0].id]
    for node in nodes:
        if not expected or expected.pop() != node.id:
            return _("Node %(id)s is out of place.") % {"id": node.id}
        expected.extend(reversed(node.children))
    return _("Node %(id)s is missing.") % {"id": expected[-1]} if expected else None


def _nodes_fault(tree: Tree) -> str | None:
    classes = len(tree.classes)
    # Children first, so that their counts are known to be whole when they are added up.
    for node in reversed(tree.nodes):
        numbers = node.counts + node.aside
        if (
            len(node.counts) != classes
            or len(node.aside) not in (0, classes)
            or not 0 <= min(numbers) <= max(numbers) <= _LARGEST_COUNT
            or not 0 <= node.label < classes
        ):
            return _("The counts or the class of node %(id)s are wrong.") % {"id": node.id}
        if node.split is None and not node.children:
            continue
        if (
            node.split is None
            or not _is_sound_split(node.split, tree.column_by_name.get(node.split.column))
            or len(node.children) != node.split.branch_count
        ):
            return _("The split of node %(id)s is wrong.") % {"id": node.id}
        children = [tree.by_id[child] for child in node.children]
        if not (
            _adds_up(node.counts, [child.counts for child in children])
            and _adds_up(node.aside, [child.aside for child in children if child.aside])
        ):
            return _("The rows below node %(id)s do not add up to its own.") % {"id": node.id}
    return None if tree.root.rows else _("It was trained on no rows.")


def _is_sound_split(split: Split, column: ColumnInfo | None) -> bool:
    if column is None or split.branch_count < 2:
        return False
    if isinstance(split, CutSplit):
        values: Sequence[Value] = split.cuts
        sound = column.kind != "category" and _rises(split.cuts)
        sound = sound and 0 <= split.blank_branch <= len(split.cuts) + 1
    else:
        values = [value for group in split.groups for value in group]
        sound = (
            _all_differ(values)
            and "" not in values
            and all(isinstance(value, str) == (column.kind == "category") for value in values)
            and all(0 <= b < len(split.groups) for b in (split.blank_branch, split.unseen_branch))
        )
    return sound and (column.kind != "date" or _are_dates(values))


def _adds_up(whole: tuple[int, ...], parts: list[tuple[int, ...]]) -> bool:
    added = tuple(map(sum, zip(*parts, strict=True)))
    return added == whole or not any(added + whole)


def _all_differ(items: Sequence[object]) -> bool:
    return len(set(items)) == len(items)


def _rises(cuts: Iterable[float]) -> bool:
    return all(low < high for low, high in pairwise(cuts))


def _are_dates(values: Iterable[Value]) -> bool:
    return all(_DATES[0] <= float(value) <= _DATES[1] for value in values)
