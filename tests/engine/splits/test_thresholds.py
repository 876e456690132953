from datetime import datetime
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from treeweb.engine.splits.thresholds import date_cuts, number_cuts, upper_edge
from treeweb.engine.tables.values import date_text, to_seconds


def cut(below, above):
    return float(number_cuts(np.array([below], float), np.array([above], float))[0])


@pytest.mark.parametrize(
    ("below", "above", "expected"),
    [
        (45, 60, 50),
        (0, 100, 50),
        (0, 1, 1),
        (1, 2, 2),
        (-3, 8, 0),
        (-2.5, -2.25, -2.4),
        (12_300_000, 15_800_000, 14_000_000),
        (0.000001, 0.000002, 0.000002),
        (0.3, 0.30000000000000004, 0.30000000000000004),
        (16777216, 16777217, 16777217),
        (1e30, 5e30, 3e30),
    ],
)
def test_cuts_are_round_and_keep_neighbours_apart(below, above, expected):
    assert cut(below, above) == expected


@settings(derandomize=True, deadline=None)
@given(
    st.floats(allow_nan=False, allow_infinity=False),
    st.floats(allow_nan=False, allow_infinity=False),
)
def test_a_cut_lies_between_any_two_numbers(below, above):
    assume(below < above)
    assert below < cut(below, above) <= above


@settings(derandomize=True, deadline=None)
@given(st.integers(1, 10**9), st.integers(1, 10**7), st.integers(-9, 3))
def test_no_shorter_decimal_would_do(start, gap, exponent):
    below, above = Decimal(start).scaleb(exponent), Decimal(start + gap).scaleb(exponent)
    digits = len(Decimal(repr(cut(below, above))).normalize().as_tuple().digits)
    for rounding in (ROUND_FLOOR, ROUND_CEILING) if digits > 1 else ():
        assert not below < Context(digits - 1, rounding).plus(above) <= above


def test_a_single_precision_value_is_not_cut_at_itself():
    below, above = np.float32([0.7]), np.float32([0.75])
    assert number_cuts(upper_edge(below), above.astype(float)) > 0.71


@pytest.mark.parametrize(
    ("below", "above", "expected"),
    [
        ("2024-01-01", "2024-01-11", "2024-01-06"),
        ("2024-01-01", "2024-01-02", "2024-01-02"),
        ("2024-01-01 08:10", "2024-01-01 11:40", "2024-01-01 10:00:00"),
    ],
)
def test_dates_cut_as_dates(below, above, expected):
    below, above = (np.array([to_seconds(datetime.fromisoformat(d))]) for d in (below, above))
    assert date_text(date_cuts(below, above)[0]) == expected
