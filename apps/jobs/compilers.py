"""Compiling the kernels after an install, in processes side by side, the first needed first."""

import logging
import threading
from contextlib import suppress
from multiprocessing.process import BaseProcess
from pkgutil import resolve_name

from apps.jobs.children import SPAWN, follow_parent, give_way_to_pages
from treeweb.engine import kernel_cache

# A newcomer soon waits for these, so they do not give way. A third would end no sooner.
_FIRST = ("warming:search", "warming:all_but_the_search")
_LATER = ("warming:chaid", "training:warm_up")


def start_compiling() -> threading.Event:
    """The event is set when no more is being compiled: at once, on all starts but the first."""
    finished, mark = threading.Event(), kernel_cache.FOLDER / "complete"
    if mark.exists() or not kernel_cache.is_writable():
        finished.set()
        return finished
    first = [_start(part, is_urgent=True) for part in _FIRST]

    def go_on() -> None:
        # They also fail when TreeWeb is stopped, and then no more may start.
        if _succeed(first) and _succeed([_start(part, is_urgent=False) for part in _LATER]):
            with suppress(OSError):
                mark.touch()
        finished.set()

    threading.Thread(target=go_on, daemon=True).start()
    return finished


def _start(part: str, is_urgent: bool) -> BaseProcess:
    process = SPAWN.Process(target=_compile, args=(part, is_urgent), daemon=True)
    process.start()
    return process


def _succeed(processes: list[BaseProcess]) -> bool:
    for process in processes:
        process.join()
    return not any(process.exitcode for process in processes)


def _compile(part: str, is_urgent: bool) -> None:
    follow_parent()
    if not is_urgent:
        give_way_to_pages()
    # `serve` and the pages tell of compiling in their own way.
    logging.disable(logging.WARNING)
    resolve_name(f"treeweb.engine.trees.{part}")()
