"""Sets of row numbers, such as "2–4, 9"."""

import re

lazy import numpy as np

from treeweb.engine.errors import InputError
from treeweb.engine.tables.values import listed

# Each is a row, or the first and the last of several.
RowRanges = tuple[int | tuple[int, int], ...]


def spans(ranges: RowRanges) -> list[tuple[int, int]]:
    return [(min(r), max(r)) if isinstance(r, tuple | list) else (r, r) for r in ranges]


def to_ranges(numbers: np.ndarray) -> RowRanges:
    """The numbers must rise."""
    breaks = numbers[1:] - numbers[:-1] > 1
    firsts, lasts = [*numbers[:1], *numbers[1:][breaks]], [*numbers[:-1][breaks], *numbers[-1:]]
    return tuple((int(a), int(b)) if a < b else int(a) for a, b in zip(firsts, lasts, strict=True))


def ranges_text(ranges: RowRanges, most: int | None = None) -> str:
    runs = [str(a) if a == b else f"{a}–{b}" for a, b in spans(ranges)]
    return listed(runs, most or len(runs))


def parse_ranges(text: str) -> RowRanges:
    parts = re.sub(r"\s*[-–:]\s*", "-", re.sub("[,;]", " ", text)).split()
    if not all(re.fullmatch(r"[1-9]\d{0,8}(-[1-9]\d{0,8})?", part) for part in parts):
        raise InputError("Write rows as numbers from 1, such as 5, 9-12.")
    ends = ([*map(int, part.split("-"))] for part in parts)
    return tuple((each[0], each[1]) if each[1:] else each[0] for each in ends)
