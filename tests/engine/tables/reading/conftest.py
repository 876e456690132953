import io

import openpyxl
import pytest

from treeweb.engine.tables.options import ReadingOptions
from treeweb.engine.tables.reading import read_file


@pytest.fixture
def save(tmp_path):
    def write(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def read(save):
    """read(text or bytes, **options) gives the Reading."""
    return lambda content, **options: read_file(save(content), ReadingOptions(**options))


@pytest.fixture
def column(read):
    """column(cells, **options) reads a tab-separated file and gives its second column and notes."""

    def read_column(cells, name="value", **options):
        lines = [f"key\t{name}", *(f"k{row}\t{cell}" for row, cell in enumerate(cells))]
        reading = read("\n".join(lines), **options)
        return reading.table[name], [str(note) for note in reading.report.warnings]

    return read_column


@pytest.fixture
def xlsx():
    """xlsx(rows, or sheets by name) gives a workbook's bytes. `edit` gets the last sheet."""

    def build(sheets, edit=None):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in (sheets if isinstance(sheets, dict) else {"data": sheets}).items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        if edit:
            edit(sheet)
        book.save(file := io.BytesIO())
        return file.getvalue()

    return build
