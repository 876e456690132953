"""The tree for a page, a slide or a sheet: whole and in large print if it fits, else in parts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from itertools import product
from typing import NamedTuple

from treeweb.engine.exports import svg
from treeweb.engine.exports.layout import Box
from treeweb.engine.exports.palette import BORDER, INK
from treeweb.engine.exports.pdf.render import DEEP
from treeweb.engine.exports.report.diagram_layout import LEVEL_GAP, Area, Arranger, Part, extent
from treeweb.engine.exports.report.tiles import LINE, PADDING, SPACE, Line, Tiles
from treeweb.engine.i18n import format_number, ngettext
from treeweb.engine.i18n import gettext as _

# A box's width, in ems.
_NARROWEST, _UPRIGHT, _WIDEST = 8.5, 11, 16
# A connector's, in points.
_THINNEST, _THICKEST = 0.6, 3.0
_PARTS_OF_AN_OVERVIEW, _LEVELS_OF_AN_OVERVIEW = 5, 7
MARGIN = 1


class Shape(NamedTuple):
    """A node's box. `weight` is that of the line from its `parent`, and a folded box `leads_to`
    the part of that number."""

    id: int
    parent: int | None
    box: Box
    lines: Sequence[Line]
    fill: str
    is_picked: bool
    is_folded: bool
    weight: float
    leads_to: int | None

    @property
    def edge(self) -> tuple[str, float]:
        """The colour and the weight of its frame."""
        return (DEEP, 1.5) if self.is_picked else (BORDER, 0.6)


@dataclass(frozen=True)
class Diagram:
    """The first part has the `number` 1. `path` leads to its top, from the part `above`."""

    shapes: dict[int, Shape]
    size: float
    sideways: bool
    area: Area
    number: int
    path: str
    above: int | None

    @property
    def extent(self) -> tuple[float, float]:
        return extent([shape.box for shape in self.shapes.values()])

    def ends(self, shape: Shape) -> tuple[tuple[float, float], tuple[float, float]]:
        """Where the line to this shape leaves its parent, and where it arrives."""
        assert shape.parent is not None
        start, end = self.shapes[shape.parent].box, shape.box
        if self.sideways:
            return (start.x + start.width, start.centre_y), (end.x, end.centre_y)
        return (start.centre_x, start.y + start.height), (end.centre_x, end.y)

    def svg(self) -> str:
        """A unit is a point."""
        shapes = self.shapes.values()
        parts = [self._line(shape) for shape in shapes if shape.parent is not None]
        parts += map(self._box, shapes)
        drawing = svg.element("g", *parts, transform=f"translate({MARGIN} {MARGIN})")
        width, height = self.extent
        return svg.document([drawing], width + 2 * MARGIN, height + 2 * MARGIN)

    def _line(self, shape: Shape) -> str:
        (x1, y1), (x2, y2) = self.ends(shape)
        way = f"V{(y1 + y2) / 2:.1f}H{x2:.1f}V{y2:.1f}"
        if self.sideways:
            way = f"H{(x1 + x2) / 2:.1f}V{y2:.1f}H{x2:.1f}"
        return svg.element(
            "path", d=f"M{x1:.1f} {y1:.1f}{way}", fill="none", stroke=BORDER,
            stroke_width=shape.weight, stroke_linejoin="round",
        )  # fmt: skip

    def _box(self, shape: Shape) -> str:
        box, (colour, weight) = shape.box, shape.edge
        frame = svg.element(
            "rect", x=box.x, y=box.y, width=box.width, height=box.height, rx=2, fill=shape.fill,
            stroke=colour, stroke_width=weight, stroke_dasharray="3 2" if shape.is_folded else None,
        )  # fmt: skip
        top = box.centre_y - len(shape.lines) * LINE * self.size / 2
        texts = []
        for place, line in enumerate(shape.lines):
            runs = (
                svg.element(
                    "tspan",
                    escape(run.text),
                    dx=SPACE * self.size * self.area.narrowing if i else None,
                    font_weight="bold" if run.bold else None,
                )
                for i, run in enumerate(line)
            )
            x, y = box.x + PADDING * self.size, top + (place * LINE + 0.92) * self.size
            texts.append(svg.element("text", *runs, x=x, y=y, font_size=self.size, fill=INK))
        return frame + "".join(texts)


class Diagrams(NamedTuple):
    """The `note` says how the parts go together, or that the tree is not drawn whole."""

    parts: list[Diagram]
    note: str = ""


def draw_diagrams(
    tiles: Tiles,
    areas: Sequence[Area],
    sizes: Sequence[float],
    most_leaves: int,
    part_sizes: Sequence[float] = (),
) -> Diagrams:
    """`sizes` of print fall to the smallest allowed. Parts are cut for the first of the `areas`,
    in the last of `part_sizes`, if given.

    Past `most_leaves`, only the main branches are drawn.
    """
    tree, part_sizes = tiles.tree, part_sizes or sizes[-1:]
    numbers, smallest = {tree.root.id: 1}, part_sizes[-1]
    if len(tree.leaves) > most_leaves:
        cutters = _cutters(tiles, areas[0], smallest)
        arranger = next(each for each, levels in cutters if levels <= _LEVELS_OF_AN_OVERVIEW)
        parts = arranger.overview()[:_PARTS_OF_AN_OVERVIEW]
        note = _("The tree is too large to print whole, so only its main branches are drawn.")
    else:
        whole = Part(tree.root.id, tree.root.children, frozenset())
        if best := _best_arranger(tiles, whole, areas, sizes):
            return Diagrams([_drawn(best, whole, numbers)])
        cuts = ((each, each.cut(levels)) for each, levels in _cutters(tiles, areas[0], smallest))
        arranger, parts = min(cuts, key=lambda cut: len(cut[1]))
        numbers = {top: n for n, top in enumerate(dict.fromkeys(part.top for part in parts), 1)}
        note = _("A dashed box goes on in the part that it names.") if len(numbers) > 1 else ""
    arrangers = (_best_arranger(tiles, part, areas[:1], part_sizes) or arranger for part in parts)
    return Diagrams([_drawn(*pair, numbers) for pair in zip(arrangers, parts, strict=True)], note)


def _narrowest(tiles: Tiles, area: Area) -> float:
    """In ems: room for the longest word, within reason."""
    return min(max(tiles.widest_word * area.narrowing + 2 * PADDING + 0.01, _NARROWEST), _WIDEST)


def _best_arranger(
    tiles: Tiles, part: Part, areas: Sequence[Area], sizes: Sequence[float]
) -> Arranger | None:
    """In the largest print that fits. A whole tree stands upright where that fits too."""
    is_whole = not part.folded and part.top == tiles.tree.root.id
    for area, size in product(areas, sizes):
        narrowest = _narrowest(tiles, area)
        upright = Arranger(tiles, area, size, max(narrowest, _UPRIGHT) * size, sideways=False)
        sideways = Arranger(tiles, area, size, narrowest * size).widened(part)
        for arranger in (upright if is_whole else None, sideways):
            if arranger and arranger.fits(part):
                return arranger
    return None


def _cutters(tiles: Tiles, area: Area, size: float) -> Iterator[tuple[Arranger, int]]:
    """With as many levels as fit across, then with fewer and wider ones."""
    room = area.width / size + LEVEL_GAP
    most = int(room // (_narrowest(tiles, area) + LEVEL_GAP))
    for levels in range(most, max(most // 2, 1), -1):
        yield Arranger(tiles, area, size, (room / levels - LEVEL_GAP) * size), levels


def _drawn(arranger: Arranger, part: Part, numbers: dict[int, int]) -> Diagram:
    tiles, shapes = arranger.tiles, {}
    tree = tiles.tree
    for id, box in arranger.boxes(part).items():
        is_top = id == part.top
        is_folded = id in part.folded and not is_top
        shapes[id] = Shape(
            id,
            None if is_top else tree.parents[id][0].id,
            box,
            arranger.lines(id, _caption(tiles, id, numbers) if is_folded else ""),
            tiles[id].fill,
            id in tiles.picked,
            is_folded,
            _THINNEST + (_THICKEST - _THINNEST) * tree.target.share(tree.by_id[id]),
            numbers.get(id) if is_folded else None,
        )
    above = next((numbers[id] for id in reversed(tree.ancestors(part.top)) if id in numbers), None)
    path = tiles.wording.premise(tree.path(part.top))
    return Diagram(
        shapes, arranger.size, arranger.sideways, arranger.area, numbers[part.top], path, above
    )


def _caption(tiles: Tiles, node_id: int, numbers: dict[int, int]) -> str:
    if node_id in numbers:
        return _("See part %(number)s") % {"number": numbers[node_id]}
    leaves = sum(not node.split for node in tiles.tree.subtree(node_id))
    template = ngettext("+ %(count)s leaf", "+ %(count)s leaves", leaves)
    return template % {"count": format_number(leaves)}
