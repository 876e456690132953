from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from apps.datasets.cache import make_room, sized_cache
from apps.datasets.models import DatasetVersion
from tests.analyst import churn_csv
from tests.datasets import make_dataset


def test_a_value_past_the_capacity_is_kept_until_the_next_one():
    cache = sized_cache(4, len)
    cache.update(first="a", second="too large")
    assert list(cache) == ["second"]
    cache.update(third="a", fourth="b")
    assert list(cache) == ["third", "fourth"]


def test_the_oldest_values_go_when_room_is_needed():
    small, large = sized_cache(8, len), sized_cache(8, len)
    small.update(old="abc", new="abc")
    large.update(only="far too large")
    make_room(3)
    assert (list(small), list(large)) == (["new"], [])


def test_requests_at_the_same_moment_share_one_table(owner):
    dataset = make_dataset(owner, churn_csv())
    versions = [DatasetVersion.objects.get(dataset=dataset) for _ in range(8)]
    together = Barrier(8)

    def ask(version):
        together.wait()
        return version.table()

    with ThreadPoolExecutor(8) as pool:
        assert len(set(map(id, list(pool.map(ask, versions))))) == 1
