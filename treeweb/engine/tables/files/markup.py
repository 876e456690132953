"""HTML tables and Excel 2003 XML, which many business programs export under the name .xls.

Both are rewritten as XLSX, and then read like any workbook. One forgiving parser serves both,
since such exports are seldom well-formed.
"""

import re
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass, field
from html import escape
from html.parser import HTMLParser
from pathlib import Path

from treeweb.engine.errors import InputError
from treeweb.engine.tables import limits
from treeweb.engine.tables.values import column_letters

_ROWS, _CELLS = ("tr", "row"), ("td", "th", "cell")
_BREAKS = ("br", "p", "div", "li", "table", *_ROWS, *_CELLS)
_UNSEEN = ("script", "style", "comment", "phonetictext")
_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?", re.ASCII)
# A time of day is stored as one on the day before the calendar starts.
_DATE_PADDING = re.compile(r"^1899-12-3[01]T|(?<=\d{4}-\d\d-\d\d)T00:00:00(?:\.0+)?$|\.0+$")
_LAST_ROW = 2**20
_RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


@dataclass
class _Sheet:
    """`rows` and `merged` are pieces of XLSX. Rows and columns count from 1."""

    name: str
    rows: list[str] = field(default_factory=list)
    merged: list[str] = field(default_factory=list)
    row: int = 0
    # By column, the last row that a merged cell from above covers.
    covered: dict[int, int] = field(default_factory=dict)


class _Parser(HTMLParser):
    """A page's tables stand one below another on a single sheet, as Excel shows them."""

    def __init__(self) -> None:
        super().__init__()
        self.sheets = [_Sheet("Sheet1")]
        self.cells: list[str] = []
        self.column, self.in_row = 0, False
        # The open cell, if any.
        self.address = ""
        self.text: list[str] = []
        self.type = ""
        self.unseen = False
        # How many tables are open within a cell of data. They are part of its text.
        self.inner_tables = 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        tag = tag.rpartition(":")[2]
        given = {name.rpartition(":")[2]: value or "" for name, value in attrs}
        if tag in _BREAKS:
            self.handle_data(" ")
        if tag in _UNSEEN:
            self.unseen = True
        elif self.inner_tables or (tag == "table" and self.address and self.cells):
            self.inner_tables += tag == "table"
        elif tag == "data" and not self.unseen:
            self.type = given.get("type", "")
        elif tag == "worksheet":
            self.sheets.append(_Sheet(given.get("name") or f"Sheet{len(self.sheets)}"))
        elif tag == "table":
            self.end_row()
        elif tag in _ROWS:
            self._start_row(_whole(given, "index"))
        elif tag in _CELLS and (self.in_row or tag != "cell"):
            self._start_cell(given)

    def handle_endtag(self, tag: str) -> None:
        tag = tag.rpartition(":")[2]
        if tag in _UNSEEN:
            self.unseen = False
        elif self.inner_tables:
            self.inner_tables -= tag == "table"
        elif tag in _CELLS:
            self._end_cell()
        elif tag in (*_ROWS, "thead"):
            self.end_row()
        elif tag == "table":
            self.end_row()
            self.sheets[-1].row += 1
            self.sheets[-1].covered.clear()

    def handle_data(self, data: str) -> None:
        if self.address and not self.unseen:
            self.text.append(data)

    def unknown_decl(self, data: str) -> None:
        if data.startswith("CDATA["):
            self.handle_data(data.removeprefix("CDATA["))

    def _start_row(self, number: int = 0) -> None:
        self.end_row()
        self.sheets[-1].row = max(self.sheets[-1].row + 1, number)
        self.in_row = True

    def _start_cell(self, given: dict[str, str]) -> None:
        if not self.in_row:
            self._start_row()
        self._end_cell()
        sheet = self.sheets[-1]
        first = max(self.column + 1, _whole(given, "index"))
        while sheet.covered.get(first, 0) >= sheet.row:
            first += 1
        across = max(_whole(given, "colspan") - 1, _whole(given, "mergeacross"))
        down = max(_whole(given, "rowspan") - 1, _whole(given, "mergedown"))
        down = min(down, max(_LAST_ROW - sheet.row, 0))
        limits.check_shape(1, first)
        self.column = min(first + across, limits.MAX_COLUMNS)
        self.address, self.type = f"{column_letters(first - 1)}{sheet.row}", ""
        if down:
            sheet.covered.update(dict.fromkeys(range(first, self.column + 1), sheet.row + down))
            last = f"{column_letters(self.column - 1)}{sheet.row + down}"
            sheet.merged.append(f'<mergeCell ref="{self.address}:{last}"/>')

    def _end_cell(self) -> None:
        if text := " ".join("".join(self.text).split()):
            self.cells.append(_cell(self.address, self.type, text))
        self.address, self.text = "", []

    def end_row(self) -> None:
        self._end_cell()
        if self.cells:
            sheet = self.sheets[-1]
            sheet.rows.append(f'<row r="{sheet.row}">{"".join(self.cells)}</row>')
        self.cells, self.column, self.in_row = [], 0, False


def _whole(attributes: dict[str, str], name: str) -> int:
    text = attributes.get(name, "").strip()
    return int(text) if text.isdecimal() and len(text) < 8 else 0


def _cell(address: str, stored_type: str, text: str) -> str:
    if stored_type in ("Number", "Boolean") and _NUMBER.fullmatch(text):
        return f'<c r="{address}" t="{stored_type[0].lower()}"><v>{text}</v></c>'
    if stored_type == "DateTime":
        text = _DATE_PADDING.sub("", text)
    return f'<c r="{address}" t="inlineStr"><is><t>{escape(text)}</t></is></c>'


def write_as_xlsx(blocks: Iterable[str], path: Path) -> None:
    parser = _Parser()
    for block in blocks:
        parser.feed(block)
    # A file that was cut short still has its last cell.
    parser.feed("</table>")
    parser.end_row()
    sheets = dict(enumerate((sheet for sheet in parser.sheets if sheet.rows), 1))
    if not sheets:
        raise InputError(
            "This is a web page or an XML file with no table in it, whatever its name says. "
            "Open it in a spreadsheet program and save it as XLSX or CSV."
        )
    names = "".join(f'<sheet name="{escape(s.name)}" r:id="s{n}"/>' for n, s in sheets.items())
    links = "".join(_link(f"s{n}", "worksheet", f"worksheets/{n}.xml") for n in sheets)
    root = _link("w", "officeDocument", "xl/workbook.xml")
    with zipfile.ZipFile(path, "w") as book:
        book.writestr("_rels/.rels", f"<Relationships>{root}</Relationships>")
        book.writestr("xl/_rels/workbook.xml.rels", f"<Relationships>{links}</Relationships>")
        book.writestr(
            "xl/workbook.xml",
            f'<workbook xmlns:r="{_RELATIONS}"><sheets>{names}</sheets></workbook>',
        )
        for n, sheet in sheets.items():
            book.writestr(
                f"xl/worksheets/{n}.xml",
                f"<worksheet><sheetData>{''.join(sheet.rows)}</sheetData>"
                f"<mergeCells>{''.join(sheet.merged)}</mergeCells></worksheet>",
            )


def _link(key: str, kind: str, target: str) -> str:
    return f'<Relationship Id="{key}" Type="{_RELATIONS}/{kind}" Target="{target}"/>'
