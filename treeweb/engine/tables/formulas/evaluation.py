"""A formula's column, worked out for all rows at once."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from treeweb.engine.tables.formulas.compiler import Formula
from treeweb.engine.tables.formulas.terms import OPERATIONS, Term, in_order
from treeweb.engine.tables.notation.spelling import is_blank, merge_key, tidy
from treeweb.engine.tables.table import BLANK_CODE, Column


class _Coded(NamedTuple):
    """Each row's place in `values`. One code stands for all rows."""

    codes: np.ndarray
    values: Sequence[Any]


def _unless_blank(function: Callable[..., np.ndarray]) -> Callable[..., np.ndarray]:
    return lambda a, b: np.where(np.isnan(a) | np.isnan(b), np.nan, function(a, b))


_ON_NUMBERS: dict[str, Callable[..., Any]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "abs": np.abs,
    "floor": np.floor,
    "divide": lambda a, b: np.where(b == 0, np.nan, a / b),
    "ln": lambda a: np.where(a > 0, np.log(a), np.nan),
    # np.power has versions for some processors that differ from a database in the last digit.
    "power": _unless_blank(np.float_power),
    "less": _unless_blank(np.less),
    "equal": _unless_blank(np.equal),
    "missing": lambda a: np.isnan(a) * 1.0,
    "otherwise": lambda a, b: np.where(np.isnan(a), b, a),
    "choose": lambda test, yes, no: np.where(np.isnan(test), np.nan, np.where(test, yes, no)),
}


def evaluate(formula: Formula, columns: Mapping[str, Column], name: str) -> Column:
    """`columns` are those that the formula reads, under its names for them."""
    terms = list(in_order(formula.result))
    uses = Counter(operand for term in terms for operand in term.operands)
    found: dict[Term, Any] = {}
    with np.errstate(all="ignore"):
        for term in terms:
            found[term] = _value(term, [found[each] for each in term.operands], columns)
            for operand in term.operands:
                uses[operand] -= 1
                if not uses[operand]:
                    del found[operand]
    result, rows = found[formula.result], len(next(iter(columns.values())))
    if formula.kind == "category":
        return _category(name, np.broadcast_to(result.codes, rows), result.values)
    # Adding zero turns -0 into 0.
    return Column(name, formula.kind, result + np.zeros(rows))


def _value(term: Term, operands: list[Any], columns: Mapping[str, Column]) -> Any:
    if term.is_constant:
        return _Coded(np.zeros(1, int), [term.value]) if term.is_text else np.array([term.value])
    if term.operation == "column":
        return _cells(columns[term.value], term.is_text)
    if term.operation == "choose" and term.is_text:
        test, yes, no = operands
        codes = np.where(test, yes.codes + 1, no.codes + 1 + len(yes.values))
        return _Coded(np.where(np.isnan(test), 0, codes), ["", *yes.values, *no.values])
    if term.operation in _ON_NUMBERS:
        return _ON_NUMBERS[term.operation](*operands)
    codes, values = _for_each_combination(OPERATIONS[term.operation], operands)
    return _Coded(codes, values) if term.is_text else np.array(values, dtype=float)[codes]


def _cells(column: Column, is_text: bool) -> Any:
    if is_text:
        codes = np.where(column.is_blank(), BLANK_CODE, column.data).astype(int) + 1
        return _Coded(codes, ["", *map(tidy, column.labels)])
    return np.where(column.is_blank(), np.nan, column.data.astype(float))


def _for_each_combination(function: Callable[..., Any], operands: list[Any]) -> _Coded:
    """Text is worked out once for each combination of values that occurs."""
    coded = list(map(_coded, operands))
    codes, rows = np.zeros(1, int), np.zeros(1, int)
    for each in coded:
        pairs = codes * len(each.values) + each.codes
        _pairs, rows, codes = np.unique(pairs, return_index=True, return_inverse=True)
    arguments = (
        map(each.values.__getitem__, np.broadcast_to(each.codes, len(codes))[rows].tolist())
        for each in coded
    )
    return _Coded(codes, list(map(function, *arguments, strict=True)))


def _coded(operand: Any) -> _Coded:
    if isinstance(operand, _Coded):
        return operand
    values, codes = np.unique(operand, return_inverse=True)
    return _Coded(codes, values.tolist())


def _category(name: str, codes: np.ndarray, texts: Sequence[str]) -> Column:
    """As in a file, spellings of one value take the commonest."""
    counts: Counter[str] = Counter()
    texts = [" ".join(text.split()) for text in texts]
    for text, count in zip(texts, np.bincount(codes).tolist(), strict=False):
        if count and not is_blank(text, ()):
            counts[text] += count
    commonest: dict[str, str] = {}
    spelled = {t: commonest.setdefault(merge_key(t), t) for t, _count in counts.most_common()}
    labels = sorted(commonest.values())
    code_of = {label: code for code, label in enumerate(labels)}
    new_codes = [code_of[spelled[text]] if text in spelled else BLANK_CODE for text in texts]
    return Column.from_codes(name, np.array(new_codes, dtype=int)[codes], labels)
