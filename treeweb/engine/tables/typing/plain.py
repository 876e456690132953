"""The fast path for text that is plain numbers: one cast, and no look at single cells."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from treeweb.engine.tables.arrays import matches, text_buffers, to_arrow, to_numpy
from treeweb.engine.tables.options import DecimalMark

# From this many digits on, a whole number is a code: a float cannot keep them all.
CODE_DIGITS = 16
_SAMPLE = 200
_ZERO, _POINT, _COMMA = b"0.,"


@dataclass(frozen=True)
class PlainNumbers:
    """`values` is NaN where the cell is empty or where `others` asks for a closer look."""

    values: np.ndarray
    decimal: DecimalMark | None
    others: np.ndarray


def shown_decimal(sample: pa.Array) -> DecimalMark | None:
    """The one decimal mark that some cell cannot be read without, as 1.234 can."""
    marks: tuple[DecimalMark, ...] = (".", ",")
    shown = []
    for mark in marks:
        decimals = matches(sample, rf"^\s*-?\d*[{mark}]\d+(?:[eE][-+]?\d+)?\s*$")
        grouped = matches(sample, rf"^\s*-?[1-9]\d{{0,2}}[{mark}]\d{{3}}\s*$", among=decimals)
        if (decimals & ~grouped).any():
            shown.append(mark)
    return shown[0] if len(shown) == 1 else None


def _is_digit(characters: np.ndarray) -> np.ndarray:
    return characters - np.uint8(_ZERO) < 10


def read_plain(texts: pa.Array) -> PlainNumbers | None:
    """None if the column needs the general path: it has text, codes, or marks to think about."""
    sample = texts.take(to_arrow(np.arange(0, len(texts), len(texts) // _SAMPLE + 1)))
    ending_in_digit = matches(sample, r"\d\s*$")
    plain_sample = matches(sample, r"^\s*-?\d*[.,]?\d+(?:[eE][-+]?\d+)?\s*$")
    if not plain_sample.any() or (ending_in_digit != plain_sample).any():
        return None
    if matches(sample, r"^\s+\S|\S\s+$").any():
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
        data = swap[data]
    first = data.take(starts, mode="clip")
    padded = (first == _ZERO) & (lengths > 1) & _is_digit(data.take(starts + 1, mode="clip"))
    if (plain & (padded | (first == ord("+")))).any():
        return None

    valid = None if plain.all() else to_arrow(plain).buffers()[1]
    buffers = [valid, pa.py_buffer(bounds), pa.py_buffer(data)]
    try:
        cast = pa.Array.from_buffers(pa.string(), len(texts), buffers).cast(pa.float64())
    except pa.ArrowInvalid:
        return None
    values = to_numpy(cast, np.nan)
    if max(np.nanmax(values), -np.nanmin(values)) >= 10.0 ** (CODE_DIGITS - 1):
        return None
    values += 0.0
    return PlainNumbers(values, decimal, ~plain & (lengths > 0))
