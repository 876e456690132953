"""Many cells parted into their digits and their shapes. A million cells share a few shapes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from treeweb.engine.tables.arrays import matches, rewrite, text_buffers, to_numpy
from treeweb.engine.tables.notation.spelling import tidy

_ZERO, _NINE = b"09"
_LONGEST = 120


def _texts(bounds: np.ndarray, data: np.ndarray) -> pa.Array:
    buffers = [None, pa.py_buffer(bounds), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.string(), len(bounds) - 1, buffers)


@dataclass(frozen=True)
class Shapes:
    """Text i has the shape `shapes[codes[i]]` and the digits `digits[i]`."""

    shapes: list[str]
    codes: np.ndarray
    digits: pa.Array

    @classmethod
    def of(cls, texts: pa.Array, shape_of: Callable[[str], str]) -> Shapes:
        """`shape_of` sees one text of each kind: its first digit is 0 or 9, and the others 9."""
        bounds, data = text_buffers(rewrite(texts, matches(texts, "[０-９]"), tidy))
        is_digit = data - np.uint8(_ZERO) < 10
        starts = np.append(np.int32(0), np.cumsum(is_digit, dtype=np.int32))[bounds]
        digits = np.append(data[is_digit], np.uint8(_NINE))
        nines = _texts(bounds, np.where(is_digit, np.uint8(_NINE), data)).dictionary_encode()
        kinds = 2 * to_numpy(nines.indices) + (digits[starts[:-1]] == _ZERO)
        occurs = np.bincount(kinds) > 0
        samples = [text if len(text) <= _LONGEST else "?" for text in nines.dictionary.to_pylist()]
        shapes = [
            shape_of(samples[kind // 2].replace("9", "0", kind % 2))
            for kind in np.flatnonzero(occurs).tolist()
        ]
        return cls(shapes, (np.cumsum(occurs) - 1)[kinds], _texts(starts, digits))

    def each(self, by_shape: list, dtype: type = bool) -> np.ndarray:
        """A fact about each shape, for each text."""
        return np.array(by_shape, dtype)[self.codes]

    def groups(self, chosen: list[bool]) -> Iterator[tuple[str, np.ndarray, list[np.ndarray]]]:
        """Each chosen shape, its texts' positions, and their first digits, second digits, …"""
        order = np.argsort(self.codes.astype(np.min_scalar_type(len(chosen))), kind="stable")
        parts = np.split(order, np.cumsum(np.bincount(self.codes))[:-1])
        bounds, data = text_buffers(self.digits)
        for code in np.flatnonzero(chosen).tolist():
            starts, count = bounds[parts[code]], self.shapes[code].count("9")
            digits = [data[starts + place].astype(np.int64) - _ZERO for place in range(count)]
            yield self.shapes[code], parts[code], digits
