"""Text as categories: one label for all spellings of a value, in an order of their own."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from treeweb.engine.i18n import message
from treeweb.engine.tables.arrays import matches, rewrite, text_buffers, to_arrow
from treeweb.engine.tables.labels import PackedLabels
from treeweb.engine.tables.notation import Notation
from treeweb.engine.tables.notation.dates import MONTHS, WEEKDAYS
from treeweb.engine.tables.notation.spelling import merge_key
from treeweb.engine.tables.report import Note
from treeweb.engine.tables.table import BLANK_CODE, Column
from treeweb.engine.tables.typing.cells import Cells
from treeweb.engine.tables.typing.letter_case import case_twins, judge_case
from treeweb.engine.tables.typing.sorting import sort_texts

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


def as_category(
    name: str, cells: Cells, merge: bool | None
) -> tuple[Column, list[Note], list[str]]:
    """With `merge` None the cells decide. Where they cannot, the last result is some spellings to
    ask about, and the column keeps them apart."""
    filled = ~cells.blank
    if not filled.any():
        return Column.from_codes(name, np.full(len(cells.codes), BLANK_CODE), ()), [], []
    texts = cells.texts if filled.all() else cells.texts.filter(to_arrow(filled))
    unusual = _is_unusual(texts)
    spellings = rewrite(texts, unusual, _tidy)
    order, opens = sort_texts(
        spellings if merge is False else pc.ascii_lower(rewrite(spellings, unusual, merge_key))
    )
    label_of: np.ndarray = np.empty(len(order), dtype=np.int32)
    label_of[order] = np.cumsum(opens, dtype=np.int32) - 1
    written, shown = PackedLabels(spellings), order[opens]
    notes = []
    if not opens.all():
        shared = np.bincount(label_of)[label_of] > 1
        mask = to_arrow(shared)
        rivals = spellings.filter(mask).to_pylist()
        counts = cells.counts[filled][shared].tolist()
        twins = case_twins(zip(rivals, counts, strict=True)) if merge is None else []
        if twins and (verdict := judge_case(twins, list(written.take(shown)))) != "same":
            apart = as_category(name, cells, False)[0]
            spelled = list(max(twins, key=lambda group: group.total()))[:4]
            return (
                (apart, [], spelled)
                if verdict == "ask"
                else (apart, _apart_note(name, spelled), [])
            )
        chosen: dict[int, str] = {}
        merges = _choose_spellings(chosen, label_of[shared].tolist(), rivals, counts)
        places = dict(zip(rivals, np.flatnonzero(shared).tolist(), strict=True))
        shown[list(chosen)] = [places[spelling] for spelling in chosen.values()]
        notes = _merge_note(name, merges) if cells.distinct or merges else []
    labels: Sequence[str] = written.take(shown)
    if len(labels) <= _NATURALLY_ORDERED:
        natural = _natural_order(list(map(merge_key, labels)))
        label_of, labels = np.argsort(natural)[label_of], [labels[i] for i in natural]
    recode = np.full(len(filled), BLANK_CODE, dtype=np.min_scalar_type(-len(labels) - 1))
    recode[filled] = label_of
    column = Column.from_codes(name, recode.take(cells.codes), labels)
    return replace(column, notation=Notation(characters=cells.characters)), notes, []


def _is_unusual(texts: pa.Array) -> np.ndarray:
    """The texts whose key is more than their lower case."""
    bounds, data = text_buffers(texts)
    data = data[bounds[0] :]
    if (
        (data - np.uint8(ord("!")) < 0x7F - ord("!")) & (data != ord(".")) & (data != ord("'"))
    ).all():
        return np.zeros(len(texts), dtype=bool)
    return matches(texts, r"[^ -~]|  |[.']$")


def _choose_spellings(
    labels: dict[int, str], codes: list[int], spellings: list[str], counts: list[int]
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


def _apart_note(name: str, spellings: list[str]) -> list[Note]:
    text = message(
        "In “%(column)s”, values that differ only in letter case were kept apart: %(cells)s.",
        column=name,
        cells=", ".join(f"“{spelling[:40]}”" for spelling in spellings),
    )
    return [Note("apart", text, name, warning=False)]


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
