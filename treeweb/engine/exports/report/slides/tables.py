"""A report's tables as PowerPoint's own."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pptx.enum.text import PP_ALIGN
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.slide import Slide
from pptx.table import _Cell
from pptx.util import Pt

from treeweb.engine.exports.layout import Box
from treeweb.engine.exports.palette import ACCENT, INK, MUTED, RULE
from treeweb.engine.exports.pdf.blocks import Cell, Clauses, Detailed, Grid, Swatch, cell_text
from treeweb.engine.exports.pdf.render import DEEP, NARROWING
from treeweb.engine.exports.report.slides.deck import (
    BODY,
    LINE,
    TINT,
    Words,
    lengths,
    line_count,
    write,
)

_EVENING_STEP = 10
# PowerPoint's "No Style, No Grid".
_UNSTYLED = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"
# The size of print for which a grid's widths are given.
_GRID_SIZE = 9
_ACROSS, _DOWN = 5, 0.4


@dataclass(frozen=True, eq=False)
class Table:
    """A grid in print of one `size`, as wide as a slide's body."""

    grid: Grid
    size: float

    @cached_property
    def widths(self) -> list[float]:
        scaled = [width * self.size / _GRID_SIZE / NARROWING for width in self.grid.widths]
        free = BODY.width - sum(width for width in scaled if width > 0)
        shares = sum(width for width in scaled if width < 0)
        return [width if width > 0 else free * width / shares for width in scaled]

    @cached_property
    def heights(self) -> list[float]:
        """Of the header, then of each row."""
        return [self._height(row) for row in (self.grid.header, *self.grid.rows)]

    def fits(self, room: float) -> bool:
        return self.widths[1] > BODY.width / 4 and sum(self.heights) <= room

    def pages(self, room: float) -> list[range]:
        """The rows in as few stretches as fit under the header, and of about one height."""
        fewest = len([*self._filled(room)])
        while fewest > 1 and room > 0 and len([*self._filled(room - _EVENING_STEP)]) == fewest:
            room -= _EVENING_STEP
        return [*self._filled(room)]

    def _filled(self, room: float) -> Iterator[range]:
        start, used = 0, self.heights[0]
        for place, height in enumerate(self.heights[1:]):
            if used + height > room and place > start:
                yield range(start, place)
                start, used = place, self.heights[0]
            used += height
        yield range(start, len(self.grid.rows))

    def add_to(self, slide: Slide, top: float, places: range | None = None) -> float:
        """Returns where it ends."""
        grid, places = self.grid, places or range(len(self.grid.rows))
        heights = [self.heights[0], *(self.heights[place + 1] for place in places)]
        box = Box(BODY.x, top, BODY.width, sum(heights))
        table: Any = slide.shapes.add_table(len(heights), len(self.widths), *lengths(box)).table
        table.horz_banding, table._tbl.tblPr[0].text = False, _UNSTYLED
        for column, width in zip(table.columns, self.widths, strict=True):
            column.width = Pt(width)
        for row, height, place in zip(table.rows, heights, (None, *places), strict=True):
            row.height = Pt(height)
            values = grid.header if place is None else grid.rows[place]
            for cell, value, side in zip(row.cells, values, grid.align, strict=True):
                self._fill(cell, value, side, place is None, place in grid.strong)
        return top + box.height

    @property
    def _small(self) -> float:
        return max(self.size - 2, 9)

    def _paragraphs(self, cell: Cell, bold: bool = False, colour: str = INK) -> list[list[Words]]:
        match cell:
            case Detailed():
                detail = Words(cell_text(cell.detail) or " ", False, MUTED, self._small)
                return [[Words(cell_text(cell.text), bold, colour)], [detail]]
            case Swatch():
                return [[Words("■ ", colour=cell.colour), Words(cell.text, bold)]]
            case Clauses():
                joint = Words(f" {cell.joint.strip()} ", True, ACCENT)
                runs = [run for item in cell.items for run in (joint, Words(item, bold))]
                return [[Words(cell.title, True)]] * bool(cell.title) + [runs[1:]]
        return [[Words(cell_text(cell) or " ", bold, colour)]]

    def _height(self, row: Sequence[Cell]) -> float:
        def text_height(runs: list[Words], width: float) -> float:
            size, text = runs[0].size or self.size, "".join(run.text for run in runs)
            return LINE * size * line_count(text, width - 2 * _ACROSS, size, runs[0].bold)

        return 2 * _DOWN * self.size + max(
            sum(
                text_height(runs, width) for runs in self._paragraphs(cell, row is self.grid.header)
            )
            for cell, width in zip(row, self.widths, strict=True)
        )

    def _fill(self, cell: _Cell, value: Cell, side: str, is_header: bool, is_strong: bool) -> None:
        paragraphs = self._paragraphs(value, is_header or is_strong, DEEP if is_header else INK)
        write(cell.text_frame, paragraphs, self.size)
        if side == "r":
            for paragraph in cell.text_frame.paragraphs:
                paragraph.alignment = PP_ALIGN.RIGHT
        # The library has no words for a cell's borders.
        colour, weight = (DEEP, 1.25) if is_header else (RULE, 0.5)
        across, down = Pt(_ACROSS), Pt(_DOWN * self.size)
        look = parse_xml(
            f'<a:tcPr {nsdecls("a")} marL="{across}" marR="{across}" marT="{down}" marB="{down}">'
            f'<a:lnB w="{Pt(weight)}">{_solid(colour)}</a:lnB>'
            f"{_solid(TINT) if is_strong else '<a:noFill/>'}</a:tcPr>"
        )
        cell._tc.replace(cell._tc.get_or_add_tcPr(), look)


def _solid(colour: str) -> str:
    return f'<a:solidFill><a:srgbClr val="{colour[1:]}"/></a:solidFill>'
