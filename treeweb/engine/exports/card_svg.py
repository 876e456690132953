"""A card's shape as SVG."""

from treeweb.engine.exports import svg
from treeweb.engine.exports.card_shapes import CardShape, Text, pill
from treeweb.engine.exports.layout import Box
from treeweb.engine.exports.palette import ACCENT, BORDER, INK, MUTED, RULE, SUNKEN, WARNING
from treeweb.engine.exports.tree_cards import Card

# Drawn in a 12-point square.
_LOCK = "M2 5.5h8v6H2zM3.8 5.5V3.4a2.2 2.2 0 0 1 4.4 0v2.1"
_NOTE = "M1.5 1.5h9v7H6l-2.8 2.6V8.5H1.5zM3.8 4h4.4M3.8 6.2h2.8"
_CHOSEN = "M1.5 10.5l.6-2.8L8.3 1.5l2.2 2.2-6.2 6.2z"
_WARNING = "M6 1l5.4 10H.6zM6 4.6v3M6 9v.6"
# The bars whose colour follows a page's theme.
_THEMED = {SUNKEN: "pill", ACCENT: "rate", INK: "ink"}


def paint(card: Card, shape: CardShape, lit: bool) -> str:
    box, parts = shape.box, []
    if shape.branch:
        parts += [
            _rect(pill(shape.branch), rx=9, fill=SUNKEN, stroke=RULE, class_="pill"),
            paint_text(shape.branch),
        ]
    parts += _frame(card, box, lit)
    parts += map(paint_text, shape.texts)
    parts += [_rect(bar, fill=colour, class_=_THEMED.get(colour)) for bar, colour in shape.bars]
    if shape.dot:
        dot, colour = shape.dot
        parts.append(_rect(dot, rx=dot.width / 2, fill=colour))
    if shape.divider:
        line = f"M{box.x + 1:.1f} {shape.divider:.1f}h{box.width - 2:.1f}"
        parts.append(svg.element("path", d=line, stroke=RULE, class_="line"))
    return "".join(parts + _badges(card, box))


def paint_text(text: Text) -> str:
    box = text.box
    x = {None: box.x, "middle": box.centre_x, "end": box.right}[text.anchor]
    return svg.text(
        text.lines, x, box.y, text.size, anchor=text.anchor, bold=text.bold, muted=text.muted
    )


def fold_handle(shape: CardShape, sideways: bool) -> str:
    box = shape.box
    x, y = (box.right + 3, box.centre_y) if sideways else (box.centre_x, box.bottom + 3)
    return svg.element(
        "g",
        svg.element("circle", r=14, fill="transparent"),
        svg.element("circle", r=7.5, fill=svg.PAPER, stroke=BORDER, class_="sheet"),
        svg.element("path", d="M-4 0h8M0-4v8" if shape.folded else "M-4 0h8", stroke=MUTED),
        transform=f"translate({x:.1f} {y:.1f})",
        class_="fold-handle",
    )


def _rect(box: Box, **paint: svg.Attribute) -> str:
    return svg.element("rect", x=box.x, y=box.y, width=box.width, height=box.height, **paint)


def _frame(card: Card, box: Box, lit: bool) -> list[str]:
    paper = {"rx": "7", "fill": svg.PAPER, "stroke": BORDER}
    parts = [_rect(box.moved(by, by), class_="sheet", **paper) for by in (6, 3) if card.folded]
    outline = {"stroke": ACCENT, "stroke_width": "3"} if lit else {}
    dashes = None if card.node.rows else "4 3"
    parts.append(_rect(box, class_="face", **(paper | outline), stroke_dasharray=dashes))
    if card.tint:
        parts.append(_rect(box, rx=7, class_="tint", fill=card.tint[0], fill_opacity=card.tint[1]))
    return parts


def _badges(card: Card, box: Box) -> list[str]:
    shown = (
        (card.warned, _WARNING, WARNING, "warned"),
        (card.node.locked, _LOCK, ACCENT, "locked"),
        (card.node.label_fixed, _CHOSEN, INK, "chosen"),
        (card.node.note, _NOTE, MUTED, "noted"),
    )
    badges = [badge[1:] for badge in shown if badge[0]]
    # Two at each corner, clear of the branch in the middle.
    places = (box.width - 1, 1, box.width - 21, 21)
    return [
        svg.element(
            "g",
            svg.element("circle", cx=6, cy=6, r=9, fill=svg.PAPER),
            svg.element("path", d=shape, fill="none", stroke_linejoin="round"),
            transform=f"translate({box.x + x - 6:.1f} {box.y - 8:.1f})",
            stroke=colour,
            stroke_width=1.2,
            class_=f"badge-{kind} mark",
        )
        for x, (shape, colour, kind) in zip(places, badges, strict=False)
    ]
