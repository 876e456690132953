"""The one grower. Large nodes share their columns among the cores, small ones their subtrees."""

import numpy as np

from treeweb.engine.progress import Progress, no_progress, stage
from treeweb.engine.splits.encoding import Encoding
from treeweb.engine.splits.flat import FlatTree
from treeweb.engine.splits.grove import Grove, new_nodes, with_room, without_room
from treeweb.engine.splits.kernels.layout import Moves, Nodes, Policy
from treeweb.engine.splits.kernels.steps import GROW, MOVE, OPEN, SEARCH
from treeweb.engine.threads import available_threads, parallel_map, parallel_slices

# A subtree is one thread's task when it has at most this many cells; cancelling waits for it.
_TASK_CELLS = (100_000, 4_000_000)
_TASKS_A_THREAD = 4
# A patch costs about one level of growth. Smaller tables, subtrees or depths do not repay it.
_PATCH_TABLE_ROWS, _PATCH_ROWS, _PATCH_LEVELS = 300_000, 2000, 4


def _split_together(grove: Grove, nodes: Nodes, index: int, moves: Moves) -> None:
    found, columns = grove.new_found(), len(grove.coded)
    rows = int(nodes.counts[index].sum())

    def on_all_cores(step: int, count: int) -> None:
        parallel_slices(
            lambda hand: grove.step(step, nodes, found, moves, index, hand), count, rows * count
        )

    on_all_cores(SEARCH, columns)
    if grove.step(OPEN, nodes, found, moves, index):
        on_all_cores(MOVE, len(grove.slots))


def _repays_patch(grove: Grove, node: np.void) -> bool:
    return bool(
        len(grove.encoding.entries) >= _PATCH_TABLE_ROWS
        and node["stop"] - node["start"] >= _PATCH_ROWS
        and grove.policy.max_depth - node["depth"] >= _PATCH_LEVELS
    )


def _grow_alone(grove: Grove, top: Nodes, indexes: list[int]) -> list[tuple[int, Nodes]]:
    found, moves, grafts = grove.new_found(), grove.new_moves(), []
    for index in indexes:
        nodes = new_nodes(top.table[index : index + 1], top.counts[index : index + 1])
        patch = grove.patch(top.table[index]) if _repays_patch(grove, top.table[index]) else None
        nodes.used[2] = 1
        while nodes.used[2]:
            nodes = with_room(nodes, grove.room(nodes) + min(int(nodes.counts[0].sum()), 2048))
            grove.step(GROW, nodes, found, moves, patch=patch)
        if patch:
            patch.restore(nodes)
        grafts.append((index, without_room(nodes)))
    return grafts


def _tasks(sizes: dict[int, int], task_rows: int) -> list[list[int]]:
    """Subtrees in batches, largest first, so that the cores finish together."""
    tasks: list[list[int]] = []
    rows = task_rows
    for index in sorted(sizes, key=sizes.__getitem__, reverse=True):
        if rows > task_rows // 4:
            tasks.append([])
            rows = 0
        tasks[-1].append(index)
        rows += sizes[index]
    return tasks


def grow_flat(
    encoding: Encoding,
    rows: np.ndarray,
    policy: Policy,
    progress: Progress = no_progress,
    at_observed: bool = False,
) -> FlatTree:
    """Grow until every node is pure, too small, too deep or has no split."""
    grove = Grove(encoding, rows, policy)
    top, columns, threads = grove.roots(), len(policy.kinds), available_threads()
    impure = np.count_nonzero(grove.counts) > 1
    if not (impure and columns and policy.max_depth and len(rows) >= 2 * policy.min_leaf):
        return grove.flatten(top)

    fair_share = len(rows) * columns // (_TASKS_A_THREAD * threads if threads > 1 else 1)
    task_rows = max(int(np.clip(fair_share, *_TASK_CELLS)) // columns, 1)
    moves, small = grove.new_moves(), {}
    top.used[2] = 1
    while top.used[2]:
        top.used[2] -= 1
        index = int(top.pending[top.used[2]])
        start, stop = int(top.table[index]["start"]), int(top.table[index]["stop"])
        if stop - start <= task_rows:
            small[index] = stop - start
            continue
        # The last child is taken first, so all rows past this node are done.
        progress(0.3 * (1 - stop / len(rows)))
        top = with_room(top, grove.room(top))
        _split_together(grove, top, index, moves)

    tasks = _tasks(small, task_rows)
    grown = parallel_map(lambda task: _grow_alone(grove, top, task), tasks, stage(progress, 0.3, 1))
    return grove.flatten(top, [graft for task in grown for graft in task], at_observed)
