"""A tree as arrays: what growth makes, pruning works on and prediction runs."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from treeweb.engine.splits.kernels.routing import add_up, route
from treeweb.engine.splits.kernels.structures import CUT, LEAF, NODE, TWO_GROUPS
from treeweb.engine.splits.split import CutSplit, GroupSplit, Split
from treeweb.engine.tables.conditions import Value
from treeweb.engine.tables.table import Column, Table, as_floats
from treeweb.engine.threads import parallel_slices

_CELLS_IN_CACHE = 1 << 17


def _ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The ranges `start, start + 1, ...` of these lengths, one after another."""
    ends = np.cumsum(lengths)
    return np.repeat(starts - ends + lengths, lengths) + np.arange(ends[-1] if len(ends) else 0)


def cells_of(columns: Sequence[Column], used: Sequence[int], rows: np.ndarray) -> np.ndarray:
    """These rows as routing reads them, (columns, rows). Only the `used` columns are filled."""
    cells = np.empty((len(columns), len(rows)))

    def fill(column_slice: slice) -> None:
        for j in used[column_slice]:
            cells[j] = as_floats(columns[j], rows)

    parallel_slices(fill, len(used), cells=len(used) * len(rows))
    return cells


@dataclass(frozen=True, eq=False)
class FlatTree:
    """The root comes first, and a node's children lie side by side, somewhere after it.

    A node's cuts or grouped values are a rising range of `values`, and a grouped value's branch is
    at the same place in `branches`. A label stands as its index in the column's labels.
    `cases` (nodes,) counts rows, each as often as its frequency says. `sums` (nodes, classes or 3)
    is what they add up to, as in `Totals.sums`.
    """

    nodes: np.ndarray
    values: np.ndarray
    branches: np.ndarray
    cases: np.ndarray
    sums: np.ndarray

    @classmethod
    def of_splits(cls, splits: Sequence[Split | None], columns: Mapping[str, Column]) -> FlatTree:
        """A tree that can only route rows, from each node's split in breadth-first order."""
        place = {name: j for j, name in enumerate(columns)}
        codes = [{label: i for i, label in enumerate(c.labels)} for c in columns.values()]
        nodes, size = [], 1
        split_values: list[tuple[float, int]] = []
        for split in splits:
            if split is None:
                nodes.append((LEAF, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0))
                continue
            j, start = place[split.column], len(split_values)
            if isinstance(split, CutSplit):
                kind, unseen = CUT, 0
                split_values += ((cut, 0) for cut in split.cuts)
            else:
                # Routing treats any number of groups alike.
                kind, unseen = TWO_GROUPS, split.unseen_branch
                coded = (
                    (codes[j].get(value) if isinstance(value, str) else value, branch)
                    for branch, group in enumerate(split.groups)
                    for value in group
                )
                split_values += sorted(
                    (value, branch) for value, branch in coded if value is not None
                )
            branching = size, split.branch_count, split.blank_branch, unseen
            nodes.append((kind, j, *branching, start, len(split_values), 0, 0, 0))
            size += split.branch_count
        values, branches = np.array(split_values, dtype=float).reshape(-1, 2).T
        empty = np.zeros(size, dtype=np.int64), np.empty((size, 0))
        return cls(np.array(nodes, dtype=NODE), values.copy(), branches.astype(np.int32), *empty)

    def __len__(self) -> int:
        return len(self.nodes)

    @cached_property
    def inner(self) -> np.ndarray:
        return np.flatnonzero(self.nodes["kind"] != LEAF)

    @property
    def leaf_count(self) -> int:
        return len(self) - len(self.inner)

    @cached_property
    def parents(self) -> np.ndarray:
        """Each node's parent; -1 for the root."""
        first, branches = self.nodes["first_child"][self.inner], self.nodes["branches"][self.inner]
        parents = np.full(len(self), -1)
        parents[_ranges(first, branches)] = np.repeat(self.inner, branches)
        return parents

    @cached_property
    def used_columns(self) -> list[int]:
        return np.unique(self.nodes["column"][self.inner]).tolist()

    def children(self, index: int) -> range:
        first = int(self.nodes["first_child"][index])
        return range(first, first + int(self.nodes["branches"][index]))

    def added_up(self, own: np.ndarray) -> np.ndarray:
        """For each node, the sum of `own`, (nodes,) or (nodes, any), over it and all below it."""
        sums = np.array(own.reshape(len(self), -1), dtype=float, order="C")
        add_up(self.parents, sums)
        return sums.reshape(own.shape)

    def without_sums(self) -> FlatTree:
        """With many classes the sums are nearly all of a tree's memory. Routing needs none."""
        return replace(self, sums=np.empty((len(self), 0)))

    def pruned(self, stays_split: np.ndarray | bool = True) -> FlatTree:
        """Nodes not in the mask `stays_split` (nodes,) become leaves. The rest are renumbered."""
        stays_split = stays_split & (self.nodes["kind"] != LEAF)
        first_child, branches = self.nodes["first_child"], self.nodes["branches"]
        levels = [np.zeros(1, dtype=np.int64)]
        while len(split := levels[-1][stays_split[levels[-1]]]):
            levels.append(_ranges(first_child[split], branches[split]))
        kept = np.concatenate(levels)
        nodes = self.nodes.take(kept)
        nodes["kind"][~stays_split[kept]] = LEAF
        nodes["branches"][~stays_split[kept]] = 0
        nodes["first_child"] = np.cumsum(nodes["branches"]) - nodes["branches"] + 1
        return replace(self, nodes=nodes, cases=self.cases[kept], sums=self.sums.take(kept, 0))

    def leaves_at(self, cells: np.ndarray) -> np.ndarray:
        """The leaf of each row of `cells_of`."""
        rows = np.arange(cells.shape[1], dtype=np.int32)
        leaves = np.empty_like(rows)
        route(self.nodes, self.values, self.branches, cells, 0, rows, leaves)
        return leaves

    def leaves_of(self, columns: Sequence[Column], rows: np.ndarray) -> np.ndarray:
        """The leaf of each of these rows, found a batch at a time on all cores."""
        leaves, used = np.empty(len(rows), dtype=np.int32), self.used_columns
        size = max(_CELLS_IN_CACHE // max(len(used), 1), 2048)
        batches = [slice(start, start + size) for start in range(0, len(rows), size)]

        def route_batches(batch_slice: slice) -> None:
            for batch in batches[batch_slice]:
                leaves[batch] = self.leaves_at(cells_of(columns, used, rows[batch]))

        parallel_slices(route_batches, len(batches), cells=len(rows) * len(used))
        return leaves

    def splits(self, columns: Sequence[Column]) -> dict[int, Split]:
        """The inner nodes' splits, in the form that is stored and shown."""
        values, branches = self.values.tolist(), self.branches.tolist()
        inner = zip(self.inner.tolist(), self.nodes[self.inner].tolist(), strict=True)
        return {index: _stored_split(node, columns, values, branches) for index, node in inner}


def _stored_split(
    node: tuple, columns: Sequence[Column], values: list[float], branches: list[int]
) -> Split:
    kind, j, _first_child, branch_count, blank, unseen, start, stop, *_ = node
    column, values, branches = columns[j], values[start:stop], branches[start:stop]
    if kind == CUT and column.kind != "category":
        return CutSplit(column.name, tuple(values), blank)
    groups: list[list[Value]] = [[] for _ in range(branch_count)]
    if kind == CUT:
        for code, label in enumerate(column.labels):
            groups[bisect_right(values, code)].append(label)
    else:
        for value, branch in zip(values, branches, strict=True):
            groups[branch].append(column.labels[int(value)] if column.labels else value)
    return GroupSplit(column.name, tuple(map(tuple, groups)), blank, unseen)


def branches_of(table: Table, split: Split, rows: np.ndarray) -> np.ndarray:
    """The branch that each of these rows takes."""
    column = table[split.column]
    stump = FlatTree.of_splits([split, *[None] * split.branch_count], {split.column: column})
    return stump.leaves_of([column], rows) - 1


def partition(table: Table, split: Split, rows: np.ndarray) -> list[np.ndarray]:
    """The rows of each branch."""
    branches = branches_of(table, split, rows)
    ends = np.bincount(branches, minlength=split.branch_count).cumsum()
    order = branches.astype(np.min_scalar_type(split.branch_count)).argsort(kind="stable")
    return np.split(rows[order], ends[:-1])
