"""A guess never merges values that differ or changes a magnitude: there is evidence, or the cells
stay as typed, or the reader asks."""

from datetime import date
from pathlib import Path

import pytest

from treeweb.engine.errors import InputError
from treeweb.engine.tables.options import ReadingOptions
from treeweb.engine.tables.reading import read_columns, read_file, read_table
from treeweb.engine.trees.sampling import make_sample
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.training import train

FAULTS = Path(__file__).parents[3] / "faults"
YEAR = date.today().year


def first_column(name, **options):
    return read_table(FAULTS / name, **options).columns[0]


def test_the_next_column_proves_the_decimal_comma():
    weights = read_table(FAULTS / "pasted_weights.tsv")["Weight kg"]
    assert weights.data.tolist() == [12, 1.125, 3.375, 25, 2.625, 4.875, 7.125, 11]


def test_prices_in_dong_are_asked_about():
    with pytest.raises(InputError, match=r"“15\.500” in row 2 of “Giá” is ambiguous"):
        first_column("dong_prices.csv")
    assert first_column("dong_prices.csv", decimal=",").data.tolist() == [15_500, 23_250, 120_000]


@pytest.mark.parametrize(
    "text",
    [
        "price,y\n15.500,a\n23.250,b\n120.000,a\n",
        "Số dân,y\n15.512,a\n23.251,b\n",
        "Giá,Cân\n15.500,1.5\n23.250,2.5\n",
        "a;b\n2,5;x\n2.125;y\n3;z\n",
        "a;b\n2.5;x\n2,125;y\n3;z\n",
        "a;b\n2.125;9,9\n3;1,5\n4;2\n",
        "a;b\n12;x\n25;y\n1,125;z\n",
    ],
)
def test_a_mark_that_the_evidence_leaves_open_is_asked_about(read, text):
    with pytest.raises(InputError, match="decimals or thousands"):
        read(text)


def test_either_answer_is_followed_in_a_column_of_two_marks(column):
    assert column(["2,5", "2.125"], decimal=".")[0].data.tolist() == [2.5, 2.125]
    assert column(["2,5", "2.125"], decimal=",")[0].data.tolist() == [2.5, 2125]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["980,5", "1.200"], [980.5, 1200]),
        (["2,5", "2.125", "1.234,5"], [2.5, 2125, 1234.5]),
        (["3", "50", "980", "1,020"], [3, 50, 980, 1020]),
        (["2.5", "2.50", "3.1", "3.10"], [2.5, 2.5, 3.1, 3.1]),
        (["1,5", "2", "2,5", "3", "3,5"], [1.5, 2, 2.5, 3, 3.5]),
        (["1,3", "2,7", "3,3", "2", "1,7"], [1.3, 2.7, 3.3, 2, 1.7]),
    ],
)
def test_ordinary_numbers_need_no_question(column, cells, values):
    assert column(cells)[0].data.tolist() == values


def test_codes_and_lists_stay_as_typed():
    assert first_column("icd_codes.csv").texts() == ["345.1", "345.10", "007.1", "038.11"]
    assert first_column("multi_choice.csv").texts() == ["1", "1,3", "2", "2,3"]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("version", ["3.9", "3.10", "3.11"]),
        ("part", ["1.1", "1.2", "1.9", "1.10", "2.1"]),
        ("diagnosis", ["250.0", "250.00", "038.9"]),
        ("answers", ["1", "2,4", "1,2,3", *["3"] * 40]),
        ("answers", ["1,2", "2,4", "1,3", "4"]),
    ],
)
def test_other_codes_and_lists(column, name, cells):
    assert column(cells, name=name)[0].texts() == cells


def test_genotypes_stay_three_values():
    assert first_column("genotype.csv").labels == ("AA", "Aa", "aa")


@pytest.mark.parametrize(
    "cells", [["RR", "Rr", "rr", "WW"], ["mW", "MW", "kW"], ["Co", "CO", "Fe"], ["A", "a", "B"]]
)
def test_short_values_that_differ_in_case_are_asked_about(column, cells):
    with pytest.raises(InputError, match=r"other letter case.*--merge-spellings"):
        column(cells * 5)
    assert len(column(cells * 5, keep_spellings=("value",))[0].labels) == len(cells)
    merged = column(cells * 5, merge_spellings=("value",))[0]
    assert len(merged.labels) == len({cell.lower() for cell in cells})


@pytest.mark.parametrize(
    "cells",
    [["M", "m", "F", "f"], ["Yes", "No", "no"], ["HN", "hn", "Huế", "HUẾ"], [*"AB" * 30, "a"]],
)
def test_flags_words_and_rare_slips_are_merged(column, cells):
    assert len(column(cells)[0].labels) == 2


def test_keys_in_mixed_case_are_never_merged(column):
    cells = [f"aB{n}x" for n in range(30)] + ["Ab3x"]
    assert column(cells)[0].texts() == cells


def test_censored_values_stay_apart_at_the_two_ends(column):
    coverage = first_column("censored.csv")
    assert (coverage.blanks, coverage.distinct) == (0, 22)
    assert (coverage.data.min(), coverage.data.max()) == (0.9, 95.1)
    cells = ["<0.05", "0.05", "≥2", "2", "2+", *(f"0.{n}" for n in range(11, 25))]
    assert column(cells)[0].data[:5].tolist() == [0.049, 0.05, 2.001, 2, 2.001]


def test_two_words_among_numbers_are_not_made_one_blank(column):
    numbers = list(map(str, range(40)))
    assert column([*numbers, *["low", "high"] * 8])[0].blanks == 0
    assert column([*numbers, *["unlimited"] * 8, "", ""])[0].blanks == 2


def test_none_among_a_few_counts_is_a_class():
    claims = read_table(FAULTS / "none_class.csv")["claims"]
    assert (claims.labels, claims.blanks) == (("1", "2", "None"), 0)


def test_nobody_is_born_in_the_future():
    assert first_column("birth_year.csv").texts() == ["1948-03-14", "1945-12-25", "1982-06-30"]


@pytest.mark.parametrize(
    ("name", "from_now"),
    [
        ("Ngày sinh", [-79, -22]),
        ("DOB", [-105, -95, -85]),
        ("start", [-82, -79, -45]),
        ("start", [-30, -2, 1]),
        ("due", [-1, 2, 24]),
    ],
)
def test_the_header_the_neighbours_and_the_present_settle_the_century(column, name, from_now):
    years = [YEAR + each for each in from_now]
    read, _notes = column([f"25/12/{year % 100:02}" for year in years], name=name)
    assert read.texts() == [f"{year}-12-25" for year in years]


def test_years_in_full_settle_the_century_of_their_neighbours(column):
    assert column(["25/12/1912", "26/12/14"])[0].texts()[1] == "1914-12-26"


def test_a_century_that_nothing_settles_is_asked_about(column):
    cells = [f"25/12/{(YEAR + ahead) % 100}" for ahead in (18, 21)]
    with pytest.raises(InputError, match=r"1900s or the 2000s.*--century"):
        column(cells)
    assert column(cells, century=1900)[0].texts()[0] == f"{YEAR - 82}-12-25"
    assert column(cells, century=2000)[0].texts()[0] == f"{YEAR + 18}-12-25"


def test_new_rows_keep_the_century_of_training(save):
    notation = first_column("birth_year.csv").notation
    path = save("born,y\n14/03/46,a\n")
    reading = read_columns(path, {"born": "date"}, notations={"born": notation})
    assert reading.table["born"].texts() == ["1946-03-14"]


def test_amounts_under_a_name_with_date_stay_amounts(column):
    assert first_column("spend_to_date.csv").data[:2].tolist() == [7745, 25094]
    assert column(["45300", "41200"], name="Sales to date")[0].kind == "number"
    assert column(["7745", "25094"], name="paid_on")[0].kind == "number"


def test_times_in_several_zones_are_one_instant(column):
    assert set(first_column("time_zones.csv").texts()) == {"2025-03-02 07:00:00"}
    cells = ["2025-03-02 06:00+07:00", "2025-03-02 08:00+07:00", "2025-03-01 18:00 EST"]
    assert [text[11:16] for text in column(cells)[0].texts()] == ["06:00", "08:00", "06:00"]


def test_an_hour_and_more_lies_above_its_minutes(column):
    assert first_column("minutes.csv").data[-2:].tolist() == [59.5, 62.1667]
    laps = column([f"1:{n}.78" for n in range(10, 30)] + ["1:10.79"])[0]
    assert laps.distinct == 21 and laps.data[0] == pytest.approx(70.78 / 60, abs=1e-4)
    shifts = [f"{hour}:30" for hour in range(6, 20)] + ["9:15:00"]
    assert column(shifts)[0].data[[0, -1]].tolist() == [6.5, 9.25]


def test_times_that_can_start_with_hours_or_minutes_are_asked_about(column):
    cells = [f"{n}:30" for n in range(20)] + ["1:02:15"]
    with pytest.raises(InputError, match=r"“0:30”.*--clock"):
        column(cells)
    assert column(cells, clock="minutes")[0].data[[0, -1]].tolist() == [0.5, 62.25]
    assert column(cells, clock="hours")[0].data[[0, -1]].tolist() == [0.5, 1.0375]


def test_debits_and_credits_are_amounts():
    assert first_column("dr_cr.csv").data[:2].tolist() == [-13.5, 26.5]


def test_padded_counts_are_one_click_from_numbers():
    [note] = read_file(FAULTS / "padded_counts.csv").report.notes
    assert (note.column, note.remedy) == ("visits", "number")
    chosen = ReadingOptions(types={note.column: note.remedy})
    assert read_table(FAULTS / "padded_counts.csv", chosen)["visits"].data[:3].tolist() == [1, 1, 2]


def test_floats_that_differ_in_the_last_digit_get_a_rule_each():
    settings = Settings("y", ("x",), method="cart", prune=False)
    tree = train(make_sample(read_table(FAULTS / "close_floats.csv"), settings), settings)
    assert (len(tree.leaves), tree.root.split.cuts) == (2, (0.30000000000000004,))
