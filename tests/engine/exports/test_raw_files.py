"""An exported program gives the tree's answers on the very file that the tree learned from."""

import io
import sqlite3
from contextlib import closing

import pytest

from tests.engine.rules.raw_files import NOTATIONS, raw_case
from tests.engine.rules.runners import python_module, run_sqlite
from treeweb.engine.exports.code.sql import sql_text
from treeweb.engine.tables.notation import Notation
from treeweb.engine.tables.parquet import load_table, store_table
from treeweb.engine.tables.reading import read_table


@pytest.mark.parametrize("notation", NOTATIONS)
def test_numbers_and_dates_are_read_as_the_file_wrote_them(notation, tmp_path):
    rule_set, rows, expected = raw_case(notation, tmp_path)
    assert list(map(python_module(rule_set)["predict"], rows)) == expected
    assert run_sqlite(rule_set, rows) == expected


@pytest.mark.parametrize("header", [" Thu nhập ", "Thu\nnhập", "Thu nha\u0323\u0302p"])
def test_a_column_is_found_under_the_header_that_the_file_gave_it(header, tmp_path):
    rule_set, rows, expected = raw_case("1234,5", tmp_path, header)
    assert rule_set.tree.used_columns == ("Thu nhập",)
    assert list(map(python_module(rule_set)["predict"], rows)) == expected
    assert run_sqlite(rule_set, rows) == expected


def test_typed_and_plain_cells_keep_their_meaning(tmp_path):
    rule_set, _rows, _expected = raw_case("1.234", tmp_path)
    rows = [{"x": cell} for cell in (1, 1.234, "1.25", "1.234", "1,234.5")]
    assert run_sqlite(rule_set, rows) == ["class 3", "class 3", "class 3", "class 6", None]
    rule_set, _rows, _expected = raw_case("%d/%m/%Y", tmp_path)
    rows = [{"x": cell} for cell in ("2000-02-01T00:00", "1/2/2000", "12/31/1999")]
    assert run_sqlite(rule_set, rows) == ["class 2", "class 2", None]


def test_the_added_column_does_not_hide_behind_one_of_the_table(tmp_path):
    rule_set, _rows, _expected = raw_case("70 kg", tmp_path, "Prediction")
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE TABLE data AS SELECT 50 AS Prediction")
        query = f'SELECT "prediction (2)" FROM ({sql_text(rule_set)})'
        assert database.execute(query).fetchall() == [("class 0",)]


def test_a_stored_table_keeps_its_notation(tmp_path):
    raw_case("1.234 VNĐ", tmp_path, "x ")
    store_table(read_table(tmp_path / "raw.csv"), stored := io.BytesIO())
    assert load_table(stored)["x"].notation == Notation("x ", ",", ("VNĐ",))
