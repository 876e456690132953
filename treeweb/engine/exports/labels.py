"""Measuring and wrapping label text without asking the machine's fonts."""

import re
import unicodedata
from functools import lru_cache

ELLIPSIS = "…"

# Upper bounds, in ems, for the sans-serif faces that pictures name.
_WIDTHS = {
    0.29: " ijlI.,:;'!|/\\[]",
    0.39: 'ftr()-"`{}',
    0.53: "ckszvxyJ",
    0.62: "abdeghnopquLFTZ0123456789#$?_+<=>~*^≥≤≠–−đ",
    0.72: "ABCEKPRSVXY&",
    0.79: "DGHNOQUwĐмыюжф",
}
_WIDTH_OF = {character: width for width, group in _WIDTHS.items() for character in group}
_WIDE_LETTERS = "mшщæœMWЖМФШЩЫЮÆŒ"
# A sign of comparison stays with its number, and a minus or a date's hyphen with its digits.
_BREAK = re.compile(r"(?<![<≤≥±])\s|(?<=[-_])(?!\d)")


def plain(text: str) -> str:
    """One line with nothing that XML forbids or that would turn the text around."""
    kept = (
        " " if character.isspace() else character
        for character in unicodedata.normalize("NFC", text)
        if character.isspace() or not _is_unprintable(character)
    )
    return " ".join("".join(kept).split())


def _is_unprintable(character: str) -> bool:
    return (
        unicodedata.category(character) in ("Cc", "Cs")
        or character in "\ufffe\uffff"
        or unicodedata.bidirectional(character) in ("LRO", "RLO", "LRE", "RLE")
    )


@lru_cache(maxsize=4096)
def _ems(character: str) -> float:
    if unicodedata.combining(character):
        return 0.0
    base = unicodedata.normalize("NFD", character)[0]
    if base in _WIDTH_OF:
        return _WIDTH_OF[base]
    if base in _WIDE_LETTERS:
        return 0.96
    if unicodedata.east_asian_width(character) in "WF":
        return 1.0 if character.isalpha() else 1.25
    if character.isalpha():
        return 0.62 if character.islower() else 0.78
    return 1.0


@lru_cache(maxsize=4096)
def text_width(text: str, size: float, bold: bool = False) -> float:
    """The room, in points, that the text needs at most."""
    return sum(map(_ems, text)) * size * (1.07 if bold else 1.0)


def widest_word(text: str, size: float, bold: bool = False) -> float:
    """The narrowest room in which `wrap` breaks no word or number."""
    return max(text_width(word, size, bold) for word in _BREAK.split(plain(text)))


@lru_cache(maxsize=4096)
def wrap(
    text: str, width: float, size: float, max_lines: int = 3, bold: bool = False
) -> tuple[str, ...]:
    """Lines no wider than `width`, broken at spaces where possible; a cut ends in an ellipsis."""
    rest = plain(text)
    lines: list[str] = []
    while rest:
        end = _fitting(rest, width, size, bold)
        if end < len(rest) and len(lines) == max_lines - 1:
            end = _fitting(rest, width - text_width(ELLIPSIS, size, bold), size, bold)
            return (*lines, rest[:end].rstrip() + ELLIPSIS)
        if end < len(rest):
            breaks = (found.start() for found in _BREAK.finditer(rest, 0, end + 1))
            end = max((place for place in breaks if 0 < place <= end), default=end)
        lines.append(rest[:end].rstrip())
        rest = rest[end:].lstrip()
    return tuple(lines)


def _fitting(text: str, width: float, size: float, bold: bool) -> int:
    """How many characters fit; at least one."""
    used = 0.0
    for count, character in enumerate(text):
        used += text_width(character, size, bold)
        if used > width + 1e-6:
            return max(count, 1)
    return len(text)
