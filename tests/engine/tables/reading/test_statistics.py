import io
from datetime import date, datetime, time

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from treeweb.engine.errors import InputError
from treeweb.engine.tables import limits
from treeweb.engine.tables.files import statistics_process
from treeweb.engine.tables.options import ReadingOptions
from treeweb.engine.tables.parquet import digest_of, load_table, store_table
from treeweb.engine.tables.reading import read_columns, read_file, read_table

WRITERS = {
    "sav": pyreadstat.write_sav,
    "dta": pyreadstat.write_dta,
    "xpt": pyreadstat.write_xport,
}
AGREE = {1: "Never", 2: "Seldom", 3: "Often", 4: "Always"}


@pytest.fixture
def write(tmp_path):
    """write(columns, kind, **pyreadstat's options) gives a path whose name says nothing."""

    def write_file(columns, kind="sav", **options):
        WRITERS[kind](pd.DataFrame(columns), path := tmp_path / "upload", **options)
        return path

    return write_file


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("sav", {}),
        ("sav", {"compress": True}),
        ("dta", {"version": 8}),
        ("dta", {"version": 15}),
        ("xpt", {"file_format_version": 5}),
        ("xpt", {"file_format_version": 8}),
    ],
)
def test_a_file_reads_as_its_csv_does(write, save, kind, options):
    columns = {
        "town": ["Hue", "Vinh", "", "NA"],
        "spend": [1.1, -1000.3, np.nan, 3e9],
        "day": [date(2018, 5, 6), date(1880, 5, 6), None, date(1960, 1, 1)],
        "seen": [datetime(2018, 5, 6, 10, 10, 10), None, *[datetime(1959, 12, 31, 23, 59)] * 2],
        "opens": [time(8, 30), time(23, 10, 10), None, time(0, 0)],
    }
    reading = read_file(write(columns, kind, column_labels={"spend": "Spend a month"}, **options))
    plain = read_table(save(pd.DataFrame(columns).to_csv(index=False)))
    assert [c.texts() for c in reading.table.columns] == [c.texts() for c in plain.columns]
    assert digest_of(reading.table.columns) == digest_of(plain.columns)
    assert [column.label for column in reading.table.columns] == ["", "Spend a month", "", "", ""]
    assert (reading.report.format, reading.report.warnings) == (kind, [])


def test_labels_replace_codes_in_the_order_of_the_scale(write):
    path = write(
        {"often": [4, 1, 3, 1, 2], "town": ["v", "h", "h", "x", ""]},
        variable_value_labels={"often": AGREE, "town": {"h": "Huế", "v": "Vinh"}},
        variable_measure={"often": "ordinal", "town": "nominal"},
        column_labels={"often": "Bạn có hay mua không?"},
    )
    store_table(read_table(path), stored := io.BytesIO())
    often, town = load_table(stored).columns
    assert often.texts() == ["Always", "Never", "Often", "Never", "Seldom"]
    assert (list(often.labels), often.ordered) == (list(AGREE.values()), True)
    assert often.label == "Bạn có hay mua không?"
    assert (town.texts(), town.ordered) == (["Vinh", "Huế", "Huế", "x", ""], False)
    assert read_table(path, types={"Often": "number"})["often"].data.tolist() == [4, 1, 3, 1, 2]


@pytest.mark.parametrize(
    ("labels", "texts"),
    [
        ({1: "Other", 2: "Other", 3: "Bus"}, ["Other (1)", "Other (2)", "Bus"]),
        ({1: "other", 2: "Other ", 3: "Bus"}, ["other (1)", "Other (2)", "Bus"]),
        ({1: "A", 2: "A", 3: "A (1)"}, ["A (1) (1)", "A (2)", "A (1)"]),
        ({1: "3", 2: "10"}, ["3 (1)", "10", "3"]),
        ({1: "10", 2: "20", 3: "30"}, ["10", "20", "30"]),
    ],
)
def test_different_codes_stay_different_values(write, labels, texts):
    column = read_table(write({"x": [1, 2, 3]}, variable_value_labels={"x": labels}))["x"]
    assert (column.kind, column.texts()) == ("category", texts)


def test_a_number_with_a_few_labelled_codes_stays_a_number(write):
    columns = {"age": [*range(20, 29), 99], "score": [1, 2, 3, 4, 5] * 2}
    labels = {"age": {99: "Refused"}, "score": {1: "Bad", 3: "Fair", 5: "Good"}}
    path = write(columns, variable_value_labels=labels)
    reading = read_file(path)
    assert {column.name: column.data.tolist() for column in reading.table.columns} == columns
    assert "99 “Refused”" in str(reading.report.warnings[0])
    assert read_table(path, blank_markers=("99",))["age"].blanks == 1
    score = read_table(path, types={"score": "category"})["score"]
    assert list(score.labels) == ["Bad", "2", "Fair", "4", "Good"]


def test_a_few_slips_among_codes_leave_a_category(write):
    path = write(
        {"sex": [1, 2] * 50 + [3, 11, 22]}, variable_value_labels={"sex": {1: "M", 2: "F"}}
    )
    assert list(read_table(path)["sex"].labels) == ["M", "F", "3", "11", "22"]


def test_declared_missing_codes_are_blank_and_reported(write):
    path = write(
        {"pay": [10, -1, 2500, 30], "often": [1, 9, 2, 2], "town": ["Hue", "Z", "Vinh", "Hue"]},
        variable_value_labels={"often": AGREE | {9: "Never"}},
        missing_ranges={"pay": [{"lo": 2000, "hi": 3000}, -1], "often": [9], "town": ["Z"]},
    )
    reading = read_file(path)
    assert [column.texts() for column in reading.table.columns] == [
        ["10", "", "", "30"],
        ["Never", "", "Seldom", "Seldom"],
        ["Hue", "", "Vinh", "Hue"],
    ]
    assert "-1, 2500 (cells: 2)" in str(reading.report.notes[0])


def test_statas_own_missing_values_periods_and_short_floats(write, tmp_path):
    path = write(
        {"x": [1, "a", 2]},
        "dta",
        missing_user_values={"x": ["a"]},
        variable_value_labels={"x": {1: "Yes", 2: "No", "a": "Refused"}},
    )
    assert read_table(path)["x"].texts() == ["Yes", "", "No"]
    days = pd.to_datetime(["1959-07-01", "2024-01-01"])
    frame = pd.DataFrame(dict.fromkeys(("tm", "tq", "th"), days))
    frame["tw"], frame["f"] = pd.to_datetime(["1959-01-15", "2024-12-23"]), np.float32([5.1, 0.3])
    frame.to_stata(path, write_index=False, convert_dates={n: n for n in ("tm", "tq", "th", "tw")})
    assert [column.texts() for column in read_table(path).columns] == [
        *[["1959-07-01", "2024-01-01"]] * 3,
        ["1959-01-15", "2024-12-23"],
        ["5.1", "0.3"],
    ]


def test_an_old_stata_file_says_how_its_letters_were_read(tmp_path):
    towns = ["Москва".encode("cp1251").decode("latin-1"), "Omsk"]
    pd.DataFrame({"town": towns}).to_stata(path := tmp_path / "old.dta", write_index=False)
    assert "Windows-1252" in str(read_file(path).report.warnings[0])
    assert read_table(path, encoding="cp1251")["town"].texts() == ["Москва", "Omsk"]


def test_new_rows_are_read_as_the_tree_knows_them(write):
    """By itself, this month's "often" would be a number and its "age" a category."""
    labels = {"often": AGREE, "age": {99: "99 or more"}}
    path = write({"often": [1, 7, 8], "age": [99, 99, 99]}, variable_value_labels=labels)
    reading = read_columns(path, {"often": "category", "age": "number"}, every_row=True)
    assert reading.table["often"].texts() == ["Never", "7", "8"]
    assert reading.table["age"].data.tolist() == [99] * 3
    assert reading.cells.to_pydict() == {"often": ["Never", "7", "8"], "age": ["99"] * 3}


@pytest.mark.parametrize("kind", WRITERS)
def test_a_file_that_is_cut_short_is_refused(write, kind):
    path = write({"a": np.arange(500) / 7, "b": ["text"] * 500}, kind)
    path.write_bytes(path.read_bytes()[:-1001])
    with pytest.raises(InputError, match="damaged, cut short"):
        read_table(path)


def test_a_damaged_sas_data_set_is_named(save):
    with pytest.raises(InputError, match="The SAS file is damaged"):
        read_table(save(bytes(12) + bytes.fromhex("c2ea8160b31411cf") + bytes(2000)))


def test_a_portable_file_is_not_taken_for_text(tmp_path):
    pyreadstat.write_por(pd.DataFrame({"A": [1.0]}), path := tmp_path / "old.por")
    with pytest.raises(InputError, match="SPSS portable file"):
        read_table(path)


def test_a_file_without_rows_is_refused(write):
    with pytest.raises(InputError, match="no rows"):
        read_file(write({"a": np.zeros(0)}), ReadingOptions())


@pytest.mark.parametrize("kind", WRITERS)
def test_a_large_file_is_read_in_batches_and_a_larger_refused(write, monkeypatch, kind):
    monkeypatch.setattr(statistics_process, "cap_memory", lambda size: None)
    path = str(write({name: np.arange(50.0) + i for i, name in enumerate("abcde")}, kind))
    whole = statistics_process.read_variables(path, kind, None)
    monkeypatch.setattr(statistics_process, "_BATCH_CELLS", 150)
    assert statistics_process.read_variables(path, kind, None) == whole
    monkeypatch.setattr(limits, "MAX_CELLS", 249)
    assert "more cells than" in str(statistics_process.read_variables(path, kind, None).refusal)
