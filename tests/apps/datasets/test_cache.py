from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from apps.datasets.cache import SizedCache


def test_the_least_recently_used_value_makes_room():
    cache, loads = SizedCache(4, len), []
    for key in ["aa", "bb", "aa", "cc", "aa", "bb", "too large", "too large"]:
        assert cache.get(key, lambda key=key: loads.append(key) or key) == key
    assert loads == ["aa", "bb", "cc", "bb", "too large"]


def test_requests_at_the_same_moment_share_one_load():
    cache, together = SizedCache(10, len), Barrier(8)

    def ask(_number):
        together.wait()
        return cache.get("key", lambda: list(range(100_000)))

    with ThreadPoolExecutor(8) as pool:
        assert len(set(map(id, list(pool.map(ask, range(8)))))) == 1
