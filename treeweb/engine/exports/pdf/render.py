"""Set a report's blocks as a PDF, with bundled fonts."""

import re
from collections.abc import Sequence
from datetime import date
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any, Literal

import msgspec
import typst

from treeweb.engine.exports import palette
from treeweb.engine.exports.pdf.blocks import Block
from treeweb.engine.i18n import current_language
from treeweb.engine.i18n import gettext as _

Paper = Literal["a4", "letter"]
FONT_FAMILIES = ("Source Sans 3", "Noto Sans CJK JP")
# The font is so much narrower than `labels` assumes.
NARROWING = 0.88
# Of title bands and headings.
DEEP = "#0b3542"

_HERE = Path(__file__).parent
FONT_FOLDERS = [str(_HERE / "fonts"), str(files("noto_cjk_sans_jp_regular"))]
_PAGE_SIZES = {"a4": (595.28, 841.89), "letter": (612.0, 792.0)}
_MARGIN = 48
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ufffe\uffff]")
# Typst breaks a word only at a hyphen, so a long one would run over its neighbours.
_LONG_WORD = re.compile(r"[^\s-]{25,}")
_SVG_FONT = re.compile(r'(<[^<>]*\sfont-family=)"[^"]*"')
_PICTURE = b"""
#set page(width: auto, height: auto, margin: 0pt)
#image(bytes(sys.inputs.svg), format: "svg")
"""


def text_area(paper: Paper, landscape: bool = False) -> tuple[float, float]:
    """The width and height inside the margins, in points."""
    width, height = _PAGE_SIZES[paper][:: -1 if landscape else 1]
    return width - 2 * _MARGIN, height - 2 * _MARGIN


def dateline(subject: str) -> str:
    return " · ".join(filter(None, (subject, date.today().isoformat(), "TreeWeb")))


def render_pdf(
    title: str, blocks: Sequence[Block], subtitle: str = "", paper: Paper = "a4"
) -> bytes:
    width, height = _PAGE_SIZES[paper]
    report = {
        "title": title,
        "subtitle": dateline(subtitle),
        "blocks": blocks,
        "language": current_language(),
        "page": {"width": width, "height": height, "margin": _MARGIN},
        "fonts": FONT_FAMILIES,
        "colours": {n.lower(): getattr(palette, n) for n in ("ACCENT", "INK", "MUTED", "RULE")}
        | {"deep": DEEP},
        # The template puts the numbers in.
        "page_of": _("Page %(page)s of %(pages)s"),
    }
    inputs = {"report": msgspec.json.encode(_printable(msgspec.to_builtins(report))).decode()}
    return typst.compile(_HERE / "report.typ", font_paths=_fonts(), sys_inputs=inputs)


def render_png(svg: str) -> bytes:
    """A picture in the reports' fonts, at two pixels a unit."""
    inputs = {"svg": _in_our_fonts(svg)}
    # Typst reads an SVG unit as three quarters of a point.
    return typst.compile(_PICTURE, font_paths=_fonts(), sys_inputs=inputs, format="png", ppi=192)


@cache
def _fonts() -> typst.Fonts:
    """The machine's own fonts come last, for scripts that the bundled ones lack."""
    return typst.Fonts(font_paths=FONT_FOLDERS)


def _printable(value: Any) -> Any:
    if isinstance(value, str):
        return _LONG_WORD.sub(_breakable, _CONTROL.sub(" ", value))
    if isinstance(value, dict):
        if value.get("type") == "figure" and value["bar"] is None:
            return _printable(value["text"])
        return {k: _in_our_fonts(v) if k == "svg" else _printable(v) for k, v in value.items()}
    return [_printable(item) for item in value] if isinstance(value, list | tuple) else value


def _in_our_fonts(svg: str) -> str:
    families = ", ".join(f"'{family}'" for family in FONT_FAMILIES)
    return _SVG_FONT.sub(rf'\1"{families}"', svg)


def _breakable(word: re.Match[str]) -> str:
    """After an underscore or a slash if there is one near, else anywhere."""
    return "\u200b".join(re.findall(".{1,14}[_/.]|.{1,12}", word[0]))
