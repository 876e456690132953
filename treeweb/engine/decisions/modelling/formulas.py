"""Stored numbers: 40, 70%, 1/3, or arithmetic on named values. Read here, never run as code.

Stored text has a decimal point and no digit grouping, whatever language it was typed in. A
name needs no brackets and may hold spaces, ^, & or <, so only + - * / are signs here.
"""

import operator
import re
from collections.abc import Callable, Mapping
from functools import lru_cache

from treeweb.engine.errors import InputError
from treeweb.engine.tables.formulas.syntax import FormulaError, Token, postfix
from treeweb.engine.tables.values import spelling_key

# Far above any sum of money, and low enough that squares of totals stay finite.
LARGEST = 1e30
_NOISE = 1e-14

_NUMBER = re.compile(r"((?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)(%?)", re.ASCII | re.IGNORECASE)
# A sign inside 1e-5 belongs to the number.
_OPERATOR = re.compile(r"([*/()]|(?<!\d[eE])[-+]|[-+](?!\d))")
_FRACTION = re.compile(r"-?[\d.]+ */ *[\d.]+")
# A value's name cannot hold the signs of arithmetic, so it gets their look-alikes.
_LOOK_ALIKES = str.maketrans("+-−*×/()=%", "＋––∗∗∕[]＝％")
_NEGATE = "(-"
_BINARY: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
}

# Postfix order. A string is an operator or the key of a named value, which holds no operator.
Program = tuple[float | str, ...]


def split_formula(text: str) -> list[str]:
    """Operands at the even places, spaces kept, and the operators between them."""
    return _OPERATOR.split(text)


def is_number(operand: str) -> bool:
    return _NUMBER.fullmatch(operand) is not None


def is_fraction(text: str) -> bool:
    return _FRACTION.fullmatch(text) is not None


def is_name(text: str) -> bool:
    return text[:1].isalpha() and not any(sign in text for sign in "+-*/()=%×−")


def as_name(text: str) -> str:
    """For text that starts with a letter."""
    return text.replace("<=", "≤").replace(">=", "≥").translate(_LOOK_ALIKES)


def names_in(text: str) -> set[str]:
    """The keys of the named values that the text mentions."""
    operands = (operand.strip() for operand in split_formula(text.removeprefix("="))[::2])
    return {spelling_key(operand) for operand in operands if is_name(operand)}


def calculate(text: str, values: Mapping[str, float]) -> float:
    """The value of stored text. `values` are keyed by `spelling_key`."""
    stack: list[float] = []
    for step in _compile(text):
        if isinstance(step, float):
            stack.append(step)
        elif step == _NEGATE:
            stack[-1] = -stack[-1]
        elif step in _BINARY:
            right = stack.pop()
            if step == "/" and right == 0:
                raise InputError("“%(text)s” divides by zero.", text=text)
            stack[-1] = _BINARY[step](stack[-1], right)
            # As in a spreadsheet, 1 - 0.9 - 0.1 is 0 and not a hair below it.
            if step in "+-" and abs(stack[-1]) < _NOISE * abs(right):
                stack[-1] = 0.0
        elif step in values:
            stack.append(values[step])
        else:
            # With no known name in it, as in N/A, the text was hardly meant as a formula.
            culprit = text if names_in(text).isdisjoint(values) else step
            raise InputError("“%(text)s” is neither a number nor a named value.", text=culprit)
    if not abs(stack[0]) <= LARGEST:
        raise InputError("“%(text)s” is too large. The limit is 1e30.", text=text)
    return stack[0]


@lru_cache(maxsize=50_000)
def _compile(text: str) -> Program:
    program = _to_postfix(text.removeprefix("="))
    if program is None:
        raise InputError("“%(text)s” is not a number.", text=text)
    # 10-20 may be a range and 2024-05-01 a date: like a spreadsheet, calculate only when asked.
    is_sum = any(step in _BINARY for step in program) and not is_fraction(text)
    if is_sum and not text.startswith("=") and not names_in(text):
        raise InputError("“%(text)s” is not a number. To calculate it, start with =.", text=text)
    return program


def _to_postfix(text: str) -> Program | None:
    """None where the text is not arithmetic."""
    tokens = []
    for part in filter(None, map(str.strip, split_formula(text))):
        is_sign = part in (*_BINARY, "(", ")")
        if not (is_sign or is_number(part) or is_name(part)):
            return None
        tokens.append(Token("sign" if is_sign else "name", part))
    try:
        return tuple(map(_instruction, postfix(tokens)))
    except FormulaError:
        return None


def _instruction(token: Token) -> float | str:
    if number := _NUMBER.fullmatch(token.text):
        return float(number[1]) / (100 if number[2] else 1)
    return _NEGATE if token.operands == 1 else spelling_key(token.text)
