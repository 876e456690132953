import numpy as np
import pytest

from treeweb.engine.errors import InputError
from treeweb.engine.i18n import use_language
from treeweb.engine.tables.numbers import parse_number


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234.50", "7"], [1234.5, 7]),
        (["1.234,50", "7"], [1234.5, 7]),
        (["1 234,5", "1\u202f000"], [1234.5, 1000]),
        (["1'234.5", "12"], [1234.5, 12]),
        (["12,34,567.5", "1,000"], [1234567.5, 1000]),
        (["12%", "7 %", "0,5%"], [0.12, 0.07, 0.005]),
        (["$1,200", "-$30", "$-4"], [1200, -30, -4]),
        (["1.200.000 ₫", "45.000đ", "500 VND"], [1_200_000, 45_000, 500]),
        (["45.000 ₫", "120.000 ₫"], [45_000, 120_000]),
        (["(300)", "($1,200.5)", "45-", "−3"], [-300, -1200.5, -45, -3]),
        (["1e3", "2.5E-7", ".5", "+4"], [1000, 2.5e-7, 0.5, 4]),
        (["１２", "3"], [12, 3]),
        (["70 kg", "82.5 kg", "64kg"], [70, 82.5, 64]),
        (["0.3", "0.30000000000000004"], [0.3, 0.30000000000000004]),
        (["472", "19,582", "2,500"], [472, 19_582, 2500]),
    ],
)
def test_spellings_of_numbers(column, cells, values):
    read, _notes = column(cells)
    assert (read.kind, read.data.tolist()) == ("number", values)


@pytest.mark.parametrize("marker", ["N/A", "?", "-", " ", "#N/A", "#NAME?", "NULL", "***", "inf"])
def test_markers_among_numbers_are_blanks(column, marker):
    read, notes = column(["12", "7", marker, "9"])
    np.testing.assert_array_equal(read.data, [12, 7, np.nan, 9])
    assert read.blanks == 1
    assert marker == " " or f"“{marker}”" in notes[0]


def test_one_word_among_many_numbers_is_shown_with_its_row(column):
    cells = [str(number) for number in range(5001)]
    cells[3210] = "twelve"
    read, notes = column(cells)
    assert (read.kind, read.blanks) == ("number", 1)
    assert "“twelve” in row 3212" in notes[0]


def test_a_measure_keeps_its_type_beside_its_own_word_for_missing(column):
    read, notes = column([*map(str, range(40)), *["not weighed"] * 15])
    assert (read.kind, read.blanks) == ("number", 15)
    assert "not weighed" in notes[0]


def test_a_word_that_is_one_more_level_is_not_lost(column):
    read, _notes = column(["0", "1", "2"] * 40 + ["3+"] * 3)
    assert read.labels == ("0", "1", "2", "3+")


@pytest.mark.parametrize(
    "cells",
    [
        ["00123", "00456"],
        ["123", "0456"],
        ["1234567890123456789", "1234567890123456788"],
        ["+84912345678", "+84987654321"],
        ["10-14", "3-5"],
        ["1.2.10", "1.3.11"],
    ],
)
def test_codes_are_kept_as_typed(column, cells):
    read, _notes = column(cells)
    assert (read.kind, read.texts()) == ("category", cells)


def test_the_formula_that_guards_leading_zeros_is_unwrapped(column):
    assert column(['="007"', '="012"'])[0].texts() == ["007", "012"]


def test_a_semicolon_file_with_a_decimal_comma(read):
    table = read("name;bmi\na;28,7\n").table
    assert (table.names, table["bmi"].data.tolist()) == (["name", "bmi"], [28.7])


def test_ambiguous_marks_name_the_cause_and_the_option(read):
    text = 'item,amount\na,"1,234"\nb,"2,500"\n'
    with pytest.raises(InputError, match=r"“1,234” in row 2 of “amount”.*--decimal"):
        read(text)
    assert read(text, decimal=".").table["amount"].data.tolist() == [1234, 2500]
    assert read(text, decimal=",").table["amount"].data.tolist() == [1.234, 2.5]


@pytest.mark.parametrize(("other", "values"), [("0.5", [1234, 2500]), ("0,5", [1.234, 2.5])])
def test_another_column_settles_the_mark(read, other, values):
    table = read(f"amount;rate\n1,234;{other}\n2,500;3\n").table
    assert table["amount"].data.tolist() == values


def test_a_point_in_a_comma_separated_file_is_decimal(read):
    assert read("a,b\nx,1.234\ny,2.500\n").table["b"].data.tolist() == [1.234, 2.5]


def test_the_chosen_mark_does_not_spoil_a_column_that_shows_the_other(read):
    table = read("a;b;c\n1,234;0.5;0,25\n2,500;1.125;1\n", decimal=",").table
    assert [c.data.tolist() for c in table.columns] == [[1.234, 2.5], [0.5, 1.125], [0.25, 1]]


def test_a_cell_in_the_other_convention_is_read_and_shown(column):
    read, notes = column(["1.5", "2.25", "3,5"])
    assert read.data.tolist() == [1.5, 2.25, 3.5]
    assert "“3,5” in row 4" in notes[0]


def test_mixed_currencies_are_reported(column):
    assert "mixes currencies" in column(["$5", "€7"])[1][0]


def test_a_chosen_marker_is_blank_even_if_it_is_a_number(column):
    read, _notes = column(["12", "-999", "7"], blank_markers=("-999",))
    np.testing.assert_array_equal(read.data, [12, np.nan, 7])


def test_types_can_be_forced_in_any_letter_case(column):
    assert column(["1.50", "2"], types={"VALUE": "category"})[0].labels == ("1.50", "2")
    assert column(["007", "12"], types={"value": "number"})[0].data.tolist() == [7, 12]
    with pytest.raises(InputError, match="no column “size”"):
        column(["1"], types={"size": "number"})


def test_typed_numbers_follow_the_language():
    assert (parse_number("1,234"), parse_number(" 2,5 ")) == (1234, 2.5)
    with use_language("vi"):
        assert (parse_number("1,234"), parse_number("2.5")) == (1.234, 2.5)
    with pytest.raises(InputError, match="“nan” is not a number"):
        parse_number("nan")


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["12 triệu", "8,5 Triệu", "950 nghìn", "1,1 tr"], [12e6, 8.5e6, 95e4, 11e5]),
        (["€1.1M", "€850K", "€15K", "900"], [11e5, 85e4, 15e3, 900]),
        (["70kg", "65 Kg", "1 200 KG", "55"], [70, 65, 1200, 55]),
        (["950.000 Vnđ", "2.000.000 Đồng"], [95e4, 2e6]),
        (["12.-", "4.50", "7-"], [12, 4.5, -7]),
        ([" $1,200.00 ", " $-   "], [1200, 0]),
        ([f"{hour}:30" for hour in range(30)], [hour + 0.5 for hour in range(30)]),
    ],
)
def test_amounts_with_units_factors_and_clocks(column, cells, values):
    assert column(cells)[0].data.tolist() == values


@pytest.mark.parametrize("cells", [["4K", "8K", "4K"], ["2 years", "6 months", "3 years"]])
def test_suffixes_that_make_no_measure(column, cells):
    assert column(cells)[0].texts() == cells


def test_round_thousands_in_a_comma_separated_file_are_not_taken_for_decimals(read):
    with pytest.raises(InputError, match=r"“45\.000” in row 2 of “Giá” is ambiguous"):
        read("Tỉnh,Giá\nHuế,45.000\nVinh,12.500\n")


def test_footnote_marks_are_no_part_of_a_number(column):
    read, _notes = column(["1,200.5[3]", "17.25*", "4†", "9"])
    assert read.texts() == ["1200.5", "17.25", "4", "9"]
    assert column(["3*", "4*", "5*", "4*"])[0].kind == "category"


def test_b_is_a_billion_only_beside_a_currency_or_other_factors(column):
    assert column(["$1.5B", "$2B", "$3B", "$4B"])[0].data[0] == 1.5e9
    assert column(["1.5B", "20M", "3M", "4K"])[0].data[0] == 1.5e9
    assert column(["1B", "2B", "3B", "14B"])[0].kind == "category"
