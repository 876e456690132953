"""Tables of any size as an Excel workbook.

The XML is made a column at a time in Arrow: the libraries that write XLSX make a Python call for
each cell, which takes minutes for a million rows.
"""

import re
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from html import escape
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from treeweb.engine.exports.spreadsheet.cells import (
    Columns,
    TextColumn,
    column_list,
    constant,
    joined,
    line_blocks,
    number_texts,
    text_array,
)
from treeweb.engine.exports.spreadsheet.csv_rows import Cell
from treeweb.engine.exports.spreadsheet.xlsx_cells import STYLES, Style, renderer, text_cells
from treeweb.engine.progress import Progress, no_progress, stage
from treeweb.engine.tables.arrays import to_numpy
from treeweb.engine.tables.table import Column
from treeweb.engine.tables.values import column_letters

ROWS_IN_A_SHEET = 1_048_575
# In characters.
_NARROWEST, _WIDEST, _WRAPPED = 9, 30, 70
# In points.
_LINE, _TALLEST = 15, 409
# Only a sheet that may pass this gets a 64-bit zip entry, which some spreadsheet programs refuse.
_PLAIN_ZIP_BYTES = 2**31 - 1

_PROLOG = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"'
_RELATIONS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_TYPES = "application/vnd.openxmlformats-officedocument.spreadsheetml"


@dataclass(frozen=True)
class Sheet:
    """`styles` go by the column's position. A `filterable` sheet has Excel's filter buttons."""

    name: str
    columns: Columns
    styles: Mapping[int, Style] = field(default_factory=dict)
    filterable: bool = True

    @classmethod
    def from_rows(
        cls,
        name: str,
        rows: Sequence[Sequence[Cell]],
        styles: Mapping[int, Style] | None = None,
        filterable: bool = True,
    ) -> "Sheet":
        """The first row is the header. A column with any text in it is a column of text."""
        columns: list[Column | TextColumn] = []
        for header, *cells in zip(*rows, strict=True):
            if any(isinstance(cell, str) for cell in cells):
                texts = ["" if cell is None else str(cell) for cell in cells]
                columns.append(TextColumn(str(header), text_array(texts)))
            else:
                columns.append(Column(str(header), "number", np.array(cells, dtype=float)))
        return cls(name, columns, styles or {}, filterable)


def write_xlsx(out: IO[bytes], sheets: Sequence[Sheet], progress: Progress = no_progress) -> None:
    """Rows past Excel's limit for one sheet go on in further sheets."""
    parts = [part for sheet in sheets for part in _parts(sheet)]
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for path, xml in _package([name for name, _, _ in parts]).items():
            archive.writestr(path, _PROLOG + xml)
        for index, (_, sheet, rows) in enumerate(parts):
            share = stage(progress, index / len(parts), (index + 1) / len(parts))
            large = _most_bytes(sheet, rows) > _PLAIN_ZIP_BYTES
            with archive.open(
                f"xl/worksheets/sheet{index + 1}.xml", "w", force_zip64=large
            ) as part:
                _write_sheet(part, sheet, rows, share)


def _parts(sheet: Sheet) -> Iterator[tuple[str, Sheet, range]]:
    rows = len(column_list(sheet.columns)[0])
    name = re.sub(r"[\x00-\x1f\[\]:*?/\\']", " ", sheet.name)[:25].strip() or "1"
    for index, start in enumerate(range(0, max(rows, 1), ROWS_IN_A_SHEET)):
        part = range(start, min(start + ROWS_IN_A_SHEET, rows))
        yield f"{name} ({index + 1})" if index else name, sheet, part


def _most_bytes(sheet: Sheet, rows: range) -> int:
    """No less than the size of the sheet's XML; escaping makes text at most 7 times as long."""
    size = 30 * len(rows)
    for column in column_list(sheet.columns):
        if isinstance(column, TextColumn):
            size += 70 * len(rows) + 7 * column.cells.nbytes
        elif column.kind == "category":
            size += (70 + 7 * max(map(len, column.labels), default=0)) * len(rows)
        else:
            size += (50 if column.kind == "number" else 100) * len(rows)
    return size


def _write_sheet(part: IO[bytes], sheet: Sheet, rows: range, progress: Progress) -> None:
    columns = column_list(sheet.columns)
    area = f"A1:{column_letters(len(columns) - 1)}{len(rows) + 1}"
    wrapped = {i: c for i, c in enumerate(columns) if sheet.styles.get(i) == Style.WRAPPED}
    sizes = (_WRAPPED if i in wrapped else _width(column) for i, column in enumerate(columns))
    widths = "".join(
        f'<col min="{n}" max="{n}" width="{size}" customWidth="1"/>'
        for n, size in enumerate(sizes, 1)
    )
    # On paper, a sheet of sentences is one page wide.
    fit = '<pageSetUpPr fitToPage="1"/>' * bool(wrapped)
    header = text_cells(text_array([column.name for column in columns]), Style.HEADER)
    part.write(
        f'{_PROLOG}<worksheet {_MAIN}><sheetPr>{fit}</sheetPr><dimension ref="{area}"/><sheetViews>'
        '<sheetView workbookViewId="0"><pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" '
        f'state="frozen"/></sheetView></sheetViews><cols>{widths}</cols>'
        f"<sheetData><row>{''.join(header.to_pylist())}</row>".encode()
    )
    renderers = [renderer(c, sheet.styles.get(i, Style.PLAIN)) for i, c in enumerate(columns)]
    starts = partial(_row_starts, list(wrapped.values()))
    for block in line_blocks([starts, *renderers], lambda c: joined(*c, "</row>"), rows, progress):
        part.write(block)
    buttons = f'<autoFilter ref="{area}"/>' if sheet.filterable else ""
    paper = '<pageSetup orientation="landscape" fitToHeight="0"/>'
    part.write(f"</sheetData>{buttons}{paper}</worksheet>".encode())


def _row_starts(wrapped: Sequence[Column | TextColumn], start: int, stop: int) -> pa.Array:
    """With heights, as LibreOffice would draw wrapped text over the next row."""
    lengths = [
        to_numpy(pc.utf8_length(c.block(start, stop))) for c in wrapped if isinstance(c, TextColumn)
    ]
    if not lengths:
        return pa.repeat(constant("<row>"), stop - start)
    heights = np.clip(_LINE * np.ceil(np.max(lengths, axis=0) / _WRAPPED), _LINE, _TALLEST)
    return joined('<row ht="', number_texts(heights), '">')


def _width(column: Column | TextColumn) -> int:
    """In characters, judged from the header and the first cells."""
    first = min(len(column), 200)
    if isinstance(column, TextColumn):
        texts = column.block(0, first).to_pylist()
    else:
        texts = column.take(slice(first)).texts()
    longest = max(map(len, texts), default=0)
    if isinstance(column, Column) and column.kind == "number":
        longest = min(longest, 13)
    return min(max(longest + 2, min(len(column.name), 20) + 5, _NARROWEST), _WIDEST)


def _package(names: Sequence[str]) -> dict[str, str]:
    """The small files that tie a workbook's sheets together."""

    def relations(targets: Sequence[tuple[str, str]]) -> str:
        items = "".join(
            f'<Relationship Id="r{n}" Type="{_RELATIONS}/{kind}" Target="{target}"/>'
            for n, (kind, target) in enumerate(targets, 1)
        )
        return (
            f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{items}</Relationships>'
        )

    parts = [("worksheet", f"worksheets/sheet{n + 1}.xml") for n in range(len(names))]
    parts.append(("styles", "styles.xml"))
    types = "".join(
        f'<Override PartName="/xl/{path}" ContentType="{_TYPES}.{kind}+xml"/>'
        for kind, path in [("sheet.main", "workbook.xml"), *parts]
    )
    tabs = "".join(
        f'<sheet name="{escape(name)}" sheetId="{n}" r:id="r{n}"/>'
        for n, name in enumerate(names, 1)
    )
    return {
        "[Content_Types].xml": (
            f'<Types xmlns="{_SCHEMAS}/package/2006/content-types"><Default Extension="rels" '
            'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
            f'<Default Extension="xml" ContentType="application/xml"/>{types}</Types>'
        ),
        "_rels/.rels": relations([("officeDocument", "xl/workbook.xml")]),
        "xl/workbook.xml": (
            f'<workbook {_MAIN} xmlns:r="{_RELATIONS}"><bookViews><workbookView/></bookViews>'
            f"<sheets>{tabs}</sheets></workbook>"
        ),
        "xl/_rels/workbook.xml.rels": relations(parts),
        "xl/styles.xml": f"<styleSheet {_MAIN}>{STYLES}</styleSheet>",
    }
