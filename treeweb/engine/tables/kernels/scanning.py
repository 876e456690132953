"""One pass over a block of CSV lines that leaves numbers as floats and text as codes.

Bytes are taken eight at a time, as a word with the first byte lowest, because a loop over the
bytes of a short cell spends its time on mispredicted branches. A block is followed by `SLACK`
readable bytes.
"""

import numpy as np
from numba import uint64

from treeweb.engine.compiling import inlined, kernel, routine
from treeweb.engine.tables.kernels.words import (
    EACH_BYTE,
    bytes_before,
    bytes_equal,
    first_bytes,
    put_word,
    word_at,
)

# How a column is scanned. Any other value is a decimal mark, and asks for numbers.
REPEATED, DISTINCT, WHOLE_NUMBERS = -2, -1, 256
MOST_DIGITS = 15
SLACK = 48

_LINE_FEED, _RETURN, _QUOTE, _MINUS, _ZERO, _SPACE = b'\n\r"-0 '
_POWERS_OF_TEN = 10 ** np.arange(17, dtype=np.int64)
_SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)


@inlined
def _at(data: np.ndarray, position: int) -> int:
    # Unsigned, which spares the check for a negative index.
    return np.int64(data[uint64(position)])  # type: ignore[return-value]


@inlined
def _eight_digits(data: np.ndarray, position: int) -> tuple[int, int]:
    """How many of the next eight bytes are digits, and their value."""
    word = word_at(data, position) ^ (EACH_BYTE * uint64(_ZERO))
    others = ((word + EACH_BYTE * uint64(0x76)) | word) & (EACH_BYTE * uint64(0x80))
    count = bytes_before(others)
    word = word << uint64(32 - 4 * count) << uint64(32 - 4 * count)
    word = (word * uint64(10) + (word >> uint64(8))) & uint64(0x00FF00FF00FF00FF)
    word = (word * uint64(100) + (word >> uint64(16))) & uint64(0x0000FFFF0000FFFF)
    word = (word * uint64(10_000) + (word >> uint64(32))) & uint64(0xFFFFFFFF)
    return count, np.int64(word)  # type: ignore[return-value]


@inlined
def _digits(data: np.ndarray, position: int) -> tuple[int, int]:
    count, value = _eight_digits(data, position)
    if count < 8:
        return count, value
    more, rest = _eight_digits(data, position + 8)
    return 8 + more, value * _POWERS_OF_TEN[uint64(more)] + rest


@inlined
def _number(data: np.ndarray, start: int, mark: int) -> tuple[int, float, int]:
    """Where the number ends, its value and its decimals; -1 decimals unless writing the value
    with that many gives back the same text. Both operands of the division are exact floats."""
    negative = _at(data, start) == _MINUS
    whole, digits = _digits(data, start + negative)
    end, decimals = start + negative + whole, 0
    faulty = (whole == 0) | ((whole > 1) & (_at(data, start + negative) == _ZERO))
    if _at(data, end) == mark:
        decimals, fraction = _digits(data, end + 1)
        digits = digits * _POWERS_OF_TEN[uint64(decimals)] + fraction
        end, faulty = end + 1 + decimals, faulty | (decimals == 0)
    faulty |= (whole + decimals > MOST_DIGITS) | (negative & (digits == 0))
    value = (-digits if negative else digits) / _POWERS_OF_TEN[uint64(decimals)]
    return end, value, -1 if faulty else decimals


@inlined
def _field_end(data: np.ndarray, position: int, separator: int) -> int:
    while True:
        word = word_at(data, position)
        ends = bytes_equal(word, separator) | bytes_equal(word, _LINE_FEED)
        ends |= bytes_equal(word, _RETURN)
        if ends:
            return position + bytes_before(ends)
        position += 8


@routine
def _unquote(data: np.ndarray, start: int, separator: int) -> tuple[int, int]:
    """Rewrite a quoted cell in place from `start`. Returns where its text and its field end."""
    end, position, quoted = start, start + 1, True
    while True:
        byte = _at(data, position)
        if byte in (_LINE_FEED, _RETURN) or (byte == separator and not quoted):
            data[end] = _QUOTE
            return end, -1 if quoted else position
        position += 1
        if quoted and byte == _QUOTE:
            quoted = _at(data, position) == _QUOTE
            if not quoted:
                continue
            position += 1
        data[end] = byte
        end += 1


@inlined
def _digest(data: np.ndarray, start: int, length: int) -> int:
    digest = first_bytes(data, start, length) * _SCRAMBLE
    for offset in range(8, length, 8):
        digest ^= digest >> uint64(32)
        digest = (digest ^ first_bytes(data, start + offset, length - offset)) * _SCRAMBLE
    return digest >> uint64(48)


@inlined
def _same(data: np.ndarray, start: int, other: int, length: int) -> bool:
    difference = uint64(0)
    for offset in range(0, length, 8):
        left = length - offset
        difference |= first_bytes(data, start + offset, left) ^ first_bytes(
            data, other + offset, left
        )
    return difference == 0


@kernel
def scan_block(
    data: np.ndarray,
    separator: int,
    modes: np.ndarray,
    number_rows: np.ndarray,
    first_row: int,
    numbers: np.ndarray,
    codes: np.ndarray,
    widths: np.ndarray,
    slots: np.ndarray,
    spans: np.ndarray,
    label_counts: np.ndarray,
) -> bool:
    """Scan whole lines into `numbers[number_rows[column], row]` and `codes[column, row]`.

    A negative code marks a number with `-code - 1` decimals; any other is the index of a label,
    whose start and length in `data` go to `spans[column, code]`. `slots` is a hash table for each
    column. A row's width is negated if it has filled cells beyond the last column.
    Returns False at a line break inside a cell, which blocks of lines cannot deal with.
    """
    mask = uint64(slots.shape[1] - 1)
    position, row = 0, uint64(first_row)
    while position < len(data) - SLACK:
        width, byte = 0, separator
        for column in range(uint64(len(modes))):
            mode, start, end, value, decimals = modes[column], position, position, np.nan, -1
            if byte == separator:
                if mode >= 0:
                    position, value, decimals = _number(data, start, mode)
                    byte = _at(data, position)
                if decimals < 0 or not (byte == separator or byte in (_LINE_FEED, _RETURN)):
                    decimals = -1
                    if _at(data, start) != _QUOTE:
                        end = position = _field_end(data, start, separator)
                    else:
                        end, position = _unquote(data, start, separator)
                        if position < 0:
                            return False
                        if mode >= 0:
                            stop, value, decimals = _number(data, start, mode)
                            decimals = decimals if stop == end else -1
                    byte = _at(data, position)
                position, width = position + 1, width + 1
            if mode >= 0:
                numbers[number_rows[column], row] = value if decimals >= 0 else np.nan
            if decimals >= 0:
                codes[column, row] = -decimals - 1
                continue
            code, length = label_counts[column], end - start
            if mode != DISTINCT:
                slot = _digest(data, start, length) & mask
                while slots[column, slot]:
                    known = uint64(slots[column, slot] - 1)
                    if spans[column, known, 1] == length and _same(
                        data, start, spans[column, known, 0], length
                    ):
                        code = np.int64(known)
                        break
                    slot = (slot + uint64(1)) & mask
                slots[column, slot] = code + 1
            if code == label_counts[column]:
                spans[column, uint64(code), 0], spans[column, uint64(code), 1] = start, length
                label_counts[column] += 1
            codes[column, row] = code
        overflows = False
        while byte == separator:
            start = position
            if _at(data, start) != _QUOTE:
                end = position = _field_end(data, start, separator)
            else:
                end, position = _unquote(data, start, separator)
                if position < 0:
                    return False
            for index in range(start, end):
                overflows |= _at(data, index) > _SPACE
            byte, position, width = _at(data, position), position + 1, width + 1
        if byte == _RETURN:
            if _at(data, position) != _LINE_FEED:
                return False
            position += 1
        widths[row] = -width if overflows else width
        row += uint64(1)
    return True


@kernel
def gather_labels(
    data: np.ndarray, spans: np.ndarray, counts: np.ndarray, offsets: np.ndarray, text: np.ndarray
) -> None:
    """Lay the labels of one column after another out as an Arrow array of strings."""
    label = end = 0
    offsets[0] = 0
    for column in range(len(counts)):
        for code in range(counts[column]):
            start, length = spans[column, code, 0], spans[column, code, 1]
            # The last word runs over, into the next label's place or the slack.
            for offset in range(0, length, 8):
                put_word(text, end + offset, word_at(data, start + offset))  # type: ignore[call-arg]
            end += length
            label += 1
            offsets[label] = end


@kernel
def recode(
    codes: np.ndarray, rows: np.ndarray, labels: np.ndarray, table: np.ndarray, result: np.ndarray
) -> None:
    """From each block's codes to the column's. A block starts at `rows[b]` and `labels[b]`."""
    for block in range(len(rows) - 1):
        for row in range(uint64(rows[block]), uint64(rows[block + 1])):
            code = codes[row]
            result[row] = code if code < 0 else table[uint64(labels[block] + code)]
