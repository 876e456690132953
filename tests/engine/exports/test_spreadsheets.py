import codecs
import csv
import io
import zipfile
from datetime import datetime, time, timedelta

import numpy as np
import openpyxl
import pytest

from tests.engine.rules.random_trees import AWKWARD
from treeweb.engine.errors import InputError
from treeweb.engine.exports.spreadsheet import csv_rows, table_rows, xlsx
from treeweb.engine.exports.spreadsheet.csv_rows import CsvDialect, csv_bytes, csv_pieces
from treeweb.engine.exports.spreadsheet.xlsx import Sheet, Style, write_xlsx
from treeweb.engine.i18n import use_language
from treeweb.engine.tables.table import Column, Table

FORMULAS = ["=1+1", "+cmd", "@x", "-2+3", "-x", " =1", "\t=1", "-1+cmd|' /C calc'!A0"]
PHONE_NUMBERS = ["+44-20-7946-0958", "+84 912 345 678", "+84912345678", "+1.555.123.4567"]
HARMLESS = [
    "-5",
    "+1,200.50",
    "-3e-4",
    "-12%",
    "+5",
    "-1 234,5",
    "-1.200.000 ₫",
    "-$5",
    "-123456789012",
    "-",
    "a=b",
    "Thu nhập",
    "年齢",
    "x\ny",
    'a"b',
    "a;b",
]


def read_csv(content):
    assert content.startswith(codecs.BOM_UTF8)
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def workbook(*sheets):
    out = io.BytesIO()
    write_xlsx(out, sheets)
    return openpyxl.load_workbook(out)


def rows(*columns):
    return table_rows.table_rows(Table(columns))


@pytest.mark.parametrize("text", FORMULAS + PHONE_NUMBERS + HARMLESS)
def test_csv_guards_what_starts_like_a_formula_unless_it_is_a_number(text):
    written = [text if text in HARMLESS else "'" + text]
    assert read_csv(csv_bytes([[text], ["a"], [text]])) == [written, ["a"], written]


def test_csv_keeps_every_row_and_digit_across_blocks(monkeypatch):
    monkeypatch.setattr(csv_rows, "CELLS_IN_A_BLOCK", 2)
    monkeypatch.setattr(table_rows, "CELLS_IN_A_BLOCK", 3)
    numbers = [0.30000000000000004, 16777217, -5, 1e-6, 123456789012345, 1e300]
    column = Column("n", "number", np.array([*numbers, np.nan]))
    _header, *lines = read_csv(csv_bytes(rows(column)))
    assert [float(line[0]) for line in lines[:-1]] == numbers
    assert lines[-3:] == [["123456789012345"], ["1e+300"], [""]]


def test_csv_follows_the_language():
    table = [["a", "b", "c"], [-1.5, "1.5", "x,=1;y"]]
    assert csv_bytes(table, for_excel=False) == b'a,b,c\r\n-1.5,1.5,"x,=1;y"\r\n'
    with use_language("vi"):
        assert csv_bytes(table, for_excel=False) == b'a;b;c\r\n-1,5;1.5;"x,=1;y"\r\n'


@pytest.mark.parametrize("separator", ",;\t|~")
@pytest.mark.parametrize("decimal", ".,")
def test_no_cell_spills_into_the_next_in_any_dialect(separator, decimal):
    texts = ["1,5", "a|b", "a~b", "a\tb", "a;b", 'a"b']
    written = b"".join(csv_pieces([[*texts, 0.5]], CsvDialect(separator, decimal), False))
    assert list(csv.reader([written.decode()], delimiter=separator)) == [[*texts, f"0{decimal}5"]]


def test_xlsx_text_is_never_a_formula():
    texts = [*FORMULAS, *HARMLESS, "{=1}", "<r>x</r>", *filter(str.isprintable, AWKWARD)]
    [column] = workbook(Sheet("a/b", [[text] for text in texts])).active.columns
    assert [(cell.value, cell.data_type) for cell in column] == [(t, "s") for t in texts]


def test_each_cell_of_a_column_keeps_its_own_type_and_every_digit():
    cells = [datetime(2025, 1, 2, 3, 4), 0.30000000000000004, "007", True, "TRUE", time(8, 30)]
    cells.append(timedelta(hours=26))
    [column] = workbook(Sheet("a", [["a"], *zip(cells)])).active.columns
    assert [(cell.value, type(cell.value)) for cell in column[1:]] == [(c, type(c)) for c in cells]


def test_the_filter_has_the_name_that_excel_looks_for():
    out = io.BytesIO()
    write_xlsx(out, [Sheet("a", [["x", "y"], [1, 2]])])
    assert b"_FilterDatabase" in zipfile.ZipFile(out).read("xl/workbook.xml")
    assert openpyxl.load_workbook(out).active.auto_filter.ref == "A1:B2"


def test_xlsx_spells_control_characters_as_excel_does():
    sheet = workbook(Sheet("a", [["a"], ["x\x01y"]])).active
    assert openpyxl.utils.escape.unescape(sheet["A2"].value) == "x\x01y"


def test_xlsx_has_real_numbers_dates_and_blanks():
    columns = [
        Column("n", "number", np.array([-5, np.nan])),
        Column("day", "date", np.array([np.nan, 86_400.0 * 365])),
        Column("old", "date", np.array([-86_400.0 * 36_524, np.nan])),
    ]
    assert list(workbook(Sheet("a", rows(*columns))).active.values)[1:] == [
        (-5, None, "1870-01-01"),
        (None, datetime(1971, 1, 1), None),
    ]


def test_a_row_is_as_tall_as_its_wrapped_text():
    rows = [["sentence"], ["word " * 20], ["word " * 40]]
    sheet = workbook(Sheet("Rules", rows, {0: Style.WRAPPED})).active
    assert [sheet.row_dimensions[row].height for row in (2, 3)] == [30, 45]


def test_rows_past_a_sheet_go_on_in_the_next(monkeypatch):
    monkeypatch.setattr(xlsx, "ROWS_IN_A_SHEET", 2)
    book = workbook(Sheet("rows", rows(Column("n", "number", np.arange(3.0)))))
    assert {sheet.title: list(sheet.values) for sheet in book} == {
        "rows": [("n",), (0,), (1,)],
        "rows (2)": [("n",), (2,)],
    }


def test_a_cell_too_long_for_excel_is_refused_not_cut():
    with pytest.raises(InputError, match="Choose CSV"):
        workbook(Sheet("a", [["a"], ["x" * 40_000]]))
