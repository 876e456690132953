"""Splits made by hand: checking them, and joining their branches."""

import math
from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import pairwise

from treeweb.engine.errors import InputError
from treeweb.engine.splits.split import CutSplit, GroupSplit, Split
from treeweb.engine.tables.values import value_text
from treeweb.engine.trees.tree import Tree

MAX_BRANCHES = 1_000


def check_split(tree: Tree, split: Split, most_branches: float = MAX_BRANCHES) -> None:
    """Refuse a split that is wrong whatever the rows are."""
    column = tree.column_by_name.get(split.column)
    if column is None:
        raise InputError("This tree does not use a column “%(name)s”.", name=split.column)
    if split.branch_count < 2:
        raise InputError("A split needs at least two branches.")
    if split.branch_count > most_branches:
        raise InputError(
            "A split has at most %(limit)s branches. Put the values into fewer groups.",
            limit=MAX_BRANCHES,
        )
    if isinstance(split, CutSplit):
        if column.kind == "category":
            raise InputError("“%(name)s” holds categories, so it cannot be cut.", name=column.name)
        if not all(map(math.isfinite, split.cuts)):
            raise InputError("Every cut must be a number.")
        if any(low >= high for low, high in pairwise(split.cuts)):
            raise InputError("Each cut must be higher than the one before it.")
        fallbacks, last = [split.blank_branch], len(split.cuts) + 1
    else:
        uses = Counter(value for group in split.groups for value in group)
        for value, times in uses.items():
            if times > 1:
                raise InputError(
                    "“%(value)s” is in two branches. A value can be in only one.",
                    value=value_text(column.kind, value),
                )
        fallbacks, last = [split.blank_branch, split.unseen_branch], len(split.groups) - 1
    if not all(0 <= branch <= last for branch in fallbacks):
        raise InputError("Choose one of the branches for blanks.")


def joinable_branches(split: Split, keys: Sequence[Hashable]) -> list[list[int]]:
    """The branches in groups of equal key. A key of None joins no other, and of a cut's ranges
    only neighbours join."""
    ranges = len(split.cuts) + 1 if isinstance(split, CutSplit) else 0
    groups: list[list[int]] = []
    latest: dict[Hashable, list[int]] = {}
    for branch, key in enumerate(keys):
        group = None if key is None else latest.get(key)
        if group is None or (branch < ranges and group[-1] != branch - 1):
            groups.append(group := [])
            latest[key] = group
        group.append(branch)
    return groups


def join_branches(split: Split, into: Sequence[int]) -> Split:
    """Send the rows of branch i to branch `into[i]` of a split with fewer branches.

    Of a cut's ranges only neighbours can be joined, and they keep their order.
    """
    if isinstance(split, CutSplit):
        cuts = tuple(cut for i, cut in enumerate(split.cuts) if into[i] != into[i + 1])
        return CutSplit(split.column, cuts, into[split.blank_branch])
    groups: list[list[str | float]] = [[] for _ in range(max(into) + 1)]
    for group, branch in zip(split.groups, into, strict=True):
        groups[branch].extend(group)
    return GroupSplit(
        split.column, tuple(map(tuple, groups)), into[split.blank_branch], into[split.unseen_branch]
    )


def without_empty_branches(split: Split, sizes: Sequence[int]) -> tuple[Split, list[int]]:
    """The split with each empty branch joined to one with rows, and the branches that remain."""
    kept = [branch for branch, size in enumerate(sizes) if size]
    place = {branch: i for i, branch in enumerate(kept)}
    if isinstance(split, GroupSplit):
        largest = place[max(kept, key=sizes.__getitem__)]
        return join_branches(split, [place.get(i, largest) for i in range(len(sizes))]), kept
    into, latest = [], 0
    for branch in range(len(sizes)):
        latest = place.get(branch, latest)
        into.append(latest)
    return join_branches(split, into), kept
