"""Where a card's words and bars go: plain geometry, in points."""

from collections.abc import Iterable
from typing import NamedTuple

from treeweb.engine.exports.labels import ELLIPSIS, text_width, widest_word, wrap
from treeweb.engine.exports.layout import Box
from treeweb.engine.exports.palette import SUNKEN, on_paper
from treeweb.engine.exports.svg import LINE_HEIGHT, PAPER
from treeweb.engine.exports.tree_cards import LARGE, SMALL, WIDTH, Card

MEDIUM = SMALL + 1
PADDING, SPACE = 9, 6
BAR, DOT = 6, 9
# Around the words of a branch's label.
PILL_SIDE, PILL_TOP = 6, 3
# A label beside its card is narrow, as every level needs that room once more.
_LABEL_BESIDE = 104
_LABEL_LINES = 4
# A card widens to the first to save a line, and to the second to keep a figure whole.
_ROOMY, _WIDEST = 210, 2 * WIDTH


class Text(NamedTuple):
    """Lines that are already wrapped. `anchor` is None for the left, "middle" or "end"."""

    lines: tuple[str, ...]
    box: Box
    size: float
    bold: bool = False
    muted: bool = False
    anchor: str | None = None

    def moved(self, x: float, y: float) -> Text:
        return self._replace(box=self.box.moved(x, y))


class CardShape(NamedTuple):
    """`bars` are painted in order. `branch` labels the branch that leads to the card.

    `dot` has the colour of the class. `divider` is the height of the line above the footer.
    """

    box: Box
    fill: str
    folded: bool
    empty: bool
    texts: tuple[Text, ...]
    bars: tuple[tuple[Box, str], ...]
    branch: Text | None
    dot: tuple[Box, str] | None
    divider: float | None

    def moved(self, x: float, y: float) -> CardShape:
        return self._replace(
            box=self.box.moved(x, y),
            texts=tuple(text.moved(x, y) for text in self.texts),
            bars=tuple((box.moved(x, y), colour) for box, colour in self.bars),
            branch=self.branch and self.branch.moved(x, y),
            dot=self.dot and (self.dot[0].moved(x, y), self.dot[1]),
            divider=self.divider and self.divider + y,
        )


def common_width(cards: Iterable[Card]) -> float:
    """One width for the cards of a picture, in which no figure is broken."""
    widths = [float(WIDTH)]
    for card in cards:
        needs = [text_width(figure, SMALL) for _name, figure in card.details]
        needs.append(text_width(card.value, LARGE, True))
        if card.is_cut:
            needs.append(widest_word(card.branches[0], MEDIUM))
        lines = [text_width(name + figure, SMALL) + SPACE for name, figure in card.details]
        lines.append(text_width(card.size, SMALL))
        needs += [line for line in lines if line + 2 * PADDING <= _ROOMY]
        widths.append(max(needs) + 2 * PADDING)
    return min(round(max(widths) + 0.5), _WIDEST)


def shape_of(card: Card, width: float, sideways: bool) -> CardShape:
    """With the card's top left corner at the origin, and its branch above it or to its left."""
    face = _Face(width, quiet=card.dot is not None)
    face.write(card.node.name, SMALL, 2, bold=True, muted=face.quiet)
    dot = (Box(PADDING, face.y + 3.5, DOT, DOT), card.dot) if card.dot else None
    bars = face.headline(card)
    face.write(card.size, SMALL, 3, muted=face.quiet)
    for name, figure in card.details:
        face.detail(name, figure)
    face.y += 5
    divider = face.y if card.footer else None
    if card.footer:
        splits = card.node.split is not None and not card.folded
        face.y += 3
        face.write(card.footer, MEDIUM, 4, splits, face.quiet and not splits, "middle")
        face.y += 5
    box = Box(0, 0, width, face.y)
    fill = on_paper(*card.tint) if card.tint else PAPER
    branch = _branch(card, box, sideways) if card.branches else None
    texts = tuple(face.texts)
    return CardShape(box, fill, card.folded, not card.node.rows, texts, bars, branch, dot, divider)


class _Face:
    """A card that is filled from the top. Lesser text is grey only if `quiet`: not on a shade."""

    def __init__(self, width: float, quiet: bool) -> None:
        self.room, self.quiet = width - 2 * PADDING, quiet
        self.y = 6.0
        self.texts: list[Text] = []

    def write(
        self,
        words: str,
        size: float,
        most_lines: int,
        bold: bool = False,
        muted: bool = False,
        anchor: str | None = None,
        indent: float = 0,
        spare: float = 0,
    ) -> None:
        room = self.room - indent - spare
        if lines := wrap(words, room, size, most_lines, bold):
            box = Box(PADDING + indent, self.y, room, len(lines) * size * LINE_HEIGHT)
            self.texts.append(Text(lines, box, size, bold, muted, anchor))
            self.y += box.height

    def at_right(self, figure: str, y: float, size: float) -> None:
        if figure:
            width = text_width(figure, size)
            box = Box(PADDING + self.room - width, y, width, size * LINE_HEIGHT)
            self.texts.append(Text((figure,), box, size, anchor="end"))

    def headline(self, card: Card) -> tuple[tuple[Box, str], ...]:
        """The label and its bar. The figure moves beside the bar if it would break the label."""
        indent = DOT + 5 if card.dot else 0
        spare = text_width(card.figure, MEDIUM) + SPACE if card.figure else 0
        # A class may take several lines, but a finding reads as one figure.
        needed = (widest_word if card.dot else text_width)(card.label, LARGE, True)
        beside, top = needed <= self.room - indent - spare, self.y
        self.write(card.label, LARGE, 3, bold=True, indent=indent, spare=spare * beside)
        is_lowered = bool(card.figure) and not beside
        self.at_right(card.figure, self.y if is_lowered else top + 1, MEDIUM)
        margin = 4.5 if is_lowered else 3
        track = Box(PADDING, self.y + margin, self.room - spare * is_lowered, BAR)
        self.y += BAR + 2 * margin
        return (track, SUNKEN), *(
            (Box(track.x + start * track.width, track.y, (end - start) * track.width, BAR), colour)
            for start, end, colour in card.bar
        )

    def detail(self, name: str, figure: str) -> None:
        """The figure stands at the end of its name's last line, or below it."""
        self.write(name, SMALL, 2, muted=self.quiet)
        taken = text_width(self.texts[-1].lines[-1], SMALL) + SPACE
        if taken + text_width(figure, SMALL) > self.room:
            self.y += SMALL * LINE_HEIGHT
        self.at_right(figure, self.y - SMALL * LINE_HEIGHT, SMALL)


def _branch(card: Card, beside: Box, sideways: bool) -> Text:
    """The fullest label that needs no cut. Its box leaves room for the pill around it."""
    room = beside.width - 2 * PILL_SIDE
    if sideways:
        room = min(max(_LABEL_BESIDE, widest_word(card.branches[0], MEDIUM)), room)
    for label in card.branches:
        # A range is never cut, however many lines it takes.
        lines = wrap(label, room, MEDIUM, len(label) if card.is_cut else _LABEL_LINES)
        if not "".join(lines).endswith(ELLIPSIS):
            break
    width = max([18, *(text_width(line, MEDIUM) for line in lines)])
    height = max(len(lines), 1) * MEDIUM * LINE_HEIGHT
    if sideways:
        x, y = -SPACE - PILL_SIDE - width, beside.centre_y - height / 2
    else:
        x, y = beside.centre_x - width / 2, -SPACE - PILL_TOP - height
    return Text(lines, Box(x, y, width, height), MEDIUM, anchor="middle")


def pill(branch: Text) -> Box:
    """The frame of a branch's label."""
    box = branch.box
    return Box(
        box.x - PILL_SIDE, box.y - PILL_TOP, box.width + 2 * PILL_SIDE, box.height + 2 * PILL_TOP
    )
