"""New rows' categories in the spelling that a tree knows."""

import re
from collections.abc import Sequence

import numpy as np

from treeweb.engine.tables.dates import seconds_of_day
from treeweb.engine.tables.table import Column
from treeweb.engine.tables.typing.markers import TRUTH_VALUES
from treeweb.engine.tables.typing.spellings import merge_key

# Excel shows an apostrophe before digits that are meant as text.
_NUMBER = re.compile(r"'?(-?)0*(\d+)(?:[.,](\d*?)0*)?")
_MONTH = re.compile(r"(\d{4}-\d\d)(?:-01(?: 00:00:00)?)?")
_DASH = re.compile(" ?[-–—] ?")


def _meaning(text: str) -> str:
    """Equal for what spreadsheets and databases turn into each other: 007 and 7.0, TRUE and 1,
    8:00 and 08:00:00, a month and its first day, 10-14 and 10 – 14."""
    key = merge_key(text)
    key = TRUTH_VALUES.get(key, key)
    if found := _NUMBER.fullmatch(key):
        return f"{found[1]}{found[2]}.{found[3] or ''}"
    if found := _MONTH.fullmatch(key):
        return found[1]
    if ":" in key and not np.isnan(seconds := seconds_of_day(key)):
        return f":{float(seconds)}"
    return _DASH.sub("-", key)


def known_spellings(labels: Sequence[str], known: Sequence[str]) -> list[str]:
    """Each label as the one known label that it stands for, or else as it is."""
    spelled, exact = list(labels), set(known)
    for key in (merge_key, _meaning):
        if exact.issuperset(spelled):
            break
        owners: dict[str, str | None] = {}
        for label, each in zip(known, map(key, known), strict=True):
            owners[each] = None if each in owners else label
        spelled = [text if text in exact else owners.get(key(text)) or text for text in spelled]
    return spelled


def respell(column: Column, known: Sequence[str]) -> Column:
    labels = known_spellings(column.labels, known)
    return column.relabel(list(dict.fromkeys(labels)), labels, ordered=False)
