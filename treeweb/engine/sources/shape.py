"""The columns of a source as its engine has them."""

from typing import Literal

import msgspec
import pyarrow as pa

# "other" is what has no place in a cell, such as a list. Such a column is skipped.
CellType = Literal[
    "integer", "double", "single", "decimal", "day", "moment", "truth", "text", "other"
]
NUMBERS, DATES = ("integer", "double", "single", "decimal"), ("day", "moment")


class StoredColumn(msgspec.Struct, frozen=True, omit_defaults=True):
    """A column as its engine has it. `digits` are a decimal's precision and scale."""

    name: str
    type: CellType
    digits: tuple[int, int] = (0, 0)

    @property
    def carrier(self) -> pa.DataType:
        """Every cell travels as one of three types, which all drivers deliver unchanged."""
        if self.type in ("integer", "truth"):
            return pa.int64()
        return pa.string() if self.type in ("text", "decimal") else pa.float64()


class Shape(msgspec.Struct, frozen=True):
    """What a large source was like when it was first read. See `Relation` for `repeats`."""

    columns: tuple[StoredColumn, ...]
    rows: int
    sample_rows: int
    repeats: bool = False
