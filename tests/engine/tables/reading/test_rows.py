"""No row of data is lost to a guess, and the user has the last word on each row."""

from datetime import date, time
from pathlib import Path

import pytest

from treeweb.cli import main
from treeweb.engine.errors import InputError
from treeweb.engine.tables.files.cell_types import CellType
from treeweb.engine.tables.reading import read_columns, read_file, read_table
from treeweb.engine.tables.report import Unanswered

FAULTS = Path(__file__).parents[3] / "faults"
NAMES = ["Lan", "Minh Anh", "Bao", "Thu Trang", "Hoa", "Duc", "Linh", "Khoa"]
PEOPLE = [f"{name},{21 + 3 * n},{'FM'[n % 2]},{57 - n}" for n, name in enumerate(NAMES)]
HEADER = "name,age,sex,score"


def test_ditto_marks_are_text():
    table = read_table(FAULTS / "ditto_quotes.csv")
    assert table["town"].texts() == ["Hue", '"', "Vinh", '"', "Hue"]


@pytest.mark.parametrize(
    "rows",
    [
        ['radio,",q', "lamp,Vinh,p", 'fan,",q'],
        ['radio,Hue,"', 'fan,Hue,"'],
        ['radio,","'],
        ['"Best,Hue,q', "lamp,Vinh,p", 'screen 15",Hue,q'],
    ],
)
def test_stray_quotation_marks_that_would_join_rows_are_refused(read, rows):
    lines = ["item,town,y", '"tv, large",Hue,p', *["bed,Hue,p"] * 400, *rows, "cot,Hue,p"]
    with pytest.raises(InputError, match="quotation mark in row 403"):
        read("\n".join(lines))


@pytest.mark.parametrize("cell", ["12 High St, Soho\nLondon, UK", "a,b\nc,d", "\nx\n", ","])
def test_a_quoted_cell_can_look_a_little_like_rows(read, cell):
    assert len(read(f'id,address,y\n1,"{cell}",p\n2,Hue,q\n3,Vinh,p\n').table) == 3


def test_two_stray_quotation_marks_do_not_join_two_short_rows(read):
    rows = '1,"Best,30\n2,screen 15",45\n3,lamp,12\n'
    with pytest.raises(InputError, match="quotation mark in row 2"):
        read(f"id,item,price\n{rows}")
    # Where other cells have line breaks too, this one is no surprise.
    assert len(read(f'id,item,price\n{rows}4,"two\nlines",7\n').table) == 3


@pytest.mark.parametrize("first", ["absent,absent,absent", "low,refused,high", "-,-,-"])
def test_words_or_dashes_above_nothing_but_numbers_are_asked_about(read, first):
    rows = [f"{30 + 7 * n},{n * n % 11},{n % 2}" for n in range(40)]
    content = "\n".join(["weight,visits,ill", first, *rows])
    with pytest.raises(Unanswered, match=r"Row 2 .*--keep-rows"):
        read(content)
    assert [len(read(content, **{o: (2,)}).table) for o in ("keep_rows", "skip_rows")] == [41, 40]
    assert len(read(content.replace(first, "(kg),(count),-")).table) == 40


def test_a_first_row_that_may_be_data_is_asked_about():
    with pytest.raises(Unanswered, match=r"Row 1 .*--header-row"):
        read_table(FAULTS / "no_header.tsv")
    assert len(read_table(FAULTS / "no_header.tsv", header_row=0)) == 4
    assert len(read_table(FAULTS / "no_header.tsv", header_row=1)) == 3


@pytest.mark.parametrize("first", ["Ann,34", "Ann,Ann@example.com", "Ann,2025-01-31"])
def test_a_name_and_a_value_are_not_taken_for_a_header(read, first):
    with pytest.raises(Unanswered, match="--header-row"):
        read("\n".join(first.replace("Ann", name.split()[0]) for name in NAMES))


@pytest.mark.parametrize("header", ["name,2024", "name,age"])
def test_an_ordinary_header_is_not_asked_about(read, header):
    rows = (f"{name},{30 + 7 * len(name)}" for name in NAMES)
    assert read("\n".join([header, *rows])).table.names == header.split(",")


@pytest.mark.parametrize(
    "row",
    [
        "Zed,,,",
        "Zed",
        "Zed,forty,,",
        "Zed,absent,,absent",
        "Zed,unwell,X,50",
        "Max,90,,",
    ],
)
@pytest.mark.parametrize("place", [0, 4, 8])
def test_a_row_with_only_a_name_or_with_words_for_numbers_is_data(read, row, place):
    table = read("\n".join([HEADER, *PEOPLE[:place], row, *PEOPLE[place:]])).table
    assert (table.names, len(table)) == (HEADER.split(","), 9)


def test_such_a_row_after_a_gap_does_not_start_another_table(read):
    assert len(read("\n".join([HEADER, *PEOPLE, "", "Zed,forty,,", *PEOPLE])).table) == 17


def test_a_name_alone_above_a_note_is_data(read):
    table = read("\n".join([HEADER, *PEOPLE, "Zed,,,", "Source: the school"])).table
    assert table["name"].texts() == [*NAMES, "Zed"]


def test_words_alone_among_names_are_asked_about_if_they_stand_apart(read):
    with pytest.raises(Unanswered, match=r"Row 11 .*Confidential"):
        read("\n".join([HEADER, *PEOPLE, "", "Confidential"]))
    assert len(read("\n".join([HEADER, *PEOPLE, "", "All scores are out of 60."])).table) == 8


def test_any_row_can_be_kept_or_skipped(read):
    lines = ["Class 7", HEADER, *PEOPLE[:4], "Subtotal,102,,222", *PEOPLE[4:], "Total,252,,428"]
    content = "\n".join([*lines, "Source: the school"])

    def rows(**options):
        return read(content, **options).row_numbers.tolist()

    assert rows() == [3, 4, 5, 6, 8, 9, 10, 11]
    assert rows(keep_rows=(1, 7, 13)) == [1, 3, 4, 5, 6, 7, 8, 9, 10, 11, 13]
    assert rows(skip_rows=((4, 9), 99), keep_rows=(5,)) == [3, 5, 10, 11]
    with pytest.raises(InputError, match="Every row of data is among the rows to skip"):
        rows(skip_rows=((3, 11),))


def test_a_skipped_row_may_be_too_long_or_stand_in_the_header_s_place(read):
    content = "\n".join(["a,b,c,d", HEADER, *PEOPLE, "x,1,F,2,3", PEOPLE[0]])
    table = read(content, skip_rows=(1, 11)).table
    assert (table.names, len(table)) == (HEADER.split(","), 9)


def test_the_command_takes_rows_and_ranges(save, capsys):
    path = str(save("\n".join([HEADER, *PEOPLE, "Total,252,,428"])))
    main(["inspect", path, "--skip-rows", "2,4-6", "--skip-rows", "8", "--keep-rows", "10"])
    assert ["Rows", "4"] in map(str.split, capsys.readouterr().out.splitlines())
    assert main(["inspect", path, "--skip-rows", "two"]) != 0
    assert "such as 5, 9-12" in capsys.readouterr().err


def test_new_rows_come_back_in_place(save):
    lines = [HEADER, ",,,", *PEOPLE[:4], "", "Subtotal,102,,222", *PEOPLE[4:], "", "Source: x"]
    reading = read_columns(save("\n".join(lines)), {"age": "number"}, every_row=True)
    assert reading.cells["name"].to_pylist() == ["", *NAMES[:4], "", "Subtotal", *NAMES[4:]]
    assert reading.positions.tolist() == [0, 1, 2, 3, 4, 5, 7, 8, 9, 10]
    assert reading.table["age"].texts()[:7] == ["", "21", "24", "27", "30", "", "33"]


def test_empty_lines_of_a_single_column_are_rows_to_score(save):
    reading = read_columns(save("age\n\n5\n\n\n7\n\n"), {"age": "number"}, every_row=True)
    assert reading.table["age"].texts() == ["", "5", "", "", "7"]


def test_numbered_rows_with_nothing_else_are_rows_to_score(save):
    lines = ["id,age,sex,score", *(f"{n},3{n},F,5" for n in range(1, 7)), "7,,,", "8,,,", "9,,,"]
    assert len(read_columns(save("\n".join(lines)), {"age": "number"}, every_row=True).table) == 9


def test_a_workbook_tells_what_each_cell_is_stored_as(save, xlsx):
    cells = [True, "TRUE", 12, "12", date(2025, 1, 2), "2025-01-02", time(8, 30)]
    path = save(xlsx([["key", "value"], *zip(NAMES, cells, strict=False)]))
    stored = read_columns(path, {}, every_row=True).cell_types[1]
    names = [CellType(each).name for each in stored]
    assert names == ["TRUTH", "TEXT", "NUMBER", "TEXT", "DATE", "TEXT", "TIME"]


def test_levels_in_words_below_the_header_are_no_row_of_units(read):
    rows = ["low,5more,more"] * 2 + [f"{('high', 'mid')[n % 2]},{n % 4},{n % 3}" for n in range(40)]
    assert len(read("\n".join(["price,doors,seats", *rows])).table) == 42


@pytest.mark.parametrize("name", ["3 Rows Brewing", "Page 1 of Cups"])
@pytest.mark.parametrize("place", [0, 4, 8])
def test_a_name_that_begins_like_a_note_is_kept(save, name, place):
    path = save("\n".join([HEADER, *PEOPLE[:place], name, *PEOPLE[place:]]))
    assert len(read_file(path, can_ask=True).table) == 9


@pytest.mark.parametrize("rest", [",,,,", ",,0,,0"])
def test_last_rows_with_a_number_of_their_own_are_data(read, rest):
    rows = [f"{1040 + 7 * n},{person}" for n, person in enumerate(PEOPLE)]
    rows += [f"{number}{rest}" for number in (2210, 1875, 3302)]
    assert len(read("\n".join([f"id,{HEADER}", *rows])).table) == 11


def test_words_alone_among_numbers_are_asked_about_unless_they_head_every_section(read):
    rows = [f"{1040 + 7 * n},{person}" for n, person in enumerate(PEOPLE)]
    with pytest.raises(Unanswered, match=r"Row 5, 9 .*A17"):
        read("\n".join([f"id,{HEADER}", *rows[:3], "A17", *rows[3:6], "B4", *rows[6:]]))
    sections = ["North", *rows[:3], "South", *rows[3:6], "West", *rows[6:]]
    assert len(read("\n".join([f"id,{HEADER}", *sections])).table) == 8


@pytest.mark.parametrize(
    "content",
    [
        "Lan,absent,3,yes\nMinh,4,5,no\nNam,6,7,yes\nTu,8,1,no",
        "1,2,3\n4,1,5\n2,2,7\n3,8,1",
        "2019,2020,a\n2011,2015,b\n2001,2009,a\n2005,2011,b\n2005,2012,a",
    ],
)
def test_a_first_row_that_only_resembles_names_is_asked_about(read, content):
    with pytest.raises(Unanswered, match="--header-row"):
        read(content)


def test_a_few_words_in_place_of_the_last_number_are_asked_about(read):
    rows = [f"{30 + 7 * n},{n * n % 11},{n % 2}" for n in range(12)]
    with pytest.raises(Unanswered, match=r"Row 14 .*not measured"):
        read("\n".join(["weight,visits,ill", *rows, "not measured,,"]))
