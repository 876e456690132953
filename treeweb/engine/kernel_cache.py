"""The kernels' machine code on disk, which all of a user's processes and installs share."""

import hashlib
import os
import shutil
import sqlite3
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from llvmlite.binding import get_host_cpu_name
from numba.core import caching, event
from numba.core.compiler_lock import global_compiler_lock
from platformdirs import user_cache_path

from treeweb.engine.locks import exclusively

# A numba event that lasts while a kernel is missing: compiled here, or awaited from elsewhere.
COMPILING = "treeweb:compiling"
UNUSED_SECONDS = 30 * 24 * 3600


def _version() -> str:
    # numba notices a change only in a kernel's own file, not in the kernels that it calls.
    sources = sorted(Path(__file__).parent.glob("**/kernels/*.py"))
    tools = f"{sys.implementation.cache_tag} {numba.__version__} {get_host_cpu_name()}"
    return hashlib.sha256(b"".join(map(Path.read_bytes, sources)) + tools.encode()).hexdigest()


_ROOT = os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("treeweb", appauthor=False)
FOLDER = Path(_ROOT, f"kernels-{_version()[:12]}")


@cache
def is_writable() -> bool:
    """Also marks this version as in use, and clears away those that have long not been."""
    try:
        FOLDER.mkdir(mode=0o700, parents=True, exist_ok=True)
        os.utime(FOLDER)
    except OSError:
        return False
    for other in FOLDER.parent.glob("kernels-" + "[0-9a-f]" * 12):
        with suppress(OSError):
            if other.stat().st_mtime < time.time() - UNUSED_SECONDS:
                shutil.rmtree(other)
    return True


class _Locator(caching.UserProvidedCacheLocator):
    """One flat folder. numba would add the install's path, too long a name for Windows."""

    def get_cache_path(self) -> str:
        return str(FOLDER)

    @classmethod
    def from_function(cls, py_func: Any, py_file: str) -> _Locator:
        return cls(py_func, py_file)


class _Storage(caching.CompileResultCacheImpl):
    _locator_classes = [_Locator]


class _Cache(caching.FunctionCache):
    """A process that misses a kernel takes its turn, so only the first compiles it.

    A folder that is full or read-only costs time and nothing else.
    """

    _impl_class = _Storage

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self.turn = ExitStack()
        self._lock = FOLDER / f"{self._impl.filename_base}.lock"

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        is_shared = is_writable()
        if found := self._load(sig, target_context):
            return found
        self.turn.enter_context(event.trigger_event(COMPILING))
        # No kernel calls one that calls it, so these locks cannot wait for each other.
        if is_shared:
            with suppress(sqlite3.Error):
                self.turn.enter_context(exclusively(self._lock))
        return self._load(sig, target_context)

    def _load(self, sig: Any, target_context: Any) -> Any:
        with suppress(OSError):
            return super().load_overload(sig, target_context)

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):
            super().save_overload(sig, data)


@contextmanager
def on_compiling(start: Callable[[], None], end: Callable[[], None]) -> Iterator[None]:
    """Called around each compilation, in any thread. Loading a kernel from disk is not one.

    Waiting for another process to compile the kernel is.
    """

    class Listener(event.Listener):
        # Kernels compile the kernels they call, all under numba's one lock.
        depth = 0

        def on_start(self, _: object) -> None:
            self.depth += 1
            if self.depth == 1:
                start()

        def on_end(self, _: object) -> None:
            self.depth -= 1
            if self.depth == 0:
                end()

    with event.install_listener(COMPILING, Listener()):
        yield


def keep_on_disk(dispatcher: Any) -> None:
    """In place of numba's `cache=True`."""
    dispatcher._cache = kept = _Cache(dispatcher.py_func)
    load_or_compile = dispatcher.compile

    def in_turn(signature: Any) -> Any:
        with global_compiler_lock, kept.turn:
            return load_or_compile(signature)

    dispatcher.compile = in_turn
