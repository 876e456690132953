"""How single values are written down and compared."""

import unicodedata
from collections.abc import Sequence
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Literal

Kind = Literal["number", "category", "date"]
EPOCH = datetime(1970, 1, 1)
DAY = 86_400


def number_text(value: float) -> str:
    """The shortest text that reads back as this very number: 60, 0.000002, 1e+30."""
    shortest = repr(float(value) + 0.0)
    if "e" in shortest and 1e-12 <= abs(value) < 1e21:
        shortest = format(Decimal(shortest), "f")
    return shortest.removesuffix(".0")


def to_datetime(seconds: float) -> datetime:
    return EPOCH + timedelta(seconds=float(seconds))


def to_seconds(moment: datetime) -> float:
    return (moment - EPOCH).total_seconds()


def date_text(seconds: float) -> str:
    """ISO 8601, with the time only when it is not midnight."""
    return to_datetime(seconds).isoformat(sep=" ").removesuffix(" 00:00:00")


def value_text(kind: Kind, value: str | float) -> str:
    """A value as files and code spell it, whatever the reader's language."""
    if isinstance(value, str):
        return value
    return date_text(value) if kind == "date" else number_text(value)


def spelling_key(text: str) -> str:
    """Equal for spellings that differ only in letter case, spaces or Unicode form."""
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


def listed(texts: Sequence[str], most: int, separator: str = ", ") -> str:
    return separator.join(texts if len(texts) <= most else [*texts[:most], "…"])


def column_letters(index: int) -> str:
    """A, B, ..., Z, AA: a column's name in a spreadsheet."""
    return (column_letters(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)
