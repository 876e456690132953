"""The fast path for large text files: blocks of lines, scanned on all cores into compact columns.

It gives the same cells as Arrow's parser, which takes every file that this one declines.
"""

import codecs
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from treeweb.engine.progress import Progress, no_progress
from treeweb.engine.tables import limits
from treeweb.engine.tables.arrays import (
    matches,
    starts_with,
    text_array,
    to_arrow,
    to_floats,
    to_numpy,
)
from treeweb.engine.tables.files.columns import FULL_PRECISION, CodedColumn, RawColumn, TextColumn
from treeweb.engine.tables.files.dialect import LONGEST_ROW
from treeweb.engine.tables.files.grid import Grid
from treeweb.engine.tables.kernels import scanning
from treeweb.engine.tables.kernels.scanning import DISTINCT, REPEATED, WHOLE_NUMBERS
from treeweb.engine.tables.report import Report
from treeweb.engine.tables.typing.plain import shown_decimal
from treeweb.engine.threads import parallel_map

BLOCK_ROWS = 16_000
# Codes within a block are 16 bits wide.
_MOST_BLOCK_ROWS = 2**15 - 2
# The mode of numbers with more digits than the kernel reads exactly.
_PRECISE = -3
_SHORT_NUMBER = r"^-?(?:0|[1-9]\d{0,14})(?:[.,]\d{1,14})?$"


@dataclass(frozen=True)
class _Block:
    start: int
    size: int
    rows: int


def scan(
    path: Path,
    separator: str,
    sample: list[list[str]],
    report: Report,
    progress: Progress,
    verbatim: bool = False,
) -> Grid | None:
    """`sample` is the first rows. Unless `verbatim`, long decimals lose their spelling."""
    widest = max(map(len, sample))
    modes = np.array([_mode(sample, column, separator) for column in range(widest)])
    row_bytes = sum(sum(map(len, row)) + len(row) for row in sample) // len(sample)
    blocks = _blocks(path, min(row_bytes * BLOCK_ROWS, LONGEST_ROW), widest)
    if blocks is None:
        return None
    first_rows = np.cumsum([0, *(block.rows for block in blocks)])
    number_rows = (np.cumsum(modes >= 0) - 1).clip(0).astype(np.uint64)
    numbers = np.empty((np.count_nonzero(modes >= 0), first_rows[-1]))
    # The kernel leaves these as text, which is parsed block by block so that it never piles up.
    parsed = [] if verbatim else np.flatnonzero(modes == _PRECISE).tolist()
    precise = {position: np.empty(first_rows[-1]) for position in parsed}
    modes[modes == _PRECISE] = DISTINCT
    codes = np.empty((widest, first_rows[-1]), np.int16)
    widths = np.empty(first_rows[-1], np.int32)

    def scan_block(index: int) -> list[pa.Array] | None:
        block = blocks[index]
        data = _read(path, block)
        slots = np.zeros((widest, 2 ** (block.rows + block.rows // 2).bit_length()), np.int16)
        spans, counts = np.empty((widest, block.rows, 2), np.int32), np.zeros(widest, np.int64)
        results = numbers, codes, widths, slots, spans, counts
        rows = slice(first_rows[index], first_rows[index + 1])
        if not scanning.scan_block(data, ord(separator), modes, number_rows, rows.start, *results):
            return None
        parts = _labels(data, spans, counts)
        for position, values in precise.items():
            parts[position] = _parse_precise(parts[position], values[rows], codes[position, rows])
        # Copies, which let go of the block's text.
        return [pa.concat_arrays([part]) for part in parts]

    scanned = parallel_map(scan_block, range(len(blocks)), progress)
    labels = [found for found in scanned if found is not None]
    if len(labels) < len(blocks):
        return None

    def column(position: int) -> RawColumn:
        parts, mode = [found[position] for found in labels], int(modes[position])
        if mode == DISTINCT and position not in precise:
            return TextColumn(pa.chunked_array(parts))
        encoded = pa.concat_arrays(parts).dictionary_encode()
        kind = np.min_scalar_type(-max(len(encoded.dictionary), scanning.MOST_DIGITS) - 1)
        result = np.empty(first_rows[-1], kind)
        first_labels = np.cumsum([0, *map(len, parts)])
        scanning.recode(
            codes[position], first_rows, first_labels, to_numpy(encoded.indices), result
        )
        if position in precise:
            return CodedColumn(encoded.dictionary, result, precise[position], ".")
        if mode == REPEATED:
            return CodedColumn(encoded.dictionary, result)
        decimal = "" if mode == WHOLE_NUMBERS else chr(mode)
        return CodedColumn(encoded.dictionary, result, numbers[number_rows[position]], decimal)

    columns, overflowing = parallel_map(column, range(widest)), np.flatnonzero(widths < 0).tolist()
    return Grid(columns, report, widths=np.abs(widths), overflowing=overflowing)


def _mode(sample: list[list[str]], column: int, separator: str) -> int:
    cells = [row[column] for row in sample[len(sample) // 4 :] if len(row) > column]
    texts = text_array(cells)
    short = matches(texts, _SHORT_NUMBER) & ~matches(texts, ".{17}")
    if short.any() and short.sum() >= 0.9 * matches(texts, r"\d").sum():
        if not (short & matches(texts, "[.,]")).any():
            return WHOLE_NUMBERS
        decimal = shown_decimal("\n".join(cells))
        if decimal and decimal != separator:
            return ord(decimal)
    long_numbers = matches(texts, r"^-?\d*[.,]\d{12}").sum() > len(cells) / 10
    if long_numbers and shown_decimal("\n".join(cells)) == ".":
        return _PRECISE
    return DISTINCT if long_numbers or len(set(cells)) == len(cells) > 0 else REPEATED


def _parse_precise(texts: pa.Array, values: np.ndarray, codes: np.ndarray) -> pa.Array:
    """Fill in a block's values and codes. Returns the texts that are no numbers."""
    plain = starts_with(texts, "-0123456789")
    try:
        values[:] = to_floats(texts, plain)
    except pa.ArrowInvalid:
        values[:] = to_floats(texts, matches(texts, r"^-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?$", plain))
    others = np.flatnonzero(~np.isfinite(values))
    codes[:] = FULL_PRECISION
    values[others], codes[others] = np.nan, np.arange(len(others))
    return texts.take(to_arrow(others))


def _blocks(path: Path, size: int, width: int) -> list[_Block] | None:
    """Cut the file at line ends and count the lines, in constant memory."""
    blocks, rows = [], 0
    with path.open("rb") as file:
        file.seek(3 if file.read(3) == codecs.BOM_UTF8 else 0)
        while data := file.read(size):
            rest = file.readline(LONGEST_ROW)
            if not (data.isascii() and rest.isascii()):
                try:
                    (data + rest).decode()
                except UnicodeDecodeError:
                    return None
            lines = int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))
            lines += bool(rest) or not data.endswith(b"\n")
            rows += lines
            too_many = rows * width > limits.MAX_CELLS
            if lines > _MOST_BLOCK_ROWS or len(rest) == LONGEST_ROW or too_many:
                return None
            blocks.append(_Block(file.tell() - len(data) - len(rest), len(data) + len(rest), lines))
    return blocks


def _read(path: Path, block: _Block) -> np.ndarray:
    """The block's bytes, ending in a line feed, and the slack that the kernel needs."""
    data = np.empty(block.size + 1 + scanning.SLACK, np.uint8)
    with path.open("rb") as file:
        file.seek(block.start)
        file.readinto(data[: block.size].data)
    data[block.size :] = ord("\n")
    size = block.size + int(data[block.size - 1] != ord("\n"))
    # The kernel trusts the count, so a file that changed meanwhile must not get to it.
    if np.count_nonzero(data[:size] == ord("\n")) != block.rows:
        raise OSError(f"{path} changed while it was being read")
    return data[: size + scanning.SLACK]


def _labels(data: np.ndarray, spans: np.ndarray, counts: np.ndarray) -> list[pa.Array]:
    offsets, text = np.empty(counts.sum() + 1, np.int32), np.empty(len(data), np.uint8)
    scanning.gather_labels(data, spans, counts, offsets, text)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(text)]
    labels = pa.Array.from_buffers(pa.string(), len(offsets) - 1, buffers)
    return [labels[end - count : end] for end, count in zip(counts.cumsum(), counts, strict=True)]


def warm_up() -> None:
    """Compile the kernels, or load them from disk, so that no upload has to."""
    with tempfile.TemporaryDirectory(prefix="treeweb-") as folder:
        path = Path(folder, "table")
        path.write_text("".join(f"{row % 2},{row % 200}x\n" for row in range(400)))
        scan(path, ",", [["0", "x"]] * 4, Report(format="text"), no_progress)
