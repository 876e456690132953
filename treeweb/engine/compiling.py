"""How the engine's inner loops are compiled."""

import logging
from collections.abc import Callable
from typing import Any, cast

import numba
from numba.core import event

from treeweb.engine.i18n import gettext as _
from treeweb.engine.kernel_cache import COMPILING, keep_on_disk

Kernel = Callable[..., Any]

_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


class _Notice(event.Listener):
    """Tells the user of the command or of Python, once, why they are kept waiting."""

    given = False

    def on_start(self, compilation: Any) -> None:
        if not self.given:
            self.given = True
            text = _("TreeWeb is compiling its engine. This takes up to a minute, once.")
            logging.getLogger(__name__).warning(text)

    def on_end(self, compilation: Any) -> None:
        pass


event.register(COMPILING, _Notice())


def _cached(function: Kernel, **options: bool) -> Kernel:
    dispatcher = numba.njit(**_OPTIONS, **options)(function)  # type: ignore[call-overload]
    keep_on_disk(dispatcher)
    return cast(Kernel, dispatcher)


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
