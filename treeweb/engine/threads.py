"""The thread pool on which kernels that release the GIL use every core."""

import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait

from treeweb.engine.progress import Progress, no_progress

CORES = os.process_cpu_count() or 1

_CELLS_A_THREAD = 50_000

_inside = threading.local()


def available_threads() -> int:
    """Work that already runs on a pool stays on its thread: its siblings fill the cores."""
    return 1 if getattr(_inside, "pool", False) else CORES


def _pool() -> ThreadPoolExecutor:
    # A pool for each calling thread, so one user's long job never queues before another's click.
    # The process id tells a forked child that the threads it inherited are gone.
    if getattr(_inside, "owner", None) != os.getpid():
        _inside.owner = os.getpid()
        _inside.executor = ThreadPoolExecutor(CORES, "engine", setattr, (_inside, "pool", True))
    return _inside.executor


def parallel_map[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], progress: Progress = no_progress
) -> list[Result]:
    """Apply the function to the items on all cores. Results keep the items' order."""
    items = list(items)
    on_pool = available_threads() > 1 and len(items) > 1
    futures = [_pool().submit(function, item) for item in items if on_pool]
    results = []
    try:
        for result in map(Future.result, futures) if on_pool else map(function, items):
            results.append(result)
            progress(len(results) / len(items))
    except BaseException:
        wait([future for future in futures if not future.cancel()])
        raise
    return results


def parallel_slices[Result](
    function: Callable[[slice], Result], count: int, cells: int
) -> list[Result]:
    """Call the function with a slice of `count` items for each core, or fewer for few `cells`."""
    parts = max(min(available_threads(), count, cells // _CELLS_A_THREAD), 1)
    return parallel_map(function, [slice(part, None, parts) for part in range(parts)])
