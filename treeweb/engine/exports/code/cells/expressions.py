"""The few operations on text and numbers that every database and PMML have."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

Type = Literal["text", "number", "truth"]
# The number that stands for a cell which cannot be read.
UNREADABLE = -1e308
# How many replacements one step may hold. SQLite's parser has a small stack.
NESTING = 9


@dataclass(frozen=True, eq=False)
class Expression:
    """An operand is an expression, a constant, or None for a missing value.

    Text is never missing, and all numbers are doubles. Places in a text count from 1.
    """

    operation: str
    operands: tuple = ()
    type: Type = "text"

    def _number(self, operation: str, *others: object) -> Expression:
        return Expression(operation, (self, *others), "number")

    def _truth(self, operation: str, *others: object) -> Expression:
        return Expression(operation, (self, *others), "truth")

    def __add__(self, other: object) -> Expression:
        return self if other == 0 else self._number("+", other)

    __radd__ = __add__

    def __sub__(self, other: object) -> Expression:
        return self if other == 0 else self._number("-", other)

    def __rsub__(self, other: object) -> Expression:
        return Expression("-", (other, self), "number")

    def __mul__(self, other: object) -> Expression:
        return self._number("*", other)

    __rmul__ = __mul__

    def __truediv__(self, other: object) -> Expression:
        return self._number("/", other)

    def __floordiv__(self, other: float) -> Expression:
        return (self if other == 1 else self / other)._number("floor")

    def __mod__(self, other: float) -> Expression:
        return self - self // other * other

    def __lt__(self, other: object) -> Expression:
        return self._truth("<", other)

    def __ge__(self, other: object) -> Expression:
        return self._truth(">=", other)

    def __and__(self, other: object) -> Expression:
        return self if other is True else self._truth("and", other)

    __rand__ = __and__

    def __or__(self, other: object) -> Expression:
        return self if other is False else self._truth("or", other)

    __ror__ = __or__

    def __invert__(self) -> Expression:
        return self._truth("not")

    def equals(self, other: object) -> Expression:
        return self._truth("=", other)

    def among(self, values: Iterable[str | float]) -> Expression | Literal[False]:
        listed = list(dict.fromkeys(values))
        return self._truth("among", *listed) if listed else False

    def is_missing(self) -> Expression:
        return self._truth("missing")

    def otherwise(self, other: object) -> Expression:
        return Expression("coalesce", (self, other), self.type)

    def has_any(self, characters: str) -> Expression:
        """`characters` is the inside of a character class, such as 0-9."""
        return self._truth("has_any", characters)

    def replace(self, old: str, new: str) -> Expression:
        return Expression("replace", (self, old, new))

    def lower(self) -> Expression:
        return Expression("lower", (self,))

    def trim(self) -> Expression:
        return Expression("trim", (self,))

    def length(self) -> Expression:
        return self._number("length")

    def part(self, start: int | Expression, length: int | Expression = 4000) -> Expression:
        whole = [n if isinstance(n, int) else n._number("integer") for n in (start, length)]
        return Expression("part", (self, *whole))

    def before(self, mark: str) -> Expression:
        """The text up to the first mark, or all of it."""
        return Expression("before", (self, mark))

    def starts_with(self, start: str) -> Expression:
        return self.part(1, len(start)).equals(start)

    def last(self, count: int = 1) -> Expression:
        return Expression("last", (self, count))

    def look_up(self, table: Mapping[str, str], default: Any) -> Expression:
        return Expression("look_up", (self, table, default)) if table else default


# The cell as text, "" for a missing one; and its value if its column has a number's type.
CELL_TEXT = Expression("cell_text")
CELL_NUMBER = Expression("cell_number", type="number")


def field(part: object, type: Type) -> Expression:
    """The result of another recipe: that of this one of `inputs.parts_of`."""
    return Expression("field", (part,), type)


def joined(*parts: Expression | str) -> Expression | str:
    merged: list[Expression | str] = []
    for part in parts:
        if merged and isinstance(part, str) and isinstance(merged[-1], str):
            merged[-1] += part
        elif part != "":
            merged.append(part)
    return Expression("join", tuple(merged)) if len(merged) > 1 else merged[0]


def first_of(*cases: tuple[Expression | bool, object], default: object, type: Type) -> Expression:
    """The result of the first case whose test holds."""
    possible = tuple(case for case in cases if case[0] is not False)
    return Expression("case", (possible, default), type)


def _names_in(value: object) -> set[str]:
    if isinstance(value, Expression):
        return {*value.operands} if value.operation == "name" else _names_in(value.operands)
    return set().union(*map(_names_in, value)) if isinstance(value, tuple) else set()


class Steps:
    """Named expressions, each of which may use those before it."""

    def __init__(self, nesting: int = NESTING) -> None:
        self.nesting = nesting
        self.named: dict[str, Expression] = {}

    def let(self, stem: str, value: Expression) -> Expression:
        if value.operation == "name":
            return value
        name = next((name for name, each in self.named.items() if each is value), "")
        name = name or f"{stem}_{len(self.named) + 1}"
        self.named[name] = value
        return Expression("name", (name,), value.type)

    def number(self, stem: str, text: Expression | str) -> Expression:
        """The text's value if it is as plain as -1234.5e3; else missing."""
        operand = self.let(stem, text) if isinstance(text, Expression) else text
        return self.let(stem, Expression("number", (operand,), "number"))

    def digits(self, stem: str, text: Expression) -> Expression:
        """The value of a text that is known to be digits."""
        return self.let(stem, Expression("digits", (text,), "number"))

    def replaced(self, text: Expression, changes: Mapping[str, str]) -> Expression:
        """The changes in their order, a few in each step."""
        for count, (old, new) in enumerate(changes.items(), 1):
            text = text.replace(old, new)
            text = text if count % self.nesting else self.let("text", text)
        return self.let("text", text)

    def stages(self, result: Expression) -> list[dict[str, Expression]]:
        """The steps that the result needs, in stages that each use only the stages before."""
        needed = _names_in(result)
        for name, step in reversed(self.named.items()):
            needed |= _names_in(step) if name in needed else set()
        depths: dict[str, int] = {}
        stages: dict[int, dict[str, Expression]] = {}
        for name, step in self.named.items():
            depths[name] = max((depths[used] + 1 for used in _names_in(step)), default=0)
            if name in needed:
                stages.setdefault(depths[name], {})[name] = step
        return [stages[depth] for depth in sorted(stages)]
