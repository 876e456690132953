"""What the workbook parser leaves undone in an OpenDocument spreadsheet."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import iterparse

Range = tuple[tuple[int, int], tuple[int, int]]

DURATION = re.compile(r"(-?)PT(\d+)H(\d\d)M(\d\d)(?:\.\d+)?S")
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def merged_ranges(path: Path, sheet: str) -> Iterator[Range]:
    """The first and the last cell of each range that spans rows, as (row, column) from 0."""
    with zipfile.ZipFile(path) as archive, archive.open("content.xml") as content:
        inside, row = False, 0
        for event, element in iterparse(content, ("start", "end")):
            if event == "start" and element.tag == f"{_TABLE}table":
                inside, row = element.get(f"{_TABLE}name") == sheet, 0
            elif event == "end" and element.tag == f"{_TABLE}table-row":
                column = 0
                for cell in element if inside else ():
                    down = int(cell.get(f"{_TABLE}number-rows-spanned", 1)) - 1
                    across = int(cell.get(f"{_TABLE}number-columns-spanned", 1)) - 1
                    if down:
                        yield (row, column), (row + down, column + across)
                    column += int(cell.get(f"{_TABLE}number-columns-repeated", 1))
                row += int(element.get(f"{_TABLE}number-rows-repeated", 1))
                element.clear()
