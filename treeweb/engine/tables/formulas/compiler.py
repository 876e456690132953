"""From a formula's text to the term that calculates it."""

import unicodedata
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from treeweb.engine.tables.formulas.functions import FUNCTIONS, check_call
from treeweb.engine.tables.formulas.operators import operate
from treeweb.engine.tables.formulas.syntax import FormulaError, Token, postfix
from treeweb.engine.tables.formulas.terms import BLANK, Term, apply, constant
from treeweb.engine.tables.formulas.tokens import (
    number_of,
    refuse_doubtful_numbers,
    separators_of,
    tokens_of,
    written,
)
from treeweb.engine.tables.formulas.values import FormulaType, Value
from treeweb.engine.tables.values import Kind, to_seconds

# The columns that a formula reads, each with the type that it takes it for.
type Reads = tuple[tuple[str, FormulaType], ...]

KINDS: dict[FormulaType, Kind] = {
    "number": "number",
    "date": "date",
    "truth": "category",
    "text": "category",
}
_LARGEST = 1e150
_DATES = to_seconds(datetime(1, 1, 1)), to_seconds(datetime(9999, 12, 31, 23, 59, 59))


class Formula(NamedTuple):
    """`result` gives the cells of the new column: numbers, seconds or text."""

    result: Term
    type: FormulaType

    @property
    def kind(self) -> Kind:
        return KINDS[self.type]


def read_typed(typed: str, find: Callable[[Token], tuple[str, FormulaType]]) -> tuple[str, Reads]:
    """The formula as it is stored, and what it reads. `find` gives the column that a name means.

    The place of a FormulaError is in the composed (NFC) form of the text.
    """
    tokens = _typed_tokens(unicodedata.normalize("NFC", typed))
    found = {token.text: find(token) for token in tokens if token.kind == "name"}
    if not found:
        raise FormulaError("The formula uses no column, so it is the same in every row.")
    _compile(tokens, found)
    stored = written(tokens, {text: name for text, (name, _type) in found.items()})
    reads = tuple(dict.fromkeys(found.values()))
    compile_formula(stored, reads)
    return stored, reads


def _typed_tokens(text: str) -> list[Token]:
    """A comma parts arguments where it can. In x*1,5 and ABS(x-1,5) it cannot."""
    faults = []
    for separator in separators_of(text):
        try:
            tokens = tokens_of(text, separator)
            for token in postfix(tokens):
                if token.kind == "function":
                    check_call(token)
        except FormulaError as fault:
            faults.append(fault)
        else:
            refuse_doubtful_numbers(tokens)
            return tokens
    # Where a comma outside any function was the fault, the other reading got further.
    raise faults[-1] if faults[0].message.values.get("sign") == "," else faults[0]


@lru_cache(maxsize=256)
def compile_formula(stored: str, reads: Reads) -> Formula:
    return _compile(tokens_of(stored), {name: (name, type) for name, type in reads})


def _compile(tokens: Sequence[Token], reads: dict[str, tuple[str, FormulaType]]) -> Formula:
    columns = {name: _column(name, type) for name, type in reads.values()}
    stack: list[Value] = []
    for token in postfix(tokens):
        operands = [stack.pop() for _ in range(token.operands)][::-1]
        match token.kind:
            case "number":
                value = Value(constant(number_of(token)), "number", token)
            case "text":
                value = Value(constant(token.text), "text", token)
            case "truth":
                value = Value(constant(token.text == "TRUE"), "truth", token)
            case "name":
                if token.text not in reads:
                    raise FormulaError("There is no column “%(name)s”.", name=token.text).at(token)
                name, type = reads[token.text]
                value = Value(columns[name], type, token)
            case "function":
                check_call(token)
                value = Value(*FUNCTIONS[token.text](*operands), token)
            case _:
                value = Value(*operate(token, *operands), token)
        stack.append(value)
    return Formula(_as_cells(stack[0]), stack[0].type)


def _column(name: str, type: FormulaType) -> Term:
    cell = Term("column", value=name, is_text=KINDS[type] == "category")
    if type != "truth":
        return cell
    return apply("same", cell, "TRUE").choose(1, apply("same", cell, "FALSE").choose(0, BLANK))


def _as_cells(value: Value) -> Term:
    """A number too large to square and a date beyond the calendar are blank."""
    term = value.term
    if value.type == "number":
        return (abs(term) < _LARGEST).choose(term, BLANK)
    if value.type == "date":
        return ((term < _DATES[0]) + (term > _DATES[1])).choose(BLANK, term)
    return value.text()
