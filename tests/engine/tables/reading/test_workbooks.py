import io
import re
import zipfile
from datetime import date, datetime
from decimal import Decimal

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from treeweb.engine.errors import Cancelled, InputError
from treeweb.engine.tables.parquet import load_table, store_table
from treeweb.engine.tables.reading import read_file
from treeweb.engine.tables.table import Column, Table

TABLE = [["name", "size", "day"], *([f"n{n}", n + 0.5, date(2025, 1, n + 1)] for n in range(10))]


def texts(reading):
    return {column.name: column.texts() for column in reading.table.columns}


def rezipped(content, change):
    with (
        zipfile.ZipFile(io.BytesIO(content)) as old,
        zipfile.ZipFile(file := io.BytesIO(), "w") as new,
    ):
        for name in old.namelist():
            new.writestr(name, change(old.read(name)))
    return file.getvalue()


def test_cells_keep_their_true_values(read, xlsx):
    rows = [
        ["tiny", "when", "flag", "code", "mixed"],
        [1.25e-12, datetime(2025, 4, 3, 14, 30), True, "007", 1.234],
        [16777217, date(2025, 4, 4), False, 12, "2,5"],
        ["#NAME?", None, True, "012", "#N/A"],
    ]
    assert texts(read(xlsx(rows))) == {
        "tiny": ["0.00000000000125", "16777217", ""],
        "when": ["2025-04-03 14:30:00", "2025-04-04", ""],
        "flag": ["TRUE", "FALSE", "TRUE"],
        "code": ["007", "12", "012"],
        "mixed": ["1.234", "2.5", ""],
    }


def test_dates_from_1904(read, xlsx):
    def from_1904(sheet):
        sheet.parent.epoch = openpyxl.utils.datetime.CALENDAR_MAC_1904

    assert texts(read(xlsx(TABLE, from_1904))) == texts(read(xlsx(TABLE)))


def test_a_table_from_b2_with_a_total(read, xlsx):
    reading = read(xlsx([[], *([None, *row] for row in TABLE), [None, "Total", 50]]))
    assert texts(reading) == texts(read(xlsx(TABLE)))
    assert (reading.report.header_row, reading.report.last_row) == (2, 12)
    assert "(row 13)" in str(reading.report.warnings[0])


@pytest.mark.parametrize(
    "first",
    [
        {"empty": []},
        {"Regions": TABLE},
        {"Sheet1": [["Quarterly report"], ["Prepared for the board"]]},
        {"Notes": [["column", "meaning", "unit"]] * 12},
        {"Sheet1": [["Row Labels", "Sum of size"], ["a", 1], ["Grand Total", 1]]},
    ],
)
def test_the_sheet_with_the_table_is_chosen(read, xlsx, first):
    report = read(xlsx(first | {"Data": TABLE, "Later": TABLE * 2})).report
    assert (report.sheet, len(report.sheets)) == ("Data", 3)
    assert "Later" in str(report.warnings[0])


def test_a_sheet_by_name_or_number(read, xlsx):
    book = xlsx({"One": TABLE, "Two": TABLE[:4], "Void": []})
    assert len(read(book, sheet="two").table) == len(read(book, sheet="2").table) == 3
    with pytest.raises(InputError, match="The sheets are: One, Two, Void"):
        read(book, sheet="Four")
    with pytest.raises(InputError, match="“Void” is empty"):
        read(book, sheet="Void")


def test_merged_headers_and_merged_values(read, xlsx):
    rows = [["Region", "Sales", None], [None, "Q1", "Q2"], ["North", 1, 2], [None, 3, 4]]

    def merge(sheet):
        for cells in ("A1:A2", "B1:C1", "A3:A4"):
            sheet.merge_cells(cells)

    assert texts(read(xlsx(rows, merge))) == {
        "Region": ["North", "North"],
        "Sales Q1": ["1", "3"],
        "Sales Q2": ["2", "4"],
    }


def test_a_wrong_declared_size_is_ignored(read, xlsx):
    book = rezipped(xlsx(TABLE), lambda part: re.sub(rb'ref="A1:C11"', b'ref="A1"', part))
    assert b'<dimension ref="A1"' in book
    assert len(read(book).table) == 10


def test_zip_headers_may_disagree_on_the_time(read, xlsx):
    book = bytearray(xlsx(TABLE))
    for entry in zipfile.ZipFile(io.BytesIO(book)).infolist():
        book[entry.header_offset + 10] ^= 1
    assert len(read(bytes(book)).table) == 10


def test_ods(read):
    def row(*cells):
        return f"<table:table-row>{''.join(cells)}</table:table-row>"

    def cell(kind, value):
        attribute = {"float": "value", "date": "date-value", "string": "string-value"}[kind]
        return f'<table:table-cell office:value-type="{kind}" office:{attribute}="{value}"/>'

    rows = row(cell("string", "size"), cell("string", "day"))
    rows += row(cell("float", 2.5), cell("date", "2025-04-03"))
    with zipfile.ZipFile(file := io.BytesIO(), "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr("content.xml", f'<table:table table:name="data">{rows}</table:table>')
    assert texts(read(file.getvalue())) == {"size": ["2.5"], "day": ["2025-04-03"]}


def test_refusals_name_the_cause(read, xlsx):
    encrypted = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + "EncryptedPackage".encode("utf-16-le")
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as file:
        file.writestr("[Content_Types].xml", "<Types/>")
    causes = {
        "password": encrypted,
        "a document": archive.getvalue(),
        "damaged": xlsx(TABLE)[:-200],
        "Every sheet": xlsx([]),
    }
    for cause, content in causes.items():
        with pytest.raises(InputError, match=cause):
            read(content)


def test_reading_can_be_cancelled(save, xlsx):
    def cancel(share):
        raise Cancelled

    with pytest.raises(Cancelled):
        read_file(save(xlsx(TABLE)), progress=cancel)


def test_parquet_from_other_programs(read):
    columns = {
        "small": pa.array([5.1, None], pa.float32()),
        "account": [1234567890123456789, 7],
        "price": [Decimal("1.250"), Decimal("2.500")],
        "when": pa.array([datetime(2025, 4, 3, 20), None], pa.timestamp("ns", "Asia/Bangkok")),
        "day": [date(2025, 4, 3), None],
        "flag": [True, None],
        "text": ["NA", None],
        "tags": [["a"], []],
    }
    pq.write_table(pa.table(columns), file := io.BytesIO())
    reading = read(file.getvalue())
    assert texts(reading) == {
        "small": ["5.1", ""],
        "account": ["1234567890123456789", "7"],
        "price": ["1.25", "2.5"],
        "when": ["2025-04-04 03:00:00", ""],
        "day": ["2025-04-03", ""],
        "flag": ["TRUE", ""],
        "text": ["NA", ""],
    }
    assert "“tags”" in str(reading.report.warnings[0])


def test_a_stored_table_comes_back_exactly():
    rows = 70_000
    random = np.random.default_rng(1)
    table = Table(
        (
            Column("a.b", "number", np.where(random.random(rows) < 0.1, np.nan, 0.1 + 0.2)),
            Column("day", "date", random.random(rows) * 1e9),
            Column.from_codes("id", random.permutation(rows), [f"Số {n}\0" for n in range(rows)]),
            Column.from_codes(
                "size", random.integers(-1, 2, rows), ["low", "high", "unused"], True
            ),
            Column.from_codes("empty", np.full(rows, -1), []),
        )
    )
    store_table(table, file := io.BytesIO())
    for before, after in zip(table.columns, load_table(file).columns, strict=True):
        assert (after.name, after.kind, after.ordered) == (before.name, before.kind, before.ordered)
        assert after.labels == before.labels
        np.testing.assert_array_equal(after.data, before.data, strict=True)


def test_a_legend_before_the_data_is_passed_over(read, xlsx):
    legend = [["code", "label", "unit"], *([f"v{n}", f"Variable {n}", "kg"] for n in range(12))]
    survey = [["a", "b", "c", "d"], *([n, n % 3, n % 5, "x"] for n in range(80))]
    assert read(xlsx({"Codes": legend, "Survey": survey})).report.sheet == "Survey"


def test_formulas_that_were_never_calculated_are_pointed_out(read, xlsx):
    reading = read(xlsx([["a", "twice"], [1, "=2*A2"], [2, "=2*A3"]]))
    assert "formulas whose results were never saved" in str(reading.report.warnings[0])


def test_merged_cells_and_long_durations_in_ods(read):
    def cell(text, more=""):
        start = f'<table:table-cell office:value-type="string" {more}>'
        return f"{start}<text:p>{text}</text:p></table:table-cell>"

    def hours(count):
        return f'<table:table-cell office:value-type="time" office:time-value="PT{count}H30M00S"/>'

    rows = [cell("region") + cell("worked")]
    rows += [cell("North", 'table:number-rows-spanned="20"') + hours(20)]
    rows += ["<table:covered-table-cell/>" + hours(count) for count in range(21, 40)]
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:document-content {spaces}><table:table table:name="s">{body}</table:table>'
            "</office:document-content>",
        )
    table = read(file.getvalue()).table
    assert table["region"].texts() == ["North"] * 20
    assert table["worked"].data.tolist() == [count + 0.5 for count in range(20, 40)]


def test_a_pivot_table_beside_the_data_does_not_hide_its_sheet(read, xlsx):
    rows = [["a", "b", "c"], *([n, n * 2, "x"] for n in range(10))]
    rows[1] += [None, "Row Labels"]
    assert read(xlsx({"one": rows, "two": [["p", "q"], [1, 2], [3, 4]]})).report.sheet == "one"


def test_parts_in_utf_16(read, xlsx):
    with zipfile.ZipFile(io.BytesIO(xlsx([["a", "b"], [1, "Huế"]]))) as source:
        parts = {name: source.read(name).decode() for name in source.namelist()}
    with zipfile.ZipFile(file := io.BytesIO(), "w") as copy:
        for name, text in parts.items():
            declared = '<?xml version="1.0" encoding="UTF-16"?>' + text.rpartition("?>")[2]
            copy.writestr(name, declared.encode("utf-16"))
    assert read(file.getvalue()).table["b"].texts() == ["Huế"]
