"""Rules as a Python module that needs only the standard library."""

import ast
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from treeweb.engine.exports.code.inputs import Input, inputs_of
from treeweb.engine.exports.code.outline import Test, outline
from treeweb.engine.i18n import gettext as _
from treeweb.engine.rules.results import result_kinds, result_notes, rule_results
from treeweb.engine.rules.rule import RuleSet
from treeweb.engine.rules.summary import export_notes, rule_remark
from treeweb.engine.rules.wording import one_line
from treeweb.engine.tables import notation
from treeweb.engine.tables.conditions import Condition, Value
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
    """The predicted class."""
    return explain(row, decimal)[0]


def explain(row, decimal=None):
    """The predicted class, the confidence of its rule, and the rule's number."""
    x = {{
{inputs}    }}
{tests}
{score}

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
    labelled = [column for column in inputs if column.making == "labels"]
    return _MODULE.format(
        notes="\n".join(f"# {one_line(note)}" for note in notes),
        blanks=rule_set.tree.settings.blank_markers,
        inputs="".join(f"        {column.name!r}: {_input(column)},\n" for column in inputs),
        tests="\n".join(lines(tests, "    ")),
        score=_score(rule_set) if rule_set.tree.target.own_results else "",
        reading=_reading(inputs),
        labels="".join(f"    {c.name!r}: _labels{c.tables()!r},\n" for c in labelled),
    )


def _score(rule_set: RuleSet) -> str:
    names = tuple(result_kinds(rule_set.tree))
    results: dict[int | None, tuple] = {
        rule.number: tuple(rule_results(rule_set.tree, rule).values()) for rule in rule_set.shown
    }
    if rule_set.is_partial:
        results[None] = (None,) * len(names)
    lines = (f"    {number}: {values!r},\n" for number, values in results.items())
    return _SCORE.format(names=names, results="".join(lines))


def _reading(inputs: Sequence[Input]) -> str:
    """The reader's own source for the kinds of column at hand, then the code that calls it."""
    kinds = {column.kind for column in inputs}
    has_times = any(column.notation.convention in ("hours", "minutes") for column in inputs)
    needed = {"spelling": True, "numbers": "number" in kinds, "dates": "date" in kinds or has_times}
    parts = []
    for module in filter(needed.get, needed):
        source = Path(notation.__file__).with_name(f"{module}.py").read_text(encoding="utf-8")
        imports = (n for n in ast.parse(source).body if isinstance(n, ast.Import | ast.ImportFrom))
        parts.append(source.split("\n", max(node.end_lineno or 0 for node in imports))[-1].strip())
    calls = Path(__file__).with_name("python_reading.py.txt").read_text(encoding="utf-8")
    return "\n\n\n".join([*parts, calls])


def _result(rule_set: RuleSet, test: Test) -> str:
    rule = test.rule
    if rule is None:
        return "return None, None, None"
    label = rule_set.tree.target.prediction(rule)
    confidence = round(rule_set.tree.target.confidence(rule), 6) if rule.rows else None
    return f"return {label!r}, {confidence}, {rule.number}  # {rule_remark(rule_set.tree, rule)}"


def _value(value: Value, kind: Kind) -> str:
    if isinstance(value, str):
        return repr(value)
    if kind == "date":
        return repr(to_datetime(value)).removeprefix("datetime.").replace(", 0, 0)", ")")
    # Python compares a float with a large integer exactly, not with the float nearest to it.
    return number_text(value) if abs(value) < 2**53 else repr(float(value))


def _input(column: Input) -> str:
    if column.making == "labels":
        return f"_label(row, {column.source!r}, LABELS[{column.name!r}])"
    is_date = column.kind == "date"
    fields = ("first_year", "zone") if is_date else ("forms", "places")
    given = "".join(
        f", {name}={value!r}"
        for name in ("convention", *fields, "irregular")
        if (value := getattr(column.notation, name)) != getattr(notation.PLAIN, name)
    )
    start = (
        f"_date(row, {column.source!r}" if is_date else f"_number(row, {column.source!r}, decimal"
    )
    value = f"{start}{given})"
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
