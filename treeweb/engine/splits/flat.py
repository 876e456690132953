"""A tree as arrays: what the grower makes, pruning works on and prediction runs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from treeweb.engine.splits.kernels.layout import CUT, LEAF, Cells
from treeweb.engine.splits.kernels.routing import add_up, route
from treeweb.engine.splits.split import CutSplit, GroupSplit, Split
from treeweb.engine.tables.conditions import Value
from treeweb.engine.tables.table import Column
from treeweb.engine.threads import parallel_slices

_CELLS_IN_CACHE = 1 << 17


def spans(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The ranges `start, start + 1, ...` of these lengths, one after another."""
    ends = np.cumsum(lengths)
    return np.repeat(starts - ends + lengths, lengths) + np.arange(ends[-1] if len(ends) else 0)


def _new_cells(columns: Sequence[Column], rows: int) -> Cells:
    in_codes = np.array([column.data.dtype == np.int8 for column in columns], dtype=bool)
    return Cells(np.empty((len(columns), rows)), np.empty((len(columns), rows), np.int8), in_codes)


def _fill(cells: Cells, j: int, column: Column, rows: np.ndarray | slice) -> None:
    data = column.data[rows]
    own = (cells.codes if cells.in_codes[j] else cells.numbers)[j, : len(data)]
    own[:] = data
    if column.kind == "category" and not cells.in_codes[j]:
        own[data < 0] = np.nan


def cells_of(columns: Sequence[Column], used: Sequence[int], rows: np.ndarray) -> Cells:
    """These rows as routing reads them. Columns not in use are never touched."""
    cells = _new_cells(columns, len(rows))

    def fill(hand: slice) -> None:
        for j in used[hand]:
            _fill(cells, j, columns[j], rows)

    parallel_slices(fill, len(used), cells=len(used) * len(rows))
    return cells


@dataclass(frozen=True, eq=False)
class FlatTree:
    """Children lie side by side, after their parent. `counts` is (nodes, classes).

    A node's grouped values are a rising range of `values`, with their branches in `branches`.
    Labels stand as their index in the column that the tree was built for.
    """

    nodes: np.ndarray
    counts: np.ndarray
    values: np.ndarray
    branches: np.ndarray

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
        parents[spans(first, branches)] = np.repeat(self.inner, branches)
        return parents

    @cached_property
    def used_columns(self) -> list[int]:
        return sorted(set(self.nodes["column"][self.inner].tolist()))

    def children(self, index: int) -> range:
        first = int(self.nodes["first_child"][index])
        return range(first, first + int(self.nodes["branches"][index]))

    def totals(self, leaves: np.ndarray, y: np.ndarray, classes: int) -> np.ndarray:
        """The class counts at every node of rows that reach these leaves."""
        cells = leaves.astype(np.int64) * classes + y
        counts = np.bincount(cells, minlength=len(self) * classes).reshape(-1, classes)
        add_up(self.parents, counts)
        return counts

    def without_counts(self) -> FlatTree:
        """With many classes the counts are nearly all of a tree's memory. Routing needs none."""
        return replace(self, counts=np.empty((len(self), 0), dtype=self.counts.dtype))

    def cut_back(self, stays_split: np.ndarray) -> FlatTree:
        """The tree in which only these nodes keep their splits, level by level."""
        stays_split = stays_split & (self.nodes["kind"] != LEAF)
        first_child, branches = self.nodes["first_child"], self.nodes["branches"]
        levels = [np.zeros(1, dtype=np.int64)]
        while len(split := levels[-1][stays_split[levels[-1]]]):
            levels.append(spans(first_child[split], branches[split]))
        kept = np.concatenate(levels)
        nodes = self.nodes.take(kept)  # Indexing copies field by field.
        nodes["kind"][~stays_split[kept]] = LEAF
        nodes["branches"][~stays_split[kept]] = 0
        nodes["first_child"] = np.cumsum(nodes["branches"]) - nodes["branches"] + 1
        return replace(self, nodes=nodes, counts=self.counts.take(kept, axis=0))

    def leaves_at(self, cells: Cells) -> np.ndarray:
        """The leaf of each row of `cells_of`, for rows that go down many trees."""
        leaves = np.zeros(cells.numbers.shape[1], dtype=np.int32)
        route(self.nodes, self.values, self.branches, cells, leaves, np.empty_like(leaves))
        return leaves

    def leaves_of(self, columns: Sequence[Column], rows: np.ndarray | int) -> np.ndarray:
        """The leaf of each of these rows, or of the first so many."""
        leaves = np.zeros(rows if isinstance(rows, int) else len(rows), dtype=np.int32)
        used = self.used_columns
        size = max(_CELLS_IN_CACHE // max(len(used), 1), 2048)
        starts = range(0, len(leaves) if used else 0, size)

        def route_chunks(hand: slice) -> None:
            cells = _new_cells(columns, min(size, len(leaves)))
            moving = np.empty(size, dtype=np.int32)
            for start in starts[hand]:
                stop = min(start + size, len(leaves))
                chunk = slice(start, stop) if isinstance(rows, int) else rows[start:stop]
                for j in used:
                    _fill(cells, j, columns[j], chunk)
                route(self.nodes, self.values, self.branches, cells, leaves[start:stop], moving)

        parallel_slices(route_chunks, len(starts), cells=len(leaves) * len(used))
        return leaves

    def splits(self, columns: Sequence[Column]) -> dict[int, Split]:
        """The grown nodes' splits, in the form that is stored and shown."""
        nodes = zip(self.inner.tolist(), self.nodes[self.inner].tolist(), strict=True)
        return {index: self._split(node, columns) for index, node in nodes}

    def _split(self, node: tuple, columns: Sequence[Column]) -> Split:
        cut, kind, j, _, count, blank, unseen, start, stop = node[:9]
        column = columns[j]
        if kind == CUT and column.kind != "category":
            return CutSplit(column.name, (cut,) if cut < np.inf else (), blank)
        groups: list[list[Value]] = [[] for _ in range(count)]
        if kind == CUT:
            for code, label in enumerate(column.labels):
                groups[code >= cut].append(label)
        values, branches = self.values[start:stop].tolist(), self.branches[start:stop].tolist()
        for value, branch in zip(values, branches, strict=True):
            groups[branch].append(column.labels[int(value)] if column.labels else value)
        return GroupSplit(column.name, tuple(map(tuple, groups)), blank, unseen)
