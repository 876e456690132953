"""The fast path for text that is plain numbers: one cast, and no look at single cells."""

import re
from dataclasses import dataclass
from typing import get_args

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from treeweb.engine.tables.arrays import text_buffers, to_arrow, to_floats
from treeweb.engine.tables.options import DecimalMark

# From this many digits on, a whole number is a code: a float cannot keep them all.
CODE_DIGITS = 16
_SAMPLE = 100
# Python's patterns, for a sample with a cell on each line: Arrow would compile its own each time.
_NUMBER = re.compile(r"^ *-?[0-9]*[.,]?[0-9]+(?:[eE][-+]?[0-9]+)? *$", re.MULTILINE)
_PROOFS: dict[DecimalMark, re.Pattern[str]] = {
    mark: re.compile(
        rf"^ *-?(?![1-9]\d{{0,2}}[{mark}]\d{{3}} *$)\d*[{mark}]\d+(?:[eE][-+]?\d+)? *$",
        re.MULTILINE | re.ASCII,
    )
    for mark in get_args(DecimalMark)
}
_ZERO, _POINT, _COMMA = b"0.,"


@dataclass(frozen=True)
class PlainNumbers:
    """`values` is NaN where the cell is empty or where `others` asks for a closer look."""

    values: np.ndarray
    decimal: DecimalMark | None
    others: np.ndarray


def shown_decimal(lines: str) -> DecimalMark | None:
    """The one decimal mark that some line cannot be read without, as 1.234 can."""
    shown = [mark for mark, proof in _PROOFS.items() if mark in lines and proof.search(lines)]
    return shown[0] if len(shown) == 1 else None


def _is_digit(characters: np.ndarray) -> np.ndarray:
    return characters - np.uint8(_ZERO) < 10


def read_plain(texts: pa.Array) -> PlainNumbers | None:
    """None if the column needs the general path: it has text, codes, or marks to think about."""
    step = len(texts) // _SAMPLE + 1
    sample = "\n".join(texts.take(to_arrow(np.arange(0, len(texts), step))).to_pylist())
    if not _NUMBER.search(sample):
        return None
    if " " in sample:
        texts = pc.ascii_trim_whitespace(texts)
    bounds, data = text_buffers(texts)
    starts, lengths = bounds[:-1], np.diff(bounds)
    plain = _is_digit(data.take(bounds[1:] - 1, mode="clip")) & (lengths > 0)

    used = data[bounds[0] :]
    marked = (used == _POINT).any() or (used == _COMMA).any()
    decimal = shown_decimal(sample) if marked else None
    if marked and decimal is None:
        return None
    if decimal == ",":
        # Swapped, so that a point makes the cast fail.
        swap = np.arange(256, dtype=np.uint8)
        swap[[_POINT, _COMMA]] = _COMMA, _POINT
        buffers = [None, pa.py_buffer(bounds), pa.py_buffer(swap[data])]
        texts = pa.Array.from_buffers(pa.string(), len(texts), buffers)
    first = data.take(starts, mode="clip")
    padded = (first == _ZERO) & (lengths > 1) & _is_digit(data.take(starts + 1, mode="clip"))
    if (plain & (padded | (first == ord("+")))).any():
        return None

    try:
        values = to_floats(texts, plain)
    except pa.ArrowInvalid:
        return None
    if np.fmax.reduce(np.abs(values)) >= 10.0 ** (CODE_DIGITS - 1):
        return None
    return PlainNumbers(values, decimal, ~plain & (lengths > 0))
