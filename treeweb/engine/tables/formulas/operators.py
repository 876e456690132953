"""What the signs of a formula mean."""

from treeweb.engine.tables.formulas.syntax import COMPARISONS, FormulaError, Token
from treeweb.engine.tables.formulas.terms import BLANK, Term, apply
from treeweb.engine.tables.formulas.values import FormulaType, Value
from treeweb.engine.tables.values import DAY

LONGEST_TEXT = 1000
# Calculated numbers this close to each other, for their size, differ only by binary noise.
_NOISE = 2.0**-48
# The logarithm of 1e100. A database fails the whole query on a power that overflows.
_LARGEST_POWER = 230.0


def operate(sign: Token, *values: Value) -> tuple[Term, FormulaType]:
    if len(values) == 1:
        number = values[0].number()
        return 0 - number if sign.text == "-" else number / 100, "number"
    a, b = values
    match sign.text:
        case "&":
            return apply("part", apply("join", a.text(), b.text()), 1, LONGEST_TEXT), "text"
        case "+" | "-" if "date" in (a.type, b.type):
            return _with_dates(sign.text, a, b)
        case "+" | "-":
            return _sum(sign.text, a.number(), b.number()), "number"
        case "*":
            return a.number() * b.number(), "number"
        case "/":
            return a.number() / b.number(), "number"
        case "^":
            return power(a.number(), b.number()), "number"
    assert sign.text in COMPARISONS
    if sign.text in (">", "<="):
        a, b = b, a
    holds = _is_equal(a, b, sign) if sign.text in ("=", "<>") else _is_less(a, b, sign)
    return 1 - holds if len(sign.text) == 2 else holds, "truth"


def _are_as_written(*terms: Term) -> bool:
    return not any(term.operands for term in terms)


def _sum(sign: str, a: Term, b: Term) -> Term:
    """As in Excel, paid - 0.9 - 0.1 is 0 where paid is 1, and not a hair below it."""
    total = apply(sign, a, b)
    if _are_as_written(a, b) and not total.is_constant:
        return total
    return (abs(total) < abs(b) * _NOISE).choose(0, total)


def _with_dates(sign: str, a: Value, b: Value) -> tuple[Term, FormulaType]:
    if sign == "-" and b.type in ("date", "text"):
        return (a.date() - b.date()) / DAY, "number"
    date, days = (a, b) if a.type == "date" else (b, a)
    return apply(sign, date.term, (days.number() * DAY + 0.5).floor()), "date"


def power(base: Term, exponent: Term) -> Term:
    if exponent.is_constant and exponent.value == 2:
        return base * base
    size = exponent * apply("ln", abs(base))
    is_real = (base < 0).choose(exponent.equals(exponent.floor()), 1)
    fits = is_real * (abs(size) < _LARGEST_POWER)
    vanishes = base.equals(0).choose(exponent > 0, is_real * (size < -_LARGEST_POWER))
    return vanishes.choose(0, apply("power", fits.choose(base, BLANK), exponent))


def _comparable(a: Value, b: Value, sign: Token) -> tuple[Term, Term]:
    types = {a.type, b.type}
    if "date" in types:
        return a.date(), b.date()
    if types == {"text", "number"}:
        raise FormulaError(
            'This compares text with a number. Text goes in quotation marks: "12"; a number '
            "does not."
        ).at(sign)
    if "text" in types:
        return a.text(), b.text()
    if _are_as_written(a.term, b.term) and not (a.term.is_constant and b.term.is_constant):
        return a.term, b.term
    return (abs(a.term - b.term) < abs(b.term) * _NOISE).choose(b.term, a.term), b.term


def _is_equal(a: Value, b: Value, sign: Token) -> Term:
    if a.is_empty_text or b.is_empty_text:
        return (b if a.is_empty_text else a).term.is_blank()
    first, second = _comparable(a, b, sign)
    return apply("same", first, second) if first.is_text else first.equals(second)


def _is_less(a: Value, b: Value, sign: Token) -> Term:
    first, second = _comparable(a, b, sign)
    return apply("precedes", first, second) if first.is_text else first < second
