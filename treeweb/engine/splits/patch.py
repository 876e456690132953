"""A subtree's rows, numbered from 0 so that what is looked up by row stays in the cache.

In a large table those rows lie far apart, and nearly every look-up would wait for memory.
"""

from dataclasses import dataclass

import numpy as np

from treeweb.engine.splits.kernels.layout import CUT, NARROW, SORTED, WIDE, Columns
from treeweb.engine.splits.kernels.partition import renumber
from treeweb.engine.threads import parallel_map


@dataclass(frozen=True, eq=False)
class Patch:
    """`columns` holds the codes of these `rows` alone."""

    columns: Columns
    rows: np.ndarray

    @classmethod
    def of(cls, columns: Columns, lists: list[np.ndarray], places: np.ndarray) -> Patch:
        """Renumber a node's lists of entries in place. `places` has room for every row."""
        rows = (lists[0] & (1 << columns.row_bits) - 1).astype(np.intp)
        places[rows] = np.arange(len(rows), dtype=places.dtype)
        parallel_map(lambda entries: renumber(entries, places, columns.row_bits), lists)

        def gathered(codes: np.ndarray, store: int) -> np.ndarray:
            near = np.empty((len(codes), len(rows)), dtype=codes.dtype)
            parallel_map(
                lambda slot: codes[slot].take(rows, out=near[slot], mode="clip"),  # "raise" buffers
                columns.slot[columns.store == store],
            )
            return near

        narrow, wide = gathered(columns.narrow, NARROW), gathered(columns.wide, WIDE)
        return cls(columns._replace(narrow=narrow, wide=wide), rows)

    def restore(self, table: np.ndarray) -> None:
        """Give the rows beside each cut their numbers in the table again."""
        cuts = np.flatnonzero((table["kind"] == CUT) & (table["above"] >= 0))
        cuts = cuts[self.columns.store[table["column"][cuts]] == SORTED]
        for side in (table["below"], table["above"]):
            side[cuts] = self.rows[side[cuts]]
