"""Rules as a Python module that needs only the standard library."""

import ast
import inspect
from collections.abc import Collection, Mapping, Sequence
from functools import cache, partial
from pathlib import Path

from treeweb.engine.exports.code.inputs import Calculation, Input, inputs_of, parts_of
from treeweb.engine.exports.code.outline import Test, outline
from treeweb.engine.exports.code.python_formulas import formulas_function
from treeweb.engine.i18n import gettext as _
from treeweb.engine.rules.results import result_kinds, result_notes, rule_results
from treeweb.engine.rules.rule import RuleSet
from treeweb.engine.rules.summary import export_notes, rule_remark
from treeweb.engine.rules.wording import one_line
from treeweb.engine.tables.conditions import Condition, Value
from treeweb.engine.tables.formulas import scalars
from treeweb.engine.tables.notation import PLAIN, dates, numbers, spelling
from treeweb.engine.tables.values import Kind, number_text, to_datetime

# Python allows a hundred levels of indentation.
DEEPEST = 30
FLAT_UP_TO = 12

# Users' text comes after the first two lines, where a comment could name the file's encoding.
_MODULE = '''\
"""Rules written by TreeWeb.

A row is a mapping from column names to values or their text, such as a row of csv.DictReader.
None, NaN and empty text are blanks. Numbers and dates are read as the training file wrote them;
pass decimal="." or decimal="," for numbers that have the other decimal mark.
"""

{notes}

import math
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Any, NamedTuple

# Stands for a value that the tree has not seen.
UNSEEN = ""
BLANKS = {blanks!r}


def predict(row, decimal=None):
    """The predicted {what}."""
    return explain(row, decimal)[0]


def explain(row, decimal=None):
    """The predicted {what}, {confidence}, and the rule's number."""
{calculate}    x = {{
{inputs}    }}
{tests}
{score}{formulas}

{reading}

LABELS = {{
{labels}}}
'''

_SCORE = '''

def score(row, decimal=None):
    """The columns of a scored file, by name."""
    return dict(zip(COLUMNS, RESULTS[explain(row, decimal)[2]]))


COLUMNS = {names!r}
RESULTS = {{
{results}}}
'''


def python_text(rule_set: RuleSet) -> str:
    inputs = inputs_of(rule_set)
    kinds = {column.name: column.kind for column in inputs}
    condition = cache(lambda c: _condition(c, kinds[c.column]))

    def lines(tests: Sequence[Test], indent: str) -> list[str]:
        written = []
        for test in tests:
            inside = indent + "    " if test.conditions else indent
            if test.conditions:
                written.append(f"{indent}if {' and '.join(map(condition, test.conditions))}:")
            written += lines(test.inner, inside) or [inside + _result(rule_set, test)]
        return written

    tests = outline(rule_set, DEEPEST, FLAT_UP_TO)
    tests += [Test(())] if rule_set.is_partial else []
    notes = [_("Predicts “%(target)s”.") % {"target": rule_set.tree.target.name}]
    notes += result_notes(rule_set.tree) + export_notes(rule_set, fallbacks=False)
    parts = parts_of(inputs)
    calculations = [part for part in parts if isinstance(part, Calculation)]
    labelled = {
        p: name for p, name in parts.items() if isinstance(p, Input) and p.making == "labels"
    }
    read, has_classes = partial(_input, names=labelled), bool(rule_set.tree.classes)
    return _MODULE.format(
        notes="\n".join(f"# {one_line(note)}" for note in notes),
        what="class" if has_classes else rule_set.tree.target.kind,
        confidence="the confidence of its rule" if has_classes else "None for a confidence",
        calculate="    made = _formulas(row, decimal)\n" if calculations else "",
        formulas=formulas_function(calculations, read) if calculations else "",
        blanks=rule_set.tree.settings.blank_markers,
        inputs="".join(f"        {column.name!r}: {read(column)},\n" for column in inputs),
        tests="\n".join(lines(tests, "    ")),
        score=_score(rule_set) if rule_set.tree.target.own_results else "",
        reading=_reading(parts),
        labels="".join(f"    {n!r}: _labels{c.tables()!r},\n" for c, n in labelled.items()),
    )


def _score(rule_set: RuleSet) -> str:
    kinds = result_kinds(rule_set.tree)
    lines = []
    for rule in rule_set.shown:
        results = rule_results(rule_set.tree, rule)
        values = ", ".join(_result_value(results[name], kind) for name, kind in kinds.items())
        lines.append(f"    {rule.number}: ({values}),\n")
    lines += [f"    None: {(None,) * len(kinds)!r},\n"] * rule_set.is_partial
    return _SCORE.format(names=tuple(kinds), results="".join(lines))


def _reading(parts: Collection[Input | Calculation]) -> str:
    """The engine's own source for the kinds of column at hand, then the code that calls it."""
    cells = [part for part in parts if isinstance(part, Input) and not part.calculation]
    has_formulas = len(cells) < len(parts)
    needed = {
        spelling: True,
        numbers: any(column.kind == "number" for column in cells),
        dates: any(column.kind == "date" or column.notation.is_clock for column in cells),
        scalars: has_formulas,
    }
    texts = []
    for module in filter(needed.get, needed):
        source = inspect.getsource(module)
        imports = (n for n in ast.parse(source).body if isinstance(n, ast.Import | ast.ImportFrom))
        texts.append(source.split("\n", max(node.end_lineno or 0 for node in imports))[-1].strip())
    for name in ["reading", *["formulas"] * has_formulas]:
        calls = Path(__file__).with_name(f"python_{name}.py.txt")
        texts.append(calls.read_text(encoding="utf-8").strip())
    return "\n\n\n".join(texts) + "\n"


def _result(rule_set: RuleSet, test: Test) -> str:
    tree, rule = rule_set.tree, test.rule
    if rule is None:
        return "return None, None, None"
    prediction = _result_value(rule_results(tree, rule)["prediction"], tree.target.kind)
    has_confidence = tree.classes and rule.rows
    confidence = round(tree.class_target.confidence(rule), 6) if has_confidence else None
    return f"return {prediction}, {confidence}, {rule.number}  # {rule_remark(tree, rule)}"


def _result_value(value: Value, kind: Kind) -> str:
    return _value(value, kind) if kind == "date" else repr(value)


def _value(value: Value, kind: Kind) -> str:
    if isinstance(value, str):
        return repr(value)
    if kind == "date":
        return repr(to_datetime(value)).removeprefix("datetime.").replace(", 0, 0)", ")")
    # Python compares a float with a large integer exactly, not with the float nearest to it.
    return number_text(value) if abs(value) < 2**53 else repr(float(value))


def _cell(column: Input) -> str:
    """The number or date before any step."""
    if column.calculation:
        return f"made[{column.source!r}]"
    if column.kind == "date":
        start, fields = f"_date(row, {column.source!r}", ["first_year", "zone"]
    elif column.notation.is_clock:
        start, fields = f"_clock(row, {column.source!r}", []
    else:
        start, fields = f"_number(row, {column.source!r}, decimal", ["forms", "places"]
    given = "".join(
        f", {name}={value!r}"
        for name in ("convention", *fields, "irregular")
        if (value := getattr(column.notation, name)) != getattr(PLAIN, name)
    )
    return f"{start}{given})"


def _input(column: Input, names: Mapping[Input, str]) -> str:
    """`names` are the keys of the module's LABELS."""
    if column.making == "labels":
        function = "_text" if column.is_open else "_label"
        row, blanks = ("made", ", blanks=()") if column.calculation else ("row", "")
        return f"{function}({row}, {column.source!r}, LABELS[{names[column]!r}]{blanks})"
    value = _cell(column)
    if column.making == "as is":
        return value
    if column.making in ("month", "weekday"):
        return f"_{column.making}({value}, {column.labels!r})"
    if column.making == "bands":
        cuts = ", ".join(_value(cut, column.kind) for cut in column.keys)
        return f"_band({value}, [{cuts}], {column.labels!r})"
    pairs = ", ".join(f"{_value(key, column.kind)}: {label!r}" for key, label in column.pairs())
    return f"_look_up({value}, {{{pairs}}})"


def _condition(condition: Condition, kind: Kind) -> str:
    x = f"x[{condition.column!r}]"
    named = condition.excluded if condition.values is None else condition.values
    listed = [_value(value, kind) for value in named]
    if condition.values is not None:
        return _membership(x, listed + ["None"] * condition.blank, "==", "in") or "False"
    low, high = (b if b is None else _value(b, kind) for b in (condition.low, condition.high))
    if low is None and high is None:
        return _membership(x, listed + ["None"] * (not condition.blank), "!=", "not in") or "True"
    within = f"{x} < {high}" if low is None else f"{x} >= {low}"
    within = f"{low} <= {x} < {high}" if low and high else within
    within += f" and {_membership(x, listed, '!=', 'not in')}" if listed else ""
    return f"({x} is None or {within})" if condition.blank else f"{x} is not None and {within}"


def _membership(x: str, listed: Sequence[str], one: str, many: str) -> str:
    if listed == ["None"]:
        return f"{x} is None" if one == "==" else f"{x} is not None"
    if len(listed) > 1:
        return f"{x} {many} {{{', '.join(listed)}}}"
    return f"{x} {one} {listed[0]}" if listed else ""
