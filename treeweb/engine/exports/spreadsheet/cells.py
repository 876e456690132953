"""Columns of cells as Arrow text, a block of rows at a time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from treeweb.engine.progress import Progress
from treeweb.engine.tables import arrays
from treeweb.engine.tables.table import Column, Table
from treeweb.engine.threads import available_threads, parallel_map

CELLS_IN_A_BLOCK = 400_000
# Each column of a block costs several calls, so a wide table's blocks may be this much larger.
_WIDE_BLOCKS, _AMPLE_ROWS = 5, 1000
_EXACT_INTEGERS = 2**53

# The cells of the rows start to stop, ready to be joined into lines.
Renderer = Callable[[int, int], pa.Array]


@dataclass(frozen=True)
class TextColumn:
    """Cells to write as they are: an Arrow array of strings, with nulls or "" for blanks."""

    name: str
    cells: pa.Array | pa.ChunkedArray

    def __len__(self) -> int:
        return len(self.cells)

    def block(self, start: int, stop: int) -> pa.Array:
        cells = self.cells.slice(start, stop - start).cast(pa.large_string())
        cells = cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells
        return pc.coalesce(cells, constant(""))


Columns = Table | Sequence[Column | TextColumn]


def column_list(columns: Columns) -> Sequence[Column | TextColumn]:
    return columns.columns if isinstance(columns, Table) else columns


def text_array(texts: Sequence[str]) -> pa.Array:
    """With 64-bit offsets, as a block of long cells can pass 2 GiB."""
    return arrays.text_array(texts).cast(pa.large_string())


@cache
def constant(text: str) -> pa.Scalar:
    return text_array([text])[0]


def joined(*parts: pa.Array | str, separator: str = "") -> pa.Array:
    arguments = [constant(part) if isinstance(part, str) else part for part in parts]
    return pc.binary_join_element_wise(*arguments, constant(separator))


def number_texts(values: np.ndarray) -> pa.Array:
    """The shortest text of each number, whole ones written out; null for NaN."""
    blank = np.isnan(values)
    whole = (np.abs(values) <= _EXACT_INTEGERS) & (values == np.rint(values))
    integers = arrays.to_arrow(np.where(whole, values, 0).astype(np.int64), ~whole)
    fractions = arrays.to_arrow(values, whole | blank)
    return pc.coalesce(integers.cast(pa.large_string()), fractions.cast(pa.large_string()))


def by_label(column: Column, dress: Callable[[pa.Array], pa.Array]) -> Renderer:
    """Dress each label once, not each cell."""
    labels = dress(text_array(["", *column.labels]))
    return lambda start, stop: labels.take(arrays.to_arrow(column.data[start:stop] + np.int64(1)))


def line_blocks(
    renderers: Sequence[Renderer],
    line: Callable[[list[pa.Array]], pa.Array],
    rows: range,
    progress: Progress,
) -> Iterator[pa.Buffer]:
    """The bytes of all lines, in pieces of a bounded size that are made on all cores."""
    size = max(CELLS_IN_A_BLOCK // max(len(renderers), 1), 1)
    size = max(size, min(_WIDE_BLOCKS * size, _AMPLE_ROWS))

    def block(start: int) -> pa.Buffer:
        stop = min(start + size, rows.stop)
        lines = line([render(start, stop) for render in renderers])
        _, offsets, data = lines.buffers()
        ends = np.frombuffer(offsets, np.int64)
        return data[int(ends[lines.offset]) : int(ends[lines.offset + len(lines)])]

    starts = rows[::size]
    at_once = 2 * available_threads()
    for first in range(0, len(starts), at_once):
        yield from parallel_map(block, starts[first : first + at_once])
        progress(min((first + at_once) / len(starts), 1))
