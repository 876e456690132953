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


def make_room(size: int) -> None:
    """Let go of the oldest values until each cache has this many bytes to spare."""
    with loading:
        for cache in _caches:
            while cache and cache.currsize + size > cache.maxsize:
                cache.popitem()
