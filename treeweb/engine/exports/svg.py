"""Writing SVG in which users' text stays text.

Colours are attributes, so a picture stands alone as a file or in a PDF. Pages restyle it for the
dark theme through the classes.
"""

from collections.abc import Iterable
from html import escape

from treeweb.engine.exports.labels import plain
from treeweb.engine.exports.palette import INK, MUTED

FONTS = "Arial, Helvetica, 'Liberation Sans', 'Noto Sans CJK JP', sans-serif"
PAPER = "#ffffff"
LINE_HEIGHT = 1.25

Attribute = str | float | None


def element(tag: str, /, *children: str, **attributes: Attribute) -> str:
    """Children are markup. `font_size` is written font-size, `class_` class, None not at all."""
    written = "".join(
        f' {name.rstrip("_").replace("_", "-")}="{_value(value)}"'
        for name, value in attributes.items()
        if value is not None
    )
    return f"<{tag}{written}>{''.join(children)}</{tag}>" if children else f"<{tag}{written}/>"


def _value(value: str | float) -> str:
    if isinstance(value, str):
        return escape(value if value.isascii() and value.isprintable() else plain(value))
    return str(round(value, 2))


def title(words: str) -> str:
    """A tooltip."""
    return element("title", escape(plain(words)))


def text(
    lines: Iterable[str],
    x: float,
    top: float,
    size: float,
    *,
    anchor: str | None = None,
    bold: bool = False,
    muted: bool = False,
) -> str:
    """Lines from `labels.wrap`, each `LINE_HEIGHT * size` high. `anchor` is "middle" or "end"."""
    return "".join(
        element(
            "text",
            escape(line),
            x=x,
            y=top + size * (0.97 + i * LINE_HEIGHT),
            font_size=size,
            font_weight="bold" if bold else None,
            text_anchor=anchor,
            fill=MUTED if muted else INK,
            class_="muted" if muted else "ink",
        )
        for i, line in enumerate(lines)
    )


def curve(start: tuple[float, float], end: tuple[float, float], sideways: bool = False) -> str:
    """The path data of an edge that leaves and arrives along the tree's direction."""
    (x1, y1), (x2, y2) = start, end
    x, y = (x1 + x2) / 2, (y1 + y2) / 2
    points = (x1, y1, x, y1, x, y2, x2, y2) if sideways else (x1, y1, x1, y, x2, y, x2, y2)
    return "M{:.1f} {:.1f}C{:.1f} {:.1f} {:.1f} {:.1f} {:.1f} {:.1f}".format(*points)


def document(parts: Iterable[str], width: float, height: float, **attributes: Attribute) -> str:
    return element(
        "svg",
        element("rect", width=width, height=height, fill=PAPER, class_="backdrop"),
        *parts,
        xmlns="http://www.w3.org/2000/svg",
        width=width,
        height=height,
        viewBox=f"0 0 {_value(width)} {_value(height)}",
        font_family=FONTS,
        **attributes,
    )
