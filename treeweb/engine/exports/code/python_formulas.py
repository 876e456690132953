"""Formula columns in the exported Python."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from treeweb.engine.exports.code.inputs import Calculation, Input
from treeweb.engine.rules.wording import one_line
from treeweb.engine.tables.formulas.terms import Term, in_order

_LONGEST_INLINE = 60


def formulas_function(calculations: Sequence[Calculation], read: Callable[[Input], str]) -> str:
    """`read` gives the code for a column's value."""
    lines = ['"""The columns that formulas make, by name."""', "made = {}"]
    for each in calculations:
        lines += ["", f"# {one_line(each.step.name)} = {one_line(each.step.formula)}"]
        lines += _lines(each, read)
    body = "".join(f"\n    {line}".rstrip() or "\n" for line in (*lines, "return made"))
    return f"\n\ndef _formulas(row, decimal):{body}\n"


def _lines(calculation: Calculation, read: Callable[[Input], str]) -> list[str]:
    formula = calculation.step.compiled()
    terms = list(in_order(formula.result))
    uses = Counter(operand for term in terms for operand in term.operands)
    written: dict[Term, str] = {}
    lines: list[str] = []
    for term in terms:
        if term.operation == "column":
            value = read(calculation.operands[term.value])
            code = f"tidy({value} or '')" if term.is_text else f"_as_float({value})"
        else:
            code = _code(term.operation, term.value, [written[each] for each in term.operands])
        if not term.is_constant and (uses[term] > 1 or len(code) > _LONGEST_INLINE):
            lines.append(f"v{len(lines) + 1} = {code}")
            code = f"v{len(lines)}"
        written[term] = code
    result = written[formula.result]
    result = result if formula.kind == "category" else f"_as_{formula.kind}({result})"
    return [*lines, f"made[{calculation.step.name!r}] = {result}"]


def _code(operation: str, value: Any, operands: list[str]) -> str:
    if operation == "constant":
        return repr(value) if isinstance(value, str) or not math.isnan(value) else "BLANK"
    if operation.isalpha():
        return f"{operation}({', '.join(operands)})"
    return f"({f' {operation} '.join(operands)})"
