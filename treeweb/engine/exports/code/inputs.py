"""How each column that the rules test is made from a column of the raw file."""

from collections.abc import Collection, Iterable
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
from treeweb.engine.tables.values import Kind, to_seconds
from treeweb.engine.trees.tree import ColumnInfo

Making = Literal["as is", "labels", "values", "bands", "month", "weekday"]


@dataclass(frozen=True)
class Input:
    """The column `name`, made from the file's column `source`, which holds values of `kind`.

    Unless it is taken "as is", `labels[i]` stands for the text `keys[i]` ("labels"), the number
    `keys[i]` ("values"), the range that ends before `keys[i]` ("bands"), or month or weekday i.
    `seen` are those of the texts that the column had in training.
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

    def tables(self) -> tuple[dict[str, str], dict[str, str]]:
        """The labels of the seen texts, which match in any spelling, and those of the others."""
        others = dict(self.pairs())
        return {text: others.pop(text) for text in self.seen}, others

    def unused_label(self, label: str) -> str:
        return unused(f"({label})", self.labels)


def unused(name: str, taken: Collection[str]) -> str:
    while name in taken:
        name = f"({name})"
    return name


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
