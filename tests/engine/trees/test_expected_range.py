import numpy as np
import pytest

from treeweb.engine.trees.quality.intervals import expected_range, wilson_interval


@pytest.mark.parametrize(
    ("rate", "rows", "new_rows"), [(0.4, 300, 100), (0.02, 600, 200), (0.9, 60, 20)]
)
def test_new_rows_fall_in_the_range_95_times_in_100(rate, rows, new_rows):
    random = np.random.default_rng(0)
    draws = zip(*(random.binomial(n, rate, 5000) for n in (rows, new_rows)), strict=True)
    ranges = [(*expected_range(hits, rows, new_rows), new / new_rows) for hits, new in draws]
    assert 0.935 < np.mean([low <= seen <= high for low, high, seen in ranges]) < 0.975


def test_with_very_many_new_rows_it_is_wilsons_interval():
    assert expected_range(7, 40, 1e12) == pytest.approx(wilson_interval(7, 40))


def test_grouped_rows_count_for_fewer():
    assert expected_range(80, 400, 100, 4) == pytest.approx(expected_range(20, 100, 25))
