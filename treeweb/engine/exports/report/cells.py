"""Figures for a report's tables: as they are read, with their value and Excel's format for it."""

from collections.abc import Sequence

from treeweb.engine.exports.labels import text_width
from treeweb.engine.exports.pdf.blocks import Cell, Clauses, Detailed, Figure, Swatch, cell_text
from treeweb.engine.exports.pdf.render import NARROWING
from treeweb.engine.exports.spreadsheet.number_formats import number_format
from treeweb.engine.i18n import format_number, format_percent
from treeweb.engine.tables.units import Unit
from treeweb.engine.tables.values import DAY
from treeweb.engine.trees.tree import Tree

NONE = Figure("–")
PERCENT = "0.0%"
# Excel's number for 1 January 1970.
_EXCEL_EPOCH = 25_569
# Widths in points, and the part of its cell that a figure has beside a bar.
_INSET, _WIDEST, _BESIDE_BAR = 9, 84, 0.55
_ALL_FIGURES = 360


def count(number: float) -> Figure:
    return Figure(format_number(number), number, "#,##0")


def percent(share: float | None, bar: float | None = None) -> Figure:
    return NONE if share is None else Figure(format_percent(share), share, PERCENT, bar)


def times(lift: float | None) -> Figure:
    return NONE if lift is None else Figure(f"{format_number(lift, 2)}×", lift, '0.00"×"')


def target_value(tree: Tree, value: float | None, bar: float | None = None) -> Figure:
    """A rate, or a mean in the unit of its column."""
    if value is None or not tree.number:
        return percent(value, bar)
    # Long amounts leave no room for a bar.
    is_short = bar is not None and len(tree.target.value_text(tree.target.value(tree.root))) < 9
    text = tree.target.value_text(value)
    return in_unit(tree.number.unit, value, text, bar if is_short else None)


def target_difference(tree: Tree, difference: float) -> Figure:
    """With its sign."""
    text = "+−"[difference < 0] + tree.target.difference_text(abs(difference))
    if not tree.number:
        return Figure(text, difference, f"+{PERCENT};-{PERCENT}")
    if tree.number.unit.style == "date":
        return Figure(text, difference / DAY, "+0.0;-0.0")
    return in_unit(tree.number.unit, difference, text)


def amount(tree: Tree, column: str, value: float | None) -> Figure:
    unit = tree.units.get(column, Unit())
    return NONE if value is None else in_unit(unit, value, unit.text(value))


def in_unit(unit: Unit, value: float, text: str, bar: float | None = None) -> Figure:
    """Excel counts dates and times in days, and cannot show a time below zero."""
    if unit.style == "date":
        format = "yyyy-mm-dd hh:mm" if ":" in text else "yyyy-mm-dd"
        return Figure(text, value / DAY + _EXCEL_EPOCH, format, bar)
    if unit.style == "clock" and value >= 0:
        return Figure(text, value / 24, "[h]:mm", bar)
    return Figure(text, value, number_format(unit, text), bar)


def column_widths(header: Sequence[Cell], rows: Sequence[Sequence[Cell]]) -> list[float]:
    """For a table of rules, whose second column takes what the others leave.

    Typst could fit the columns itself, but would measure every cell to do so.
    """
    widths = []
    for title, *column in zip(header, *rows, strict=True):
        words = (word for text in _texts(title) for word in text.split())
        longest = max((text for cell in column for text in _texts(cell)), key=len, default="")
        # A heading takes at most two lines, and a class as many as it needs.
        half = max(map(_width, _texts(title)))
        half = half if isinstance(title, Detailed) else half / 2 + _INSET
        width = max(*map(_width, words), min(half, 0.7 * _WIDEST), _width(longest), 0)
        if any(isinstance(cell, Swatch) for cell in column[:1]):
            width = min(width + _INSET, _WIDEST)
        has_bar = any(isinstance(cell, Figure) and cell.bar is not None for cell in column)
        widths.append((width / _BESIDE_BAR if has_bar else min(width, 1.4 * _WIDEST)) + _INSET)
    widths[1] = -1
    return widths


def without_crowding(
    header: list[Cell], rows: list[list[Cell]], optional: int
) -> tuple[list[Cell], list[list[Cell]], list[float]]:
    """The table and its widths, less those of the last `optional` columns that would leave the
    conditions too little room."""
    widths = column_widths(header, rows)
    kept = len(header)
    while kept > len(header) - optional and sum(widths[:kept]) > _ALL_FIGURES:
        kept -= 1
    return header[:kept], [row[:kept] for row in rows], widths[:kept]


def _texts(cell: Cell) -> list[str]:
    if isinstance(cell, Clauses):
        return []
    return [cell_text(cell), *([cell_text(cell.detail)] if isinstance(cell, Detailed) else [])]


def _width(text: str) -> float:
    return text_width(text, 9 * NARROWING, True)
