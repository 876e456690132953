"""From a Vega-Lite definition to SVG."""

import re
import zlib
from dataclasses import dataclass
from functools import lru_cache
from html import escape
from typing import Any

import msgspec
import numpy as np

from treeweb.engine.exports.charts.theme import CONFIG, PAGE_VARIABLES
from treeweb.engine.helper_process import HelperPool
from treeweb.engine.i18n import local_marks

Spec = dict[str, Any]

CACHED_CHARTS = 128

_draw = HelperPool("treeweb.engine.exports.charts.drawing:draw", time_limit=60)

_NOT_XML = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")
# Vega fails on a value that names a property of every JavaScript object.
_RESERVED = re.compile(
    r"constructor|to(Locale)?String|valueOf|hasOwnProperty|isPrototypeOf|propertyIsEnumerable"
    r"|__\w+__"
)
# Users' text has its ">" escaped, so a match that a ">" follows lies inside a tag.
_IN_TAG = r"(?=[^<]*>)"
_THEME_COLOUR = re.compile(f'(?<==")({"|".join(PAGE_VARIABLES)})(?="){_IN_TAG}')
_ID = re.compile(rf'( id="|url\(#){_IN_TAG}')


@dataclass(frozen=True)
class Chart:
    """A Vega-Lite definition with its data inline; `title` is what a screen reader says.

    Users' text may stand in data values, scale domains and titles, never in a field name or an
    expression. Nothing is drawn until one of the methods is called.
    """

    spec: Spec
    title: str

    def svg(self) -> str:
        """A file of its own in fixed colours, for print."""
        definition = msgspec.json.encode(_plain(self.spec | {"config": CONFIG})).decode()
        drawn = _drawn(definition, local_marks("."), local_marks(","))
        label = escape(_plain(self.title))
        return f'<svg role="img" aria-label="{label}"{drawn.removeprefix("<svg")}'

    def __html__(self) -> str:
        """Markup for a page: it takes the page's colours and shrinks to fit."""
        svg = self.svg()
        svg = _THEME_COLOUR.sub(lambda hex: f"var({PAGE_VARIABLES[hex[0]]}, {hex[0]})", svg)
        # Charts on one page must not share the ids of their clip paths.
        svg = _ID.sub(rf"\1chart{zlib.crc32(svg.encode()):x}-", svg)
        return f'<svg style="max-width:100%;height:auto"{svg.removeprefix("<svg")}'

    def __str__(self) -> str:
        return _Markup(self.__html__())


class _Markup(str):
    """Text that template engines insert without escaping."""

    def __html__(self) -> str:
        return self


def warm_up() -> None:
    """Start the renderer, so that the first chart does not wait for it."""
    Chart({"data": {"values": [{}]}, "mark": {"type": "text", "text": "0"}}, "").svg()


@lru_cache(CACHED_CHARTS)
def _drawn(definition: str, decimal: str, thousands: str) -> str:
    return _draw(definition, decimal, thousands)


def _plain(part: Any) -> Any:
    """The same structure in JSON's own types, with text that XML can hold."""
    if isinstance(part, str):
        return f"{part} " if _RESERVED.fullmatch(part) else _NOT_XML.sub(" ", str(part))
    if isinstance(part, dict):
        return {key: _plain(value) for key, value in part.items()}
    if isinstance(part, list | tuple):
        return [_plain(value) for value in part]
    if isinstance(part, np.ndarray | np.generic):
        return _plain(part.tolist())
    return part
