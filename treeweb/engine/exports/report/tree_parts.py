"""A tree on paper: whole if it stays legible, else an overview with linked parts."""

import heapq
from collections.abc import Mapping
from dataclasses import dataclass

from treeweb.engine.exports import tree_picture
from treeweb.engine.exports.pdf.blocks import (
    Block,
    Heading,
    Hotspot,
    Paragraph,
    Picture,
    Together,
)
from treeweb.engine.exports.pdf.render import Paper, text_area
from treeweb.engine.exports.tree_cards import Card
from treeweb.engine.i18n import gettext as _
from treeweb.engine.progress import Progress
from treeweb.engine.rules.wording import Wording
from treeweb.engine.traversal import depth_first
from treeweb.engine.trees.tree import Node, Tree

# At this scale the smallest text of a card is 6.6 points high.
LEGIBLE = 0.6
ROOMY = 0.75
# What fits across a page at that scale: levels of a sideways tree, and cards of an upright one.
LEVELS_ACROSS, CARDS_ACROSS = 3, 5
# Nobody follows a tree of thousands of leaves on paper: past this, only the top is drawn.
MOST_LEAVES_DRAWN, PARTS_OF_A_HUGE_TREE = 600, 5
_HEADING_ROOM, _GAP = 110, 18


@dataclass
class _Part:
    """`pages` share out the top node's branches, where there are too many for one picture."""

    top: Node
    folded: frozenset[int]
    ends: list[Node]
    pages: list[tuple[int, ...]]
    parent: int | None = None
    sideways: bool = True


def tree_blocks(
    tree: Tree, leaf_captions: Mapping[int, str], wording: Wording, paper: Paper, progress: Progress
) -> list[Block]:
    room = (text_area(paper)[1] - _HEADING_ROOM) / LEGIBLE
    if CARDS_ACROSS < len(tree.leaves) <= 3 * CARDS_ACROSS:
        # A lopsided tree is narrower than its leaves side by side.
        whole = tree_picture.draw_tree(tree, leaf_captions=leaf_captions)
        if whole.width <= text_area(paper)[0] / LEGIBLE and whole.height <= room:
            return [Picture(whole.svg, _alt(), scale=ROOMY)]
    huge = len(tree.leaves) > MOST_LEAVES_DRAWN
    parts = _plan(tree, room, PARTS_OF_A_HUGE_TREE if huge else MOST_LEAVES_DRAWN)
    numbers = {part.top.id: number for number, part in enumerate(parts)}
    captions = {id: _("See part %(number)s") % {"number": n} for id, n in numbers.items()}

    blocks: list[Block] = []
    for number, part in enumerate(parts):
        progress(number / len(parts))
        pages = part.pages[: PARTS_OF_A_HUGE_TREE if huge else None]
        pictures = [_draw(tree, part, page, numbers, captions, leaf_captions) for page in pages]
        path = wording.premise(tree.path(part.top.id))
        heading = _part_heading(number, path) if number else _overview_heading(len(parts), huge)
        blocks += [Together([*heading, pictures[0]]), *pictures[1:]]
    return blocks


def _plan(tree: Tree, room: float, most: int) -> list[_Part]:
    """The parts with most rows, up to `most` of them, in the tree's own order."""
    parts: list[_Part] = []
    waiting: list[tuple[int, int, int | None]] = [(0, tree.root.id, None)]
    while waiting and len(parts) < most:
        _rows, top, parent = heapq.heappop(waiting)
        parts.append(_part(tree, tree.by_id[top], room))
        parts[-1].parent = parent
        for end in parts[-1].ends:
            if end.split:
                heapq.heappush(waiting, (-end.rows, end.id, top))
    return sorted(parts, key=lambda part: tree.positions[part.top.id])


def _part(tree: Tree, top: Node, room: float) -> _Part:
    below, deepest = tree.subtree(top.id), tree.depths[top.id] + LEVELS_ACROSS
    folded = frozenset(node.id for node in below if node.split and tree.depths[node.id] == deepest)
    near = _within(tree, top, folded)
    tallest = max(Card.of(tree, node, False, "…", "").height for node in near[:200])
    most_ends = max(int(room // (tallest + _GAP)), 2)
    leaves = [node for node in below if not node.split]
    levels = 1 + max(tree.depths[node.id] for node in leaves) - tree.depths[top.id]
    if len(leaves) <= CARDS_ACROSS and levels < most_ends:
        return _Part(top, frozenset(), leaves, [top.children], sideways=False)

    if sum(not node.split or node.id in folded for node in near) > most_ends:
        folded |= tree_picture.opening_folds(tree, top.id, most_ends)
    ends = [node for node in _within(tree, top, folded) if not node.split or node.id in folded]
    size = len(top.children) if len(ends) <= most_ends else max(most_ends - 1, 1)
    pages = [top.children[start : start + size] for start in range(0, len(top.children), size)]
    return _Part(top, folded, ends, pages)


def _within(tree: Tree, top: Node, folded: frozenset[int]) -> list[Node]:
    ids = depth_first(top.id, lambda id: () if id in folded else tree.by_id[id].children)
    return [tree.by_id[id] for id in ids]


def _draw(
    tree: Tree,
    part: _Part,
    branches: tuple[int, ...],
    numbers: Mapping[int, int],
    folded_captions: Mapping[int, str],
    leaf_captions: Mapping[int, str],
) -> Picture:
    drawn = tree_picture.draw_tree(
        tree,
        root=part.top.id,
        folded=part.folded,
        hidden=set(part.top.children).difference(branches),
        folded_captions=folded_captions,
        leaf_captions=leaf_captions,
        sideways=part.sideways,
    )
    leads = {id: numbers[id] for id in drawn.folded if id in numbers}
    if part.parent is not None:
        leads[part.top.id] = numbers[part.parent]
    spots = [
        Hotspot((box := drawn.boxes[id]).x, box.y, box.width, box.height, _anchor(number))
        for id, number in leads.items()
    ]
    scale = ROOMY if len(numbers) == 1 else LEGIBLE
    return Picture(drawn.svg, _alt(), scale=scale, hotspots=spots)


def _alt() -> str:
    return _("A picture of the tree. The rules say the same in words.")


def _anchor(number: int) -> str:
    return f"part-{number}"


def _part_heading(number: int, path: str) -> list[Block]:
    title = _("Part %(number)s") % {"number": number}
    return [Heading(title, 2, _anchor(number)), Paragraph(path, "note")]


def _overview_heading(parts: int, huge: bool) -> list[Block]:
    hints = []
    if parts > 1:
        hints.append(_("A stacked card goes on in the part that it names; click it to go there."))
    if huge:
        hints.append(
            _("The tree is too large to print whole, so only its main branches are drawn.")
        )
    if not hints:
        return []
    return [Heading(_("Overview"), 2, _anchor(0)), Paragraph(" ".join(hints), "note")]
