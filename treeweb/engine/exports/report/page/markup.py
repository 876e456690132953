"""A report's blocks as HTML in which users' text stays text."""

from collections.abc import Iterable
from html import escape

from treeweb.engine.exports.pdf.blocks import (
    Block,
    Bullets,
    Callout,
    Cell,
    Clauses,
    Detailed,
    Figure,
    Grid,
    Heading,
    Headline,
    KeyFigures,
    Legend,
    Paragraph,
    Swatch,
)


class Markup(str):
    """HTML, which is not escaped again."""


type Content = str | Iterable[Content]


def tag(name: str, /, *content: Content, **attributes: object) -> Markup:
    """`class_` is written class and `data_value` data-value. None leaves an attribute out."""
    written = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{escape(str(value))}"'
        for key, value in attributes.items()
        if value is not None
    )
    end = "" if name in ("meta", "input", "br") else f"</{name}>"
    return Markup(f"<{name}{written}>{_joined(content)}{end}")


def _joined(content: Content) -> str:
    if isinstance(content, str):
        return content if isinstance(content, Markup) else escape(content, quote=False)
    return "".join(map(_joined, content))


def block(part: Block) -> Content:
    match part:
        case Heading():
            return tag(f"h{part.level + 1}", part.text)
        case Headline():
            return tag("h2", part.text, class_="headline"), tag("p", part.lead, class_="opening")
        case Paragraph():
            return tag("p", part.text, class_=part.tone)
        case Bullets():
            return tag("ul", (tag("li", item) for item in part.items))
        case KeyFigures():
            items = (tag("p", tag("b", figure), " ", caption) for figure, caption in part.items)
            return tag("div", items, class_="figures")
        case Callout():
            paragraphs = tag("p", tag("b", part.title)), (tag("p", item) for item in part.items)
            return tag("div", paragraphs, class_="callout", style=f"--colour:{part.colour}")
        case Legend():
            return tag("p", map(_cell, part.items), class_="legend")
        case Grid():
            return table(part)
    raise TypeError(f"{type(part).__name__} has no HTML.")


def table(grid: Grid, sortable: bool = False) -> Content:
    sides = [{"l": None, "r": "right"}[side] for side in grid.align]
    titles = (
        tag("th", tag("button", _cell(title)) if sortable else _cell(title), class_=side)
        for title, side in zip(grid.header, sides, strict=False)
    )
    rows = (
        tag(
            "tr",
            (
                tag("td", _cell(cell), class_=side, data_value=_value(cell) if sortable else None)
                for cell, side in zip(row, sides, strict=True)
            ),
            class_="strong" if place in grid.strong else None,
        )
        for place, row in enumerate(grid.rows)
    )
    head = tag("thead", tag("tr", titles)) if grid.header else ""
    whole = tag("table", head, tag("tbody", rows), class_="sortable" if sortable else None)
    note = tag("p", grid.note, class_="note") if grid.note else ""
    return tag("div", whole, class_="scrolls", tabindex=0), note


def _value(cell: Cell) -> float | None:
    if isinstance(cell, Detailed):
        return _value(cell.text)
    return cell.value if isinstance(cell, Figure) else None


def _cell(cell: Cell) -> Content:
    match cell:
        case Figure(bar=None):
            return cell.text
        case Figure():
            return tag("span", tag("i", style=f"width:{cell.bar:.1%}"), class_="bar"), cell.text
        case Swatch():
            return tag(
                "span", tag("i", style=f"background:{cell.colour}"), cell.text, class_="swatch"
            )
        case Detailed():
            return _cell(cell.text), " ", tag("small", _cell(cell.detail))
        case Clauses():
            joint = tag("span", f" {cell.joint.strip()} ", class_="joint")
            title = tag("b", cell.title, " ", class_="name") if cell.title else ""
            return title, [part for item in cell.items for part in (joint, item)][1:]
    return cell
