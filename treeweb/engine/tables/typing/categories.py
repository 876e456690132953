"""Text as categories: one label for all spellings of a value, in an order of their own."""

import re
import unicodedata
from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from treeweb.engine.i18n import message
from treeweb.engine.tables.arrays import matches, rewrite, text_buffers, to_arrow
from treeweb.engine.tables.dates import MONTHS, WEEKDAYS
from treeweb.engine.tables.report import Note
from treeweb.engine.tables.table import BLANK_CODE, Column
from treeweb.engine.tables.typing.cells import Cells
from treeweb.engine.tables.typing.sorting import sort_texts
from treeweb.engine.tables.typing.spellings import merge_key

_NATURALLY_ORDERED = 1_000
_CALENDAR = (MONTHS, WEEKDAYS)


def _tidy(text: str) -> str:
    return unicodedata.normalize("NFC", text).replace("\xa0", " ").replace("\r\n", "\n")


def _natural_key(key: str) -> list[tuple[int, str]]:
    """Puts "Zone 2" before "Zone 10"."""
    parts = re.split(r"([0-9]+)", key)
    return [
        (len(part.lstrip("0")), part.lstrip("0")) if index % 2 else (0, part)
        for index, part in enumerate(parts)
    ]


def _natural_order(keys: list[str]) -> list[int]:
    """Months and weekdays as the calendar has them, and all else by the alphabet."""
    for names in _CALENDAR:
        if all(key in names for key in keys):
            return sorted(range(len(keys)), key=lambda i: names[keys[i]])
    return sorted(range(len(keys)), key=lambda i: _natural_key(keys[i]))


def as_category(name: str, cells: Cells, merge: bool) -> tuple[Column, list[Note]]:
    filled = ~cells.blank
    if not filled.any():
        return Column.from_codes(name, np.full(len(cells.codes), BLANK_CODE), ()), []
    texts = cells.texts if filled.all() else cells.texts.filter(to_arrow(filled))
    unusual = _is_unusual(texts)
    spellings = rewrite(texts, unusual, _tidy)
    order, opens = sort_texts(
        pc.ascii_lower(rewrite(spellings, unusual, merge_key)) if merge else spellings
    )
    label_of: np.ndarray = np.empty(len(order), dtype=np.int32)
    label_of[order] = np.cumsum(opens, dtype=np.int32) - 1
    labels = spellings.take(to_arrow(order[opens])).to_pylist()
    notes = []
    if not opens.all():
        shared = np.bincount(label_of)[label_of] > 1
        mask = to_arrow(shared)
        rivals = spellings.filter(mask).to_pylist()
        counts = cells.counts[filled][shared].tolist()
        merges = _choose_spellings(labels, label_of[shared].tolist(), rivals, counts)
        notes = _merge_note(name, merges) if cells.distinct or merges else []
    if len(labels) <= _NATURALLY_ORDERED:
        natural = _natural_order(list(map(merge_key, labels)))
        label_of, labels = np.argsort(natural)[label_of], [labels[i] for i in natural]
    recode = np.full(len(filled), BLANK_CODE, dtype=np.min_scalar_type(-len(labels) - 1))
    recode[filled] = label_of
    return Column.from_codes(name, recode.take(cells.codes), labels), notes


def _is_unusual(texts: pa.Array) -> np.ndarray:
    """The texts whose key is more than their lower case."""
    bounds, data = text_buffers(texts)
    data = data[bounds[0] :]
    if ((data - np.uint8(ord("!")) < 0x7F - ord("!")) & (data != ord("."))).all():
        return np.zeros(len(texts), dtype=bool)
    return matches(texts, r"[^ -~]|  |\.$")


def _choose_spellings(
    labels: list[str], codes: list[int], spellings: list[str], counts: list[int]
) -> list[tuple[str, str, int]]:
    """Make each label its commonest spelling. Returns the others, their label and their cells."""
    totals: Counter[tuple[int, str]] = Counter()
    for code, spelling, count in zip(codes, spellings, counts, strict=True):
        totals[code, spelling] += count
    merges, last_code = [], None
    # A word in capitals loses a tie.
    ranks = {k: (k[0], -totals[k], k[1].isupper() and not k[1].istitle(), k[1]) for k in totals}
    for code, spelling in sorted(totals, key=ranks.__getitem__):
        if code == last_code:
            merges.append((spelling, labels[code], totals[code, spelling]))
        else:
            labels[code], last_code = spelling, code
    return merges


def _merge_note(name: str, merges: list[tuple[str, str, int]]) -> list[Note]:
    if not merges:
        text = message(
            "In “%(column)s”, values that differ only in spaces around them or in how their "
            "accents are stored were merged.",
            column=name,
        )
        return [Note("merged", text, name, warning=False)]
    examples = [f"“{spelling[:40]}” → “{label[:40]}”" for spelling, label, _cells in merges[:4]]
    text = message(
        "In “%(column)s”, spellings of one value were merged: %(merges)s "
        "(cells changed: %(count)s).",
        column=name,
        merges=", ".join(examples) + (", …" if len(merges) > 4 else ""),
        count=sum(cells for _spelling, _label, cells in merges),
    )
    return [Note("merged", text, name)]
