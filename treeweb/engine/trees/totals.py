"""What a node or a rule knows about its training rows and its set-aside rows."""

from collections.abc import Sequence
from typing import Self

import msgspec

from treeweb.engine.splits.totals import Count, Sums, Totals, added


class Segment(msgspec.Struct, frozen=True, kw_only=True, gc=False):
    """Two `Totals`, laid flat. `label` indexes the class that is predicted for the rows."""

    rows: Count = 0
    sums: Sums = msgspec.field(name="counts")
    label: int
    aside_rows: Count = 0
    aside_sums: Sums = msgspec.field(name="aside", default=())
    squares: float = 0.0
    aside_squares: float = 0.0
    amounts: tuple[float, ...] = ()
    aside_amounts: tuple[float, ...] = ()
    quantiles: tuple[float, ...] = ()

    @property
    def train(self) -> Totals:
        return Totals(self.rows, self.sums, self.squares, self.amounts, self.quantiles)

    @property
    def aside(self) -> Totals:
        return Totals(self.aside_rows, self.aside_sums, self.aside_squares, self.aside_amounts)

    def with_totals(self, train: Totals, aside: Totals) -> Self:
        return msgspec.structs.replace(
            self,
            rows=train.rows,
            sums=train.sums,
            squares=train.squares,
            amounts=train.amounts,
            quantiles=train.quantiles,
            aside_rows=aside.rows,
            aside_sums=aside.sums,
            aside_squares=aside.squares,
            aside_amounts=aside.amounts,
        )

    def covering(self, parts: Sequence[Segment]) -> Self:
        """This segment with the rows of all the parts in place of its own."""
        return self.with_totals(added(p.train for p in parts), added(p.aside for p in parts))
