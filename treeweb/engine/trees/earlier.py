"""What a refreshed tree remembers of the rows that it was counted on before."""

import zlib
from typing import Annotated

import msgspec

from treeweb.engine.splits.split import Split
from treeweb.engine.splits.totals import Count, Totals

LONGEST_NAME = 60
_Name = Annotated[str, msgspec.Meta(max_length=LONGEST_NAME)]


class EarlierNode(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """`totals` are of the training and set-aside rows together, in the refreshed tree's terms.

    `split` is only a checksum, so that a split that is later removed leaves no values behind.
    """

    totals: Totals
    split: Count = 0


class Earlier(msgspec.Struct, frozen=True):
    """`nodes` are by id. `then` and `now` name the two tables."""

    then: _Name
    now: _Name
    nodes: dict[int, EarlierNode]


def checksum(split: Split | None) -> int:
    """The same before and after the tree is stored, which makes a cut of 30 one of 30.0."""
    stored = msgspec.convert(msgspec.to_builtins(split), Split | None)
    return zlib.crc32(msgspec.json.encode(stored)) if split else 0
