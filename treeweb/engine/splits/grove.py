"""The memory in which the kernels search and grow, and the way from it to a flat tree."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from treeweb.engine.splits.chunks import chunks
from treeweb.engine.splits.encoding import NARROW_VALUES, Encoding
from treeweb.engine.splits.flat import FlatTree, spans
from treeweb.engine.splits.kernels import layout
from treeweb.engine.splits.kernels.cuts import MAX_BLOCKS
from treeweb.engine.splits.kernels.layout import CUT, LEAF, SORTED, Nodes, Policy
from treeweb.engine.splits.kernels.partition import keep_entries
from treeweb.engine.splits.kernels.steps import Scratch, run_step
from treeweb.engine.splits.measures import count_classes
from treeweb.engine.splits.patch import Patch
from treeweb.engine.splits.thresholds import cuts_between, upper_edge
from treeweb.engine.threads import parallel_slices


def _ints(*shape: int) -> np.ndarray:
    return np.zeros(shape, dtype=np.int32)


def new_nodes(roots: np.ndarray, counts: np.ndarray) -> Nodes:
    size = len(roots)
    return Nodes(
        roots.copy(),
        counts.astype(np.int32),
        _ints(0),
        _ints(0),
        _ints(size),
        np.array([size, 0, 0]),
    )


def with_room(nodes: Nodes, room: int) -> Nodes:
    """The same nodes, in arrays with at least this many free places."""

    def enlarged(array: np.ndarray, used: int) -> np.ndarray:
        if len(array) - used >= room:
            return array
        larger = np.zeros((2 * used + room, *array.shape[1:]), dtype=array.dtype)
        larger[: len(array)] = array
        return larger

    count, grouped, _ = nodes.used
    table, counts, pending = (
        enlarged(a, count) for a in (nodes.table, nodes.counts, nodes.pending)
    )
    codes, branches = (enlarged(a, grouped) for a in (nodes.group_code, nodes.group_branch))
    return Nodes(table, counts, codes, branches, pending, nodes.used)


def without_room(nodes: Nodes) -> Nodes:
    """A finished subtree in no more memory than it needs: there can be one for every few rows."""
    count, grouped, _ = nodes.used
    sizes = (count, count, grouped, grouped, 0, None)
    return Nodes(*(array[:size].copy() for array, size in zip(nodes, sizes, strict=True)))


def _workspace(encoding: Encoding, rows: np.ndarray, slots: np.ndarray) -> layout.Workspace:
    """The entries of these rows, in the row list and in these sorted columns."""
    sources, total = encoding.orders, len(encoding.entries)
    if encoding.disposable and len(rows) == total:
        return layout.Workspace(encoding.entries, sources)
    orders = sources if encoding.disposable else np.empty((len(sources), len(rows) + 1), np.uint32)
    wanted = np.zeros(-(-total // 64) * 64, dtype=bool)
    if len(slots) and len(rows) < total:
        wanted[rows] = True
    bits = np.packbits(wanted, bitorder="little").view("<u8")

    def copy(hand: slice) -> None:
        if len(rows) < total:
            keep_entries(sources, slots[hand].copy(), bits, encoding.columns.row_bits, orders)
            return
        for slot in slots[hand]:
            orders[slot, :-1] = sources[slot]

    parallel_slices(copy, len(slots), cells=total * len(slots))
    return layout.Workspace(encoding.entries[rows], orders)


class Grove:
    """Some rows of an encoding, ready to be searched under one policy."""

    def __init__(self, encoding: Encoding, rows: np.ndarray, policy: Policy) -> None:
        self.encoding, self.policy, self.size = encoding, policy, len(rows)
        columns = encoding.columns
        self.coded = columns.store != SORTED
        self._most_codes = int(columns.codes[self.coded].max(initial=0))
        in_order = columns.slot[~self.coded]
        self.slots = np.append(-1, in_order) if self.coded.any() else in_order
        self.work = _workspace(encoding, rows, in_order)
        self.counts = np.zeros(len(policy.weights), dtype=np.int64)
        for part in chunks(len(rows)):
            self.counts += count_classes(self.work.rows[part] >> columns.row_bits, len(self.counts))
        self._idle: list[Scratch] = []
        self._places = np.empty(len(encoding.entries), dtype=np.uint32)

    def room(self, nodes: Nodes) -> int:
        """The most nodes or grouped values that one split can add to this tree."""
        # Only a narrow column gives a branch to values that no row of the node has.
        rows = int(nodes.table[0]["stop"] - nodes.table[0]["start"])
        return min(self._most_codes, max(rows, NARROW_VALUES + 1)) + 2

    def patch(self, node: np.void, outer: Patch | None = None) -> Patch:
        """From now on, every step below this node needs the patch instead of the `outer` one."""
        lists = (self.work.rows if slot < 0 else self.work.orders[slot] for slot in self.slots)
        own = [entries[node["start"] : node["stop"]] for entries in lists]
        patch = Patch.of((outer or self.encoding).columns, own, self._places)
        return Patch(patch.columns, outer.rows[patch.rows]) if outer else patch

    def roots(self, count: int = 1) -> Nodes:
        table = np.zeros(count, dtype=layout.NODE)
        table["stop"] = self.size
        return new_nodes(table, np.tile(self.counts, (count, 1)))

    def new_found(self) -> np.ndarray:
        return np.zeros(len(self.coded), dtype=layout.FOUND)

    def new_moves(self) -> layout.Moves:
        total = len(self.encoding.entries)
        many_way = layout.EACH_VALUE in self.policy.kinds
        return layout.Moves(np.zeros(total // 64 + 1, dtype=np.uint64), _ints(total * many_way))

    @contextmanager
    def _scratch(self) -> Iterator[Scratch]:
        try:
            scratch = self._idle.pop()
        except IndexError:
            k, room = len(self.counts), self._most_codes + 2
            values = min(room, self.size + 1)
            scratch = Scratch(
                layout.Mix(_ints(k), *np.zeros((4, k))),
                layout.Items(
                    _ints(room * k), _ints(values), _ints(values), _ints(values, k),
                    _ints(values), _ints(room), np.zeros(values), _ints(room), _ints(room),
                ),
                layout.Blocks(np.empty((MAX_BLOCKS + 1, k)), np.empty(MAX_BLOCKS)),
                np.empty(self.size + 1, dtype=np.uint32),
            )  # fmt: skip
        yield scratch
        self._idle.append(scratch)

    def step(
        self,
        step: int,
        nodes: Nodes,
        found: np.ndarray,
        moves: layout.Moves,
        index: int = 0,
        hand: slice = slice(None),
        patch: Patch | None = None,
    ) -> bool:
        """Run a step of `kernels.steps` on one thread's hand of the columns."""
        chosen, slots = self.policy.priority[hand].copy(), self.slots[hand].copy()
        shared = ((patch or self.encoding).columns, self.work, self.policy, nodes, found, moves)
        with self._scratch() as scratch:
            return run_step(step, index, chosen, slots, self.room(nodes), *shared, scratch)

    def flatten(
        self, top: Nodes, grafts: list[tuple[int, Nodes]] | None = None, at_observed: bool = False
    ) -> FlatTree:
        """Join subtrees to the nodes that they grew from, and turn codes and rows into values.

        `grafts` is emptied on the way, so that no node's counts are in memory twice.
        """
        grafts = grafts or []
        count, grouped = top.used[:2].tolist()
        total = count + sum(int(part.used[0]) - 1 for _, part in grafts)
        counts = np.empty((total, len(self.counts)), dtype=top.counts.dtype)
        counts[:count] = top.counts[:count]
        tables = [top.table[:count]]
        codes, branches = [top.group_code[:grouped]], [top.group_branch[:grouped]]
        grafts.reverse()
        while grafts:
            index, part = grafts.pop()
            table = part.table[: part.used[0]]
            table["first_child"] += count - 1
            table["group_start"] += grouped
            table["group_stop"] += grouped
            tables[0][index] = table[0]
            tables.append(table[1:])
            counts[count : count + len(table) - 1] = part.counts[1 : len(table)]
            codes.append(part.group_code[: part.used[1]])
            branches.append(part.group_branch[: part.used[1]])
            count, grouped = count + len(table) - 1, grouped + int(part.used[1])
        nodes = np.concatenate([table.view(f"V{table.itemsize}") for table in tables]).view(
            layout.NODE
        )
        values = self._resolve(nodes, np.concatenate(codes), at_observed)
        return FlatTree(nodes, counts, values, np.concatenate(branches))

    def _resolve(self, nodes: np.ndarray, codes: np.ndarray, at_observed: bool) -> np.ndarray:
        """Set the nodes' cuts, and return the grouped values that the codes stand for."""
        encoding = self.encoding
        inner = np.flatnonzero(nodes["kind"] != LEAF)
        starts, column = nodes["group_start"][inner], nodes["column"][inner]
        lengths = nodes["group_stop"][inner] - starts
        pooled, values = spans(starts, lengths), np.zeros(len(codes))
        offsets = np.cumsum([0, *map(len, encoding.levels)])
        levels = np.concatenate([np.empty(0), *encoding.levels])
        values[pooled] = levels[np.repeat(offsets[column], lengths) + codes[pooled]]

        nodes["cut"] = np.inf
        cut = np.flatnonzero((nodes["kind"] == CUT) & (nodes["above"] >= 0))
        cut = cut[np.argsort(nodes["column"][cut], kind="stable")]
        column, low, high = nodes["column"][cut], nodes["below"][cut], nodes["above"][cut]
        below, above = np.empty((2, len(cut)))
        is_date = np.zeros(len(cut), dtype=bool)
        used, firsts, sizes = np.unique(column, return_index=True, return_counts=True)
        for j, first, size in zip(used.tolist(), firsts.tolist(), sizes.tolist(), strict=True):
            source, part = encoding.sources[j], slice(first, first + size)
            known = encoding.levels[j].astype(source.data.dtype) if self.coded[j] else source.data
            below[part], above[part] = upper_edge(known[low[part]]), known[high[part]]
            is_date[part] = source.kind == "date"
        nodes["cut"][cut] = above if at_observed else cuts_between(below, above, is_date)
        return values
