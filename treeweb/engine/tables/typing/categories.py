"""Text as categories: one label for all spellings of a value, in an order of their own."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from treeweb.engine.i18n import message
from treeweb.engine.tables.arrays import matches, rewrite, to_arrow, to_numpy
from treeweb.engine.tables.report import Note
from treeweb.engine.tables.table import BLANK_CODE, Column
from treeweb.engine.tables.typing.cells import Cells
from treeweb.engine.tables.values import spelling_key

_NATURALLY_ORDERED = 1_000
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff"))
_FULL_WIDTH = {0xFF00 + offset: 0x20 + offset for offset in range(1, 95)}
_PLAIN_NUMBER = re.compile(r"(-?)0*(\d+)(?:[.,](\d*?)0*)?")


def merge_key(text: str) -> str:
    """Equal for spellings that differ in case, spaces, Unicode form or a closing full stop."""
    key = spelling_key(text.translate(_INVISIBLE).translate(_FULL_WIDTH))
    return key[:-1] if re.search(r"[^\W\d_]\.$", key) else key


def _tidy(text: str) -> str:
    return unicodedata.normalize("NFC", text).replace("\xa0", " ").replace("\r\n", "\n")


def _natural_key(key: str) -> list[tuple[int, str]]:
    """Puts "Zone 2" before "Zone 10"."""
    parts = re.split(r"([0-9]+)", key)
    return [
        (len(part.lstrip("0")), part.lstrip("0")) if index % 2 else (0, part)
        for index, part in enumerate(parts)
    ]


def as_category(name: str, cells: Cells, merge: bool) -> tuple[Column, list[Note]]:
    filled = ~cells.blank
    if not filled.any():
        return Column.from_codes(name, np.full(len(cells.codes), BLANK_CODE), ()), []
    texts = cells.texts.filter(to_arrow(filled))
    unusual = matches(texts, r"[^ -~]|  |\.$")
    spelled = rewrite(texts, unusual, _tidy).dictionary_encode()
    spellings, spelling_of = spelled.dictionary, to_numpy(spelled.indices)
    counts = np.bincount(spelling_of, cells.counts[filled])
    special = np.bincount(spelling_of, unusual) > 0
    keys = pc.ascii_lower(rewrite(spellings, special, merge_key))

    # Sorted by key, and within a key the commonest spelling first.
    ranking = pa.table({"key": keys, "count": to_arrow(counts), "spelling": spellings})
    order = pc.sort_indices(
        ranking,
        [("key", "ascending")]
        + ([("count", "descending")] if merge else [])
        + [("spelling", "ascending")],
    )
    sorted_keys, order = keys.take(order), to_numpy(order).astype(np.intp)
    opens = np.ones(len(order), dtype=bool)
    if merge:
        opens[1:] = to_numpy(pc.not_equal(sorted_keys[1:], sorted_keys[:-1]))
    label_of = np.empty(len(order), dtype=np.int32)
    label_of[order] = np.cumsum(opens) - 1
    labels = spellings.take(to_arrow(order[opens])).to_pylist()
    if len(labels) <= _NATURALLY_ORDERED:
        natural = sorted(range(len(labels)), key=lambda i: _natural_key(merge_key(labels[i])))
        label_of, labels = np.argsort(natural)[label_of], [labels[i] for i in natural]

    recode = np.full(len(filled), BLANK_CODE, dtype=np.min_scalar_type(-len(labels) - 1))
    recode[filled] = label_of[spelling_of]
    merged = order[~opens]
    notes = []
    if len(merged):
        examples = [
            f"“{spellings[i].as_py()[:40]}” → “{labels[label_of[i]][:40]}”" for i in merged[:4]
        ]
        text = message(
            "In “%(column)s”, spellings of one value were merged: %(merges)s "
            "(cells changed: %(count)s).",
            column=name,
            merges=", ".join(examples) + (", …" if len(merged) > 4 else ""),
            count=int(counts[merged].sum()),
        )
        notes.append(Note("merged", text, name))
    elif len(spellings) < len(texts):
        text = message(
            "In “%(column)s”, values that differ only in spaces around them or in how their "
            "accents are stored were merged.",
            column=name,
        )
        notes.append(Note("merged", text, name, warning=False))
    return Column.from_codes(name, recode[cells.codes], labels), notes


def respell(column: Column, known: Sequence[str]) -> Column:
    """Spell each label as the one known label that it stands for, such as 7.0 or 7 for 007."""

    def number_key(text: str) -> str:
        found = _PLAIN_NUMBER.fullmatch(text)
        return f"{found[1]}{found[2]}.{found[3] or ''}" if found else merge_key(text)

    labels, exact = list(column.labels), set(known)
    for key in (merge_key, number_key):
        owners: dict[str, str | None] = {}
        for label in known:
            owners[key(label)] = None if key(label) in owners else label
        labels = [label if label in exact else owners.get(key(label)) or label for label in labels]
    codes = {label: code for code, label in enumerate(dict.fromkeys(labels))}
    recode = np.array([*(codes[label] for label in labels), BLANK_CODE])
    return Column.from_codes(column.name, recode[column.data], list(codes))
