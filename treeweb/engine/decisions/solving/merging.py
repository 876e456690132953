"""Combining many sets of outcomes within a bound on the work."""

from collections.abc import Callable

from treeweb.engine.errors import InputError


class Budget:
    """Counts steps, and raises the given error once they are used up."""

    def __init__(self, steps: int, error: InputError) -> None:
        self._left = steps
        self._error = error

    def spend(self, steps: int) -> None:
        self._left -= steps
        if self._left < 0:
            raise self._error


def merge_in_pairs[T](merge: Callable[[T, T], T], items: list[T]) -> T:
    """Like `reduce`, but balanced: results that grow are merged log n times, not n times."""
    while len(items) > 1:
        pairs = [merge(items[i], items[i + 1]) for i in range(0, len(items) - 1, 2)]
        items = pairs + items[2 * len(pairs) :]
    return items[0]
