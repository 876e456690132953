import pytest

from treeweb.engine.errors import InputError
from treeweb.engine.i18n import use_language
from treeweb.engine.tables.dates import parse_date
from treeweb.engine.tables.values import date_text


@pytest.mark.parametrize(
    "cells",
    [
        ["2025-04-03", "2024-12-31"],
        ["2025/4/3", "2024/12/31"],
        ["03/04/2025", "31/12/2024"],
        ["4/3/2025", "12/31/2024"],
        ["4/3/25", "12/31/24"],
        ["03.04.2025", "31.12.2024"],
        ["3 Apr 2025", "31-Dec-24"],
        ["April 3rd, 2025", "Tue, Dec 31, 2024"],
        ["03APR2025", "31DEC2024"],
        ["ngày 3 tháng 4 năm 2025", "31 thg 12, 2024"],
        ["2025年4月3日", "2024年12月31日"],
        ["2025-04-03T00:00:00+07:00", "2024-12-31T00:00:00+07:00"],
        ["4/3/2025 12:00:00 AM", "12/31/2024 0:00"],
        ["4/3/2025 12 AM", "12/31/2024 12am"],
        ["Thu Apr 3 00:00:00 UTC 2025", "Tue Dec 31 00:00:00 2024"],
        ["03APR2025:00:00:00", "31-DEC-24 12.00.00.000000 AM"],
        ["45750", "31/12/2024"],
    ],
)
def test_spellings_of_dates(column, cells):
    read, notes = column(cells)
    assert (read.kind, read.texts(), notes) == ("date", ["2025-04-03", "2024-12-31"], [])


def test_times_of_day_are_kept(column):
    read, _notes = column(["13/4/2025 2:30 PM", "2025-04-13 14:30:00.5"])
    assert read.texts() == ["2025-04-13 14:30:00", "2025-04-13 14:30:00.500000"]


@pytest.mark.parametrize("cells", [["45750", "45657"], ["20250403", "20241231"]])
def test_numbers_are_dates_under_a_name_that_says_so(column, cells):
    read, notes = column(cells, name="Order date")
    assert read.texts() == ["2025-04-03", "2024-12-31"]
    assert "read as dates" in notes[0]
    assert column(cells, name="Income")[0].kind == "number"


def test_an_ambiguous_date_names_the_cause_and_the_option(column):
    cells = ["01/01/2025", "03/04/2025"]
    with pytest.raises(InputError, match=r"“03/04/2025” in row 3 of “value”.*--date-order"):
        column(cells)
    assert column(cells, date_order="dmy")[0].texts()[1] == "2025-04-03"
    assert column(cells, date_order="mdy")[0].texts()[1] == "2025-03-04"


@pytest.mark.parametrize(
    ("other", "day"),
    [("25/04/2025", "2025-04-03"), ("04/25/2025", "2025-03-04"), ("2,5", "2025-04-03")],
)
def test_another_column_settles_the_order(read, other, day):
    assert read(f"start;other\n03/04/2025;{other}\n").table["start"].texts() == [day]


def test_firsts_of_the_month_over_years_are_no_days_of_january(column):
    cells = [f"{month:02}/01/{year}" for year in (2023, 2024) for month in range(1, 13)]
    assert column(cells)[0].texts()[1] == "2023-02-01"


def test_an_impossible_date_is_shown_with_its_row(column):
    read, notes = column(["2025-01-05", "2025-02-30", "2025-03-01", "2025-03-02"])
    assert (read.kind, read.blanks) == ("date", 1)
    assert "“2025-02-30” in row 3" in notes[0]


@pytest.mark.parametrize("cells", [["Jan", "May"], ["2010-11", "2011-12"], ["08:30", "17:00"]])
def test_months_seasons_and_times_alone_are_categories(column, cells):
    assert column(cells)[0].kind == "category"


def test_typed_dates():
    assert date_text(parse_date("31/12/2025")) == "2025-12-31"
    with pytest.raises(InputError, match="day or the month"):
        parse_date("03/04/2025")
    with use_language("vi"):
        assert date_text(parse_date("03/04/2025")) == "2025-04-03"
    with pytest.raises(InputError, match="not a date"):
        parse_date("")


@pytest.mark.parametrize(
    "cell",
    ["14:30 15/03/2024", "15/03/2024 14h30", "15-Thg3-24 2:30 CH", "2024/03/15 2:30:00 PM EST"],
)
def test_other_spellings_of_a_moment(column, cell):
    assert column([cell])[0].texts() == ["2024-03-15 14:30:00"]


@pytest.mark.parametrize("nothing", ["0000-00-00", "00/01/1900", "0000-00-00 00:00:00"])
def test_the_zero_date_is_blank(column, nothing):
    assert column(["15/03/2024", *[nothing] * 4])[0].texts() == ["2024-03-15", *[""] * 4]


def test_dates_that_a_spreadsheet_may_have_swapped_are_pointed_out(column):
    as_text = ["15/03/2024", "28/04/2024"]
    assert "swapped" in column(["2024-03-04", "2024-11-04", "2024-01-05", *as_text])[1][0]
    assert column(["2024-03-04", "2024-11-24", "2024-01-05", *as_text])[1] == []


def test_day_numbers_of_births_before_1927(column):
    read, _notes = column(["6287", "17175"], name="Date of birth")
    assert read.texts() == ["1917-03-18", "1947-01-08"]
