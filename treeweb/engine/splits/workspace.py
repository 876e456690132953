"""The memory in which the kernels grow a tree, and the way from there to a flat tree."""

from collections.abc import Sequence

import numpy as np

from treeweb.engine.splits.flat import FlatTree
from treeweb.engine.splits.kernels.cuts import MAX_BLOCKS
from treeweb.engine.splits.kernels.growth import grow_pending
from treeweb.engine.splits.kernels.partition import filter_entries
from treeweb.engine.splits.kernels.structures import (
    BATCH,
    BEST_SPLIT,
    CUT,
    EACH_VALUE,
    FEW_VALUES,
    NODE,
    NODES,
    PENDING,
    SPLIT_VALUE,
    VALUES,
    GrowingTree,
    Histogram,
    Policy,
    RowFacts,
    Scratch,
)
from treeweb.engine.splits.sample import Sample
from treeweb.engine.splits.thresholds import cuts_between, upper_edge
from treeweb.engine.threads import parallel_slices

# What one thread grew: some leaves of the top of the tree, and a forest with a root for each.
Subtrees = tuple[list[int], GrowingTree]


def new_tree(roots: np.ndarray, sums: np.ndarray, cases: np.ndarray) -> GrowingTree:
    """A tree of these nodes alone, with none pending."""
    pending, used = np.zeros(len(roots), dtype=np.int32), np.array([len(roots), 0, 0])
    return GrowingTree(roots, sums, cases, np.zeros(0, dtype=SPLIT_VALUE), pending, used)


def with_room(tree: GrowingTree, room: int) -> GrowingTree:
    """The same tree, in arrays with at least this many free places, which are all zero."""

    def enlarged(array: np.ndarray, used: int) -> np.ndarray:
        if len(array) - used >= room:
            return array
        larger = np.zeros((2 * used + room, *array.shape[1:]), dtype=array.dtype)
        larger[:used] = array[:used]
        return larger

    nodes, sums, cases, pending = (enlarged(a, tree.used[NODES]) for a in (*tree[:3], tree.pending))
    values = enlarged(tree.values, tree.used[VALUES])
    return GrowingTree(nodes, sums, cases, values, pending, tree.used)


def row_facts(sample: Sample) -> RowFacts:
    """Each field always gets the same type, so that the kernels are compiled only once."""
    number, weights, frequencies = (
        np.require(() if array is None else array, float, ["C", "W"])
        for array in (sample.number, sample.row_weights, sample.weights.frequencies)
    )
    return RowFacts(number, float(sample.offset), weights, frequencies)


class SplitWorkspace:
    """A copy of some rows' entries, which growth reorders so that each node's lie side by side.

    `priority` lists the columns in the order in which they win ties: fewest values first.
    """

    def __init__(self, sample: Sample, rows: np.ndarray, policy: Policy) -> None:
        self.sample, self.rows, self.policy, whole = sample, rows, policy, sample.sorted_columns
        self.priority = np.argsort(whole.distinct, kind="stable")
        self._most_values = int(whole.distinct[policy.kinds != CUT].max(initial=0))
        self.facts, self._sums = row_facts(sample), sample.sums(rows).astype(float)
        wanted = np.zeros((len(sample.y) // 64 + 1) * 64, dtype=bool)
        wanted[rows] = True
        bits = np.packbits(wanted, bitorder="little").view("<u8")
        entries = np.empty((len(self.priority), len(rows) + 1), dtype=np.uint32)

        def copy(column_slice: slice) -> None:
            found = np.empty(BATCH, dtype=np.uint32)
            for j in range(len(entries))[column_slice]:
                if len(rows) == len(sample.y):
                    entries[j, :-1] = whole.entries[j]
                else:
                    filter_entries(whole.entries[j], bits, whole.row_bits, entries[j], found)

        parallel_slices(copy, len(entries), cells=whole.entries.size)
        self.columns = whole._replace(entries=entries)

    def roots(self, count: int = 1) -> GrowingTree:
        """A forest of `count` unsplit roots, which each hold all the rows."""
        nodes = np.zeros(count, dtype=NODE)
        nodes["stop"] = len(self.rows)
        cases = np.full(count, self.sample.cases(self.rows))
        return new_tree(nodes, np.tile(self._sums, (count, 1)), cases)

    def most_bins(self, rows: int) -> int:
        """The most bins, children or split values that one split of so many rows can have."""
        return min(self._most_values, max(rows, FEW_VALUES)) + 3

    def scratch(self, rows: int) -> Scratch:
        """For one thread, and nodes of up to so many rows."""
        classes, bins, table_rows = len(self._sums), self.most_bins(rows), len(self.sample.y)
        starts, branch, order, buckets = np.empty((4, bins + 1), dtype=np.int32)
        sums, key = np.empty((min(bins, rows + 3), classes)), np.empty(bins)
        cases = np.empty(bins, dtype=np.int64)
        return Scratch(
            best=np.empty(len(self.priority), dtype=BEST_SPLIT),
            goes_right=np.empty(table_rows // 64 + 1, dtype=np.uint64),
            branch_of_row=np.empty(table_rows * (EACH_VALUE in self.policy.kinds), dtype=np.int32),
            sums=np.empty((4, classes)),
            classes=np.empty((2, classes), dtype=np.int32),
            histogram=Histogram(starts, sums, cases, branch, key, order, buckets),
            block_sums=np.empty((min(MAX_BLOCKS, rows) + 1, classes)),
            block_bounds=np.empty(MAX_BLOCKS),
            batch=np.empty(BATCH, dtype=np.uint32),
            spare=np.empty(rows + 1, dtype=np.uint32),
        )

    def grow(
        self, tree: GrowingTree, index: int, candidates: np.ndarray, scratch: Scratch
    ) -> GrowingTree:
        """Grow all that the policy allows below a node, from these columns, on this thread."""
        room = self.most_bins(int(tree.nodes["stop"][index] - tree.nodes["start"][index]))
        tree.pending[0], tree.used[PENDING] = index, 1
        while tree.used[PENDING]:
            tree = with_room(tree, room + 256)
            grow_pending(self.columns, self.facts, self.policy, tree, room, candidates, scratch)
        return tree

    def flatten(
        self, top: GrowingTree, subtrees: Sequence[Subtrees] = (), at_observed: bool = False
    ) -> FlatTree:
        """Join the subtrees to the nodes of `top` that they grew from.

        A cut is a round number between two values or, `at_observed`, the higher of them.
        """
        size, value_count = top.used[NODES], top.used[VALUES]
        nodes, sums, values = [top.nodes[:size]], [top.sums[:size]], [top.values[:value_count]]
        cases = [top.cases[:size]]
        for roots, part in subtrees:
            grown = part.nodes[: part.used[NODES]]
            grown["first_child"] += size - len(roots)
            grown["values_start"] += value_count
            grown["values_stop"] += value_count
            top.nodes[roots] = grown[: len(roots)]
            nodes.append(grown[len(roots) :])
            sums.append(part.sums[len(roots) : len(grown)])
            cases.append(part.cases[len(roots) : len(grown)])
            values.append(part.values[: part.used[VALUES]])
            size, value_count = size + len(nodes[-1]), value_count + len(values[-1])
        joined, recorded = np.concatenate(nodes), np.concatenate(values)
        looked_up, branches = self._values_of(recorded, joined, at_observed), recorded["branch"]
        return FlatTree(joined, looked_up, branches.copy(), *map(np.concatenate, (cases, sums)))

    def _values_of(self, recorded: np.ndarray, nodes: np.ndarray, at_observed: bool) -> np.ndarray:
        """The value of each recorded row. A cut's two become one threshold, and `nodes` follow."""
        values, edges, is_date = *np.empty((2, len(recorded))), np.empty(len(recorded), dtype=bool)
        columns, rows = recorded["column"].copy(), recorded["row"].copy()
        for j in np.unique(columns).tolist():
            source, own = self.sample.inputs[j], np.flatnonzero(columns == j)
            cells = source.data[rows[own]]
            values[own], edges[own], is_date[own] = cells, upper_edge(cells), source.kind == "date"
        has_cut = (nodes["kind"] == CUT) & (nodes["values_start"] < nodes["values_stop"])
        below = nodes["values_start"][has_cut]
        above = values[below + 1]
        values[below] = above if at_observed else cuts_between(edges[below], above, is_date[below])
        nodes["values_stop"] -= has_cut
        return values
