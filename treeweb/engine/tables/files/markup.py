"""HTML tables and Excel 2003 XML, which many business programs export under the name .xls.

One forgiving parser serves both, since such exports are seldom well-formed.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, time
from html.parser import HTMLParser

from treeweb.engine.errors import InputError
from treeweb.engine.tables import limits
from treeweb.engine.tables.files.ods import Range

_ROWS, _CELLS = ("tr", "row"), ("td", "th", "cell")
_BREAKS = ("br", "p", "div", "li", "table", *_ROWS, *_CELLS)
_UNSEEN = ("script", "style", "comment", "phonetictext")


@dataclass
class Sheet:
    """Has the attributes of calamine's sheet that the reader uses. Positions count from 0."""

    name: str
    rows: dict[int, list[object]] = field(default_factory=dict)
    merged_cell_ranges: list[Range] = field(default_factory=list)
    height: int = 0
    width: int = 0
    start = (0, 0)

    def put(self, row: int, column: int, value: object) -> None:
        self.height, self.width = row + 1, max(self.width, column + 1)
        limits.check_shape(self.height, self.width)
        cells = self.rows.setdefault(row, [])
        cells += [*[""] * (column - len(cells)), value]

    def iter_rows(self, preserve_errors: bool = True) -> Iterator[list[object]]:
        for row in range(self.height):
            cells = self.rows.get(row, [])
            yield cells + [""] * (self.width - len(cells))


class _Parser(HTMLParser):
    """A page's tables stand one below another on a single sheet, as Excel shows them."""

    def __init__(self) -> None:
        super().__init__()
        self.sheets = [Sheet("Sheet1")]
        # The open row, and the first column that is free in it.
        self.row, self.column, self.in_row = -1, 0, False
        # By column, the last row that a merged cell from above covers.
        self.covered: dict[int, int] = {}
        # The column of the open cell, if any.
        self.cell: int | None = None
        self.text: list[str] = []
        self.type, self.unseen = "", False
        # How many tables are open within a cell of data. They are part of its text.
        self.inner_tables = 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        tag = tag.rpartition(":")[2]
        given = {name.rpartition(":")[2]: value or "" for name, value in attrs}
        among_data = self.cell is not None and self.row in self.sheets[-1].rows
        if tag in _BREAKS:
            self.handle_data(" ")
        if tag in _UNSEEN:
            self.unseen = True
        elif self.inner_tables or (tag == "table" and among_data):
            self.inner_tables += tag == "table"
        elif tag == "data" and not self.unseen:
            self.type = given.get("type", "")
        elif tag == "worksheet":
            self.end_row()
            self.sheets.append(Sheet(given.get("name") or f"Sheet{len(self.sheets)}"))
            self.row, self.covered = -1, {}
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
        elif tag in (*_ROWS, "thead", "table"):
            self.end_row()
            if tag == "table":
                self.row, self.covered = self.row + 1, {}

    def handle_data(self, data: str) -> None:
        if self.cell is not None and not self.unseen:
            self.text.append(data)

    def unknown_decl(self, data: str) -> None:
        if data.startswith("CDATA["):
            self.handle_data(data.removeprefix("CDATA["))

    def _start_row(self, number: int = 0) -> None:
        self.end_row()
        self.row, self.in_row = max(self.row + 1, number - 1), True

    def _start_cell(self, given: dict[str, str]) -> None:
        if not self.in_row:
            self._start_row()
        self._end_cell()
        first = max(self.column, _whole(given, "index") - 1)
        while self.covered.get(first, -1) >= self.row:
            first += 1
        across = max(_whole(given, "colspan") - 1, _whole(given, "mergeacross"))
        bottom = self.row + max(_whole(given, "rowspan") - 1, _whole(given, "mergedown"))
        self.cell, self.type = first, ""
        self.column = first + min(across, limits.MAX_COLUMNS) + 1
        if bottom > self.row:
            self.covered.update(dict.fromkeys(range(first, self.column), bottom))
            self.sheets[-1].merged_cell_ranges.append(((self.row, first), (bottom, first + across)))

    def _end_cell(self) -> None:
        if self.cell is not None and (text := " ".join("".join(self.text).split())):
            self.sheets[-1].put(self.row, self.cell, _value(text, self.type))
        self.cell, self.text = None, []

    def end_row(self) -> None:
        self._end_cell()
        self.column, self.in_row = 0, False


def _whole(attributes: dict[str, str], name: str) -> int:
    text = attributes.get(name, "").strip()
    return int(text) if text.isdecimal() and len(text) < 8 else 0


def _value(text: str, stored_type: str) -> object:
    with suppress(ValueError):
        if stored_type in ("Number", "Boolean"):
            return float(text) if stored_type == "Number" else bool(int(text))
        if stored_type == "DateTime":
            moment = datetime.fromisoformat(text)
            # A time of day is stored as one on the day before the calendar starts.
            if text.startswith("1899-12-3"):
                return moment.time()
            return moment.date() if moment.time() == time() else moment
    return text


def read_sheets(blocks: Iterable[str]) -> dict[str, Sheet]:
    parser = _Parser()
    for block in blocks:
        parser.feed(block)
    # A file that was cut short still has its last cell.
    parser.feed("</table>")
    parser.end_row()
    if not any(sheet.height for sheet in parser.sheets):
        raise InputError(
            "This is a web page or an XML file with no table in it, whatever its name says. "
            "Open it in a spreadsheet program and save it as XLSX or CSV."
        )
    return {sheet.name: sheet for sheet in parser.sheets if sheet.height}
