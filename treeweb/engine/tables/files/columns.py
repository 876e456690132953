"""A column of cells before it has a type."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from treeweb.engine.tables.arrays import matches, rewrite, text_scalar, to_arrow, to_numpy
from treeweb.engine.tables.files.cell_types import CellType
from treeweb.engine.tables.values import number_text

# From here on a whole number is a code, and a float would lose its last digits.
_LONG_CODE = 1e15
# Spaces of every width, and what exports leave around a value: NUL, Ctrl-Z, a byte-order mark.
PADDING = "\0\t\n\v\f\r\x1a \x85\xa0\u202f\u205f\u2060\u3000\ufeff" + "".join(
    map(chr, range(0x2000, 0x200C))
)


def trim(texts: pa.Array) -> pa.Array:
    return pc.utf8_trim(texts, PADDING)


@dataclass(frozen=True)
class RawColumn:
    """A cell's text is "" where it is empty, and where the file stores it as one of `numbers`."""

    texts: pa.ChunkedArray
    numbers: np.ndarray | None = None

    @classmethod
    def coded(
        cls, labels: pa.Array, codes: np.ndarray, numbers: np.ndarray | None = None
    ) -> RawColumn:
        return cls(pa.chunked_array([labels.take(to_arrow(codes))]), numbers)

    def __len__(self) -> int:
        return len(self.texts)

    def take(self, rows: np.ndarray) -> RawColumn:
        """The cells at these positions, which rise. An unbroken run is not copied."""
        span = slice(rows[0], rows[-1] + 1) if len(rows) else slice(0)
        texts, numbers = self.texts[span], None if self.numbers is None else self.numbers[rows]
        if len(texts) > len(rows):
            kept = np.zeros(len(texts), dtype=bool)
            kept[rows - rows[0]] = True
            texts = texts.filter(to_arrow(kept))
        return RawColumn(texts, numbers)

    def is_number(self) -> np.ndarray:
        return np.zeros(len(self), bool) if self.numbers is None else ~np.isnan(self.numbers)

    def is_empty(self) -> np.ndarray:
        return (to_numpy(pc.binary_length(trim(self.texts))) == 0) & ~self.is_number()

    def as_text(self) -> pa.Array:
        texts = pa.concat_arrays(self.texts.chunks or [pa.nulls(0, pa.string())])
        if self.numbers is None:
            return texts
        spelled = to_arrow(self.numbers[self.is_number()] + 0.0).cast(pa.string())
        spelled = rewrite(spelled, matches(spelled, "e"), lambda text: number_text(float(text)))
        return pc.replace_with_mask(texts, to_arrow(self.is_number()), spelled)

    def has_words(self, pattern: str) -> np.ndarray:
        """For each cell, whether a pattern that needs letters occurs in it."""
        return matches(self.texts, pattern)


def from_arrow(column: pa.ChunkedArray) -> tuple[RawColumn, CellType]:
    """A column that the file stores in a type of its own."""
    kind = column.type
    is_exact = pa.types.is_integer(kind) or pa.types.is_decimal(kind)
    if is_exact or pa.types.is_floating(kind):
        # Through text, so that 5.1 does not become 5.099999904632568.
        rounds = kind == pa.float32() or pa.types.is_decimal(kind)
        floats = (column.cast(pa.string()) if rounds else column).cast(pa.float64(), safe=False)
        numbers = to_numpy(floats, np.nan)
        numbers[np.isinf(numbers)] = np.nan
        if not (is_exact and (np.abs(numbers) >= _LONG_CODE).any()):
            no_texts = pa.chunked_array([pa.repeat(text_scalar(""), len(numbers))])
            return RawColumn(no_texts, numbers), CellType.NUMBER
    texts, cell_type = pc.coalesce(column.cast(pa.string()), text_scalar("")), CellType.TEXT
    if pa.types.is_boolean(kind):
        texts, cell_type = pc.ascii_upper(texts), CellType.TRUTH
    elif pa.types.is_temporal(kind):
        cell_type = CellType.TIME if pa.types.is_time(kind) else CellType.DATE
    if pa.types.is_temporal(kind) or pa.types.is_decimal(kind):
        # The type's unused decimals: 12:30:00.000000, 1234.00, and 0E-10 for zero.
        texts = pc.replace_substring_regex(texts, r"\.0+$|^(0)E-\d+$", r"\1")
    return RawColumn(texts), cell_type
