"""The types in a formula, and where a value of one may stand for another."""

import math
from datetime import datetime
from typing import Literal, NamedTuple

from treeweb.engine.tables.formulas.syntax import FormulaError, Token
from treeweb.engine.tables.formulas.terms import BLANK, Term, apply, constant
from treeweb.engine.tables.values import to_seconds

FormulaType = Literal["number", "date", "truth", "text"]

# Excel keeps fifteen digits.
LARGEST_WHOLE = 1e15
_DECIMALS_IN_TEXT = 6


class Value(NamedTuple):
    """A date is in seconds since 1970, and a truth is 1 or 0. `token` is where it was made."""

    term: Term
    type: FormulaType
    token: Token

    @property
    def is_empty_text(self) -> bool:
        """Excel's users write "" for a blank of any type."""
        return self.term.is_constant and self.term.value == ""

    def number(self) -> Term:
        if self.is_empty_text:
            return BLANK
        if self.type == "text":
            raise FormulaError("This is text, and a number is needed here.").at(self.token)
        if self.type == "date":
            raise FormulaError(
                "This is a date, and a number is needed here. One date minus another gives days."
            ).at(self.token)
        return self.term

    def truth(self) -> Term:
        if self.type in ("text", "date"):
            raise FormulaError("A test is needed here, such as age > 30.").at(self.token)
        return self.term if self.type == "truth" else 1 - self.term.equals(0)

    def date(self) -> Term:
        if self.type == "date":
            return self.term
        if self.is_empty_text:
            return BLANK
        try:
            if self.term.is_constant:
                return constant(to_seconds(datetime.fromisoformat(self.term.value)))
        except ValueError, TypeError:
            pass
        raise FormulaError("A date is needed here, such as DATE(2025, 12, 31).").at(self.token)

    def text(self) -> Term:
        if self.type == "date":
            raise FormulaError("A date cannot be used as text. Take its YEAR, MONTH or DAY.").at(
                self.token
            )
        if self.type == "truth":
            return self.term.choose("TRUE", "FALSE")
        return self.term if self.type == "text" else _number_text(self.term)

    def converted(self, type: FormulaType) -> Term:
        ways = {"number": self.number, "date": self.date, "truth": self.number, "text": self.text}
        return ways[type]()


def common_type(*values: Value) -> FormulaType:
    """That of a result which can be any of these values."""
    types = {value.type for value in values if not value.is_empty_text}
    return next((type for type in ("date", "text", "number", "truth") if type in types), "text")


def rounded(size: Term) -> Term:
    """Half goes up, and so does what is a hair below half only because it is binary: 100.5 comes
    out of 1.005 * 100 as 100.49999999999999."""
    return (size + 0.5 + (size < 1e12).choose(size * 1e-15, 0)).floor()


def _number_text(number: Term) -> Term:
    size = (abs(number) < LARGEST_WHOLE).choose(abs(number), BLANK)
    known, scale = size.otherwise(0), 10.0**_DECIMALS_IN_TEXT
    decimals = rounded((known - known.floor()) * scale)
    whole, decimals = known.floor() + decimals // scale, decimals % scale
    zeros = constant(0)
    for place in range(1, _DECIMALS_IN_TEXT + 1):
        zeros += (decimals % math.pow(10, place)).equals(0)
    fraction = apply("part", apply("spell", decimals + scale), 2, _DECIMALS_IN_TEXT - zeros)
    fraction = decimals.choose(apply("join", ".", fraction), "")
    sign = ((number < 0) * (whole + decimals)).choose("-", "")
    text = apply("join", apply("join", sign, apply("spell", whole)), fraction)
    return size.is_blank().choose("", text)
