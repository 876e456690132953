"""The labels of several columns side by side, and which of them are one value."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from treeweb.engine.tables.arrays import to_numpy
from treeweb.engine.tables.labels import PackedLabels
from treeweb.engine.tables.table import Column


def label_texts(column: Column) -> pa.Array:
    texts = PackedLabels.of(column.labels).texts
    return texts.combine_chunks() if isinstance(texts, pa.ChunkedArray) else texts


def places_in(wanted: pa.Array, among: pa.Array) -> np.ndarray:
    """For each wanted value its first place among the others, or -1."""
    return to_numpy(pc.index_in(wanted, among, skip_nulls=True), -1)


def is_alone(keys: pa.Array) -> np.ndarray:
    """For each key, whether no other is equal to it."""
    codes = to_numpy(keys.dictionary_encode("encode").indices)
    return np.bincount(codes)[codes] == 1
