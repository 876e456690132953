"""Which cards of a tree are on view, the room that each takes, and where they go."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cache, cached_property

from treeweb.engine.exports.card_shapes import CardShape, common_width, pill, shape_of
from treeweb.engine.exports.layout import MARGIN, Box, Layout, check_box_count, lay_out
from treeweb.engine.exports.shading import Scale
from treeweb.engine.exports.tree_cards import Card
from treeweb.engine.i18n import format_number, ngettext
from treeweb.engine.traversal import depth_first
from treeweb.engine.trees.tree import Node, Tree

STUB_HEIGHT = 40
LEVEL_GAP = 34
# Between neighbours, in an upright tree and in a sideways one.
GAPS = 16, 10


class Deck:
    """The cards of one tree, each worded and measured once however often it is arranged."""

    def __init__(
        self,
        tree: Tree,
        folded_captions: Mapping[int, str] | None = None,
        warnings: Mapping[int, str] | None = None,
    ) -> None:
        self.tree = tree
        self.scale = Scale.of(self.tree)
        self._folded_captions, self._warnings = folded_captions or {}, warnings or {}
        self._card, self._shape = cache(self._new_card), cache(self._new_shape)

    def _new_card(self, node_id: int, folded: bool) -> Card:
        caption = ""
        if folded:
            count = len(self.tree.subtree(node_id)) - 1
            words = ngettext("%(count)s node folded", "%(count)s nodes folded", count)
            caption = self._folded_captions.get(node_id) or words % {"count": format_number(count)}
        node, warning = self.tree.by_id[node_id], self._warnings.get(node_id, "")
        return Card.of(self.tree, node, self.scale, folded, caption, warning)

    def _new_shape(self, node_id: int, folded: bool, width: float, sideways: bool) -> CardShape:
        return shape_of(self._card(node_id, folded), width, sideways)

    def arranged(
        self, top: int, folded: Collection[int], hidden: Collection[int], sideways: bool
    ) -> Arrangement:
        tree = self.tree

        def shown_below(node: Node) -> list[Node]:
            children = () if node.id in folded else node.children
            return [tree.by_id[child] for child in children if child not in hidden]

        nodes = list(depth_first(tree.by_id[top], shown_below))
        check_box_count(len(nodes))
        cards = {n.id: self._card(n.id, bool(n.split) and n.id in folded) for n in nodes}
        width = common_width(cards.values())
        shapes = {key: self._shape(key, c.folded, width, sideways) for key, c in cards.items()}
        stubs = {
            ~node.id: count
            for node in nodes
            if node.id not in folded and (count := sum(c in hidden for c in node.children))
        }
        return Arrangement(tree, cards, shapes, stubs, width, sideways)


@dataclass(frozen=True)
class Arrangement:
    """`cards` are in depth-first order, and their `shapes` still at the origin.

    A stub counts a node's hidden branches. Its key is ~id, which no node has.
    """

    tree: Tree
    cards: dict[int, Card]
    shapes: dict[int, CardShape]
    stubs: dict[int, int]
    card_width: float
    sideways: bool

    @cached_property
    def links(self) -> list[tuple[int, int]]:
        links = [(self.tree.parents[key][0].id, key) for key in list(self.cards)[1:]]
        return links + [(~key, key) for key in self.stubs]

    def _level(self, key: int) -> int:
        return self.tree.depths[key] if key >= 0 else self.tree.depths[~key] + 1

    @cached_property
    def _leads(self) -> dict[int, float]:
        """The room before the cards of each level, which lines them up whatever their labels."""
        leads = dict.fromkeys(map(self._level, self.cards), 0.0)
        for key, shape in self.shapes.items():
            if shape.branch:
                label, level = pill(shape.branch), self._level(key)
                leads[level] = max(leads[level], -(label.x if self.sideways else label.y))
        return leads

    @cached_property
    def _sizes(self) -> dict[int, tuple[float, float]]:
        sizes = {}
        for key, shape in self.shapes.items():
            lead, box = self._leads[self._level(key)], shape.box
            if self.sideways:
                label = pill(shape.branch).height if shape.branch else 0
                sizes[key] = round(lead + box.width, 1), max(box.height, label)
            else:
                sizes[key] = box.width, lead + box.height
        return sizes | dict.fromkeys(self.stubs, (self.card_width, STUB_HEIGHT))

    @cached_property
    def layout(self) -> Layout[int]:
        """The box of each card with its label, and of each stub."""
        gap = GAPS[self.sideways]
        return lay_out(
            self._sizes, self.links, sideways=self.sideways, gap=gap, level_gap=LEVEL_GAP
        )

    def placed(self, key: int, box: Box) -> CardShape:
        shape = self.shapes[key]
        x, y = box.right - shape.box.width, box.height - shape.box.height
        return shape.moved(x, box.y + (y / 2 if self.sideways else y))

    def least_size(self) -> tuple[float, float]:
        """A width and a height that no layout can go below: those of the levels, packed tight."""
        gap, breadths = GAPS[self.sideways], Counter[int]()
        depths: dict[int, float] = {}
        for key, size in self._sizes.items():
            breadth, depth = size[::-1] if self.sideways else size
            level = self._level(key)
            breadths[level] += int(breadth + gap)
            depths[level] = max(depths.get(level, 0), depth)
        across = max(breadths.values()) - gap + 2 * MARGIN
        along = sum(depths.values()) + LEVEL_GAP * (len(depths) - 1) + 2 * MARGIN
        return (along, across) if self.sideways else (across, along)
