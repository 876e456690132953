"""A file's cells before anything is decided about them."""

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from treeweb.engine.tables.arrays import matches, rewrite, to_arrow, to_numpy
from treeweb.engine.tables.report import Report
from treeweb.engine.tables.values import number_text

# Spaces of every width, and what exports leave around a value: NUL, Ctrl-Z, a byte-order mark.
PADDING = "\0\t\n\v\f\r\x1a \x85\xa0\u202f\u205f\u2060\u3000\ufeff" + "".join(
    map(chr, range(0x2000, 0x200C))
)


def trim(texts: pa.Array) -> pa.Array:
    return pc.utf8_trim(texts, PADDING)


@dataclass(frozen=True)
class RawColumn:
    """Text cells, "" where empty. A workbook's true numbers are in `numbers`, NaN elsewhere."""

    texts: pa.ChunkedArray
    numbers: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.texts)

    def take(self, rows: np.ndarray) -> "RawColumn":
        """The cells at these positions, which rise."""
        if not len(rows):
            return RawColumn(self.texts.slice(0, 0))
        start, stop = int(rows[0]), int(rows[-1]) + 1
        texts = self.texts[start:stop]
        numbers = None if self.numbers is None else self.numbers[start:stop]
        if len(rows) == stop - start:
            return RawColumn(texts, numbers)
        kept = np.zeros(stop - start, dtype=bool)
        kept[rows - start] = True
        return RawColumn(texts.filter(to_arrow(kept)), None if numbers is None else numbers[kept])

    def as_text(self) -> pa.Array:
        """Every cell as text, a true number in its shortest form."""
        texts = self.texts.combine_chunks()
        if self.numbers is None:
            return texts
        filled = ~np.isnan(self.numbers)
        spelled = to_arrow(self.numbers[filled] + 0.0).cast(pa.string())
        spelled = rewrite(spelled, matches(spelled, "e"), lambda text: number_text(float(text)))
        return pc.replace_with_mask(texts, to_arrow(filled), spelled)

    def is_empty(self) -> np.ndarray:
        empty = to_numpy(pc.binary_length(trim(self.texts))) == 0
        return empty if self.numbers is None else empty & np.isnan(self.numbers)


@dataclass
class Grid:
    """Positions count from 0; position 0 is row `first_row` of the file."""

    columns: list[RawColumn]
    report: Report
    first_row: int = 1
    first_column: int = 0
    # Rows before this position are no cells but part of the format, such as "sep=;".
    start: int = 0
    # For text files, how many cells each row was written with; None if all have as many.
    widths: np.ndarray | None = None
    # The rows that have filled cells beyond the last of `columns`.
    overflowing: list[int] = field(default_factory=list)
    # Set where the format itself names the columns.
    names: list[str] | None = None

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def rows(self, positions: np.ndarray) -> list[list[str]]:
        """A few rows as trimmed text."""
        columns = [trim(column.take(positions).as_text()).to_pylist() for column in self.columns]
        return [list(row) for row in zip(*columns, strict=True)]

    def filled_rows(self) -> np.ndarray:
        """The positions of the rows that hold anything."""
        empty = np.arange(len(self))
        for column in self.columns:
            empty = empty[column.take(empty).is_empty()]
        filled = np.ones(len(self), dtype=bool)
        filled[empty] = False
        filled[self.overflowing] = True
        filled[: self.start] = False
        return np.flatnonzero(filled)
