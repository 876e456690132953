"""An empty presentation in the report's look, and text on its slides. Lengths are in points."""

import copy
import io
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from pptx import Presentation
from pptx.dml.color import RGBColor
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.enum.text import MSO_ANCHOR
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.opc.oxml import serialize_part_xml
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls, qn
from pptx.slide import Slide
from pptx.text.text import TextFrame
from pptx.util import Length, Pt

from treeweb.engine.exports.labels import plain, wrap
from treeweb.engine.exports.layout import Box
from treeweb.engine.exports.palette import ACCENT, INK, MUTED, on_paper
from treeweb.engine.exports.pdf.render import DEEP
from treeweb.engine.i18n import current_language
from treeweb.engine.rules.wording import brief

WIDTH, HEIGHT, MARGIN = 960, 540, 44
BODY = Box(MARGIN, 96, WIDTH - 2 * MARGIN, 408)
LINE = 1.2
TINT = on_paper(ACCENT, 0.07)
# It is on every machine, and `labels` knows its widths.
FONT = "Arial"

_TITLE = Box(MARGIN, 24, BODY.width, 62)
_TITLE_SIZES = (24, 20, 16, 13)
_FOOT = Box(MARGIN, 512, BODY.width - 60, 16)
_COVER_TITLE, _COVER_TEXT = Box(MARGIN, 90, BODY.width, 150), Box(MARGIN, 260, BODY.width, 230)
_PALE = on_paper(ACCENT, 0.2)
_COVER, _TITLE_ONLY = 0, 5
_THEME_COLOURS = {"dk1": INK, "dk2": DEEP, "accent1": ACCENT, "accent2": MUTED}


class Words(NamedTuple):
    """A run of text. Without a `size` it has that of its paragraph."""

    text: str
    bold: bool = False
    colour: str = INK
    size: float | None = None


class Deck:
    def __init__(self, title: str) -> None:
        self._file = Presentation()
        self._file.slide_width, self._file.slide_height = Pt(WIDTH), Pt(HEIGHT)
        # The template still calls itself 4:3.
        del self._file.element.find(qn("p:sldSz")).attrib["type"]
        self._title = plain(title)
        facts = self._file.core_properties
        facts.title, facts.author, facts.last_modified_by = brief(self._title, 255), "", ""
        facts.comments, facts.created, facts.modified = "", datetime.now(), datetime.now()
        layouts = self._file.slide_layouts
        self._cover, self._plain = layouts[_COVER], layouts[_TITLE_ONLY]
        for layout in list(layouts):
            if layout not in (self._cover, self._plain):
                layouts.remove(layout)
        self._set_theme()
        self._set_layouts()

    def cover(self, title: str, paragraphs: Sequence[str]) -> None:
        """A dark slide with a few words."""
        above, below = self._file.slides.add_slide(self._cover).placeholders
        size = fitting_size([title], _COVER_TITLE, (36, 28, 20), bold=True)
        write(above.text_frame, [[Words(title, True, "#ffffff")]], size)
        size = fitting_size(paragraphs, _COVER_TEXT, (20, 16, 12, 9), 0.4)
        write(below.text_frame, [[Words(text, colour=_PALE)] for text in paragraphs], size, 0.4)

    def slide(self, title: str) -> Slide:
        slide = self._file.slides.add_slide(self._plain)
        slide.shapes.title.text = title = plain(title)
        size = fitting_size([title], _TITLE, _TITLE_SIZES, bold=True)
        if size != _TITLE_SIZES[0]:
            slide.shapes.title.text_frame.paragraphs[0].runs[0].font.size = Pt(size)
        # A slide shows its layout's footer and number only if it has copies of them.
        for number, holder in enumerate(list(self._plain.placeholders)[1:], 3):
            slide.shapes._spTree.append(twin := copy.deepcopy(holder.element))
            twin.nvSpPr.cNvPr.set("id", str(number))
        return slide

    def save(self) -> bytes:
        out = io.BytesIO()
        self._file.save(out)
        return out.getvalue()

    def _set_theme(self) -> None:
        """So that whatever the user adds looks like the rest."""
        part = self._file.slide_master.part.part_related_by(RELATIONSHIP_TYPE.THEME)
        theme = parse_xml(part.blob)
        for name, colour in _THEME_COLOURS.items():
            slot = next(theme.iter(qn(f"a:{name}")))
            slot[:] = [theme.makeelement(qn("a:srgbClr"), val=colour[1:])]
        for font in theme.iter(qn("a:latin")):
            font.set("typeface", FONT)
        for shadows in theme.iter(qn("a:effectStyle")):
            shadows[:] = [theme.makeelement(qn("a:effectLst"))]
        part._blob = serialize_part_xml(theme)

    def _set_layouts(self) -> None:
        number = Box(WIDTH - MARGIN - 50, _FOOT.y, 50, _FOOT.height)
        looks = {
            PP_PLACEHOLDER.TITLE: (_TITLE, _TITLE_SIZES[0], DEEP, "l", "ctr"),
            PP_PLACEHOLDER.BODY: (BODY, 16, INK, "l", "t"),
            PP_PLACEHOLDER.FOOTER: (_FOOT, 9, MUTED, "l", "ctr"),
            PP_PLACEHOLDER.SLIDE_NUMBER: (number, 9, MUTED, "r", "ctr"),
            PP_PLACEHOLDER.CENTER_TITLE: (
                _COVER_TITLE,
                36,
                "#ffffff",
                "l",
                "b",
            ),
            PP_PLACEHOLDER.SUBTITLE: (_COVER_TEXT, 16, _PALE, "l", "t"),
        }
        for layout in (self._file.slide_master, self._cover, self._plain):
            for holder in list(layout.placeholders):
                kind = holder.placeholder_format.type
                if kind not in looks:
                    holder.element.getparent().remove(holder.element)
                    continue
                _style_placeholder(holder, *looks[kind], bold="TITLE" in kind.name.split("_"))
                if kind == PP_PLACEHOLDER.FOOTER:
                    holder.text = brief(self._title, 100)
        paint(self._cover.background.fill, DEEP)


def _style_placeholder(
    holder: Any, box: Box, size: float, colour: str, align: str, anchor: str, bold: bool
) -> None:
    holder.left, holder.top, holder.width, holder.height = lengths(box)
    body = holder.element.txBody
    body[0].attrib.update({"lIns": "0", "rIns": "0", "tIns": "0", "bIns": "0", "anchor": anchor})
    body[1] = parse_xml(
        f'<a:lstStyle {nsdecls("a")}><a:lvl1pPr marL="0" indent="0" algn="{align}"><a:buNone/>'
        f'<a:defRPr sz="{100 * size}" b="{int(bold)}"><a:solidFill><a:srgbClr val="{colour[1:]}"/>'
        "</a:solidFill></a:defRPr></a:lvl1pPr></a:lstStyle>"
    )


def lengths(box: Box) -> tuple[Length, Length, Length, Length]:
    return Pt(box.x), Pt(box.y), Pt(box.width), Pt(box.height)


def rgb(colour: str) -> RGBColor:
    return RGBColor.from_string(colour[1:])


def paint(fill: Any, colour: str) -> None:
    fill.solid()
    fill.fore_color.rgb = rgb(colour)


def line_count(text: str, width: float, size: float, bold: bool = False) -> int:
    return len(wrap(text, width, size, 10_000, bold)) or 1


def fitting_size(
    texts: Sequence[str], box: Box, sizes: Sequence[float], gap: float = 0, bold: bool = False
) -> float:
    """The first of the sizes at which these paragraphs fit, `gap` ems apart, or else the last."""

    def height(size: float) -> float:
        return size * sum(LINE * line_count(text, box.width, size, bold) + gap for text in texts)

    return next((size for size in sizes if height(size) <= box.height), sizes[-1])


def write(
    frame: TextFrame, paragraphs: Iterable[Sequence[Words]], size: float, gap: float = 0
) -> None:
    for place, runs in enumerate(paragraphs):
        paragraph = frame.add_paragraph() if place else frame.paragraphs[0]
        if place and gap:
            paragraph.space_before = Pt(gap * size)
        for words in runs:
            # One parse is ten times as quick as the library's four setters.
            run = parse_xml(
                f'<a:r {nsdecls("a")}><a:rPr lang="{current_language()}" b="{int(words.bold)}" '
                f'sz="{round(100 * (words.size or size))}"><a:solidFill><a:srgbClr '
                f'val="{words.colour[1:]}"/></a:solidFill></a:rPr><a:t/></a:r>'
            )
            run[1].text = " ".join(map(plain, words.text.split(" ")))
            paragraph._p.append(run)


def set_margins(frame: TextFrame, across: float = 0, down: float = 0) -> None:
    frame.margin_left = frame.margin_right = Pt(across)
    frame.margin_top = frame.margin_bottom = Pt(down)


def add_text(
    slide: Slide, box: Box, paragraphs: Iterable[Sequence[Words]], size: float, gap: float = 0
) -> None:
    frame = slide.shapes.add_textbox(*lengths(box)).text_frame
    frame.word_wrap, frame.vertical_anchor = True, MSO_ANCHOR.TOP
    set_margins(frame)
    write(frame, paragraphs, size, gap)
