"""How each column that the rules test is made from a column of the raw file."""

import re
import string
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from treeweb.engine.rules.rule import RuleSet
from treeweb.engine.tables.notation import PLAIN, Notation
from treeweb.engine.tables.steps import (
    BandNumber,
    DeriveFromDate,
    FilterRows,
    MergeCategories,
    Step,
)
from treeweb.engine.tables.typing.spellings import merge_key, with_early_tones
from treeweb.engine.tables.values import Kind, to_seconds
from treeweb.engine.trees.tree import ColumnInfo

Making = Literal["as is", "labels", "values", "bands", "month", "weekday"]

# The commonest error cells. Like all others, the reader takes them for blanks.
ERROR_CELLS = ("#N/A", "#NAME?", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NULL!")
_LOWER_ASCII = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)


@dataclass(frozen=True)
class Input:
    """The column `name`, made from the file's column `source`, which holds values of `kind`.

    Unless it is taken "as is", `labels[i]` stands for the text `keys[i]` ("labels"), the number
    `keys[i]` ("values"), the range that ends before `keys[i]` ("bands"), or month or weekday i.
    `seen` are the texts that the column had in training.
    """

    name: str
    source: str
    kind: Kind
    making: Making
    keys: tuple = ()
    labels: tuple[str, ...] = ()
    seen: tuple[str, ...] = ()
    notation: Notation = PLAIN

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
    texts, source = column.labels, column.notation.header or column.name
    return Input(column.name, source, column.kind, making, texts, texts, texts, column.notation)


def _after(before: Input, step: Step) -> Input:
    if isinstance(step, BandNumber):
        return replace(before, making="bands", keys=step.cuts, labels=step.labels)
    if isinstance(step, DeriveFromDate):
        keys = tuple(range(len(step.labels)))
        return replace(before, name=step.name, making=step.part, keys=keys, labels=step.labels)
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
    """The inverse of `value_text`."""
    try:
        return to_seconds(datetime.fromisoformat(label)) if kind == "date" else float(label)
    except ValueError, TypeError:
        return None


def _named_labels(rule_set: RuleSet) -> dict[str, list[str]]:
    named: dict[str, set[str]] = {}
    for condition in {c for rule in rule_set.rules for c in rule.conditions}:
        values = (*(condition.values or ()), *condition.excluded)
        named.setdefault(condition.column, set()).update(v for v in values if isinstance(v, str))
    return {name: sorted(labels) for name, labels in named.items()}


def loose_labels(column: Input) -> dict[str, str]:
    """The values that match in any spelling: those seen in training, unless two are alike."""
    alike, labels = Counter(map(merge_key, column.seen)), dict(column.pairs())
    return {text: labels[text] for text in column.seen if alike[merge_key(text)] == 1}


def exact_labels(column: Input) -> dict[str, str]:
    """The other values, which match only as they are written."""
    loose, seen = loose_labels(column), set(column.seen)
    keys = set(map(merge_key, loose))
    return {
        text: label
        for text, label in column.pairs()
        if text not in loose and (text in seen or merge_key(text) not in keys)
    }


def spellings(column: Input) -> dict[str, str]:
    """The label for each usual way to write a loose value, after trimming and lowering."""
    found: dict[str, str] = {}
    loose = loose_labels(column)
    for key, label in loose.items():
        for text in _lowered_forms(key):
            found.setdefault(text, label)
    # Databases keep truth values as 1 and 0, and codes as numbers.
    is_truth = {key.lower() for key in loose} <= {"true", "false"}
    codes = {k: _numeric_forms(str(int(k.lower() == "true")) if is_truth else k) for k in loose}
    claims = Counter(text for forms in codes.values() for text in forms)
    for key, forms in codes.items():
        for text in (text for text in forms if claims[text] == 1):
            found.setdefault(text, loose[key])
    return found


def blank_spellings(markers: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(t for m in markers for t in (*_lowered_forms(m), *_numeric_forms(m))))


def _lowered_forms(text: str) -> Iterator[str]:
    """Every form is listed: SQLite lowers only ASCII letters, and few programs compose accents."""
    key = merge_key(text)
    stop = "." if key[-1:].isalpha() else ""
    others = (key + stop, key.replace("'", "’"), with_early_tones(key))
    for base in dict.fromkeys((" ".join(text.split()), key, *others)):
        cases = (base, base.lower(), base.upper(), base.title(), base.capitalize())
        for written in (unicodedata.normalize(form, c) for form in ("NFC", "NFD") for c in cases):
            yield from (written.lower(), written.translate(_LOWER_ASCII))


def _numeric_forms(text: str) -> list[str]:
    whole = re.fullmatch(r"(-?[0-9]{1,15})(\.0+)?", text.strip())
    digits = dict.fromkeys((whole[1], str(int(whole[1])))) if whole else ()
    return [start + ending for start in digits for ending in ("", ".", ".0")]
