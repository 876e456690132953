"""A tree as SVG, for the page, for download and for the PDF."""

import heapq
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from treeweb.engine.exports import svg
from treeweb.engine.exports.labels import text_width, wrap
from treeweb.engine.exports.layout import MARGIN, Box, lay_out
from treeweb.engine.exports.palette import ACCENT, MUTED, class_colour
from treeweb.engine.exports.shading import RateScale
from treeweb.engine.exports.tree_cards import BORDER, LARGE, SMALL, WIDTH, Card
from treeweb.engine.i18n import format_number, ngettext
from treeweb.engine.i18n import gettext as _
from treeweb.engine.traversal import depth_first
from treeweb.engine.trees.tree import Node, Tree

EDGE = "#b9c2cb"
THINNEST, THICKEST = 1.2, 14
STUB_HEIGHT = 40
NARROWEST_TEXT, HEADING_LINES = 260, 40


@dataclass(frozen=True)
class Picture:
    """`boxes` holds the place of each node drawn; `folded` those drawn without their branches."""

    svg: str
    width: float
    height: float
    folded: frozenset[int]
    boxes: dict[int, Box]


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
    leaf_captions: Mapping[int, str] | None = None,
    warnings: Mapping[int, str] | None = None,
    sideways: bool = False,
    heading: str = "",
    legend: bool = False,
    fold_handles: bool = False,
) -> Picture:
    """Draw the subtree at `root`.

    `hidden` nodes are left out, and counted beside their siblings. The path to the node `lit` is
    unfolded and picked out. `warnings` mark nodes. `fold_handles` are for pages that can fold.
    """
    top = tree.root if root is None else tree.by_id[root]
    path = set() if lit is None else {lit, *tree.ancestors(lit)}
    hidden = set(hidden) - path
    folded = set(folded) - (path - {lit})

    def shown_below(node: Node) -> list[Node]:
        return (
            [] if node.id in folded else [tree.by_id[c] for c in node.children if c not in hidden]
        )

    nodes = list(depth_first(top, shown_below))
    closed = {node.id for node in nodes if node.split and node.id in folded}
    cards, scale = {}, RateScale.of(tree)
    for node in nodes:
        if node.id in closed:
            caption = (folded_captions or {}).get(node.id) or _folded_text(tree, node)
        else:
            caption = (leaf_captions or {}).get(node.id, "")
        warning = (warnings or {}).get(node.id, "")
        card = Card.of(tree, node, node.id in closed, caption, warning)
        if scale and card.finding:
            card = replace(card, shade=scale.opacity(card.finding.value))
        cards[node.id] = card
    if not sideways:
        cards = _lined_up(tree, cards)

    # The stub that counts a node's hidden branches has the key ~id, which no node has.
    stubs = {
        ~node.id: count
        for node in nodes
        if node.id not in closed and (count := len(hidden.intersection(node.children)))
    }
    sizes = {key: (WIDTH, card.height) for key, card in cards.items()}
    sizes |= dict.fromkeys(stubs, (WIDTH, STUB_HEIGHT))
    links = [(tree.parents[node.id][0].id, node.id) for node in nodes[1:]]
    links += [(~key, key) for key in stubs]
    layout = lay_out(sizes, links, sideways=sideways, gap=18, level_gap=46 if sideways else 36)

    width = max(layout.width, NARROWEST_TEXT) if heading or legend else layout.width
    # Long lines need slack where the reader's font is wider than the one that was measured.
    lines = wrap(heading, 0.9 * width - 2 * MARGIN, LARGE, HEADING_LINES)
    drop = MARGIN + len(lines) * LARGE * svg.LINE_HEIGHT if lines else 0
    boxes = {key: replace(box, y=box.y + drop) for key, box in layout.boxes.items()}
    parts = [svg.text(lines, MARGIN, MARGIN, LARGE)]
    parts += [
        _edge(boxes, cards, tail, head, top.rows, head in path, sideways) for tail, head in links
    ]
    for node in nodes:
        card = cards[node.id]
        handle = _fold_handle(card, sideways) if fold_handles and node.split else ""
        parts.append(_node(tree, card, boxes[node.id], node.id in path, handle))
    parts += [_stub(boxes[key], count) for key, count in stubs.items()]
    height = layout.height + drop
    if legend:
        key, height = draw_legend(tree, width, height)
        parts.append(key)
    image = svg.document(parts, width, height, class_="picture")
    return Picture(image, width, height, frozenset(closed), {key: boxes[key] for key in cards})


def _lined_up(tree: Tree, cards: dict[int, Card]) -> dict[int, Card]:
    tops: dict[int, float] = {}
    for key, card in cards.items():
        tops[tree.depths[key]] = max(tops.get(tree.depths[key], 0), card.top)
    return {key: replace(c, drop=tops[tree.depths[key]] - c.top) for key, c in cards.items()}


def _folded_text(tree: Tree, node: Node) -> str:
    count = len(tree.subtree(node.id)) - 1
    template = ngettext("%(count)s node folded", "%(count)s nodes folded", count)
    return template % {"count": format_number(count)}


def _edge(
    boxes: dict[int, Box],
    cards: dict[int, Card],
    tail: int,
    head: int,
    all_rows: int,
    lit: bool,
    sideways: bool,
) -> str:
    start, end = boxes[tail], boxes[head]
    rows, top = (cards[head].node.rows, cards[head].top) if head in cards else (0, 0)
    if sideways:
        source = (start.x + WIDTH, start.centre_y + cards[tail].top / 2)
        way = svg.curve(source, (end.x, end.centre_y + top / 2), sideways)
    else:
        way = svg.curve((start.centre_x, start.y + start.height), (end.centre_x, end.y))
        way += f"v{top:.1f}"
    return svg.element(
        "path",
        d=way,
        fill="none",
        stroke=ACCENT if lit else EDGE,
        stroke_width=THINNEST + (THICKEST - THINNEST) * rows / max(all_rows, 1),
        stroke_dasharray=None if rows else "4 3",
        class_="edge lit" if lit else "edge",
        data_to=head,
    )


def _node(tree: Tree, card: Card, box: Box, lit: bool, handle: str) -> str:
    node = card.node
    return svg.element(
        "g",
        svg.title(card.summary),
        card.paint(lit),
        handle,
        transform=f"translate({box.x} {box.y})",
        class_="node lit" if lit else "node",
        data_node=node.id,
        data_parent=tree.parents[node.id][0].id if node.id in tree.parents else None,
        data_folded=str(card.folded).lower() if node.split else None,
    )


def _fold_handle(card: Card, sideways: bool) -> str:
    x, y = (WIDTH + 3, (card.top + card.height) / 2) if sideways else (WIDTH / 2, card.height + 3)
    return svg.element(
        "g",
        svg.element("circle", r=14, fill="transparent"),
        svg.element("circle", r=7.5, fill=svg.PAPER, stroke=BORDER, class_="sheet"),
        svg.element("path", d="M-4 0h8M0-4v8" if card.folded else "M-4 0h8", stroke=MUTED),
        transform=f"translate({x:.1f} {y:.1f})",
        class_="fold-handle",
    )


def _stub(box: Box, count: int) -> str:
    words = ngettext("%(count)s more branch", "%(count)s more branches", count)
    lines = wrap(words % {"count": format_number(count)}, WIDTH, SMALL, 2)
    return svg.text(lines, box.centre_x, box.y + 6, SMALL, anchor="middle", muted=True)


def draw_legend(tree: Tree, width: float, top: float) -> tuple[str, float]:
    """The key to the colours in lines below the tree, and the picture's new height."""
    entries: list[tuple[str, str | None]]
    if scale := RateScale.of(tree):
        entries = [(scale.title, None), *((step.label, step.on_paper) for step in scale.steps)]
        entries.append((_("× is lift: times the overall rate"), None))
    else:
        entries = [(tree.target.name + ":", None)]
        entries += [(label, class_colour(index)) for index, label in enumerate(tree.classes)]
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
