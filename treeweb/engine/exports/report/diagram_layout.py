"""Where a report's boxes go, and how a tree too large for a page is cut into the fewest parts.

Cutting needs the size of every subtree, so this is Reingold and Tilford's layout, which builds
each outline from those of the children. Graphviz would have to be asked once for each.
"""

import heapq
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from treeweb.engine.exports.layout import Box
from treeweb.engine.exports.report.tiles import LINE, PADDING, Line, Tiles

# In ems: between boxes of a level, and at the least between levels.
GAP, LEVEL_GAP = 0.5, 1.4
_WIDEST, _WIDEST_LEVEL_GAP = 22, 3.2


class Area(NamedTuple):
    """Room for a picture, in points. Its font is `narrowing` times as wide as `labels` assumes."""

    width: float
    height: float
    narrowing: float = 1.0


class _Outline(NamedTuple):
    """A subtree's reach to both sides of its top box's middle, level by level, and the distance
    of each child from that middle."""

    reach: list[tuple[float, float]]
    offsets: list[float]

    @property
    def start(self) -> float:
        return min(low for low, _high in self.reach)

    @property
    def breadth(self) -> float:
        return max(high for _low, high in self.reach) - self.start


class Part(NamedTuple):
    """One picture: some or all `branches` of the node `top`, down to the `folded` nodes."""

    top: int
    branches: Sequence[int]
    folded: frozenset[int]


@dataclass(frozen=True, eq=False)
class Arranger:
    """Boxes of one `width`, but `wider` at some depths, with print of one `size`.

    Sideways, the root is at the left.
    """

    tiles: Tiles
    area: Area
    size: float
    width: float
    sideways: bool = True
    wider: Mapping[int, float] = field(default_factory=dict)

    def width_of(self, node_id: int) -> float:
        return self.width + self.wider.get(self.tiles.tree.depths[node_id], 0)

    def widened(self, part: Part) -> Arranger | None:
        """With the area's spare width given to the levels whose words need it, if it has any."""
        levels, em = self._levels(part), self.size * self.area.narrowing
        spare = (
            self.area.width - len(levels) * self.width - (len(levels) - 1) * LEVEL_GAP * self.size
        )
        if spare < 0:
            return None
        longest = (max(self.tiles[id].length for id in level) * em for level in levels)
        needs = [
            max(min(length + 2 * PADDING * self.size + 1, _WIDEST * self.size) - self.width, 0)
            for length in longest
        ]
        met = min(spare / (sum(needs) or 1), 1)
        depths = enumerate(needs, self.tiles.tree.depths[part.top])
        return replace(self, wider={depth: met * need for depth, need in depths})

    def lines(self, node_id: int, caption: str = "") -> list[Line]:
        inner = self.width_of(node_id) - 2 * PADDING * self.size
        return self.tiles[node_id].lines(inner, self.size * self.area.narrowing, caption)

    @cached_property
    def _heights(self) -> dict[int, float]:
        return {}

    def height(self, node_id: int, is_folded: bool) -> float:
        """A folded box has one more line, for its caption."""
        if node_id not in self._heights:
            self._heights[node_id] = len(self.lines(node_id)) * LINE + 1.5 * PADDING
        return (self._heights[node_id] + LINE * is_folded) * self.size

    def _joined(self, top: int, below: Sequence[_Outline], is_folded: bool = False) -> _Outline:
        half = (self.height(top, is_folded) if self.sideways else self.width) / 2
        reach: list[tuple[float, float]] = []
        offsets = []
        for child in below:
            clear = (ours[1] - its[0] for ours, its in zip(reach, child.reach, strict=False))
            offsets.append(shift := max(clear, default=0) + GAP * self.size)
            for level, (low, high) in enumerate(child.reach):
                first = reach[level][0] if level < len(reach) else low + shift
                reach[level : level + 1] = [(first, high + shift)]
        middle = (offsets[0] + offsets[-1]) / 2 if offsets else 0
        moved = [(low - middle, high - middle) for low, high in reach]
        return _Outline([(-half, half), *moved], [offset - middle for offset in offsets])

    def _levels(self, part: Part) -> list[list[int]]:
        levels = [[part.top]]
        while below := [child for id in levels[-1] for child in self._children(part, id)]:
            levels.append(below)
        return levels

    def _children(self, part: Part, node_id: int) -> Sequence[int]:
        if node_id == part.top:
            return part.branches
        return () if node_id in part.folded else self.tiles.tree.by_id[node_id].children

    def _outlines(self, part: Part) -> dict[int, _Outline]:
        outlines: dict[int, _Outline] = {}
        for level in reversed(self._levels(part)):
            for id in level:
                below = [outlines[child] for child in self._children(part, id)]
                outlines[id] = self._joined(id, below, id in part.folded and not below)
        return outlines

    def boxes(self, part: Part) -> dict[int, Box]:
        """Parents come before their children."""
        outlines, levels = self._outlines(part), self._levels(part)
        heights = {id: self.height(id, id in part.folded and id != part.top) for id in outlines}
        depths = [
            self.width_of(each[0]) if self.sideways else max(map(heights.__getitem__, each))
            for each in levels
        ]
        spare = (self.area.width if self.sideways else self.area.height) - sum(depths)
        gap = min(max(spare / (len(levels) - 1 or 1) / self.size, LEVEL_GAP), _WIDEST_LEVEL_GAP)
        middles, boxes, along = {part.top: -outlines[part.top].start}, {}, 0.0
        for level, depth in zip(levels, depths, strict=True):
            for id in level:
                middle, height = middles[id], heights[id]
                below = zip(self._children(part, id), outlines[id].offsets, strict=True)
                middles |= {child: middle + offset for child, offset in below}
                if self.sideways:
                    boxes[id] = Box(along, middle - height / 2, depth, height)
                else:
                    boxes[id] = Box(middle - self.width / 2, along, self.width, depth)
            along += depth + gap * self.size
        return boxes

    def fits(self, part: Part) -> bool:
        right, bottom = extent(self.boxes(part).values())
        return right <= self.area.width + 0.01 and bottom <= self.area.height + 0.01

    def cut(self, most_levels: int) -> list[Part]:
        """The whole tree, sideways, in its own order.

        From the leaves up, whatever has outgrown the area loses its largest branch to a part of
        its own (Kundu and Misra). So parts are few, and none but the first is small.
        """
        tree, folded = self.tiles.tree, set[int]()
        outlines: dict[int, _Outline] = {}
        for node in reversed(tree.nodes):
            while True:
                below = [
                    self._joined(child, (), True) if child in folded else outlines[child]
                    for child in node.children
                ]
                outline = outlines[node.id] = self._joined(node.id, below)
                if len(outline.reach) <= most_levels and outline.breadth <= self.area.height:
                    break
                sizes = [
                    (len(each.reach) == most_levels, each.breadth, child)
                    for child, each in zip(node.children, below, strict=True)
                    if each.offsets
                ]
                folded.add(max(sizes)[2] if sizes else node.id)
                if not sizes:
                    break
        tops = (node for node in tree.nodes if node.id in folded or node is tree.root)
        return [part for top in tops for part in self._shared_out(top.id, frozenset(folded))]

    def overview(self) -> list[Part]:
        """As much as fits, opening the nodes with most rows first."""
        tree = self.tiles.tree
        folded = {child for child in tree.root.children if tree.by_id[child].split}
        waiting = sorted((-tree.by_id[id].rows, id) for id in folded)
        while waiting:
            node = tree.by_id[heapq.heappop(waiting)[1]]
            below = {child for child in node.children if tree.by_id[child].split}
            opened = (folded - {node.id}) | below
            if self.fits(Part(tree.root.id, tree.root.children, frozenset(opened))):
                folded = opened
                for child in below:
                    heapq.heappush(waiting, (-tree.by_id[child].rows, child))
        return list(self._shared_out(tree.root.id, frozenset(folded)))

    def _shared_out(self, top: int, folded: frozenset[int]) -> Iterator[Part]:
        """Several parts for a node with more branches than the area holds."""
        children = self.tiles.tree.by_id[top].children
        if self.fits(whole := Part(top, children, folded)):
            yield whole
            return
        start, used = 0, 0.0
        for place, child in enumerate(children):
            height = self.height(child, child in folded) + GAP * self.size
            if used + height > self.area.height and place > start:
                yield Part(top, children[start:place], folded)
                start, used = place, 0.0
            used += height
        yield Part(top, children[start:], folded)


def extent(boxes: Collection[Box]) -> tuple[float, float]:
    return max(box.x + box.width for box in boxes), max(box.y + box.height for box in boxes)
