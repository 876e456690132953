"""Loading the engine before anyone asks for it. Only the first load after an install compiles."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pkgutil import resolve_name

from django.http import HttpRequest
lazy from numba.core import event

from treeweb.web.unavailable import EngineNotReady
lazy from treeweb.engine.kernel_cache import COMPILING

logger = logging.getLogger(__name__)

KERNELS = ("treeweb.engine.trees.training:warm_up",)
DRAWING = ("treeweb.engine.exports.layout:warm_up", "treeweb.engine.exports.charts:warm_up")

# Set in a web process while it waits for another process to compile the kernels.
compiling = threading.Event()


def warm_up(*functions: str) -> None:
    for name in functions:
        try:
            resolve_name(name)()
        except EngineNotReady:
            raise
        except Exception:
            # What is broken fails again, in front of its user, when it is really needed.
            logger.exception("could not warm up %s", name)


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


def load_kernels(have_compiled: Callable[[], None]) -> None:
    """For a web process, where compiling would hold up every page.

    If the kernels are not on disk, `have_compiled` waits for another process to put them there.
    Meanwhile a request that needs one gets EngineNotReady.
    """

    def refuse() -> None:
        compiling.set()
        raise EngineNotReady

    with on_compiling(refuse, end=lambda: None):
        try:
            warm_up(*KERNELS)
        except EngineNotReady:
            have_compiled()
    if compiling.is_set():
        warm_up(*KERNELS)
        compiling.clear()


def context(request: HttpRequest) -> dict[str, bool]:
    return {"engine_is_compiling": compiling.is_set()}
