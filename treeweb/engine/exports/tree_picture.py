"""A tree as SVG, for the page and for download."""

import heapq
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from treeweb.engine.exports import card_svg, svg
from treeweb.engine.exports.card_shapes import CardShape, Text
from treeweb.engine.exports.labels import text_width, wrap
from treeweb.engine.exports.layout import MARGIN, Box
from treeweb.engine.exports.palette import ACCENT, BORDER, EDGE, class_colour
from treeweb.engine.exports.shading import Scale
from treeweb.engine.exports.tree_arrangement import Deck
from treeweb.engine.exports.tree_cards import LARGE, SMALL, Card
from treeweb.engine.exports.tree_fit import suits_sideways
from treeweb.engine.i18n import format_number, ngettext
from treeweb.engine.trees.tree import Tree

THINNEST, THICKEST = 1.2, 14
# An edge that touched the fold handle of a card beside its own would seem to start there.
_CLEAR_OF_HANDLES = 10
NARROWEST_TEXT, HEADING_LINES = 260, 40


@dataclass(frozen=True)
class Picture:
    """`cards` has the shape of each node drawn; those `folded` are drawn without their branches."""

    svg: str
    width: float
    height: float
    folded: frozenset[int]
    sideways: bool
    cards: dict[int, CardShape]


def opening_folds(
    tree: Tree,
    root: int | None = None,
    max_leaves: int = 12,
    opened: Collection[int] = (),
    closed: Collection[int] = (),
) -> frozenset[int]:
    """Folds that leave at most `max_leaves` cards at the ends, opening the largest nodes first.

    The `closed` nodes stay folded; the top node and the `opened` ones are open even past the
    limit. Everything below a folded node is folded too.
    """
    top = tree.root if root is None else tree.by_id[root]
    folded = {node.id for node in tree.subtree(top.id) if node.split}
    waiting, ends = [(False, 0, top.id)], 1
    while waiting:
        optional, _size, node_id = heapq.heappop(waiting)
        children = tree.by_id[node_id].children
        if (
            not children
            or node_id in closed
            or (optional and ends + len(children) > max_leaves + 1)
        ):
            continue
        folded.remove(node_id)
        ends += len(children) - 1
        for child in children:
            heapq.heappush(waiting, (child not in opened, -tree.by_id[child].rows, child))
    return frozenset(folded)


def draw_tree(
    tree: Tree,
    *,
    root: int | None = None,
    folded: Collection[int] = (),
    hidden: Collection[int] = (),
    lit: int | None = None,
    folded_captions: Mapping[int, str] | None = None,
    warnings: Mapping[int, str] | None = None,
    sideways: bool | None = False,
    heading: str = "",
    legend: bool = False,
    fold_handles: bool = False,
) -> Picture:
    """Draw the subtree at `root`, from left to right if `sideways`; None takes what suits it.

    `hidden` nodes are left out, and counted beside their siblings. The path to the node `lit` is
    unfolded and picked out. `warnings` mark nodes. `fold_handles` are for pages that can fold.
    """
    deck = Deck(tree, folded_captions, warnings)
    top = tree.root.id if root is None else root
    path = set() if lit is None else {lit, *tree.ancestors(lit)}
    hidden, folded = set(hidden) - path, set(folded) - (path - {lit})
    if sideways is None:
        sideways = suits_sideways(tree, top, folded, hidden)
    arranged = deck.arranged(top, folded, hidden, sideways)
    layout = arranged.layout

    width = max(layout.width, NARROWEST_TEXT) if heading or legend else layout.width
    # Long lines need slack where the reader's font is wider than the one that was measured.
    lines = wrap(heading, 0.9 * width - 2 * MARGIN, LARGE, HEADING_LINES)
    drop = MARGIN + len(lines) * LARGE * svg.LINE_HEIGHT if lines else 0
    boxes = {key: box.moved(0, drop) for key, box in layout.boxes.items()}
    shapes = {key: arranged.placed(key, boxes[key]) for key in arranged.cards}
    parts = [svg.text(lines, MARGIN, MARGIN, LARGE)]
    for tail, head in arranged.links:
        share = tree.target.share(tree.by_id[head], tree.by_id[top].train) if head >= 0 else 0
        end = shapes[head].box if head >= 0 else boxes[head]
        way = _way(shapes[tail].box, boxes[head], end, sideways)
        parts.append(_edge(way, head, share, head in path))
    for key, card in arranged.cards.items():
        can_fold = fold_handles and card.node.split
        handle = card_svg.fold_handle(shapes[key], sideways) if can_fold else ""
        parts.append(_node(tree, card, shapes[key], key in path, handle))
    notes = [_stub(boxes[key], count, sideways) for key, count in arranged.stubs.items()]
    parts += map(card_svg.paint_text, notes)
    height = layout.height + drop
    if legend:
        key_to_colours, height = draw_legend(tree, width, height)
        parts.append(key_to_colours)
    image = svg.document(
        parts, width, height, class_="picture", data_sideways="" if sideways else None
    )
    closed = frozenset(key for key, shape in shapes.items() if shape.folded)
    return Picture(image, width, height, closed, sideways, shapes)


def _way(start: Box, labelled: Box, end: Box, sideways: bool) -> str:
    """From card to card. It bends between the levels, and then runs straight under the label."""
    if sideways:
        clear = start.right + _CLEAR_OF_HANDLES, start.centre_y
        bend = svg.curve(clear, (labelled.x, end.centre_y), sideways)
        return f"M{start.right:.1f} {start.centre_y:.1f}L{bend[1:]}H{end.x:.1f}"
    bend = svg.curve((start.centre_x, start.bottom), (end.centre_x, labelled.y))
    return f"{bend}V{end.y:.1f}"


def _edge(way: str, head: int, share: float, lit: bool) -> str:
    return svg.element(
        "path",
        d=way,
        fill="none",
        stroke=ACCENT if lit else EDGE,
        stroke_width=THINNEST + (THICKEST - THINNEST) * share,
        stroke_dasharray=None if share else "4 3",
        class_="edge lit" if lit else "edge",
        data_to=head,
    )


def _node(tree: Tree, card: Card, shape: CardShape, lit: bool, handle: str) -> str:
    node = card.node
    return svg.element(
        "g",
        svg.title(card.summary),
        card_svg.paint(card, shape, lit),
        handle,
        class_="node lit" if lit else "node",
        data_node=node.id,
        data_parent=tree.parents[node.id][0].id if node.id in tree.parents else None,
        data_folded=str(card.folded).lower() if node.split else None,
    )


def _stub(box: Box, count: int, sideways: bool) -> Text:
    words = ngettext("%(count)s more branch", "%(count)s more branches", count)
    lines = wrap(words % {"count": format_number(count)}, box.width - 6, SMALL, 2)
    height = len(lines) * SMALL * svg.LINE_HEIGHT
    if sideways:
        place = Box(box.x + 6, box.centre_y - height / 2, box.width - 6, height)
        return Text(lines, place, SMALL, muted=True)
    return Text(lines, Box(box.x, box.y + 6, box.width, height), SMALL, muted=True, anchor="middle")


def draw_legend(tree: Tree, width: float, top: float) -> tuple[str, float]:
    """The key to the colours in lines below the tree, and the picture's new height."""
    entries: list[tuple[str, str | None]]
    if scale := Scale.of(tree):
        entries = [(scale.title, None), *((step.label, step.on_paper) for step in scale.steps)]
        entries += [(note, None) for note in scale.notes]
    else:
        entries = [(tree.target.caption + ":", None)]
        entries += [(label, class_colour(index)) for index, label in enumerate(tree.class_captions)]
    edge = BORDER if scale else None
    parts, x, y = [], float(MARGIN), top + 6
    for label, colour in entries:
        lines = wrap(label, width - 2 * MARGIN - 14, SMALL, 1)
        indent = 14 if colour else 0
        room = indent + text_width("".join(lines), SMALL)
        if x + room > width - MARGIN:
            x, y = MARGIN, y + 18
        if indent:
            parts.append(svg.element("circle", cx=x + 5, cy=y + 7, r=4.5, fill=colour, stroke=edge))
        parts.append(svg.text(lines, x + indent, y, SMALL, muted=not indent))
        x += room + 12
    return "".join(parts), y + 14 + MARGIN
