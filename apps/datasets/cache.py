"""Caches of large objects, bounded by their size in bytes."""

from collections.abc import Callable
from threading import Condition
from typing import Any

from cachetools import LRUCache

# Given to `cachetools.cached`, it lets requests for the same missing value wait for one load.
loading = Condition()
_caches: list[LRUCache] = []


def sized_cache(capacity: int, size_of: Callable[[Any], int]) -> LRUCache:
    """A value beyond the capacity counts as filling it, so that it is kept until the next one."""
    cache: LRUCache = LRUCache(capacity, lambda value: min(size_of(value), capacity))
    _caches.append(cache)
    return cache


def make_room() -> None:
    """Let go of the values that are beyond their cache's capacity."""
    with loading:
        for cache in _caches:
            if cache.currsize == cache.maxsize:
                cache.clear()
