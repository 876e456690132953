"""A tree's picture as a file: in one piece, or in parts on one sheet where a PNG needs that."""

import math
from collections.abc import Collection

from treeweb.engine.exports import svg
from treeweb.engine.exports.palette import RULE
from treeweb.engine.exports.tree_picture import Picture, draw_legend, draw_tree, opening_folds
from treeweb.engine.i18n import gettext as _
from treeweb.engine.rules.wording import path_text
from treeweb.engine.trees.tree import Tree

# In points. A browser's largest bitmap holds a square of this side at a pixel a point or more.
LONGEST_SIDE = 12_000
ENDS_OF_A_PART = 10


def draw_branch(
    tree: Tree, root: int, folded: Collection[int], hidden: Collection[int], sideways: bool
) -> str:
    """With a legend, and below the tree's root with the path that leads there."""
    return _whole(tree, root, folded, hidden, sideways).svg


def draw_legibly(
    tree: Tree, root: int, folded: Collection[int], hidden: Collection[int], sideways: bool
) -> str:
    """As `draw_branch`, but a picture too long for a bitmap is cut into numbered parts."""
    whole = _whole(tree, root, folded, hidden, sideways)
    if max(whole.width, whole.height) <= LONGEST_SIDE:
        return whole.svg
    parts = _plan(tree, root, folded, hidden)
    numbers = {top: {"number": number} for number, top in enumerate(parts, 1)}
    captions = {top: _("See part %(number)s") % number for top, number in numbers.items()}
    pictures = [
        draw_tree(
            tree,
            root=top,
            folded=folds,
            hidden=hidden,
            folded_captions=captions,
            sideways=sideways,
            heading=f"{_('Part %(number)s') % numbers[top]} · {path_text(tree, top)}",
        )
        for top, folds in parts.items()
    ]
    return _sheet(tree, pictures)


def _whole(
    tree: Tree, root: int, folded: Collection[int], hidden: Collection[int], sideways: bool
) -> Picture:
    heading = "" if root == tree.root.id else path_text(tree, root)
    return draw_tree(
        tree,
        root=root,
        folded=folded,
        hidden=hidden,
        sideways=sideways,
        heading=heading,
        legend=True,
    )


def _plan(
    tree: Tree, root: int, folded: Collection[int], hidden: Collection[int]
) -> dict[int, frozenset[int]]:
    """The folds of each part by its top node. Tall parts come first, so that lines pack well."""
    parts: dict[int, frozenset[int]] = {}
    levels: dict[int, int] = {}
    pending = [(root, root)]
    while pending:
        node_id, top = pending.pop()
        if node_id == top:
            parts[top] = opening_folds(tree, top, ENDS_OF_A_PART, closed=folded)
        levels[top] = max(levels.get(top, 0), tree.depths[node_id] - tree.depths[top])
        if node_id not in parts[top]:
            below = reversed(tree.by_id[node_id].children)
            pending.extend((child, top) for child in below if child not in hidden)
        elif node_id not in folded:
            pending.append((node_id, node_id))
    return {top: parts[top] for top in sorted(parts, key=lambda top: (top != root, -levels[top]))}


def _sheet(tree: Tree, pictures: list[Picture]) -> str:
    """The pictures in lines, like words, on a sheet that is about square."""
    area = sum(picture.width * picture.height for picture in pictures)
    width = max(1.1 * math.sqrt(area), *(picture.width for picture in pictures))
    key, y = draw_legend(tree, width, 0)
    parts, x, bottom = [key], 0.0, y
    for picture in pictures:
        if x + picture.width > width:
            x, y = 0, bottom
        frame = svg.element(
            "rect", width=picture.width, height=picture.height, fill="none", stroke=RULE
        )
        parts.append(svg.element("g", picture.svg, frame, transform=f"translate({x:.0f} {y:.0f})"))
        x, bottom = x + picture.width, max(bottom, y + picture.height)
    return svg.document(parts, width, bottom)
