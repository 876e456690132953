"""What is known about a set of rows: how many they are, and sums that add up."""

import math
from collections.abc import Iterable
from functools import reduce
from itertools import zip_longest
from operator import add
from typing import Annotated

import msgspec

Count = Annotated[int, msgspec.Meta(ge=0, le=2**40)]
type Sums = tuple[int | float, ...]


class Totals(msgspec.Struct, frozen=True, gc=False):
    """`rows` counts real rows.

    `sums` are the weight of each class or, for a number, the weight and the weighted sums of its
    distance from an offset and of that distance squared. `squares` is the sum of the squared
    sampling weights, and 0 without any. `amounts` has, for each amount column, its total by class
    and then the weight of its filled cells by class.

    `quantiles` are a number's tenth, middle and ninth tenth. They alone do not add up.
    """

    rows: int = 0
    sums: Sums = ()
    squares: float = 0.0
    amounts: tuple[float, ...] = ()
    quantiles: tuple[float, ...] = ()

    def __add__(self, other: Totals) -> Totals:
        return Totals(
            self.rows + other.rows,
            _pairwise_sums(self.sums, other.sums),
            self.squares + other.squares,
            _pairwise_sums(self.amounts, other.amounts),
            () if self.rows and other.rows else self.quantiles or other.quantiles,
        )

    @property
    def numbers(self) -> tuple[float, ...]:
        return (*self.sums, self.squares, *self.amounts)


def _pairwise_sums(first: Sums, second: Sums) -> Sums:
    return tuple(a + b for a, b in zip_longest(first, second, fillvalue=0))


def added(parts: Iterable[Totals]) -> Totals:
    """The totals of one or more sets that share no row."""
    return reduce(add, parts)


def add_up_to(parts: list[Totals], whole: Totals) -> bool:
    """Whether they do, but for rounding. Without rows, sums may be zeros or be absent."""
    found = added(parts)
    if found.rows != whole.rows or not whole.rows or found.numbers == whole.numbers:
        return found.rows == whole.rows
    # Terms of both signs cancel, so rounding is measured against the largest of them.
    rounding = 1e-9 * max(abs(number) for part in parts for number in part.numbers)
    return len(found.numbers) == len(whole.numbers) and all(
        math.isclose(a, b, rel_tol=1e-9, abs_tol=rounding)
        for a, b in zip(found.numbers, whole.numbers, strict=True)
    )
