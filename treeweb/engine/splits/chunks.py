"""Long arrays, piece by piece, so that numpy's temporary arrays stay small and in the cache."""

from collections.abc import Iterator

_CELLS_IN_CACHE = 1 << 15


def chunks(rows: int, width: int = 1) -> Iterator[slice]:
    size = max(_CELLS_IN_CACHE // width, 1)
    return (slice(start, start + size) for start in range(0, rows, size))
