"""Between Arrow and numpy through their buffers.

pyarrow's own conversions import pandas, which takes longer than reading a small file.
"""

from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


def to_arrow(values: np.ndarray) -> pa.Array:
    """Numbers or booleans as an Arrow array."""
    data = np.packbits(values, bitorder="little") if values.dtype == bool else values
    buffers = [None, pa.py_buffer(np.ascontiguousarray(data))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def text_array(texts: Sequence[str]) -> pa.Array:
    encoded = [text.encode(errors="replace") for text in texts]
    offsets = np.zeros(len(encoded) + 1, dtype=np.int32)
    np.cumsum(np.fromiter(map(len, encoded), np.int32, len(encoded)), out=offsets[1:])
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.string(), len(encoded), buffers)


def text_scalar(text: str) -> pa.Scalar:
    return text_array([text])[0]


def to_numpy(array: pa.Array | pa.ChunkedArray, null: float = 0) -> np.ndarray:
    """Numbers or booleans as a new numpy array, with `null` in place of nulls."""
    if pa.types.is_boolean(array.type):
        return to_numpy(array.cast(pa.uint8()), null).view(bool)
    if array.null_count:
        array = pc.coalesce(array, to_arrow(np.array([null]))[0].cast(array.type))
    chunks = array.chunks if isinstance(array, pa.ChunkedArray) else [array]
    return np.concatenate([np.from_dlpack(chunk) for chunk in chunks or [pa.nulls(0, array.type)]])


def text_buffers(texts: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """The offsets at which the texts start and the last one ends, and the bytes they point into."""
    _valid, offsets, data = texts.buffers()
    bounds = np.frombuffer(offsets, np.int32, len(texts) + 1, texts.offset * 4)
    return bounds, np.frombuffer(data or b"", np.uint8)[: bounds[-1]]


def to_floats(texts: pa.Array, chosen: np.ndarray) -> np.ndarray:
    """The chosen texts as numbers, and NaN for the others. Raises ArrowInvalid at a word."""
    valid = None if chosen.all() else to_arrow(chosen).buffers()[1]
    buffers = [valid, *map(pa.py_buffer, text_buffers(texts))]
    masked = pa.Array.from_buffers(pa.string(), len(texts), buffers)
    values = to_numpy(masked.cast(pa.float64()), np.nan)
    # Turns -0 into 0.
    values += 0.0
    return values


def literal(text: str) -> str:
    """The text as part of an RE2 pattern."""
    return "".join(rf"\x{{{ord(character):x}}}" for character in text)


def matches(texts: pa.Array, pattern: str, among: np.ndarray | None = None) -> np.ndarray:
    """For each text, whether the RE2 pattern occurs in it. Only those `among` are tried."""
    found = np.zeros(len(texts), dtype=bool)
    # Compiling a pattern takes longer than matching a small column.
    if among is None and len(texts):
        return to_numpy(pc.match_substring_regex(texts, pattern))
    if among is not None and among.any():
        found[among] = matches(texts.filter(to_arrow(among)), pattern)
    return found


def rewrite(texts: pa.Array, where: np.ndarray, change: Callable[[str], str]) -> pa.Array:
    """Apply a Python function to the few texts that Arrow's kernels cannot deal with."""
    if not where.any():
        return texts
    mask = to_arrow(where)
    changed = text_array([change(text) for text in texts.filter(mask).to_pylist()])
    return pc.replace_with_mask(texts, mask, changed)
