"""A column's text cells, reduced to their distinct values so that each is looked at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from treeweb.engine.tables.arrays import matches, rewrite, text_array, to_numpy
from treeweb.engine.tables.files.grid import trim
from treeweb.engine.tables.typing.markers import NO_VALUE, SPREADSHEET_ERROR


@dataclass(frozen=True)
class Cells:
    """`codes` index `texts`, which are trimmed. The cells are at `rows`, or are all the rows."""

    texts: pa.Array
    codes: np.ndarray
    rows: np.ndarray | None
    blank_markers: Sequence[str]

    @classmethod
    def encode(
        cls, texts: pa.Array, blank_markers: Sequence[str], rows: np.ndarray | None = None
    ) -> "Cells":
        encoded = texts.dictionary_encode()
        distinct = trim(encoded.dictionary)
        # Exports write ="00123" to keep Excel from dropping the zeros.
        distinct = rewrite(distinct, matches(distinct, '^="[^"]*"$'), lambda text: text[2:-1])
        return cls(distinct, to_numpy(encoded.indices), rows, blank_markers)

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes, minlength=len(self.texts))

    @cached_property
    def empty(self) -> np.ndarray:
        return to_numpy(pc.binary_length(self.texts)) == 0

    @cached_property
    def blank(self) -> np.ndarray:
        """The texts that are blank whatever the column's type."""
        blank = self.empty | matches(self.texts, SPREADSHEET_ERROR)
        if self.blank_markers:
            markers = pc.utf8_lower(trim(text_array(self.blank_markers)))
            blank |= to_numpy(pc.is_in(pc.utf8_lower(self.texts), markers))
        return blank

    @cached_property
    def no_value(self) -> np.ndarray:
        """The texts that are blank among numbers or dates."""
        return self.blank | matches(self.texts, NO_VALUE)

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
