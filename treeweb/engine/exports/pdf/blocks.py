"""What a report is made of. All text is plain: it reaches typst as JSON, never as markup."""

from collections.abc import Sequence
from typing import Literal

import msgspec


class _Part(msgspec.Struct, frozen=True, tag_field="type", tag=str.lower):
    pass


class Swatch(_Part, frozen=True):
    """A cell with a square of colour before its text."""

    text: str
    colour: str


class Clauses(_Part, frozen=True):
    """A cell of phrases with a coloured `joint` between them, under a bold `title` if given.

    The phrases at the places in `faint` are grey.
    """

    items: Sequence[str]
    joint: str
    title: str = ""
    faint: Sequence[int] = ()


class Figure(_Part, frozen=True):
    """A number as it is read. Its `value` and Excel's `format` are for sorting and for sheets.

    A `bar` from 0 to 1 is drawn beside it.
    """

    text: str
    value: float | None = None
    format: str = ""
    bar: float | None = None


class Detailed(_Part, frozen=True):
    """A cell with a small grey line under its text."""

    text: str | Figure
    detail: str | Figure


Cell = str | Figure | Swatch | Clauses | Detailed


def cell_text(cell: Cell) -> str:
    """What the cell says, apart from its detail."""
    match cell:
        case str():
            return cell
        case Detailed():
            return cell_text(cell.text)
        case Clauses():
            text = cell.joint.replace("\n", " ").join(cell.items)
            return f"{cell.title}: {text}" if cell.title else text
    return cell.text


class Block(_Part, frozen=True):
    """What stands on a page by itself."""


class Heading(Block, frozen=True):
    text: str
    level: Literal[1, 2] = 1
    anchor: str = ""


class Headline(Block, frozen=True):
    """One sentence in large print, and the `lead` that goes on from it."""

    text: str
    lead: str = ""


class Paragraph(Block, frozen=True):
    """A "lead" stays with what follows, a "note" is small and grey, and a "notice" is boxed."""

    text: str
    tone: Literal["plain", "lead", "note", "notice"] = "plain"


class Contents(Block, frozen=True):
    """The main headings with their pages: as a list, or `inline` as one line of small print."""

    title: str
    inline: bool = False


class Callout(Block, frozen=True):
    """Paragraphs under a `title`, beside a stripe of colour."""

    title: str
    items: Sequence[str]
    colour: str


class Bullets(Block, frozen=True):
    items: Sequence[str]


class KeyFigures(Block, frozen=True):
    """A row of large figures, each as (figure, caption)."""

    items: Sequence[tuple[str, str]]


class Legend(Block, frozen=True):
    items: Sequence[Swatch]


class Grid(Block, frozen=True):
    """A table whose header, if it has one, repeats on each page.

    `align` has an "l" or "r" for each column. A width above 0 is in points, one below 0 is a share
    of the space that is left, and 0 fits the cells. With no widths, "l" columns share the space.
    The `note` under it stays with its last row. A short table stays on one page.
    The rows at the places in `strong` are picked out.
    """

    header: Sequence[Cell]
    rows: Sequence[Sequence[Cell]]
    align: str
    widths: Sequence[float] = ()
    note: str = ""
    strong: Sequence[int] = ()


class Hotspot(msgspec.Struct, frozen=True):
    """An area of a picture, in the picture's own units, that leads to a heading."""

    x: float
    y: float
    width: float
    height: float
    anchor: str


class Picture(Block, frozen=True):
    """Vector art at `scale` points a unit, or smaller where the page demands it."""

    svg: str
    alt: str
    caption: str = ""
    scale: float = 0.75
    hotspots: Sequence[Hotspot] = ()
    title: str = ""


class SideBySide(Block, frozen=True):
    pictures: Sequence[Picture]


class Columns(Block, frozen=True):
    """Blocks in columns of equal width."""

    columns: Sequence[Sequence[Block]]


class PageBreak(Block, frozen=True):
    """What follows starts on a new page."""


class OnePage(Block, frozen=True):
    """The first of the `versions` that fits on the rest of the page, or else the last."""

    versions: Sequence[Sequence[Block]]


class Together(Block, frozen=True):
    """Blocks that stay on one page."""

    blocks: Sequence[Block]


class Landscape(Block, frozen=True):
    """Blocks on pages of their own, turned on their side."""

    blocks: Sequence[Block]
