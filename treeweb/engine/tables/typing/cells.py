"""A column's text cells, reduced to their distinct values so that each is looked at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from treeweb.engine.tables.arrays import (
    matches,
    rewrite,
    starts_with,
    text_array,
    text_buffers,
    to_arrow,
    to_numpy,
)
from treeweb.engine.tables.files.columns import CodedColumn, RawColumn, trim
from treeweb.engine.tables.notation.spelling import ERROR_CELLS, PLAINER, is_blank, tidy
from treeweb.engine.tables.typing.markers import NO_VALUE

_SAMPLE = 2_000


def _encode(texts: pa.Array) -> tuple[pa.Array, np.ndarray, bool]:
    """Hashing a long column of identifiers would cost much and find nothing to share."""
    if len(texts) > 10 * _SAMPLE:
        sample = texts.take(to_arrow(np.arange(0, len(texts), len(texts) // _SAMPLE)))
        if len(sample.unique()) == len(sample):
            return texts, np.arange(len(texts), dtype=np.int32), False
    encoded = texts.dictionary_encode()
    return encoded.dictionary, to_numpy(encoded.indices), True


def _unusual_characters(texts: pa.Array) -> str:
    """Those of PLAINER that occur."""
    bounds, data = text_buffers(texts)
    if (data[bounds[0] :] - np.uint8(ord(" ")) < 0x7F - ord(" ")).all():
        return ""
    found: set[str] = set()
    while rest := "".join(PLAINER.keys() - found):
        texts = texts.filter(pc.match_substring_regex(texts, f"[{rest}]"))
        if not len(texts):
            break
        found |= PLAINER.keys() & set("".join(texts[:_SAMPLE].to_pylist()))
    return "".join(sorted(found))


@dataclass(frozen=True)
class Cells:
    """`codes` index `texts`, which are trimmed. The cells are at `rows`, or are all the rows."""

    texts: pa.Array
    codes: np.ndarray
    rows: np.ndarray | None
    blank_markers: Sequence[str]
    # Whether the texts all differed before they were trimmed.
    distinct: bool = False
    # The unusual characters in the texts, and around them.
    characters: str = ""

    @classmethod
    def of(
        cls, column: RawColumn, blank_markers: Sequence[str], rows: np.ndarray | None = None
    ) -> Cells:
        column = column if rows is None else column.take(rows)
        if isinstance(column, CodedColumn) and not (column.codes < 0).any():
            # The labels also hold the header and whatever else was skipped.
            used = np.bincount(column.codes, minlength=len(column.labels)) > 0
            recode = (np.cumsum(used) - 1).astype(column.codes.dtype)
            texts, codes = column.labels.filter(to_arrow(used)), recode.take(column.codes)
            distinct = True
        else:
            texts, codes, distinct = _encode(column.as_text())
        characters, texts = _unusual_characters(texts), trim(texts)
        guarded = matches(texts, '^="[^"]*"$', among=starts_with(texts, "="))
        texts = rewrite(texts, guarded, tidy)
        return cls(texts, codes, rows, blank_markers, distinct, characters)

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes, minlength=len(self.texts))

    @cached_property
    def empty(self) -> np.ndarray:
        return to_numpy(pc.binary_length(self.texts)) == 0

    @cached_property
    def blank(self) -> np.ndarray:
        """The texts that are blank whatever the column's type."""
        # Only a text that starts like a marker, an error or a quotation needs a look.
        starts = "".join(m[:1] + m[:1].swapcase() for m in map(tidy, self.blank_markers))
        likely = starts_with(self.texts, f"#E'{starts}{self.characters}")
        longest = 2 * max(map(len, (*ERROR_CELLS, *self.blank_markers)))
        likely &= to_numpy(pc.utf8_length(self.texts)) <= longest
        blank = self.empty.copy()
        texts = self.texts.filter(to_arrow(likely)).to_pylist()
        blank[likely] = [is_blank(text, self.blank_markers) for text in texts]
        return blank

    @cached_property
    def no_value(self) -> np.ndarray:
        """The texts that are blank among numbers or dates."""
        return self.blank | matches(self.texts, NO_VALUE)

    def sample(self) -> Cells:
        """Evenly spaced filled cells."""
        codes = self.codes[~self.empty[self.codes]]
        codes = codes[:: len(codes) // _SAMPLE + 1]
        texts = self.texts.take(to_arrow(codes))
        return Cells(texts, np.arange(len(codes)), None, self.blank_markers)

    def count(self, chosen: np.ndarray) -> int:
        return int(self.counts[chosen].sum())

    def where(self, chosen: np.ndarray) -> np.ndarray:
        """The rows that hold one of the chosen texts."""
        found = np.flatnonzero(chosen[self.codes])
        return found if self.rows is None else self.rows[found]

    def first(self, chosen: np.ndarray, most: int = 1) -> list[tuple[int, int]]:
        """The row and the code of the first cells that hold one of the chosen texts."""
        found = np.flatnonzero(chosen[self.codes])[:most]
        rows = found if self.rows is None else self.rows[found]
        return list(zip(rows.tolist(), self.codes[found].tolist(), strict=True))

    def text(self, code: int) -> str:
        text = " ".join(self.texts[code].as_py().split())
        return text if len(text) <= 40 else text[:39] + "…"


NO_CELLS = Cells(text_array([]), np.empty(0, np.intp), np.empty(0, np.intp), ())
