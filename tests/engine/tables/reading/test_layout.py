import pytest

from treeweb.engine.errors import InputError

HEADER = "Region,Product,Units,Price"
ROWS = [
    "North,Tea,3,1.5",
    "North,Rice,4,2.5",
    "South,Tea,5,1.5",
    "South,Rice,6,2",
    "North,Tea,7,3",
    "South,Rice,8,4",
]


def cells(reading):
    return [",".join(row) for row in zip(*(c.texts() for c in reading.table.columns), strict=True)]


def warnings(reading):
    return " ".join(map(str, reading.report.warnings))


@pytest.mark.parametrize(
    "above",
    [
        ["Sales report"],
        ["Sales report,,,", ",,,"],
        ["Sales, by region", ""],
        ["Sales, by region, product, month, and channel"],
        ["Report:,Sales", "Printed:,2025-01-31", ""],
        ["# exported, 2025, by the till"],
        ["Shop,Hue", "Year,2025", "Rows,6", ""],
        [f"line {number} of a long preamble" for number in range(250)],
        ["```csv"],
    ],
)
def test_what_stands_above_the_header_is_skipped_and_shown(read, above):
    reading = read("\n".join([*above, HEADER, *ROWS]))
    assert (",".join(reading.table.names), cells(reading)) == (HEADER, ROWS)
    assert reading.report.header_row == len(above) + 1
    assert "Skipped above the table" in warnings(reading)


@pytest.mark.parametrize(
    "below",
    [
        ["Total,,33,14.5"],
        ["Tổng cộng,,33,"],
        [",Grand total,33,14.5"],
        [",,33,14.5"],
        ["Total,,33,", "Average,,5.5,2.4"],
        ["Source: the till"],
        ["Source: the till, as read on Monday, Tuesday, Friday, and Sunday"],
        ["", "Prices include tax."],
        ["* provisional,,,"],
        ["(6 rows affected)"],
        ["", "Checked by,Lan,today"],
        ["Total,,33,", "", "Prepared by,,,Approved by"],
        ["", "Shop,Manager,Opened,Floor", "A,B,2020,1", "C,D,2021,2"],
    ],
)
def test_what_stands_below_the_table_is_skipped_and_shown(read, below):
    reading = read("\n".join([HEADER, *ROWS, *below]))
    assert cells(reading) == ROWS
    assert "Skipped" in warnings(reading)


@pytest.mark.parametrize("last", ["Total,Tea,9,2", "North,,,", "East,Salt,,", ",,9,", ",Rice,,"])
def test_a_last_row_of_data_is_kept(read, last):
    assert cells(read("\n".join([HEADER, *ROWS, last]))) == [*ROWS, last]


def test_total_as_a_category_or_a_title_is_data(read):
    rows = ["Men,1", "Women,2", "Total,3"] * 3 + ["Tổng giám đốc,9"]
    assert cells(read("\n".join(["who,count", *rows]))) == rows


def test_a_category_called_total_is_data_in_the_last_row_too(read):
    rows = ["Insure,none,0", "Insure,total,5", "Wait,part,9", "Risk,none,0", "Risk,total,80"]
    assert cells(read("\n".join(["option,damage,loss", *rows]))) == rows


def test_subtotals_and_repeated_headers_among_the_rows(read):
    lines = [HEADER, *ROWS[:2], "North total,,7,4", HEADER, *ROWS[2:], "Subtotal,,26,"]
    reading = read("\n".join(lines))
    assert cells(reading) == ROWS
    assert reading.row_numbers.tolist() == [2, 3, 6, 7, 8, 9]


def test_a_long_gap_does_not_end_the_table(read):
    rows = [f"{number},x" for number in range(200)]
    assert len(read("\n".join(["a,b", *rows, *[""] * 300, *[","] * 300, *rows])).table) == 400


@pytest.mark.parametrize("units", [",,pcs,$", ",,(kg),(USD)", "(1),(2),(3),(4)", "---,---,---,---"])
def test_a_row_that_describes_the_columns(read, units):
    reading = read("\n".join([HEADER, units, *ROWS]))
    assert (",".join(reading.table.names), cells(reading)) == (HEADER, ROWS)


@pytest.mark.parametrize(
    "header",
    [
        ["Region,Product,2024,", ",,Units,Price"],
        [",,2024,", "Region,Product,Units,Price"],
        ["Region,Product,2024,2024", "Region,Product,Units,Price"],
    ],
)
def test_two_header_rows(read, header):
    reading = read("\n".join([*header, *ROWS]))
    assert [name.removeprefix("2024 ") for name in reading.table.names] == HEADER.split(",")
    assert (cells(reading), reading.report.header_row) == (ROWS, 2)


def test_groups_tell_repeated_names_apart(read):
    table = read(",Plan,,Actual,\nShop,Units,Price,Units,Price\nA,1,2,3,4\nB,5,6,7,9\n").table
    assert table.names == ["Shop", "Plan Units", "Plan Price", "Actual Units", "Actual Price"]


def test_names_are_kept_as_typed_and_made_unique(read):
    table = read("abc #1,id,id,,ID,id (2)\n1,2,3,4,5,7\n").table
    assert table.names == ["abc #1", "id", "id (3)", "Column D", "ID (4)", "id (2)"]


@pytest.mark.parametrize("header", ["Country,2019,2020,2021", "0,1,2,3"])
def test_numbers_can_be_names(read, header):
    assert read(f"{header}\nA,5,6,9\nB,7,8,2\nC,1,1,4\n").table.names == header.split(",")


def test_a_table_without_a_header_loses_no_row(read):
    reading = read("\n".join(ROWS * 2))
    assert (reading.table.names[0], cells(reading)) == ("Column A", ROWS * 2)
    assert "looks like data" in warnings(reading)


def test_the_user_can_say_where_the_table_is(read):
    text = "\n".join(["a,b,c,d", HEADER, *ROWS, "Total,,33,"])
    assert cells(read(text, header_row=2, last_row=4)) == ROWS[:2]
    assert cells(read(text, header_row=2, last_row=9))[-1] == "Total,,33,"
    assert len(read("a,b\n1,2\n", header_row=0).table) == 2
    with pytest.raises(InputError, match="Row 40 is empty"):
        read(text, header_row=40)


@pytest.mark.parametrize("rows_before", [1, 2000])
def test_a_row_with_too_many_cells_is_named(read, rows_before):
    text = "\n".join([HEADER, *ROWS[:1] * rows_before, "Hue, Vietnam,Tea,3,1.5", *ROWS])
    with pytest.raises(InputError, match=f"Row {rows_before + 2} has more cells than the 4"):
        read(text)
    reading = read(text, skip_long_rows=True)
    assert cells(reading) == ROWS[:1] * rows_before + ROWS
    assert f"row {rows_before + 2}" in warnings(reading)


def test_short_rows_are_padded_and_shown(read):
    reading = read("\n".join([HEADER, "North,Tea,3", *ROWS]))
    assert cells(reading) == ["North,Tea,3,", *ROWS]
    assert "Fewer cells than in the header: row 2" in warnings(reading)


def test_empty_columns_and_remarks_beside_the_table_go(read):
    rows = [f",{row},," for row in ROWS]
    reading = read("\n".join([f",{HEADER},,", rows[0] + "check this", *rows[1:]]))
    assert cells(reading) == ROWS
    assert "column G" in warnings(reading)


FORM = "STT;Họ và tên;Tỉnh;Thu nhập;Ngày mua;Mua"
BUYERS = [
    f"{n};{name};{['Huế', 'Vinh'][n % 2]};{n}.500.000;2{n}/03/2024;{['Có', 'Không'][n > 3]}"
    for n, name in enumerate(["Lê An", "Võ Bình", "Hồ Chi", "Đỗ Dung", "Vũ Em", "Lý Gia"], 1)
]
SIGNED = [";;;Huế, ngày 15 tháng 7 năm 2024;;", ";Người lập;;Kế toán trưởng;;Giám đốc"]
AROUND_BUYERS = {
    "lettered columns": [FORM, "A;B;C;1;2;3", *BUYERS],
    "bracketed numbers, as Excel stores them": [FORM, "-1;-2;-3;-4;-5;-6", *BUYERS],
    "numbers with formulas": [FORM, "(1);(2);(3);(4)=(2)x(3);(5);(6)", *BUYERS],
    "units and numbers": [FORM, ";;;(đồng);(ngày);", "1;2;3;4;5;6", *BUYERS],
    "signatures": [FORM, *BUYERS, ";Tổng cộng;;24.000.000;;", "", *SIGNED],
    "a date alone": [FORM, *BUYERS, ";;;;Ngày 15 tháng 7 năm 2024;"],
    "sections": [FORM, "I;Văn phòng;;;;", *BUYERS[:3], "II;Sản xuất;;;;", *BUYERS[3:]],
    "a comment": [FORM, *BUYERS[:3], "# second batch", *BUYERS[3:]],
    "unused numbered rows": [FORM, *BUYERS, *(f"{row};;;0;;" for row in range(7, 12))],
    "idle formulas": [FORM, *BUYERS, *[";;#N/A;-;;FALSE"] * 9],
    "statistics": [FORM, *BUYERS, ";;Độ lệch chuẩn;1.870.829;;"],
    "pages": ["Sổ;;;;;Trang 1", FORM, *BUYERS[:4], "", "Sổ;;;;;Trang 2", FORM, *BUYERS[4:]],
    "a small table beside it": [
        f"{FORM};;Vùng;Mã",
        *(
            row + side
            for row, side in zip(BUYERS, [";;Bắc;1", ";;Nam;2", *[";;;"] * 4], strict=True)
        ),
    ],
    "whole lines in one cell": [f'"{line}"' for line in [FORM, *BUYERS]],
    "groups in a column of their own": [
        f";{FORM}",
        "Retail;;;;;;",
        *(f";{row}" for row in BUYERS),
        "Total for Retail;;;;24.000.000;;",
        "",
        "Monday, Jan 06, 2025 10:00 AM - Accrual basis;;;;;;",
    ],
}


@pytest.mark.parametrize("form", AROUND_BUYERS)
def test_a_form_or_report_gives_its_plain_table_and_says_so(read, form):
    plain, reading = read("\n".join([FORM, *BUYERS])), read("\n".join(AROUND_BUYERS[form]))
    assert (reading.table.names, cells(reading)) == (plain.table.names, cells(plain))
    assert warnings(reading)


@pytest.mark.parametrize(
    "row", ["7;Tổng công ty Sông Đà;;9.000.000;;", "7;Ngô Hải;;;;", ";Ngô Hải;;;;Có", "7;;;;;"]
)
@pytest.mark.parametrize("place", [3, 6])
def test_a_row_of_data_with_many_blanks_is_kept(read, row, place):
    assert len(read("\n".join([FORM, *BUYERS[:place], row, *BUYERS[place:]])).table) == 7


def test_a_total_above_the_rows_is_skipped_only_if_it_adds_up(read):
    rows = "Shell,10\nBP,25\nEni,7\nRepsol,8"
    assert len(read(f"firm,sales\nTotal,50\n{rows}").table) == 4
    assert len(read(f"firm,sales\nTotal,31\n{rows}").table) == 5


def test_statistics_below_a_list_of_names_go_and_max_stays(read):
    rows = "name,age\n" + "".join(f"{name},{20 + ord(name[0]) % 9}\n" for name in "ABCDEFGHIJ")
    assert len(read(rows + "Average,24.1\nStd dev,2.5").table) == 10
    assert len(read(rows + "Max,31").table) == 11


def test_lettered_sections_with_their_sums_are_headings(read):
    lines = ["STT,Tên,Lương"]
    for letter, unit in (("I", "Kế toán"), ("II", "Kho")):
        lines += [f"{letter},{unit},60", *(f"{n},{unit[:2]}{n},{10 * n}" for n in (1, 2, 3))]
    reading = read("\n".join(lines))
    assert reading.table["Lương"].texts() == ["10", "20", "30"] * 2
    assert "heading within the table: “I Kế toán 60” (row 2, 6)" in warnings(reading)


def test_a_comment_among_three_columns_goes_and_a_row_with_blanks_stays(read):
    rows = [f"k{n},{n},{'xy'[n % 2]}" for n in range(12)]
    reading = read("\n".join(["key,n,c", *rows[:4], "# checked", "other,,", *rows[4:]]))
    assert reading.table["key"].texts()[3:6] == ["k3", "other", "k4"]


def test_evenly_spaced_numbers_beside_a_name_are_a_header(read):
    rows = "".join(f"{'xy'[n % 2]},0.{n}1,0.{n}5,0.{n}7\n" for n in range(9))
    assert read("class,400,410,420\n" + rows).table.names == ["class", "400", "410", "420"]
    assert len(read("x,400,410,420\n" + rows).table) == 10


def test_two_equal_rows_of_data_are_no_repeated_header(read):
    rows = [",high,", "f,high,bus", "f,low,bike", "f,low,bike", "m,,bus", "m,mid,bike"]
    rows += ["m,mid,taxi", "m,mid,bike"]
    assert cells(read("\n".join(["sex,price,way", *rows]))) == rows


def test_a_header_that_lacks_a_name_is_refused(read):
    with pytest.raises(InputError, match="Every row has more cells than the 3 of the header"):
        read("\n".join(["Product,Units,Price", *ROWS]))


def test_a_name_alone_ends_a_short_list(read):
    rows = "Lan,3,x,1.5\nMinh Anh,4,y,2.5\nBao,5,z,3.5\nThu Trang,,,\n"
    assert read("name,a,b,c\n" + rows).table["name"].texts()[-1] == "Thu Trang"


def test_dates_above_dates_are_no_header(read):
    rows = [f"2024-01-{day},2024-02-{day},2024-03-{day}\n" for day in range(10, 20)]
    assert len(read("".join(rows)).table) == 10


def test_a_nearly_empty_first_row_does_not_make_the_header_a_title(read, xlsx):
    rows = [["p", "q", "r"], ["s"], ["t", "u", "v", "w"], ["x", "y", "z", "zz"]]
    assert read(xlsx(rows)).table.names[:3] == ["p", "q", "r"]


def test_a_last_row_with_a_blank_and_one_chance_sum_is_no_total(read):
    rows = "23,0,0,6857\n27,1,1,0\n30,0,0,1959\n41,0,0,2057\n17,1,1,\n"
    assert len(read("age,a,b,pay\n" + rows).table) == 5
