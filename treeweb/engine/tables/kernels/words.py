"""Eight bytes of text as one number, the first byte lowest."""

from typing import Any

import numpy as np
from numba import uint64, void
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic

from treeweb.engine.compiling import inlined

EACH_BYTE = np.uint64(0x0101010101010101)


def _address(context: Any, builder: Any, data: Any, arguments: Any) -> Any:
    start = context.make_array(data)(context, builder, arguments[0]).data
    word = context.get_value_type(uint64).as_pointer()
    return builder.bitcast(builder.gep(start, [arguments[1]]), word)


@intrinsic
def _load(_typing: Any, data: Any, position: Any) -> Any:
    """An unaligned load, which no view of an array can express."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, data, arguments), align=1)

    return uint64(data, position), generate


@intrinsic
def put_word(_typing: Any, data: Any, position: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _address(context, builder, data, arguments), align=1)
        return context.get_dummy_value()

    return void(data, position, word), generate


@inlined
def word_at(data: np.ndarray, position: int) -> np.uint64:
    return _load(data, np.int64(position))  # type: ignore[call-arg]


@inlined
def first_bytes(data: np.ndarray, position: int, count: int) -> np.uint64:
    """The word at this position, with all but its first `count` bytes cleared."""
    half = uint64(4 * min(count, 8))
    return word_at(data, position) & ~(~uint64(0) << half << half)


@inlined
def bytes_equal(word: np.uint64, byte: int) -> np.uint64:
    """Zero if the word has no such byte; otherwise its lowest set bit is in the first one."""
    difference = word ^ (EACH_BYTE * uint64(byte))
    return (difference - EACH_BYTE) & ~difference & (EACH_BYTE << uint64(7))


@inlined
def bytes_before(flags: np.uint64) -> int:
    """How many bytes come before the first one with a bit set; eight if there is none."""
    return np.int64(trailing_zeros(flags)) >> 3  # type: ignore[call-arg, return-value]
