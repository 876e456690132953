from datetime import datetime

import numpy as np
import pytest

from treeweb.engine.errors import InputError
from treeweb.engine.profiling.bands import band_step, even_cuts
from treeweb.engine.rules.step_wording import describe_step
from treeweb.engine.tables.conditions import Condition
from treeweb.engine.tables.preparation import prepare
from treeweb.engine.tables.steps import (
    DeriveFromDate,
    FilterRows,
    MergeCategories,
    OrderCategories,
)
from treeweb.engine.tables.table import Column, Table
from treeweb.engine.tables.values import EPOCH, to_datetime, to_seconds

SIZE = Column.from_codes("size", np.array([0, 1, 2, -1]), ["L", "M", "S"])
AGE = Column("age", "number", np.array([17, 18, 65, np.nan]))
TABLE = Table((SIZE, AGE))
ADULTS = FilterRows(Condition("age", low=18))


def test_filter_drops_rows_and_the_labels_only_they_had():
    size = prepare(TABLE, [ADULTS])["size"]
    assert (size.texts(), size.labels) == (["M", "S"], ("M", "S"))


def test_scoring_keeps_every_row_and_needs_no_target():
    steps = [ADULTS, MergeCategories("target", ("a", "b"), "ab"), band_step(AGE, [18])]
    ages = prepare(TABLE, steps, keep_rows=True)["age"].texts()
    assert ages == ["under 18", "18 and over", "18 and over", ""]


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (FilterRows(Condition("age", low=99)), "No row passes"),
        (FilterRows(Condition("size", low=1)), "another type"),
        (FilterRows(Condition("age", values=("M",))), "another type"),
        (DeriveFromDate("age", "month", "month", ()), "does not hold dates"),
        (OrderCategories("colour", ()), "no column"),
    ],
)
def test_step_that_does_not_fit_names_the_cause(step, cause):
    with pytest.raises(InputError, match=cause):
        prepare(TABLE, [step])


def test_merge_into_an_existing_label():
    size = prepare(TABLE, [MergeCategories("size", ("S",), "M")])["size"]
    assert (size.texts(), size.labels) == (["L", "M", "M", ""], ("L", "M"))


def test_order_keeps_each_cell_and_puts_unknown_labels_last():
    size = prepare(TABLE, [OrderCategories("size", ("XS", "S", "M"))])["size"]
    assert (size.texts(), size.labels, size.ordered) == (SIZE.texts(), ("S", "M", "L"), True)


def test_row_on_a_cut_is_in_the_upper_band():
    ages = prepare(TABLE, [band_step(AGE, [65, 18])])["age"].texts()
    assert ages == ["under 18", "18 to under 65", "65 and over", ""]


def test_month_and_weekday_agree_with_the_calendar_before_1970_too():
    start, end = to_seconds(datetime(1900, 1, 1)), to_seconds(datetime(2100, 1, 1))
    seconds = np.append(np.random.default_rng(0).uniform(start, end, 300), to_seconds(EPOCH) - 1)
    labels = tuple(map(str, range(12)))
    steps = [DeriveFromDate("day", part, part, labels) for part in ("month", "weekday")]
    table = prepare(Table((Column("day", "date", seconds),)), steps)
    days = [to_datetime(second) for second in seconds]
    assert table["month"].data.tolist() == [day.month - 1 for day in days]
    assert table["weekday"].data.tolist() == [day.weekday() for day in days]


def test_even_cuts_are_round_and_share_the_rows():
    values = np.random.default_rng(1).lognormal(10, 1, 5000)
    cuts = even_cuts(Column("price", "number", values), 4)
    assert all(cut % 100 == 0 for cut in cuts)
    assert np.bincount(np.searchsorted(cuts, values)) == pytest.approx([1250] * 4, rel=0.17)


def test_mostly_zero_number_is_cut_above_zero():
    values = np.concatenate([np.zeros(900), np.arange(100, 200)])
    (cut,) = even_cuts(Column("claims", "number", values), 3)
    assert 0 < cut < 140


def test_even_cuts_share_the_cases_of_a_table_of_counts():
    values, counts = np.arange(100.0), 1000 // np.arange(1, 101)
    cuts = even_cuts(Column("visits", "number", values), 3, counts.astype(float))
    assert cuts == even_cuts(Column("visits", "number", values.repeat(counts)), 3)


def test_a_banded_column_keeps_its_label():
    column = Column("q2", "number", np.arange(9.0), label="Age")
    assert prepare(Table((column,)), [band_step(column, [4])])["q2"].label == "Age"


def test_steps_in_words():
    assert describe_step(ADULTS) == "Only rows where age ≥ 18 are used."
    assert "S < M" in describe_step(OrderCategories("size", ("S", "M")))
