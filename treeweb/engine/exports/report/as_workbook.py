"""The report's sheets in the workbook of rules: the finding, the gains table and the picture."""

import io
from collections.abc import Callable, Sequence
from functools import cache
from math import ceil
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.worksheet import Worksheet

from treeweb.engine.exports.labels import plain
from treeweb.engine.exports.palette import ACCENT, INK, MUTED, RULE, on_paper
from treeweb.engine.exports.pdf.blocks import (
    Callout,
    Cell,
    Detailed,
    Figure,
    Grid,
    Headline,
    cell_text,
)
from treeweb.engine.exports.pdf.render import DEEP, NARROWING, dateline, render_png
from treeweb.engine.exports.report.diagram import Diagrams, draw_diagrams
from treeweb.engine.exports.report.diagram_layout import Area
from treeweb.engine.exports.report.finding.page import FirstPage
from treeweb.engine.exports.report.plots import Curve, Plot
from treeweb.engine.exports.report.quality import targeting_table
from treeweb.engine.exports.report.report import Report
from treeweb.engine.exports.report.rule_table import Listing
from treeweb.engine.exports.spreadsheet.xlsx import LONGEST_TEXT, Page
from treeweb.engine.i18n import gettext as _
from treeweb.engine.rules.wording import brief, one_line
lazy from treeweb.engine.exports.report.changes import Changes

MOST_LEAVES_DRAWN = 60
_PICTURE_AREA = Area(1000, 2000, NARROWING)
# Widths in characters: of a table's first two columns, and of each further one.
_NUMBER, _TEXT, _FIGURE = 6, 58, 16
_PARAGRAPH_COLUMNS, _CHART_ROWS = 6, 17
_TALLEST = 409


def report_pages(report: Report) -> list[Page]:
    """All words are chosen before this returns, so that the report's lists of values are whole."""
    pages = [_page(_("The finding"), _finding, report, report.finding)]
    if changes := report.changes:
        pages.append(_page(changes.title, _changes, changes))
    gains = report.rules() if report.rule_set.gains else None
    if gains := gains or targeting_table(report.rule_set, report.evaluation, report.wording):
        pages.append(_page(_("Gains"), _gains, gains))
    diagrams = draw_diagrams(report.tiles, [_PICTURE_AREA], (10,), MOST_LEAVES_DRAWN)
    return [*pages, _page(_("The tree"), _tree, report.tiles.reading, diagrams)]


def _page(name: str, fill: Callable[..., None], *content: object) -> Page:
    return Page(name, lambda book, sheet: fill(_Writer(book, sheet), *content))


def _finding(out: _Writer, report: Report, page: FirstPage) -> None:
    out.sheet.set_portrait()
    out.paragraph(f"{report.title} · {dateline(report.data_name)}", 10, MUTED)
    out.headline(page.headline)
    for figure, caption in page.figures.items:
        out.paragraph(f"{figure} {caption}", 12, ACCENT, bold=True)
    out.row += 1
    if report.conclusion:
        out.callout(report.conclusion)
    if page.tables:
        out.paragraph(page.table_title, 13, DEEP, bold=True)
        out.table(page.tables[0])
    out.callout(page.trust)
    out.chart(page.plot)


def _changes(out: _Writer, changes: Changes) -> None:
    out.headline(changes.headline)
    for sentence in changes.sentences:
        out.paragraph(sentence)
    out.row += 1
    out.table(changes.table)
    out.chart(changes.steps)


def _gains(out: _Writer, listing: Listing) -> None:
    out.headline(Headline(listing.title, listing.lead))
    out.table(listing.table)


def _tree(out: _Writer, reading: str, diagrams: Diagrams) -> None:
    out.paragraph(f"{reading} {diagrams.note}", 10, MUTED)
    alt = _("A picture of the tree. The rules say the same in words.")
    for part in diagrams.parts:
        if part.path:
            out.paragraph(f"{_('Part %(number)s') % {'number': part.number}}: {part.path}")
        image = {"image_data": io.BytesIO(render_png(part.svg())), "description": alt}
        # Two pixels a point, where a screen has four thirds. A row is 15 points high.
        image |= {"x_scale": 2 / 3, "y_scale": 2 / 3}
        out.sheet.insert_image(out.row + 1, 0, "tree.png", image)
        out.row += ceil(part.extent[1] / 15) + 3


class _Writer:
    """Writes down a sheet. Text is always written as text, and so is never a formula."""

    def __init__(self, book: Workbook, sheet: Worksheet) -> None:
        self.book, self.sheet, self.row = book, sheet, 0
        self.format = cache(lambda **look: book.add_format({"valign": "top", **look}))
        for first, last, width in ((0, 0, _NUMBER), (1, 1, _TEXT), (2, 30, _FIGURE)):
            sheet.set_column(first, last, width)
        sheet.hide_gridlines(2)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)

    def paragraph(self, text: str, size: int = 11, colour: str = INK, bold: bool = False) -> None:
        look = self.format(text_wrap=True, font_size=size, font_color=colour, bold=bold)
        room = _NUMBER + _TEXT + (_PARAGRAPH_COLUMNS - 2) * _FIGURE
        self._set_height(len(text) * size / 11 / room, size)
        self.sheet.merge_range(self.row, 0, self.row, _PARAGRAPH_COLUMNS - 1, "", look)
        self._write(0, text, look)
        self.row += 1

    def headline(self, headline: Headline) -> None:
        self.paragraph(headline.text, 16, DEEP, bold=True)
        self.paragraph(headline.lead, 12)
        self.row += 1

    def callout(self, callout: Callout) -> None:
        self.paragraph(callout.title, 13, callout.colour, bold=True)
        for item in callout.items:
            self.paragraph(item)
        self.row += 1

    def table(self, grid: Grid) -> None:
        """A cell's detail has a column of its own."""
        paired = [isinstance(cell, Detailed) for cell in grid.rows[0]]
        header = {"bold": True, "font_color": DEEP, "bottom": 2, "border_color": DEEP}
        self._line(_titles(grid.header, paired), header, 2)
        for place, row in enumerate(grid.rows):
            look: dict[str, Any] = {"bottom": 1, "border_color": RULE}
            if place in grid.strong:
                look |= {"bold": True, "bg_color": on_paper(ACCENT, 0.07)}
            cells = [part for cell in row for part in _parts(cell)]
            self._line(cells, look, len(cell_text(row[1])) / _TEXT)
        self.paragraph(grid.note, 9, MUTED)
        self.row += 1

    def chart(self, plot: Plot) -> None:
        """With the figures that it is made of below it."""
        self.paragraph(plot.title, 13, DEEP, bold=True)
        top, self.row = self.row, self.row + _CHART_ROWS
        rows: list[tuple[Cell, Cell]]
        if isinstance(plot, Curve):
            self._line(["", plot.x_title, plot.y_title], {"bold": True}, 2)
            rows = [(Figure("", x, "0.0%"), Figure("", y, "0.0%")) for x, y in plot.points]
            chart = self.book.add_chart({"type": "scatter", "subtype": "straight"})
            share = {"min": 0, "max": 1, "major_unit": 0.25, "num_format": "0%"}
            share["major_gridlines"] = {"visible": True, "line": {"color": RULE}}
            # By reference, since the library takes a title that looks like one for a formula.
            x, y = ([self.sheet.name, self.row - 1, column] for column in (1, 2))
            chart.set_x_axis(share | {"name": x, "data": [plain(plot.x_title)]})
            chart.set_y_axis(share | {"name": y, "data": [plain(plot.y_title)]})
            series: dict[str, Any] = {"line": {"color": ACCENT, "width": 2.5}}
        else:
            rows = [(bar.label, bar.figure) for bar in plot.bars]
            chart = self.book.add_chart({"type": "bar"})
            chart.set_y_axis({"reverse": True, "label_position": "low"})
            start = {"min": 0} if min(bar.figure.value or 0 for bar in plot.bars) >= 0 else {}
            chart.set_x_axis({"visible": False, "major_gridlines": {"visible": False}, **start})
            series = {"points": [{"fill": {"color": bar.colour}} for bar in plot.bars], "gap": 50}
            series["data_labels"] = {"value": True}
        for name, column in (("categories", 1), ("values", 2)):
            series[name] = [self.sheet.name, self.row, column, self.row + len(rows) - 1, column]
        for row in rows:
            self._line(["", *row], {"font_color": MUTED}, 1)
        chart.add_series(series)
        chart.set_legend({"none": True})
        chart.set_title({"none": True})
        chart.set_size({"width": 640, "height": 320})
        self.sheet.insert_chart(top, 1, chart)

    def _line(self, cells: Sequence[Cell], look: dict[str, Any], lines: float) -> None:
        self._set_height(lines, 11)
        for column, cell in enumerate(cells):
            if isinstance(cell, Figure) and cell.value is not None:
                format = self.format(**look, num_format=cell.format)
                self.sheet.write_number(self.row, column, cell.value, format)
            elif column == 0 and cell_text(cell).isdecimal():
                self.sheet.write_number(
                    self.row, 0, int(cell_text(cell)), self.format(**look, align="left")
                )
            else:
                format = self.format(
                    **look, text_wrap=True, align="right" if column > 1 else "left"
                )
                self._write(column, cell_text(cell), format)
        self.row += 1

    def _write(self, column: int, text: str, format: Any) -> None:
        self.sheet.write_string(self.row, column, brief(one_line(text), LONGEST_TEXT), format)

    def _set_height(self, lines: float, size: int) -> None:
        self.sheet.set_row(self.row, min(max(ceil(lines), 1) * size * 1.35 + 2, _TALLEST))


def _parts(cell: Cell) -> tuple[Cell, ...]:
    return (cell.text, cell.detail) if isinstance(cell, Detailed) else (cell,)


def _titles(header: Sequence[Cell], paired: Sequence[bool]) -> list[Cell]:
    """Over a single figure, the two lines of a heading are one title."""
    titles: list[Cell] = []
    for cell, is_pair in zip(header, paired, strict=True):
        texts = list(map(cell_text, _parts(cell)))
        titles += texts if is_pair else [", ".join(texts)]
    return titles
