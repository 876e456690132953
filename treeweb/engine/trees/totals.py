"""What a tree knows about a set of rows: how many they are, and sums that add up."""

from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import zip_longest
from operator import add
from typing import Annotated, Self

import msgspec

Count = Annotated[int, msgspec.Meta(ge=0, le=2**40)]
type Sums = tuple[int | float, ...]


class Totals(msgspec.Struct, frozen=True, gc=False):
    """`rows` counts real rows. Only the tree's target knows what `sums` mean."""

    rows: int = 0
    sums: Sums = ()

    def __add__(self, other: Totals) -> Totals:
        sums = zip_longest(self.sums, other.sums, fillvalue=0)
        return Totals(self.rows + other.rows, tuple(a + b for a, b in sums))


def added(parts: Iterable[Totals]) -> Totals:
    """The totals of one or more sets that share no row."""
    return reduce(add, parts)


class Segment(msgspec.Struct, frozen=True, kw_only=True, gc=False):
    """The rows of a node or a rule. `label` indexes the class that is predicted for them."""

    rows: Count = 0
    sums: Sums = msgspec.field(name="counts")
    label: int
    aside_rows: Count = 0
    aside_sums: Sums = msgspec.field(name="aside", default=())

    @property
    def train(self) -> Totals:
        return Totals(self.rows, self.sums)

    @property
    def aside(self) -> Totals:
        return Totals(self.aside_rows, self.aside_sums)

    def with_totals(self, train: Totals, aside: Totals) -> Self:
        return msgspec.structs.replace(
            self, rows=train.rows, sums=train.sums, aside_rows=aside.rows, aside_sums=aside.sums
        )

    def covering(self, parts: Sequence[Segment]) -> Self:
        """This segment with the rows of all the parts in place of its own."""
        return self.with_totals(added(p.train for p in parts), added(p.aside for p in parts))
