import codecs
import csv
import io
from datetime import datetime

import numpy as np
import openpyxl
import pytest

from tests.engine.rules.random_trees import AWKWARD
from treeweb.engine.errors import InputError
from treeweb.engine.exports.spreadsheet import cells, xlsx
from treeweb.engine.exports.spreadsheet.cells import TextColumn, text_array
from treeweb.engine.exports.spreadsheet.csv_rows import csv_bytes
from treeweb.engine.exports.spreadsheet.csv_table import csv_pieces
from treeweb.engine.exports.spreadsheet.xlsx import Sheet, write_xlsx
from treeweb.engine.exports.spreadsheet.xlsx_cells import Style
from treeweb.engine.tables.table import Column

FORMULAS = ["=1+1", "+cmd", "@x", "-2+3", "-x", " =1", "\t=1", "-1+cmd|' /C calc'!A0"]
HARMLESS = [
    "-5",
    "+1,200.50",
    "-3e-4",
    "-12%",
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


@pytest.mark.parametrize("text", FORMULAS + HARMLESS)
def test_both_csv_writers_keep_formulas_as_text_and_all_else_as_it_is(text):
    expected = [["'" + text if text in FORMULAS else text]] * 2
    assert read_csv(csv_bytes([[text], [text]])) == expected
    for column in (
        TextColumn(text, text_array([text])),
        Column.from_codes(text, np.zeros(1), [text]),
    ):
        assert read_csv(b"".join(csv_pieces([column]))) == expected


def test_csv_keeps_every_row_and_digit_across_blocks(monkeypatch):
    monkeypatch.setattr(cells, "CELLS_IN_A_BLOCK", 2)
    monkeypatch.setattr(cells, "_AMPLE_ROWS", 2)
    numbers = [0.30000000000000004, 16777217, -5, 1e-6, 123456789012345, 1e300]
    column = Column("n", "number", np.array([*numbers, np.nan]))
    _header, *rows = read_csv(b"".join(csv_pieces([column])))
    assert [float(row[0]) for row in rows[:-1]] == numbers
    assert rows[-3:] == [["123456789012345"], ["1e+300"], [""]]


def test_xlsx_text_is_never_a_formula():
    texts = [*FORMULAS, *HARMLESS, *(text for text in AWKWARD if text.isprintable())]
    [column] = workbook(Sheet("a/b", [TextColumn("=A1", text_array(texts))])).active.columns
    assert [(cell.value, cell.data_type) for cell in column] == [(t, "s") for t in ["=A1", *texts]]


def test_xlsx_spells_control_characters_as_excel_does():
    sheet = workbook(Sheet.from_rows("a", [["a"], ["x\x01y"]])).active
    assert openpyxl.utils.escape.unescape(sheet["A2"].value) == "x\x01y"


def test_xlsx_has_real_numbers_dates_and_blanks():
    columns = [
        Column("n", "number", np.array([-5, np.nan])),
        Column("day", "date", np.array([np.nan, 86_400.0 * 365])),
        Column("old", "date", np.array([-86_400.0 * 36_524, np.nan])),
    ]
    assert list(workbook(Sheet("a", columns)).active.values)[1:] == [
        (-5, None, "1870-01-01"),
        (None, datetime(1971, 1, 1), None),
    ]


def test_a_row_is_as_tall_as_its_wrapped_text():
    rows = [["sentence"], ["short"], ["word " * 40]]
    sheet = workbook(Sheet.from_rows("Rules", rows, {0: Style.WRAPPED})).active
    assert [sheet.row_dimensions[row].height for row in (2, 3)] == [15, 45]


def test_rows_past_a_sheet_go_on_in_the_next(monkeypatch):
    monkeypatch.setattr(xlsx, "ROWS_IN_A_SHEET", 2)
    book = workbook(Sheet("rows", [Column("n", "number", np.arange(3.0))]))
    assert {sheet.title: list(sheet.values) for sheet in book} == {
        "rows": [("n",), (0,), (1,)],
        "rows (2)": [("n",), (2,)],
    }


def test_a_cell_too_long_for_excel_is_refused_not_cut():
    with pytest.raises(InputError, match="Choose CSV"):
        workbook(Sheet.from_rows("a", [["a"], ["x" * 40_000]]))
