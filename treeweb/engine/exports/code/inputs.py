"""How each column that the rules test is made from a column of the raw file."""

import re
import string
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from treeweb.engine.rules.rule import RuleSet
from treeweb.engine.tables.dates import parse_date
from treeweb.engine.tables.steps import (
    BandNumber,
    DeriveFromDate,
    FilterRows,
    MergeCategories,
    Step,
)
from treeweb.engine.tables.table import Kind
from treeweb.engine.tables.values import spelling_key
from treeweb.engine.trees.tree import ColumnInfo

Making = Literal["as is", "labels", "values", "bands", "month", "weekday"]

_LOWER_ASCII = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)


@dataclass(frozen=True)
class Input:
    """The column `name`, made from the file's column `source`, which holds values of `kind`.

    Unless it is taken "as is", `labels[i]` stands for the text `keys[i]` ("labels"), the number
    `keys[i]` ("values"), the range that ends before `keys[i]` ("bands"), or month or weekday i.
    """

    name: str
    source: str
    kind: Kind
    making: Making
    keys: tuple = ()
    labels: tuple[str, ...] = ()

    def pairs(self) -> list[tuple]:
        return list(zip(self.keys, self.labels, strict=False))


def inputs_of(rule_set: RuleSet) -> list[Input]:
    """The preparation steps of each tested column, composed into one look-up."""
    tree = rule_set.tree
    made = {column.name: _raw(column) for column in (*tree.columns, *tree.sources)}
    for step in tree.settings.steps:
        if not isinstance(step, FilterRows) and step.column in made:
            after = _after(made[step.column], step)
            made[after.name] = after
    tested = {c.column: None for rule in rule_set.rules for c in rule.conditions}
    named = _named_labels(rule_set)
    return [_knowing(made[name], named.get(name, ())) for name in tested]


def _raw(column: ColumnInfo) -> Input:
    making: Making = "labels" if column.kind == "category" else "as is"
    return Input(column.name, column.name, column.kind, making, column.labels, column.labels)


def _after(before: Input, step: Step) -> Input:
    if isinstance(step, BandNumber):
        return replace(before, making="bands", keys=step.cuts, labels=step.labels)
    if isinstance(step, DeriveFromDate):
        keys = tuple(range(len(step.labels)))
        return Input(step.name, before.source, "date", step.part, keys, step.labels)
    if before.making == "as is":
        before = replace(before, making="values")
    if not isinstance(step, MergeCategories):
        return before
    before = _knowing(before, step.values)
    merged = set(step.values)
    return replace(before, labels=tuple(step.into if x in merged else x for x in before.labels))


def _knowing(column: Input, labels: Iterable[str]) -> Input:
    """A value that no step has renamed is its own label: add those that are called for."""
    if column.making not in ("labels", "values"):
        return column
    table = dict(column.pairs())
    for label in labels:
        key = label if column.making == "labels" else _value_of(label, column.kind)
        if key is not None:
            table.setdefault(key, label)
    return replace(column, keys=tuple(table), labels=tuple(table.values()))


def _value_of(label: str, kind: Kind) -> float | None:
    try:
        return parse_date(label) if kind == "date" else float(label)
    except ValueError:
        return None


def _named_labels(rule_set: RuleSet) -> dict[str, list[str]]:
    named: dict[str, set[str]] = {}
    for condition in {c for rule in rule_set.rules for c in rule.conditions}:
        values = (*(condition.values or ()), *condition.excluded)
        named.setdefault(condition.column, set()).update(v for v in values if isinstance(v, str))
    return {name: sorted(labels) for name, labels in named.items()}


def exact_labels(column: Input) -> dict[str, str]:
    """The values that training kept apart from others spelled nearly so. They match exactly."""
    alike = Counter(map(spelling_key, column.keys))
    return {key: label for key, label in column.pairs() if alike[spelling_key(key)] > 1}


def spellings(column: Input) -> dict[str, str]:
    """The label for each usual way to write a known value, after trimming and lowering."""
    found: dict[str, str] = {}
    for key, label in column.pairs():
        for text in _lowered_forms(key):
            found.setdefault(text, label)
    # Databases keep truth values as 1 and 0, and codes as numbers.
    is_truth = {key.lower() for key in column.keys} <= {"true", "false"}
    for key, label in column.pairs():
        for text in _numeric_forms(str(int(key.lower() == "true")) if is_truth else key):
            found.setdefault(text, label)
    return found


def blank_spellings(markers: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(t for m in markers for t in (*_lowered_forms(m), *_numeric_forms(m))))


def _lowered_forms(text: str) -> Iterator[str]:
    """Every form is listed: SQLite lowers only ASCII letters, and few programs compose accents."""
    text = " ".join(text.split())
    for form in ("NFC", "NFD"):
        for case in (text, text.lower(), text.upper(), text.title(), text.capitalize()):
            written = unicodedata.normalize(form, case)
            yield from (written.lower(), written.translate(_LOWER_ASCII))


def _numeric_forms(text: str) -> list[str]:
    whole = re.fullmatch(r"(-?[0-9]{1,15})(\.0+)?", text.strip())
    return [str(int(whole[1])), f"{int(whole[1])}.0"] if whole else []
