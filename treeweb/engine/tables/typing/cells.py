"""A column's text cells, reduced to their distinct values so that each is looked at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from treeweb.engine.tables.arrays import literal, matches, rewrite, to_arrow, to_numpy
from treeweb.engine.tables.files.columns import RawColumn, trim
from treeweb.engine.tables.notation.spelling import ERROR_CELLS, PLAINER, is_blank, tidy
from treeweb.engine.tables.typing.markers import NO_VALUE

_SAMPLE, _QUOTED = 2_000, 5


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
    unusual = texts.filter(pc.match_substring_regex(texts, f"[{''.join(PLAINER)}]"))
    joined = "".join(unusual.to_pylist())
    return "".join(character for character in sorted(PLAINER) if character in joined)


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
        written, codes, distinct = _encode(column.as_text())
        texts = trim(written)
        texts = rewrite(texts, matches(texts, '^="[^"]*"$'), tidy)
        return cls(texts, codes, rows, blank_markers, distinct, _unusual_characters(written))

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
        likely = matches(self.texts, f"^[#E'{literal(starts + self.characters)}]")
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

    def text(self, code: int) -> str:
        text = " ".join(self.texts[code].as_py().split())
        return text if len(text) <= 40 else text[:39] + "…"

    def quoted(self, chosen: np.ndarray) -> str:
        codes = np.flatnonzero(chosen)
        texts = dict.fromkeys(f"“{self.text(code)}”" for code in codes[:_QUOTED].tolist())
        return ", ".join([*texts] + ["…"] * (len(codes) > _QUOTED))
