"""The one grower. Large nodes share their columns among the cores, small ones their subtrees."""

import numpy as np

from treeweb.engine.progress import Progress, no_progress, stage
from treeweb.engine.splits.encoding import Encoding
from treeweb.engine.splits.flat import FlatTree
from treeweb.engine.splits.grove import Grove, new_nodes, with_room, without_room
from treeweb.engine.splits.kernels.layout import Moves, Nodes, Policy
from treeweb.engine.splits.kernels.steps import GROW, MOVE, OPEN, SEARCH
from treeweb.engine.splits.patch import Patch
from treeweb.engine.threads import available_threads, parallel_map, parallel_slices

# A subtree is one thread's task when it has at most this many cells; cancelling waits for it.
_TASK_CELLS = (100_000, 4_000_000)
_TASKS_A_THREAD = 4
# A patch costs about one level of growth. Smaller tables, subtrees or depths do not repay it.
_PATCH_TABLE_ROWS, _PATCH_ROWS, _PATCH_LEVELS = 300_000, 2000, 4
# Each node of a far taller table would pull all its codes through the cache. There a subtree of at
# most this many rows gets a patch and all cores. Sorted columns gain nothing from it.
_REGION_ROWS = 1 << 20

Grafts = list[tuple[int, Nodes]]


def _split_together(
    grove: Grove, nodes: Nodes, index: int, moves: Moves, region: Patch | None
) -> None:
    found, columns = grove.new_found(), len(grove.coded)
    rows = int(nodes.counts[index].sum())

    def on_all_cores(step: int, count: int) -> None:
        parallel_slices(
            lambda hand: grove.step(step, nodes, found, moves, index, hand, region),
            count,
            rows * count,
        )

    on_all_cores(SEARCH, columns)
    if grove.step(OPEN, nodes, found, moves, index, patch=region):
        on_all_cores(MOVE, len(grove.slots))
    if region:
        region.restore(nodes.table[index : index + 1])


def _repays_patch(grove: Grove, node: np.void, region: Patch | None) -> bool:
    return bool(
        len(region.rows if region else grove.encoding.entries) >= _PATCH_TABLE_ROWS
        and node["stop"] - node["start"] >= _PATCH_ROWS
        and grove.policy.max_depth - node["depth"] >= _PATCH_LEVELS
    )


def _grow_alone(grove: Grove, top: Nodes, indexes: list[int], region: Patch | None) -> Grafts:
    found, moves, grafts = grove.new_found(), grove.new_moves(), []
    for index in indexes:
        node = top.table[index]
        nodes = new_nodes(top.table[index : index + 1], top.counts[index : index + 1])
        patch = grove.patch(node, region) if _repays_patch(grove, node, region) else region
        nodes.used[2] = 1
        while nodes.used[2]:
            nodes = with_room(nodes, grove.room(nodes) + min(int(nodes.counts[0].sum()), 2048))
            grove.step(GROW, nodes, found, moves, patch=patch)
        if patch:
            patch.restore(nodes.table)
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


def _grow_together(
    grove: Grove, top: Nodes, root: int, progress: Progress, region: Patch | None = None
) -> tuple[Nodes, Grafts]:
    """Add the large nodes below `root` to `top`, and grow the subtrees that hang from them."""
    rows, end = int(top.counts[root].sum()), int(top.table[root]["stop"])
    columns, threads = len(grove.coded), available_threads()
    fair_share = rows * columns // (_TASKS_A_THREAD * threads if threads > 1 else 1)
    task_rows = max(int(np.clip(fair_share, *_TASK_CELLS)) // columns, 1)
    has_regions = rows > 2 * _REGION_ROWS and grove.coded.mean() > 0.5
    before_tasks = 0.9 if has_regions else 0.3
    moves, pending, small, grafts = grove.new_moves(), [root], {}, []
    while pending:
        node = top.table[index := pending.pop()]
        size = int(node["stop"] - node["start"])
        # The last child is taken first, so all rows past this node are done.
        done = (before_tasks * (end - int(node[edge])) / rows for edge in ("stop", "start"))
        own_progress = stage(progress, *done)
        if size <= task_rows:
            small[index] = size
        elif has_regions and size <= _REGION_ROWS and _repays_patch(grove, node, None):
            top, below = _grow_together(grove, top, index, own_progress, grove.patch(node))
            grafts += below
        else:
            own_progress(0)
            top = with_room(top, grove.room(top))
            _split_together(grove, top, index, moves, region)
            pending += top.pending[: top.used[2]].tolist()
            top.used[2] = 0

    grown = parallel_map(
        lambda task: _grow_alone(grove, top, task, region),
        _tasks(small, task_rows),
        stage(progress, before_tasks, 1),
    )
    return top, grafts + [graft for task in grown for graft in task]


def grow_flat(
    encoding: Encoding,
    rows: np.ndarray,
    policy: Policy,
    progress: Progress = no_progress,
    at_observed: bool = False,
) -> FlatTree:
    """Grow until every node is pure, too small, too deep or has no split."""
    grove = Grove(encoding, rows, policy)
    impure = np.count_nonzero(grove.counts) > 1
    if not (impure and len(policy.kinds) and policy.max_depth and len(rows) >= 2 * policy.min_leaf):
        return grove.flatten(grove.roots())
    return grove.flatten(*_grow_together(grove, grove.roots(), 0, progress), at_observed)
