"""How a file wrote a column, so that exported programs can read such a file as it is."""

from typing import Literal

import msgspec

from treeweb.engine.tables.options import DateOrder, DecimalMark


class Notation(msgspec.Struct, frozen=True, omit_defaults=True):
    """`header` is the file's own, where the column's name is a tidied form of it.

    `convention` is the decimal mark or the order of dates; it is empty where all cells were as
    plain as 1234.5 or 2025-12-31. `units` are what stood beside the numbers, such as $ or kg.
    """

    header: str = ""
    convention: DecimalMark | DateOrder | Literal[""] = ""
    units: tuple[str, ...] = ()


PLAIN = Notation()
