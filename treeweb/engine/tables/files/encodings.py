"""Bytes to text."""

import codecs
from collections.abc import Iterator
from pathlib import Path
from typing import IO

lazy import chardet

from treeweb.engine.errors import InputError

# What spreadsheet programs write, by Python's name and the name that users know.
ENCODINGS = {f"utf-{form.lower()}": f"UTF-{form}" for form in ("8", "16", "16-LE", "16-BE", "32")}
ENCODINGS |= {f"cp{page}": f"Windows-{page}" for page in (1258, *range(1250, 1258), 874, 949)}
ENCODINGS |= {"cp932": "Shift JIS", "gb18030": "GB 18030", "big5hkscs": "Big5"}
ENCODINGS |= {"mac-roman": "Mac Roman", "cp850": "MS-DOS 850"}
# Rare, and too easily taken for Windows-1252: these have to be named.
_NEVER_GUESSED = ("cp1257", "mac-roman", "cp850")
_UTF8_SUBSETS = ("ascii", "utf-8", "utf-8-sig")
_EXAMINED_BYTES = 8 * 2**20
# chardet knows languages by their words, and a table's figures and separators only mislead it.
_ONLY_WORDS = bytes.maketrans(b",;\t\n0123456789", b" " * 14)


def encoding_name(encoding: str) -> str:
    return "UTF-8" if encoding in _UTF8_SUBSETS else ENCODINGS.get(encoding, encoding)


def likely_encodings(path: Path, chosen: str | None, markup: bool = False) -> list[str]:
    """The best fit, and those that fit nearly as well. `markup` may name its own encoding."""
    if chosen:
        try:
            b"\0\0\0\0".decode(chosen)
        except LookupError, ValueError:
            raise InputError("There is no encoding “%(name)s”.", name=chosen) from None
        return [codecs.lookup(chosen).name]
    with path.open("rb") as file:
        start = file.read(_EXAMINED_BYTES + 4)
    fits = chardet.detect_all(
        start if markup or start.isascii() else start.translate(_ONLY_WORDS),
        ignore_threshold=True,
        max_bytes=_EXAMINED_BYTES,
        include_encodings=[*_UTF8_SUBSETS, *ENCODINGS],
        exclude_encodings=_NEVER_GUESSED,
        compat_names=False,
    )
    if fits[0]["encoding"] is None:
        raise InputError(
            "The file holds control characters or binary data, so it does not look like a table. "
            "If it is text, name its encoding (--encoding)."
        )
    least = 0.8 * fits[0]["confidence"]
    return [str(fit["encoding"]) for fit in fits if fit["confidence"] >= least]


def open_text(path: Path, encoding: str) -> IO[str]:
    return path.open(encoding="utf-8-sig" if encoding in _UTF8_SUBSETS else encoding, newline="")


def text_blocks(path: Path, encoding: str) -> Iterator[str]:
    """The file's text, a megabyte at a time, with its line ends as they are."""
    try:
        with open_text(path, encoding) as file:
            yield from iter(lambda: file.read(2**20), "")
    except UnicodeError:
        raise InputError(
            "Part of the file is not %(encoding)s text. Name its encoding (--encoding), "
            "or save it again as CSV UTF-8.",
            encoding=encoding_name(encoding),
        ) from None
