"""New rows' categories in the spelling that a tree knows."""

from collections.abc import Sequence

from treeweb.engine.tables.notation.spelling import label_finder
from treeweb.engine.tables.table import Column


def known_spellings(labels: Sequence[str], known: Sequence[str]) -> list[str]:
    """Each label as the one known label that it stands for, or else as it is."""
    exact, find = set(known), label_finder(known)
    return [text if text in exact else find(text) or text for text in labels]


def respell(column: Column, known: Sequence[str]) -> Column:
    labels = known_spellings(column.labels, known)
    return column.relabel(list(dict.fromkeys(labels)), labels, ordered=False)
