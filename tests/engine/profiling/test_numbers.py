"""The profile of a number to predict."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from treeweb.engine.profiling.targets import target_options
from treeweb.engine.tables.frames import table_of
from treeweb.engine.trees.profiled import profile_for
from treeweb.engine.trees.settings import Settings

ROWS = 600


@pytest.fixture
def rng():
    return np.random.default_rng(5)


def columns_of(target="price", **columns):
    profile = profile_for(table_of(pd.DataFrame(columns)), Settings(target, ()))
    return {column.name: column for column in profile.inputs}


@pytest.mark.parametrize("offset", [0, 1e12])
def test_the_share_is_the_adjusted_r2_and_its_limit_that_of_the_f_test(rng, offset):
    shop = rng.choice(list("abcde"), ROWS)
    price = rng.integers(0, 100, ROWS) + 9.0 * (shop == "a")
    column = columns_of(shop=shop, price=price + offset)["shop"]
    between, within = 4, ROWS - 5

    def adjusted(f):
        return between * (f - 1) / (between * f + within)

    f = stats.f_oneway(*(price[shop == each] for each in "abcde")).statistic
    assert column.gain == pytest.approx(adjusted(f))
    assert column.chance_gain == pytest.approx(adjusted(stats.f.ppf(0.95, between, within)))


def test_many_values_do_not_win_by_their_number(rng):
    size = rng.choice(["small", "large"], ROWS)
    price = rng.normal(size=ROWS) + (size == "large")
    found = columns_of(size=size, town=[f"t{i}" for i in rng.integers(0, 250, ROWS)], price=price)
    assert found["town"].variance.between > found["size"].variance.between
    assert found["town"].gain < 0.08 < 0.15 < found["size"].gain
    assert found["town"].within_chance and not found["size"].within_chance


def test_a_few_huge_claims_seldom_make_an_unrelated_column_beat_luck(rng):
    claims = (rng.random(ROWS) < 0.2) * rng.lognormal(0, 2, ROWS)
    odds = 1 / np.arange(1, 61)
    towns = {f"c{i}": rng.choice(60, ROWS, p=odds / odds.sum()).astype(str) for i in range(200)}
    found = columns_of(
        **{name: np.char.add("t", town) for name, town in towns.items()}, price=claims
    )
    assert np.mean([not column.within_chance for column in found.values()]) < 0.09


def test_a_bend_and_a_thin_end_are_explained(rng):
    x = rng.uniform(-1, 1, 8000)
    assert columns_of(x=x, price=x**2)["x"].gain > 0.95
    assert columns_of(x=x, price=(x > 0.94) + rng.normal(0, 0.01, 8000))["x"].gain > 0.8


LEAKS = {
    "price with tax": (lambda p, rng: (p * rng.choice([1.08, 1.1], ROWS)).round(2), False),
    "gross": (lambda p, rng: (p * 1.1).round(), False),
    "log": (lambda p, rng: np.log(p), True),
    "tier": (lambda p, rng: np.select([p < 800, p < 1500], ["low", "mid"], "top"), True),
    "price band": (lambda p, rng: np.where(p < 1000, "cheap", "dear"), False),
}


@pytest.mark.parametrize("name", LEAKS)
def test_a_function_of_the_target_is_a_likely_leak(rng, name):
    area = rng.uniform(20, 200, ROWS)
    price = (area * rng.lognormal(2.3, 0.15, ROWS)).round(2)
    make, is_used = LEAKS[name]
    found = columns_of(id=np.arange(ROWS), area=area, price=price, **{name: make(price, rng)})
    assert (found[name].advice.finding, found[name].advised) == ("leak", is_used)
    assert found["id"].advice.finding == "identifier"
    assert found["area"].advice is None and found["area"].gain > 0.8


@pytest.mark.parametrize("rows", [30, 600])
def test_copies_of_a_row_are_no_sign_of_a_leak(rng, rows):
    found = columns_of(noise=rng.random(rows).repeat(10), price=rng.random(rows).repeat(10))
    assert found["noise"].advice is None


def test_what_is_filled_in_only_for_a_claim_is_a_likely_leak(rng):
    claim = (rng.random(ROWS) < 0.15) * rng.lognormal(6, 1, ROWS)
    day = pd.Series(pd.date_range("2024-01-01", periods=ROWS)).where(claim > 0)
    found = columns_of("claim", age=rng.integers(18, 80, ROWS), settled=day, claim=claim)
    assert not found["settled"].advised and "“> 0”" in str(found["settled"].advice.reason)
    assert found["age"].advice is None


def test_a_price_is_suggested_over_a_yes_or_no(rng):
    frame = {"price": rng.random(99), "garden": [*"nyy"] * 33, "area": rng.random(99)}
    frame["price"] = frame.pop("price")
    assert target_options(table_of(pd.DataFrame(frame)))[0].name == "price"
