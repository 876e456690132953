"""How each column that the rules test is made from a column of the raw file."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from treeweb.engine.rules.rule import RuleSet
from treeweb.engine.tables.notation import PLAIN, Notation
from treeweb.engine.tables.notation.spelling import PLAINER, tidy
from treeweb.engine.tables.steps import (
    AddFormula,
    BandNumber,
    DeriveFromDate,
    FilterRows,
    MergeCategories,
    Step,
)
from treeweb.engine.tables.values import Kind, to_seconds
from treeweb.engine.trees.redaction import formula_labels
from treeweb.engine.trees.tree import ColumnInfo

Making = Literal["as is", "labels", "values", "bands", "month", "weekday"]


@dataclass(frozen=True, eq=False)
class Calculation:
    """A formula, with each column that it reads as it is at that step."""

    step: AddFormula
    operands: Mapping[str, Input]

    @property
    def name(self) -> str:
        return self.step.name

    @property
    def reads(self) -> list[Input | Calculation]:
        return [operand.part for operand in self.operands.values()]


@dataclass(frozen=True)
class Input:
    """The column `name`, made from the file's column `source`, which holds values of `kind`.

    Unless it is taken "as is", `labels[i]` stands for the text `keys[i]` ("labels"), the number
    `keys[i]` ("values"), the range that ends before `keys[i]` ("bands"), or month or weekday i.
    `seen` are those of the texts that the column had in training.
    With a `calculation`, the source is a formula's column. `is_open` says that a formula reads
    the column, so that a text with no label stays as it is.
    """

    name: str
    source: str
    kind: Kind
    making: Making
    keys: tuple = ()
    labels: tuple[str, ...] = ()
    seen: tuple[str, ...] = ()
    notation: Notation = PLAIN
    calculation: Calculation | None = None
    is_open: bool = False

    @property
    def part(self) -> Input | Calculation:
        """What gives the column's value. A formula's number needs no reading."""
        return self.calculation if self.calculation and self.making == "as is" else self

    @property
    def reads(self) -> list[Input | Calculation]:
        return [self.calculation] if self.calculation else []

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
    labels = formula_labels(tree)
    for step in tree.settings.steps:
        if isinstance(step, AddFormula):
            made[step.name] = _calculated(step, made, labels.get(step.name, ()))
        elif not isinstance(step, FilterRows) and step.column in made:
            after = _after(made[step.column], step)
            made[after.name] = after
    tested = {c.column: None for rule in rule_set.rules for c in rule.conditions}
    named = _named_labels(rule_set)
    return [_knowing(made[name], named.get(name, ())) for name in tested]


def parts_of(inputs: Iterable[Input]) -> dict[Input | Calculation, str]:
    """All that a program works out, each after what it reads, under names that differ."""
    names: dict[Input | Calculation, str] = {}

    def add(part: Input | Calculation) -> None:
        if part in names:
            return
        for each in part.reads:
            add(each)
        names[part] = unused(part.name, names.values())

    for column in inputs:
        add(column.part)
    return names


def _calculated(step: AddFormula, made: Mapping[str, Input], labels: tuple[str, ...]) -> Input:
    operands = {name: _as_operand(made[name]) for name, _type in step.reads}
    notation = Notation(characters="".join(sorted({*step.formula} & {*PLAINER})))
    column = ColumnInfo(step.name, step.compiled().kind, labels, notation=notation)
    return replace(_raw(column), calculation=Calculation(step, operands))


def _as_operand(column: Input) -> Input:
    if column.making == "as is":
        return column
    return replace(column, labels=tuple(map(tidy, column.labels)), is_open=True)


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
