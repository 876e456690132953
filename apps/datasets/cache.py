"""A cache of large objects that is bounded by their size."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable


class SizedCache[Value]:
    """Keeps the most recently used values that fit in `capacity`, and always the last one."""

    def __init__(self, capacity: int, size_of: Callable[[Value], int]) -> None:
        self._capacity, self._size_of = capacity, size_of
        self._values: OrderedDict[Hashable, Value] = OrderedDict()
        self._loading: dict[Hashable, threading.Lock] = {}
        self._lock = threading.Lock()

    def get(self, key: Hashable, load: Callable[[], Value]) -> Value:
        """Requests that want the same missing value at once wait for one load."""
        with self._lock:
            turn = self._loading.setdefault(key, threading.Lock())
        try:
            with turn:
                with self._lock:
                    if key in self._values:
                        self._values.move_to_end(key)
                        return self._values[key]
                value = load()
                self._keep(key, value)
                return value
        finally:
            with self._lock:
                self._loading.pop(key, None)

    def discard(self, key: Hashable) -> None:
        with self._lock:
            self._values.pop(key, None)

    def _keep(self, key: Hashable, value: Value) -> None:
        with self._lock:
            self._values[key] = value
            size = sum(map(self._size_of, self._values.values()))
            while size > self._capacity and len(self._values) > 1:
                size -= self._size_of(self._values.popitem(last=False)[1])
