"""Which sheet of a workbook holds the table."""

import re

import python_calamine as calamine

from treeweb.engine.errors import InputError
from treeweb.engine.tables.values import spelling_key

_FRONT_MATTER = re.compile(
    r"read ?me|notes?|info(rmation)?|cover( ?(sheet|page))?|about|instructions?|"
    r"(table of )?contents|index|meta ?data|summary|dashboard|legend|(data )?dictionary|code ?book|"
    r"description|pivot.*|look ?ups?|settings|parameters|"
    r"hướng dẫn|ghi chú|bìa|mục lục|mô tả|giới thiệu|danh mục"
)
_DATA = re.compile(r"(raw[ _]?)?data( ?set)?|d[ữu] ?li[ệe]u|số liệu")
_PIVOT_LABELS = {"Row Labels", "Column Labels", "Nhãn Hàng", "Nhãn Cột"}


def choose_sheet(
    workbook: calamine.CalamineWorkbook, wanted: str | None, merged: bool
) -> tuple[list[str], calamine.CalamineSheet, bool]:
    """All sheets' names, the sheet to read, and whether another may hold a table too."""
    sheets = [s for s in workbook.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]

    def load(name: str) -> calamine.CalamineSheet:
        return workbook.get_sheet_by_name(name, load_merged_cells=merged)

    if wanted is not None:
        sheet = load(_named(names, wanted))
        if not sheet.height:
            raise InputError("Sheet “%(sheet)s” is empty.", sheet=sheet.name)
        return names, sheet, False

    def unlikeliness(sheet: calamine.SheetMetadata) -> tuple[bool, bool]:
        hidden = sheet.visible != calamine.SheetVisibleEnum.Visible
        return hidden, bool(_FRONT_MATTER.fullmatch(spelling_key(sheet.name)))

    best, empty = None, 0
    data_first = sorted(sheets, key=lambda sheet: not _DATA.fullmatch(spelling_key(sheet.name)))
    for candidate in sorted(data_first, key=unlikeliness):
        sheet = load(candidate.name)
        if not sheet.height:
            empty += 1
        elif best is None or _is_better(sheet, best, any(unlikeliness(candidate))):
            best = sheet
        if best and _is_convincing(best):
            break
    if best is None:
        raise InputError("Every sheet of the workbook is empty.")
    return names, best, len(names) - empty > 1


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


def _is_table(sheet: calamine.CalamineSheet) -> bool:
    """Not a cover, a few notes or a pivot table."""
    rows = sheet.to_python(nrows=60)
    # Further right, it stands beside the table that it sums up.
    if any(cell in _PIVOT_LABELS for row in rows[:12] for cell in row[:2]):
        return False
    wide = sum(len(row) - row.count("") > 1 for row in rows)
    return wide >= 2 and wide >= sum(any(cell != "" for cell in row) for row in rows) / 3


def _is_convincing(sheet: calamine.CalamineSheet) -> bool:
    """Taken at once, without loading the sheets after it. A short list of words may be a legend."""
    numbers = any(type(cell) in (int, float) for row in sheet.to_python(nrows=20) for cell in row)
    return _is_table(sheet) and sheet.width > 2 and sheet.height >= (8 if numbers else 100)


def _is_better(sheet: calamine.CalamineSheet, best: calamine.CalamineSheet, unlikely: bool) -> bool:
    if _is_table(sheet) != _is_table(best):
        return _is_table(sheet)
    far_larger = sheet.height >= 5 * best.height and sheet.width > best.width
    return far_larger and not unlikely
