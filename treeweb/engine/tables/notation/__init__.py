"""How a file wrote a column, and what its cells therefore mean.

The modules of this package are the one definition of that. The reader and the one-case form call
them, the Python export carries their source, and SQL and PMML get tables of their answers. So
they import only the standard library and each other.
"""

from itertools import product
from typing import Annotated, Literal, get_args

import msgspec

from treeweb.engine.tables.options import ClockUnit, DateOrder, DecimalMark


class Notation(msgspec.Struct, frozen=True, omit_defaults=True):
    """It holds no value of any cell."""

    # The file's own header, where the column's name is a tidied form of it.
    header: str = ""
    # Empty where all cells were as plain as 1234.5 or 2025-12-31.
    convention: DecimalMark | DateOrder | ClockUnit | Literal[""] = ""
    # Whether any number had a mark for thousands.
    grouped: bool = False
    # The layouts of the cells: "($9)" or "9 kg", "DD/MM/YYYY" and " HH:II".
    forms: tuple[Annotated[str, msgspec.Meta(max_length=200)], ...] = ()
    # Unusual spaces, invisible marks and the like that the cells had.
    characters: str = ""
    # A two-digit year lies in the hundred years from this one.
    first_year: Annotated[int, msgspec.Meta(ge=1, le=9900)] = 1950
    # The minutes east of UTC at which times are expressed. Without it they count as written.
    zone: Annotated[int, msgspec.Meta(ge=-6039, le=6039)] | None = None
    # A bound such as <1 lies one step beyond its number, in this decimal place.
    places: Annotated[int, msgspec.Meta(ge=0, le=15)] = 6
    # Whether words stood for blanks, and whether cells with digits followed none of the forms.
    worded: bool = False
    irregular: bool = False
    # Whether no file had the column: appending added it, to say where each row came from.
    appended: bool = False
    # Version 0.1.0 stored no forms, only what stood beside the numbers, such as $ or kg.
    units: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.convention and not self.forms:
            msgspec.structs.force_setattr(self, "forms", _likely_forms(self.convention, self.units))
            msgspec.structs.force_setattr(self, "grouped", self.convention in ".,")
            msgspec.structs.force_setattr(self, "units", ())

    @property
    def is_clock(self) -> bool:
        """Whether the numbers are written as 7:30."""
        return self.convention in get_args(ClockUnit)


def _likely_forms(convention: str, units: tuple[str, ...]) -> tuple[str, ...]:
    if convention in ".,":
        frames = ("{}9", "{} 9", "9{}", "9 {}", "({}9)", "{}(9)", "{}-")
        return ("9", "9%", "(9)", *(frame.format(unit) for unit in units for frame in frames))
    parts = [{"d": ["D"], "m": ["M", "B"], "y": ["YY", "YYYY"]}.get(p, []) for p in convention]
    days = (mark.join(each) for each in product(*parts) for mark in "-/.")
    return (*days, "YYYY/M/D", " H:II", " H:II:SS", " H:II am", " H:II:SS am")


PLAIN = Notation()
