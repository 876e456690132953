import numpy as np
import pandas as pd
import pytest

from treeweb.engine.errors import InputError
from treeweb.engine.tables.frames import column_like, column_of

WHOLE = [str(number) for number in range(100, 120)]


@pytest.mark.parametrize("dtype", ["str", "string", object])
@pytest.mark.parametrize("marker", [" ", "?", "N/A"])
def test_numbers_that_pandas_left_as_text_are_numbers(dtype, marker):
    series = pd.Series([*WHOLE, marker, None], dtype=dtype)
    column = column_of("x", series)
    np.testing.assert_array_equal(column.data, [*range(100, 120), np.nan, np.nan])
    np.testing.assert_array_equal(column_like(column, series).data, column.data)
    with pytest.raises(InputError, match="twelve"):
        column_like(column, pd.Series(["twelve"], dtype=dtype))


def test_dates_that_pandas_left_as_text_are_dates():
    series = pd.Series([f"2024-03-{day}" for day in range(10, 30)] + ["?"])
    column = column_of("x", series)
    assert (column.kind, column.texts()) == ("date", [*series[:-1], ""])
    np.testing.assert_array_equal(column_like(column, series).data, column.data)


@pytest.mark.parametrize(
    "series",
    [
        pd.Series(WHOLE),
        pd.Series([*WHOLE, "?"], dtype="category"),
        pd.Series([*WHOLE, "007", "?"]),
        pd.Series([*WHOLE, *"abcdef"]),
        pd.Series(["1", "2", "?"]),
    ],
)
def test_text_that_is_meant_as_categories_stays(series):
    assert column_of("x", series).kind == "category"


@pytest.mark.parametrize(
    ("form", "first"), [("${},200.50", "1200.5"), ("{},5", "1.5"), ("{:02}/03/2024", "2024-03-01")]
)
def test_text_is_read_as_in_a_file_and_one_new_row_as_in_training(form, first):
    series = pd.Series([form.format(number) for number in range(1, 21)])
    column = column_of("x", series)
    assert column.texts()[0] == column_like(column, series[:1]).texts()[0] == first


def test_a_slip_among_numbers_is_blank_and_shown():
    with pytest.warns(UserWarning, match="“twelve” in row 21"):
        assert column_of("x", pd.Series([*WHOLE, "twelve"])).blanks == 1


def test_day_numbers_for_a_date_are_no_nanoseconds():
    known = column_of("x", pd.Series(pd.to_datetime(["2025-01-01"])))
    assert column_like(known, pd.Series([45750])).texts() == ["2025-04-03"]
    with pytest.raises(InputError, match="two ways"):
        column_like(known, pd.Series(["03/04/2025"]))
