"""The labels of a stored category."""

from collections.abc import Iterator, Sequence
from operator import eq
from typing import overload

import numpy as np
lazy import pyarrow as pa

lazy from treeweb.engine.tables.arrays import text_array, to_arrow


class PackedLabels(Sequence[str]):
    """Texts end to end in Arrow's buffers.

    A column of e-mail addresses has a label for each row, and as Python strings those would take
    three times the memory.
    """

    def __init__(self, texts: pa.Array | pa.ChunkedArray) -> None:
        self.texts = texts

    @classmethod
    def of(cls, labels: Sequence[str]) -> PackedLabels:
        return labels if isinstance(labels, PackedLabels) else cls(text_array(labels))

    def take(self, codes: np.ndarray) -> PackedLabels:
        return PackedLabels(self.texts.take(to_arrow(codes)))

    def __len__(self) -> int:
        return len(self.texts)

    @overload
    def __getitem__(self, place: int) -> str: ...
    @overload
    def __getitem__(self, place: slice) -> tuple[str, ...]: ...
    def __getitem__(self, place: int | slice) -> str | tuple[str, ...]:
        if isinstance(place, slice):
            return tuple(self.texts[place].to_pylist())
        return self.texts[place].as_py()

    def __iter__(self) -> Iterator[str]:
        for start in range(0, len(self), 10_000):
            yield from self[start : start + 10_000]

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Sequence)
            and len(self) == len(other)
            and all(map(eq, self, other, strict=True))
        )
