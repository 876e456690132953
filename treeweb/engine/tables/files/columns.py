"""A column of cells before it has a type, in the two forms that the parsers give."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from treeweb.engine.tables.arrays import (
    is_visible_ascii,
    matches,
    rewrite,
    to_arrow,
    to_numpy,
)
from treeweb.engine.tables.values import number_text

# Spaces of every width, and what exports leave around a value: NUL, Ctrl-Z, a byte-order mark.
PADDING = "\0\t\n\v\f\r\x1a \x85\xa0\u202f\u205f\u2060\u3000\ufeff" + "".join(
    map(chr, range(0x2000, 0x200C))
)


def trim(texts: pa.Array) -> pa.Array:
    # A look at the bytes is much faster than the copy that trimming makes.
    return texts if is_visible_ascii(texts) else pc.utf8_trim(texts, PADDING)


def _is_empty(texts: pa.Array) -> np.ndarray:
    return to_numpy(pc.binary_length(trim(texts))) == 0


def _as_slice(rows: np.ndarray) -> slice | None:
    start = int(rows[0]) if len(rows) else 0
    unbroken = not len(rows) or rows[-1] - start == len(rows) - 1
    return slice(start, start + len(rows)) if unbroken else None


@dataclass(frozen=True)
class TextColumn:
    """Every cell's text; "" where it is empty."""

    texts: pa.ChunkedArray

    def __len__(self) -> int:
        return len(self.texts)

    def take(self, rows: np.ndarray) -> TextColumn:
        """The cells at these positions, which rise."""
        if (run := _as_slice(rows)) is not None:
            return TextColumn(self.texts[run])
        kept = np.zeros(rows[-1] + 1 - rows[0], dtype=bool)
        kept[rows - rows[0]] = True
        return TextColumn(self.texts[rows[0] : rows[-1] + 1].filter(to_arrow(kept)))

    def as_text(self) -> pa.Array:
        return pa.concat_arrays(self.texts.chunks) if len(self) else pa.nulls(0, pa.string())

    def is_empty(self) -> np.ndarray:
        return np.concatenate([np.zeros(0, dtype=bool), *map(_is_empty, self.texts.chunks)])

    def has_words(self, pattern: str) -> np.ndarray:
        """For each cell, whether a pattern that needs letters occurs in it."""
        return matches(self.as_text(), pattern)


@dataclass(frozen=True)
class CodedColumn:
    """A code indexes `labels`, or is negative where the cell is one of `numbers`."""

    labels: pa.Array
    codes: np.ndarray
    numbers: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.codes)

    def take(self, rows: np.ndarray) -> CodedColumn:
        run = _as_slice(rows) or rows
        numbers = None if self.numbers is None else self.numbers[run]
        return replace(self, codes=self.codes[run], numbers=numbers)

    def as_text(self) -> pa.Array:
        is_number = self.codes < 0
        texts = self.labels.take(to_arrow(self.codes, is_number))
        if self.numbers is None or not is_number.any():
            return texts
        spelled = to_arrow(self.numbers[is_number] + 0.0).cast(pa.string())
        spelled = rewrite(spelled, matches(spelled, "e"), lambda text: number_text(float(text)))
        return pc.replace_with_mask(texts, to_arrow(is_number), spelled)

    def is_empty(self) -> np.ndarray:
        return self._by_cell(_is_empty(self.labels))

    def has_words(self, pattern: str) -> np.ndarray:
        return self._by_cell(matches(self.labels, pattern))

    def _by_cell(self, by_label: np.ndarray) -> np.ndarray:
        return by_label[self.codes.clip(0)] & (self.codes >= 0)


RawColumn = TextColumn | CodedColumn
