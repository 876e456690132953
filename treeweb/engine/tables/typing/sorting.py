"""Sorting many texts, several times faster than comparing them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from treeweb.engine.tables.arrays import text_buffers, to_arrow, to_numpy

_LEADING_BYTES = np.array([2**64 - 2 ** (64 - 8 * count) for count in range(9)], dtype=np.uint64)


def sort_texts(texts: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """The order by code point and, along it, whether each text differs from the one before.

    Eight bytes after the prefix that all share are sorted as a number; only ties are compared.
    """
    leading = _leading_bytes(texts)
    order = np.argsort(leading)
    leading = leading[order]
    differs = np.append(True, leading[1:] != leading[:-1])
    tied = np.flatnonzero(~differs | np.append(~differs[1:], False))
    if len(tied):
        # In a column of notes nearly all are tied, so one copy of them is freed before the next.
        order[tied] = order[tied][to_numpy(pc.sort_indices(texts.take(to_arrow(order[tied]))))]
        rivals = texts.take(to_arrow(order[tied]))
        differs[tied[1:]] = to_numpy(pc.not_equal(rivals[1:], rivals[:-1]))
    return order, differs


def _leading_bytes(texts: pa.Array) -> np.ndarray:
    first, last = (text.encode() for text in pc.min_max(texts).as_py().values())
    shared = next((i for i, byte in enumerate(first) if byte != last[i]), len(first))
    bounds, data = text_buffers(texts)
    padded = np.concatenate([data, np.zeros(8, np.uint8)])
    windows = np.ndarray(len(data) + 1, ">u8", padded, strides=(1,))
    return windows[bounds[:-1] + shared] & _LEADING_BYTES[(np.diff(bounds) - shared).clip(max=8)]
