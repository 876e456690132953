"""Long arrays, piece by piece, so that numpy's temporary arrays stay small and in the cache."""

from collections.abc import Iterator

_ROWS_IN_CACHE = 1 << 15


def chunks(rows: int) -> Iterator[slice]:
    return (slice(start, start + _ROWS_IN_CACHE) for start in range(0, rows, _ROWS_IN_CACHE))
