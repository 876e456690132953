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
from treeweb.engine.tables.arrays import matches, rewrite, to_arrow
from treeweb.engine.tables.labels import PackedLabels
from treeweb.engine.tables.notation import Notation
from treeweb.engine.tables.notation.dates import MONTHS, WEEKDAYS
from treeweb.engine.tables.notation.spelling import merge_key
from treeweb.engine.tables.report import Question
from treeweb.engine.tables.table import BLANK_CODE, Column
from treeweb.engine.tables.typing.cells import Cells
from treeweb.engine.tables.typing.letter_case import case_twins, judge_case
from treeweb.engine.tables.typing.remarks import Remarks
from treeweb.engine.tables.typing.sorting import sort_texts
from treeweb.engine.tables.values import listed

NATURALLY_ORDERED = 1_000
_CALENDAR = (MONTHS, WEEKDAYS)
# The texts whose key is more than their lower case.
_UNUSUAL = r"[^ -~]|  |[.']$"


def _tidy(text: str) -> str:
    return unicodedata.normalize("NFC", text).replace("\xa0", " ").replace("\r\n", "\n")


def _natural_key(key: str) -> list[tuple[int, str]]:
    """Puts "Zone 2" before "Zone 10"."""
    parts = re.split(r"([0-9]+)", key)
    return [
        (len(part.lstrip("0")), part.lstrip("0")) if index % 2 else (0, part)
        for index, part in enumerate(parts)
    ]


def natural_order(keys: list[str]) -> list[int]:
    """Months and weekdays as the calendar has them, and all else by the alphabet."""
    for names in _CALENDAR:
        if all(key in names for key in keys):
            return sorted(range(len(keys)), key=lambda i: names[keys[i]])
    return sorted(range(len(keys)), key=lambda i: _natural_key(keys[i]))


def merge_keys(texts: pa.Array, unusual: np.ndarray | None = None) -> pa.Array:
    """The `merge_key` of each text."""
    unusual = matches(texts, _UNUSUAL) if unusual is None else unusual
    return pc.ascii_lower(rewrite(texts, unusual, merge_key))


def as_category(cells: Cells, merge: bool | None, remarks: Remarks) -> Column:
    """With `merge` None the cells decide. Where they cannot, the spellings are kept apart and the
    user is asked."""
    filled = ~cells.blank
    if not filled.any():
        return Column.from_codes(remarks.name, np.full(len(cells.codes), BLANK_CODE), ())
    texts = cells.texts.filter(to_arrow(filled))
    unusual = matches(texts, _UNUSUAL)
    spellings = rewrite(texts, unusual, _tidy)
    keys = spellings if merge is False else merge_keys(spellings, unusual)
    order, opens = sort_texts(keys)
    label_of: np.ndarray = np.empty(len(order), dtype=np.int32)
    label_of[order] = np.cumsum(opens, dtype=np.int32) - 1
    # For each label, the place of the spelling that it shows.
    shown = order[opens]
    written = PackedLabels(spellings)
    if len(shared := np.flatnonzero(np.bincount(label_of)[label_of] > 1)):
        rivals, counts = list(written.take(shared)), Counter[str]()
        for spelling, count in zip(rivals, cells.counts[filled][shared].tolist(), strict=True):
            counts[spelling] += count
        twins = case_twins(counts) if merge is None else []
        if twins and (verdict := judge_case(twins, written.take(shown))) != "same":
            return _kept_apart(cells, [*max(twins, key=Counter.total)][:4], verdict, remarks)
        places = dict(zip(rivals, shared.tolist(), strict=True))
        commonest = _commonest({rival: label_of[place] for rival, place in places.items()}, counts)
        shown[label_of[shared]] = [places[commonest[rival]] for rival in rivals]
        if cells.distinct or len(commonest) > len({*commonest.values()}):
            _remark_on_merges(remarks, commonest, counts)
    labels: Sequence[str] = written.take(shown)
    if len(labels) <= NATURALLY_ORDERED:
        natural = natural_order(list(map(merge_key, labels)))
        label_of, labels = np.argsort(natural)[label_of], [labels[i] for i in natural]
    recode = np.full(len(filled), BLANK_CODE, dtype=np.min_scalar_type(-len(labels) - 1))
    recode[filled] = label_of
    column = Column.from_codes(remarks.name, recode.take(cells.codes), labels)
    return replace(column, notation=Notation(characters=cells.characters))


def _commonest(label_of: dict[str, int], counts: Counter[str]) -> dict[str, str]:
    """For each spelling, the commonest one of its label. A word in capitals loses a tie."""
    best: dict[int, str] = {}
    ranked = sorted(counts, key=lambda s: (label_of[s], -counts[s], s.isupper() > s.istitle(), s))
    return {spelling: best.setdefault(label_of[spelling], spelling) for spelling in ranked}


def _kept_apart(cells: Cells, twins: list[str], verdict: str, remarks: Remarks) -> Column:
    column = as_category(cells, False, replace(remarks, notes=[]))
    if verdict == "ask":
        row = int(remarks.row_numbers[np.argmax(column.data == column.labels.index(twins[0]))])
        answers = dict.fromkeys(twins, 0.0)
        remarks.question = Question("merge_spellings", column.name, row, twins[0], answers)
    else:
        text = message(
            "In “%(column)s”, values that differ only in letter case were kept apart: %(cells)s.",
            cells=", ".join(f"“{spelling[:40]}”" for spelling in twins),
        )
        remarks.add("apart", text, warning=False)
    return column


def _remark_on_merges(remarks: Remarks, commonest: dict[str, str], counts: Counter[str]) -> None:
    changed = [spelling for spelling, label in commonest.items() if spelling != label]
    if changed:
        text = message(
            "In “%(column)s”, spellings of one value were merged: %(merges)s "
            "(cells changed: %(count)s).",
            merges=listed([f"“{old[:40]}” → “{commonest[old][:40]}”" for old in changed], 4),
            count=sum(counts[spelling] for spelling in changed),
        )
    else:
        text = message(
            "In “%(column)s”, values that differ only in spaces around them or in how their "
            "accents are stored were merged."
        )
    remarks.add("merged", text, warning=bool(changed))
