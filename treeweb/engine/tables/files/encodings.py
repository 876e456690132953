"""Bytes to text."""

import codecs
from collections.abc import Iterator
from pathlib import Path

from treeweb.engine.errors import InputError
from treeweb.engine.i18n import Message, message

# What spreadsheet programs write, by Python's name and the name that users know.
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "utf-16-le": "UTF-16 LE",
    "utf-16-be": "UTF-16 BE",
    "utf-32": "UTF-32",
    "cp1258": "Windows-1258",
    "cp1252": "Windows-1252",
    "cp1250": "Windows-1250",
    "cp1251": "Windows-1251",
    "cp1253": "Windows-1253",
    "cp1254": "Windows-1254",
    "cp1255": "Windows-1255",
    "cp1256": "Windows-1256",
    "cp1257": "Windows-1257",
    "cp874": "Windows-874",
    "cp932": "Shift JIS",
    "cp949": "Windows-949",
    "gb18030": "GB 18030",
    "big5hkscs": "Big5",
    "mac-roman": "Mac Roman",
    "cp850": "MS-DOS 850",
}
# Rare, and too easily taken for Windows-1252: these have to be named.
_NEVER_GUESSED = ("cp1257", "mac-roman", "cp850")
UTF8_SUBSETS = ("ascii", "utf-8", "utf-8-sig")
_EXAMINED_BYTES = 8 * 2**20
_BLOCK_BYTES = 2**20
# chardet knows languages by their words, and a table's figures and separators only mislead it.
_ONLY_WORDS = bytes.maketrans(b",;\t\n0123456789", b" " * 14)


def encoding_name(encoding: str) -> str:
    return "UTF-8" if encoding in UTF8_SUBSETS else ENCODINGS.get(encoding, encoding)


def choose_encoding(path: Path, chosen: str | None, markup: bool = False) -> str:
    """`markup` may name its own encoding."""
    if chosen:
        try:
            b"\0\0\0\0".decode(chosen)
        except (LookupError, ValueError):
            raise InputError("There is no encoding “%(name)s”.", name=chosen) from None
        return codecs.lookup(chosen).name
    # Imported here: workbooks have no need of it.
    import chardet

    with path.open("rb") as file:
        start = file.read(_EXAMINED_BYTES + 4)
    encoding = chardet.detect(
        start if markup or start.isascii() else start.translate(_ONLY_WORDS),
        max_bytes=_EXAMINED_BYTES,
        include_encodings=[*UTF8_SUBSETS, *ENCODINGS],
        exclude_encodings=_NEVER_GUESSED,
        compat_names=False,
    )["encoding"]
    if encoding is None:
        raise InputError(
            "The file holds control characters or binary data, so it does not look like a table. "
            "If it is text, name its encoding (--encoding)."
        )
    return encoding


def guess_warnings(encoding: str, chosen: str | None) -> list[Message]:
    if chosen or encoding.startswith(("utf", "ascii")):
        return []
    text = message(
        "The text was read as %(encoding)s. If letters look wrong, choose another encoding.",
        encoding=encoding_name(encoding),
    )
    return [text]


def text_blocks(path: Path, encoding: str) -> Iterator[str]:
    """The file's text, a megabyte at a time, with its line ends as they are."""
    codec = "utf-8-sig" if encoding in UTF8_SUBSETS else encoding
    try:
        with path.open(encoding=codec, newline="") as file:
            while block := file.read(_BLOCK_BYTES):
                yield block
    except UnicodeError:
        raise InputError(
            "Part of the file is not %(encoding)s text. Name its encoding (--encoding), "
            "or save it again as CSV UTF-8.",
            encoding=encoding_name(encoding),
        ) from None
