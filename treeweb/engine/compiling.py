"""How the engine's inner loops are compiled, and where the machine code is kept."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import numba

Kernel = Callable[..., Any]

_ENGINE = Path(__file__).parent
_SOURCES = b"".join(path.read_bytes() for path in sorted(_ENGINE.glob("*/kernels/*.py")))
# numba notices a change only in a kernel's own file, not in the kernels that it calls.
CACHE_DIR = _ENGINE / "__pycache__" / f"kernels-{hashlib.sha256(_SOURCES).hexdigest()[:12]}"

_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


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
