"""Loading the engine before anyone asks for it. Only the first load after an install compiles."""

import logging
import threading
from pkgutil import resolve_name

from django.http import HttpRequest

logger = logging.getLogger(__name__)

KERNELS = "treeweb.engine.trees.training:warm_up"
DRAWING = ("treeweb.engine.exports.layout:warm_up", "treeweb.engine.exports.charts:warm_up")

compiling = threading.Event()


def warm_up(*functions: str) -> None:
    for name in functions:
        try:
            resolve_name(name)()
        except Exception:
            # What is broken fails again, in front of its user, when it is really needed.
            logger.exception("could not warm up %s", name)


def context(request: HttpRequest) -> dict[str, bool]:
    return {"engine_is_compiling": compiling.is_set()}
