"""Which sheet of a workbook holds the table."""

import re
from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from typing import Any

from treeweb.engine.errors import InputError
from treeweb.engine.tables.values import spelling_key

_FRONT_MATTER = re.compile(
    r"read ?me|notes?|info(rmation)?|cover( ?(sheet|page))?|about|instructions?|"
    r"(table of )?contents|index|meta ?data|summary|dashboard|legend|(data )?dictionary|code ?book|"
    r"description|pivot.*|look ?ups?|settings|parameters|"
    r"hướng dẫn|ghi chú|bìa|mục lục|mô tả|giới thiệu|danh mục"
)
_DATA = re.compile(r"(raw[ _]?)?data( ?set)?|d[ữu] ?li[ệe]u|số liệu")
_PIVOT_LABELS = ("Row Labels", "Column Labels", "Nhãn Hàng", "Nhãn Cột")
# That of calamine or of the markup parser.
Sheet = Any


def choose_sheet(
    hidden: Mapping[str, bool], load: Callable[[str], Sheet], wanted: str | None
) -> tuple[Sheet, bool]:
    """The sheet to read, and whether another may hold a table too. `hidden` names them all."""
    names = list(hidden)
    if wanted is not None:
        sheet = load(_named(names, wanted))
        if not sheet.height:
            raise InputError("Sheet “%(sheet)s” is empty.", sheet=sheet.name)
        return sheet, False

    def unlikeliness(name: str) -> tuple[bool, bool]:
        return hidden[name], bool(_FRONT_MATTER.fullmatch(spelling_key(name)))

    best, empty = None, 0
    data_first = sorted(names, key=lambda name: not _DATA.fullmatch(spelling_key(name)))
    for candidate in sorted(data_first, key=unlikeliness):
        sheet = load(candidate)
        if not sheet.height:
            empty += 1
        elif best is None or _is_better(sheet, best, any(unlikeliness(candidate))):
            best = sheet
        if best and _is_convincing(best):
            break
    if best is None:
        raise InputError("Every sheet of the workbook is empty.")
    return best, len(names) - empty > 1


def sheet_rows(sheet: Sheet) -> Iterator[list[Any]]:
    """calamine starts at the top of the sheet, though at the table's first column."""
    return islice(sheet.iter_rows(preserve_errors=True), sheet.start[0], None)


def _named(names: list[str], wanted: str) -> str:
    alike = [name for name in names if spelling_key(name) == spelling_key(wanted)]
    if alike:
        return wanted if wanted in alike else alike[0]
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    raise InputError(
        "There is no sheet “%(sheet)s”. The sheets are: %(sheets)s.",
        sheet=wanted,
        sheets=", ".join(names),
    )


def _is_table(sheet: Sheet) -> bool:
    """Not a cover, a few notes or a pivot table."""
    rows = list(islice(sheet_rows(sheet), 60))
    # Further right, it stands beside the table that it sums up.
    if any(cell in _PIVOT_LABELS for row in rows[:12] for cell in row[:2]):
        return False
    wide = sum(len(row) - row.count("") > 1 for row in rows)
    return wide >= 2 and wide >= sum(any(cell != "" for cell in row) for row in rows) / 3


def _is_convincing(sheet: Sheet) -> bool:
    """Taken at once, without loading the sheets after it. A short list of words may be a legend."""
    numbers = any(type(c) in (int, float) for row in islice(sheet_rows(sheet), 20) for c in row)
    return _is_table(sheet) and sheet.width > 2 and sheet.height >= (8 if numbers else 100)


def _is_better(sheet: Sheet, best: Sheet, unlikely: bool) -> bool:
    if _is_table(sheet) != _is_table(best):
        return _is_table(sheet)
    far_larger = sheet.height >= 5 * best.height and sheet.width > best.width
    return far_larger and not unlikely
