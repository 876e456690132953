"""The few operations that every formula comes down to. `scalars` defines them.

All rules for blanks, rounding and dates are spelled out in these, once, so that an exported
program cannot differ from the engine in any of them.
"""

import math
import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from treeweb.engine.tables.formulas import scalars

OPERATIONS: dict[str, Callable[..., Any]] = {
    **{"+": operator.add, "-": operator.sub, "*": operator.mul, "abs": abs},
    **{
        each.__name__: each
        for each in (
            *(scalars.divide, scalars.power, scalars.ln, scalars.floor, scalars.less),
            *(scalars.equal, scalars.missing, scalars.otherwise, scalars.choose, scalars.join),
            *(scalars.part, scalars.length, scalars.spell, scalars.same, scalars.precedes),
        )
    },
}

type Operand = Term | float | str


@dataclass(frozen=True, eq=False, repr=False)
class Term:
    """One of OPERATIONS, or a "constant" with its `value`, or the "column" of that name.

    "power" gets only what has a finite power, and "part" and "spell" only whole numbers in range.
    """

    operation: str
    operands: tuple[Term, ...] = ()
    value: Any = None
    is_text: bool = False

    @property
    def is_constant(self) -> bool:
        return self.operation == "constant"

    def __add__(self, other: Operand) -> Term:
        return apply("+", self, other)

    def __sub__(self, other: Operand) -> Term:
        return apply("-", self, other)

    def __rsub__(self, other: Operand) -> Term:
        return apply("-", other, self)

    def __mul__(self, other: Operand) -> Term:
        return apply("*", self, other)

    def __truediv__(self, other: Operand) -> Term:
        return apply("divide", self, other)

    def __floordiv__(self, other: Operand) -> Term:
        return (self / other).floor()

    def __mod__(self, other: Operand) -> Term:
        return self - self // other * other

    def __abs__(self) -> Term:
        return apply("abs", self)

    def __lt__(self, other: Operand) -> Term:
        return apply("less", self, other)

    def __gt__(self, other: Operand) -> Term:
        return apply("less", other, self)

    def equals(self, other: Operand) -> Term:
        return apply("equal", self, other)

    def floor(self) -> Term:
        return apply("floor", self)

    def is_blank(self) -> Term:
        return apply("length", self).equals(0) if self.is_text else apply("missing", self)

    def otherwise(self, other: Operand) -> Term:
        return apply("otherwise", self, other)

    def choose(self, yes: Operand, no: Operand) -> Term:
        return apply("choose", self, yes, no)

    def clamped(self, low: float, high: float) -> Term:
        return (self < low).choose(low, (self > high).choose(high, self))


def constant(value: float | str) -> Term:
    if isinstance(value, str):
        return Term("constant", value=value, is_text=True)
    return Term("constant", value=value + 0.0 if math.isfinite(value) else scalars.BLANK)


BLANK = constant(scalars.BLANK)


def apply(operation: str, *operands: Operand) -> Term:
    """What depends on no column is worked out at once."""
    terms = tuple(each if isinstance(each, Term) else constant(each) for each in operands)
    if all(term.is_constant for term in terms):
        return constant(OPERATIONS[operation](*(term.value for term in terms)))
    if operation == "choose" and terms[0].is_constant and not math.isnan(terms[0].value):
        return terms[1] if terms[0].value else terms[2]
    is_text = operation in ("join", "part", "spell") or (operation == "choose" and terms[1].is_text)
    return Term(operation, terms, is_text=is_text)


def in_order(result: Term) -> Iterator[Term]:
    """Each term behind the result once, after its operands."""
    done, waiting = set(), [result]
    while waiting:
        if needed := [each for each in waiting[-1].operands if each not in done]:
            waiting += reversed(needed)
        elif (term := waiting.pop()) not in done:
            done.add(term)
            yield term
