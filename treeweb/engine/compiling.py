"""How the engine's inner loops are compiled, and where the machine code is kept."""

import hashlib
import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import numba
from numba.core import event

from treeweb.engine.i18n import gettext as _

Kernel = Callable[..., Any]

_ENGINE = Path(__file__).parent
_SOURCES = b"".join(path.read_bytes() for path in sorted(_ENGINE.glob("**/kernels/*.py")))
# numba notices a change only in a kernel's own file, not in the kernels that it calls.
CACHE_DIR = _ENGINE / "__pycache__" / f"kernels-{hashlib.sha256(_SOURCES).hexdigest()[:12]}"

_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


class _Notice(event.Listener):
    """Tells the user of the command or of Python, once, why they are kept waiting."""

    given = False

    def on_start(self, compilation: Any) -> None:
        module = compilation.data["dispatcher"].py_func.__module__ or ""
        if module.startswith(__package__) and not self.given:
            self.given = True
            text = _("TreeWeb is compiling its engine. This takes up to a minute, once.")
            logging.getLogger(__name__).warning(text)

    def on_end(self, compilation: Any) -> None:
        pass


event.register("numba:compile", _Notice())


def _cached(function: Kernel, **options: bool) -> Kernel:
    usual = numba.config.CACHE_DIR  # type: ignore[attr-defined]
    numba.config.CACHE_DIR = str(Path(usual, CACHE_DIR.name) if usual else CACHE_DIR)  # type: ignore[attr-defined]
    try:
        return cast(Kernel, numba.njit(cache=True, **_OPTIONS, **options)(function))  # type: ignore[call-overload]
    finally:
        numba.config.CACHE_DIR = usual  # type: ignore[attr-defined]


def kernel(function: Kernel) -> Kernel:
    """Called from Python. Without reference counts, on which threads would contend."""
    return _cached(function, _nrt=False)


def allocating_kernel(function: Kernel) -> Kernel:
    """Called from Python, and makes arrays of its own."""
    return _cached(function)


def routine(function: Kernel) -> Kernel:
    """Called only from kernels."""
    return cast(Kernel, numba.njit(_nrt=False, no_cpython_wrapper=True, **_OPTIONS)(function))  # type: ignore[call-overload]


def inlined(function: Kernel) -> Kernel:
    """Called only from kernels, in loops too tight for a call."""
    options = {"_nrt": False, "no_cpython_wrapper": True, "forceinline": True}
    return cast(Kernel, numba.njit(**_OPTIONS, **options)(function))  # type: ignore[call-overload]
