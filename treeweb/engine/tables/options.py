"""What the user can say about how a file is read."""

from typing import Annotated, Literal

import msgspec

from treeweb.engine.tables.row_ranges import RowRanges
from treeweb.engine.tables.values import Kind

DecimalMark = Literal[".", ","]
DateOrder = Literal["dmy", "mdy", "ymd"]
ClockUnit = Literal["hours", "minutes"]


class ReadingOptions(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """None leaves the choice to the reader. Rows count from 1, as a spreadsheet shows them."""

    sheet: str | None = None
    # 0 says that the table has no header.
    header_row: Annotated[int, msgspec.Meta(ge=0)] | None = None
    last_row: Annotated[int, msgspec.Meta(ge=1)] | None = None
    # Rows that are data, or no data, whatever they look like. A row in both is kept.
    keep_rows: RowRanges = ()
    skip_rows: RowRanges = ()
    separator: str | None = None
    encoding: str | None = None
    # These four decide wherever a column's own cells can be read both ways.
    decimal: DecimalMark | None = None
    date_order: DateOrder | None = None
    # What 12:30 starts with, and the century of a year such as 45.
    clock: ClockUnit | None = None
    century: Literal[1900, 2000] | None = None
    # Cells that count as blank in every column, on top of the usual ones.
    blank_markers: tuple[str, ...] = ()
    # By column name, in any letter case.
    types: dict[str, Kind] = {}
    # Columns in which "Yes" and "yes" stay two categories, and those in which "A" and "a" are one.
    keep_spellings: tuple[str, ...] = ()
    merge_spellings: tuple[str, ...] = ()
    skip_long_rows: bool = False
