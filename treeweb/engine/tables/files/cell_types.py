"""What a workbook or a Parquet file stores a cell as. The text TRUE is no truth value."""

from enum import IntEnum


class CellType(IntEnum):
    TEXT = 0
    NUMBER = 1
    TRUTH = 2
    # With or without a time.
    DATE = 3
    # A time of day, or a duration.
    TIME = 4
