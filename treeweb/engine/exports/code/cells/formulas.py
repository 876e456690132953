"""A formula's terms as expressions."""

import math
import unicodedata
from collections import Counter
from collections.abc import Mapping
from typing import Literal

from treeweb.engine.exports.code.cells import text
from treeweb.engine.exports.code.cells.expressions import Expression, Steps, first_of
from treeweb.engine.tables.formulas.terms import Term, in_order
from treeweb.engine.tables.formulas.values import LARGEST_WHOLE
from treeweb.engine.tables.notation.spelling import merge_key

# A larger expression becomes a step, since databases limit nesting.
_LARGEST_INLINE = 40


def _double(value: float | Expression | None) -> Expression:
    """Left alone, SQL takes 1/2 for 0, and 0.1 for a decimal."""
    return Expression("digits", (value,), "number")


_ZERO, _ONE, _MISSING = _double(0), _double(1), _double(None)


def calculation(steps: Steps, result: Term, cells: Mapping[str, Expression]) -> Expression:
    """`cells` are the columns that the formula reads. Their text is tidy, and never missing."""
    terms = list(in_order(result))
    uses = Counter(operand for term in terms for operand in term.operands)
    translator = _Translator(steps, cells)
    for term in terms:
        value = translator.expression(term)
        if _size(value) > (_LARGEST_INLINE if uses[term] < 2 else 3):
            value = steps.let("term", value)
        translator.values[term] = value
    return steps.let("result", translator.values[result])


def _size(value: object) -> int:
    if isinstance(value, Expression):
        return 1 if value.operation in ("name", "field") else _size(value.operands) + 1
    return sum(map(_size, value)) if isinstance(value, tuple) else 0


class _Translator:
    def __init__(self, steps: Steps, cells: Mapping[str, Expression]) -> None:
        self.steps, self.cells = steps, cells
        self.values: dict[Term, Expression] = {}

    def expression(self, term: Term) -> Expression:
        operands = [self.values[each] for each in term.operands]
        match term.operation, operands:
            case "constant", _ if term.is_text:
                return Expression("constant", (term.value,))
            case "constant", _:
                return _MISSING if math.isnan(term.value) else _double(term.value)
            case "column", _:
                return self.cells[term.value]
            case "divide", [a, b]:
                is_safe = term.operands[1].is_constant and term.operands[1].value
                return a / (b if is_safe else _where([b], b, ~b.equals(0)))
            case "abs" | "power", _:
                return _where(operands, Expression(term.operation, tuple(operands), "number"))
            case "ln", [a]:
                return _where([a], Expression("ln", (a,), "number"), 0 - a < 0)
            case "floor", [a]:
                is_small = Expression("abs", (a,), "number") < 4 * LARGEST_WHOLE
                return _where([a], first_of((is_small, a // 1), default=a, type="number"))
            case "otherwise", [a, b]:
                return a.otherwise(b)
            case "choose", [_, yes, no]:
                is_blank, holds = self._test(term.operands[0])
                blank = "" if term.is_text else _MISSING
                return first_of((is_blank, blank), (holds, yes), default=no, type=yes.type)
            case "less" | "equal" | "missing", _:
                is_blank, holds = self._test(term)
                return first_of((is_blank, _MISSING), (holds, _ONE), default=_ZERO, type="number")
            case "same" | "precedes", _:
                return first_of((self._compared(term), _ONE), default=_ZERO, type="number")
            case "join", parts:
                return Expression("join", tuple(parts))
            case "part", [whole, start, count]:
                return whole.part(start, count)
            case "length", [whole]:
                return self.steps.digits("length", whole.length())
        return Expression(term.operation, tuple(operands), "text" if term.is_text else "number")

    def _test(self, term: Term) -> tuple[Expression | Literal[False], Expression]:
        """Whether it is blank and, if not, whether it holds."""
        operands = [self.values[each] for each in term.operands]
        if term.operation == "missing":
            return False, operands[0].is_missing()
        if term.operation not in ("less", "equal"):
            return self.values[term].is_missing(), ~self.values[term].equals(0)
        is_blank: Expression | Literal[False] = False
        for each in term.operands:
            if not each.is_constant or math.isnan(each.value):
                is_blank |= self.values[each].is_missing()
        a, b = operands
        return is_blank, a < b if term.operation == "less" else a.equals(b)

    def _compared(self, term: Term) -> Expression:
        """Beside a fixed text, only its own letters matter."""
        texts = [merge_key(each.value) for each in term.operands if each.is_constant]
        if not texts or term.operation == "precedes":
            texts.append(text.ALPHABET)
        a, b = (self._key(each, texts) for each in term.operands)
        return Expression("=" if term.operation == "same" else "precedes", (a, b), "truth")

    def _key(self, term: Term, texts: list[str]) -> Expression | str:
        if term.is_constant:
            return unicodedata.normalize("NFD", merge_key(term.value))
        value = self.values[term]
        tidy = value if term.operation == "column" else text.tidied(self.steps, "", value)
        return text.folded(self.steps, tidy, texts)


def _where(
    needed: list[Expression], result: Expression, holds: Expression | None = None
) -> Expression:
    """Missing unless all that is `needed` is there. In PMML only + - * / take a missing number."""
    cases = [(each.is_missing(), _MISSING) for each in needed]
    cases += [(~holds, _MISSING)] if holds else []
    return first_of(*cases, default=result, type="number")
