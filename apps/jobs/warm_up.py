"""Loading the engine before anyone asks for it. Only the first load after an install compiles."""

import logging
import threading
from collections.abc import Callable
from pkgutil import resolve_name

from django.http import HttpRequest

from treeweb.web.unavailable import EngineNotReady
lazy from treeweb.engine.kernel_cache import on_compiling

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
