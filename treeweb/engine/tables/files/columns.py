"""A column of cells before it has a type, in the two forms that the parsers give."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from treeweb.engine.tables.arrays import (
    matches,
    rewrite,
    text_buffers,
    text_scalar,
    to_arrow,
    to_numpy,
)
from treeweb.engine.tables.values import number_text

# Spaces of every width, and what exports leave around a value: NUL, Ctrl-Z, a byte-order mark.
PADDING = "\0\t\n\v\f\r\x1a \x85\xa0\u202f\u205f\u2060\u3000\ufeff" + "".join(
    map(chr, range(0x2000, 0x200C))
)
FULL_PRECISION = -100


def trim(texts: pa.Array) -> pa.Array:
    bounds, data = text_buffers(texts)
    # A look at the bytes is much faster than the copy that trimming makes.
    if (data[bounds[0] :] - np.uint8(ord("!")) < 0x7F - ord("!")).all():
        return texts
    return pc.utf8_trim(texts, PADDING)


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

    def take(self, rows: np.ndarray) -> "TextColumn":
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
    """A code indexes `labels`, or is negative where the cell is one of `numbers`.

    Numbers from a text file have their `decimal` mark ("" if all are whole) and were written with
    `-code - 1` decimals, or have the code FULL_PRECISION. A workbook's numbers have no mark: None.
    """

    labels: pa.Array
    codes: np.ndarray
    numbers: np.ndarray | None = None
    decimal: str | None = None

    def __len__(self) -> int:
        return len(self.codes)

    def take(self, rows: np.ndarray) -> "CodedColumn":
        run = _as_slice(rows) or rows
        numbers = None if self.numbers is None else self.numbers[run]
        return replace(self, codes=self.codes[run], numbers=numbers)

    def as_text(self) -> pa.Array:
        is_number = self.codes < 0
        texts = self.labels.take(to_arrow(self.codes, is_number))
        if self.numbers is None or not is_number.any():
            return texts
        for code in np.unique(self.codes[is_number]).tolist():
            alike = self.codes == code
            spelled = self._spell(self.numbers[alike], code)
            texts = pc.replace_with_mask(texts, to_arrow(alike), spelled)
        return texts

    def _spell(self, numbers: np.ndarray, code: int) -> pa.Array:
        if self.decimal is None or code == FULL_PRECISION:
            texts = to_arrow(numbers + 0.0).cast(pa.string())
            return rewrite(texts, matches(texts, "e"), lambda text: number_text(float(text)))
        decimals = -code - 1
        digits = np.round(np.abs(numbers) * 10.0**decimals).astype(np.int64)
        texts = pc.utf8_lpad(to_arrow(digits).cast(pa.string()), decimals + 1, "0")
        if decimals:
            texts = pc.binary_replace_slice(texts, -decimals, -decimals, self.decimal)
        nothing = text_scalar("")
        signs = pc.if_else(to_arrow(numbers < 0), text_scalar("-"), nothing)
        return pc.binary_join_element_wise(signs, texts, nothing)

    def is_empty(self) -> np.ndarray:
        return self._by_cell(_is_empty(self.labels))

    def has_words(self, pattern: str) -> np.ndarray:
        return self._by_cell(matches(self.labels, pattern))

    def _by_cell(self, by_label: np.ndarray) -> np.ndarray:
        chosen = np.flatnonzero(by_label).tolist()
        if len(chosen) > 4:
            return by_label[self.codes.clip(0)] & (self.codes >= 0)
        found = np.zeros(len(self), dtype=bool)
        for code in chosen:
            found |= self.codes == code
        return found


RawColumn = TextColumn | CodedColumn
