"""The functions of a formula, under Excel's names."""

import inspect
import operator
from collections.abc import Callable, Sequence
from functools import reduce

from treeweb.engine.tables.formulas.operators import power
from treeweb.engine.tables.formulas.syntax import FormulaError, Token
from treeweb.engine.tables.formulas.terms import BLANK, Term, apply, constant
from treeweb.engine.tables.formulas.values import (
    LARGEST_WHOLE,
    FormulaType,
    Value,
    common_type,
    rounded,
)
from treeweb.engine.tables.notation.dates import day_number
from treeweb.engine.tables.values import DAY

type Result = tuple[Term, FormulaType]

_MOST_DIGITS = 15
_MOST_CHARACTERS = 4000


def _if(test: Value, yes: Value, no: Value | None = None) -> Result:
    no = no or Value(constant(0), "truth", test.token)
    type = common_type(yes, no)
    return test.truth().choose(yes.converted(type), no.converted(type)), type


def _iferror(value: Value, instead: Value) -> Result:
    """What is an error in Excel is a blank here."""
    type = common_type(value, instead)
    return value.term.is_blank().choose(instead.converted(type), value.converted(type)), type


def _all(tests: Sequence[Term]) -> Term:
    """One false test decides, even beside one that is blank."""
    none_false = _in_pairs(operator.mul, [test.otherwise(1) for test in tests])
    return none_false.choose(_in_pairs(operator.mul, tests), 0)


def _in_pairs(combine: Callable[[Term, Term], Term], terms: Sequence[Term]) -> Term:
    """Half and half, since databases limit the depth of a query."""
    if len(terms) == 1:
        return terms[0]
    half = len(terms) // 2
    return combine(_in_pairs(combine, terms[:half]), _in_pairs(combine, terms[half:]))


def _and(first: Value, second: Value, *others: Value) -> Result:
    return _all([test.truth() for test in (first, second, *others)]), "truth"


def _or(first: Value, second: Value, *others: Value) -> Result:
    return 1 - _all([1 - test.truth() for test in (first, second, *others)]), "truth"


def _round(number: Value, digits: Value | None = None) -> Result:
    places = digits.number() if digits else constant(0)
    if digits and not (places.is_constant and abs(places.value) <= _MOST_DIGITS):
        raise FormulaError("The digits of ROUND must be a fixed number from -15 to 15.").at(
            digits.token
        )
    value, scale = number.number(), 10.0 ** abs(int(places.value))
    size = abs(value) * scale if places.value >= 0 else abs(value) / scale
    whole = rounded(size) / scale if places.value >= 0 else rounded(size) * scale
    return (size < LARGEST_WHOLE).choose((value < 0).choose(0 - whole, whole), value), "number"


def _unless_failed(values: Sequence[Value], result: Term) -> Term:
    """As in Excel, an empty cell among the arguments is passed over, but a division by zero or
    another blank that was calculated makes the result blank."""
    failed = [value.term.is_blank() for value in values if value.term.operation != "column"]
    return _in_pairs(operator.add, failed).choose(BLANK, result) if failed else result


def _extreme(is_better: Callable[[Term, Term], Term]) -> Callable[..., Result]:
    def better(a: Term, b: Term) -> Term:
        return is_better(a, b).choose(a, b).otherwise(a.otherwise(b))

    def function(first: Value, second: Value, *others: Value) -> Result:
        values = (first, second, *others)
        type: FormulaType = "date" if any(value.type == "date" for value in values) else "number"
        return _unless_failed(values, _in_pairs(better, [v.converted(type) for v in values])), type

    return function


def _total(is_mean: bool) -> Callable[..., Result]:
    def function(first: Value, second: Value, *others: Value) -> Result:
        values = (first, second, *others)
        total = reduce(operator.add, (value.number().otherwise(0) for value in values))
        count = _in_pairs(operator.add, [1 - value.number().is_blank() for value in values])
        result = total / count if is_mean else count.choose(total, BLANK)
        return _unless_failed(values, result), "number"

    return function


def _part(text: Term, start: Term, count: Term) -> Result:
    fits = (1 - (start < 1)) * (1 - (count < 0))
    places = (
        each.otherwise(low).clamped(low, _MOST_CHARACTERS).floor()
        for each, low in ((start, 1), (count, 0))
    )
    return fits.choose(apply("part", text, *places), ""), "text"


def _left(text: Value, count: Value | None = None) -> Result:
    return _part(text.text(), constant(1), count.number() if count else constant(1))


def _right(text: Value, count: Value | None = None) -> Result:
    whole, taken = text.text(), count.number().floor() if count else constant(1)
    return _part(whole, (apply("length", whole) - taken + 1).clamped(1, _MOST_CHARACTERS), taken)


def _date(year: Value, month: Value, day: Value) -> Result:
    years, months, days = (each.number().floor() for each in (year, month, day))
    return day_number(years, months, days) * DAY, "date"


def _calendar(date: Value) -> tuple[Term, Term, Term]:
    """The year, month and day. In a year that starts in March, the leap day comes last."""
    day = date.date() // DAY
    # The mean length of a year can miss by one, either way.
    year = (day + 719_468) // 365.2425 + 1
    year -= (day < day_number(year, 3, 1)) + (day < day_number(year - 1, 3, 1))
    since_march = day - day_number(year, 3, 1)
    month = (since_march * 5 + 2) // 153
    return year + (month > 9), (month + 2) % 12 + 1, since_march - (month * 153 + 2) // 5 + 1


FUNCTIONS: dict[str, Callable[..., Result]] = {
    "IF": _if,
    "AND": _and,
    "OR": _or,
    "NOT": lambda test: (1 - test.truth(), "truth"),
    "ISBLANK": lambda value: (value.term.is_blank(), "truth"),
    "IFERROR": _iferror,
    "ROUND": _round,
    "INT": lambda number: (number.number().floor(), "number"),
    "MOD": lambda number, divisor: (number.number() % divisor.number(), "number"),
    "ABS": lambda number: (abs(number.number()), "number"),
    "SQRT": lambda number: (power(number.number(), constant(0.5)), "number"),
    "LN": lambda number: (apply("ln", number.number()), "number"),
    "MIN": _extreme(operator.lt),
    "MAX": _extreme(operator.gt),
    "SUM": _total(is_mean=False),
    "AVERAGE": _total(is_mean=True),
    "LEFT": _left,
    "RIGHT": _right,
    "MID": lambda text, start, count: _part(text.text(), start.number(), count.number()),
    "LEN": lambda text: (apply("length", text.text()), "number"),
    "DAYS": lambda end, start: (end.date() // DAY - start.date() // DAY, "number"),
    "DATE": _date,
    "YEAR": lambda date: (_calendar(date)[0], "number"),
    "MONTH": lambda date: (_calendar(date)[1], "number"),
    "DAY": lambda date: (_calendar(date)[2], "number"),
}


def check_call(token: Token) -> None:
    """Raise unless there is such a function, and it takes that many arguments."""
    if token.text in ("TODAY", "NOW"):
        raise FormulaError(
            "A tree must give the same answer every day. Name the date: DATE(2025, 12, 31)."
        ).at(token)
    if token.text not in FUNCTIONS:
        raise FormulaError(
            "There is no function %(name)s. The functions are: %(names)s.",
            name=token.text,
            names=", ".join(sorted(FUNCTIONS)),
        ).at(token)
    parameters = inspect.signature(FUNCTIONS[token.text]).parameters.values()
    named = [each for each in parameters if each.kind != each.VAR_POSITIONAL]
    fewest = sum(each.default is each.empty for each in named)
    if token.operands < fewest:
        raise FormulaError(
            "%(name)s has too few arguments. It needs %(count)s.", name=token.text, count=fewest
        ).at(token)
    if token.operands > len(named) == len(parameters):
        raise FormulaError(
            "%(name)s has too many arguments. It takes %(count)s.",
            name=token.text,
            count=len(named),
        ).at(token)
