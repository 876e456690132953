import io

import numpy as np
import pytest

from treeweb.engine.tables import parquet
from treeweb.engine.tables.parquet import digest_of, load_columns, load_table, store_table
from treeweb.engine.tables.table import Column, Table

ROWS = 25


@pytest.fixture
def table(monkeypatch):
    monkeypatch.setattr(parquet, "ROWS_IN_A_GROUP", 4)
    draw = np.random.default_rng(0)
    numbers = np.where(draw.random(ROWS) < 0.3, np.nan, draw.random(ROWS))
    return Table(
        (
            Column.from_codes("Mail", draw.integers(-1, 40, ROWS), [f"đ{i}" for i in range(40)]),
            Column("Amount", "number", numbers.astype(np.float32)),
            Column.from_codes("Size", draw.integers(0, 2, ROWS), ["S", "M", "L"], ordered=True),
            Column.from_codes("Empty", np.full(ROWS, -1), []),
            Column("Day", "date", np.round(numbers * 1e9)),
        )
    )


def stored(table):
    store_table(table, file := io.BytesIO())
    return file


def test_a_table_comes_back_exactly_also_with_more_labels_than_rows(table):
    loaded = load_table(stored(table))
    for before, after in zip(table.columns, loaded.columns, strict=True):
        assert (after.name, after.kind, after.ordered) == (before.name, before.kind, before.ordered)
        assert tuple(after.labels) == before.labels
        np.testing.assert_array_equal(after.data, before.data, strict=True)
    assert digest_of(loaded.columns) == digest_of(table.columns)


@pytest.mark.parametrize("rows", [slice(0, 3), slice(3, 13), slice(24, 25)])
def test_some_rows_bring_only_their_own_labels(table, rows):
    places = [4, 0, 3]
    for place, column in zip(places, load_columns(stored(table), places, rows), strict=True):
        assert column.texts() == table.columns[place].texts()[rows]
        assert len(column.labels) <= len(column)
