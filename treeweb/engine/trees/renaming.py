"""A tree in the words of another table: its names for the columns, and its spellings of values."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from msgspec.structs import replace

from treeweb.engine.splits.split import GroupSplit, Split
from treeweb.engine.tables.conditions import Condition, Value
from treeweb.engine.tables.formula_steps import renamed_formula
from treeweb.engine.tables.steps import (
    AddFormula,
    FilterRows,
    MergeCategories,
    OrderCategories,
    Step,
)
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.tree import ColumnInfo, Tree


@dataclass(frozen=True)
class Renaming:
    """`names` and `spellings` are both by the tree's own column names. The rest stays as it is."""

    names: Mapping[str, str] = field(default_factory=dict)
    spellings: Mapping[str, Mapping[str, str]] = field(default_factory=dict)

    def tree(self, tree: Tree) -> Tree:
        return replace(
            tree,
            settings=self._settings(tree.settings),
            classes=self._values(tree.settings.target, tree.classes),
            columns=tuple(map(self._column, tree.columns)),
            sources=tuple(map(self._column, tree.sources)),
            left_out=self._by_name(tree.left_out),
            doubts=self._by_name(tree.doubts),
            units=self._by_name(tree.units),
            nodes=tuple(replace(n, split=n.split and self._split(n.split)) for n in tree.nodes),
        )

    def _name(self, name: str) -> str:
        return self.names.get(name, name)

    def _by_name[T](self, items: Mapping[str, T]) -> dict[str, T]:
        return {self._name(name): item for name, item in items.items()}

    def _value[V: Value](self, column: str, value: V) -> V:
        return self.spellings.get(column, {}).get(value, value)  # type: ignore[arg-type,return-value]

    def _values[V: Value](self, column: str, values: Iterable[V]) -> tuple[V, ...]:
        return tuple(self._value(column, value) for value in values)

    def _column(self, column: ColumnInfo) -> ColumnInfo:
        labels = self._values(column.name, column.labels)
        return replace(column, name=self._name(column.name), labels=labels)

    def _split(self, split: Split) -> Split:
        if isinstance(split, GroupSplit):
            groups = tuple(self._values(split.column, group) for group in split.groups)
            split = replace(split, groups=groups)
        return replace(split, column=self._name(split.column))

    def _condition(self, test: Condition) -> Condition:
        return replace(
            test,
            column=self._name(test.column),
            values=test.values and self._values(test.column, test.values),
            excluded=self._values(test.column, test.excluded),
        )

    def _step(self, step: Step) -> Step:
        match step:
            case FilterRows():
                return replace(step, condition=self._condition(step.condition))
            case AddFormula():
                return renamed_formula(step, self.names)
            case MergeCategories(column=name):
                values, into = self._values(name, step.values), self._value(name, step.into)
                step = replace(step, values=values, into=into)
            case OrderCategories():
                step = replace(step, order=self._values(step.column, step.order))
        return replace(step, column=self._name(step.column))

    def _settings(self, settings: Settings) -> Settings:
        def by_class[T](items: Mapping[str, T]) -> dict[str, T]:
            return dict(zip(self._values(settings.target, items), items.values(), strict=True))

        changes: dict[str, object] = {"steps": tuple(map(self._step, settings.steps))}
        for key in ("target", "group", "weight", "sampling_weight"):
            if name := getattr(settings, key):
                changes[key] = self._name(name)
        for key in ("columns", "amounts", "averages"):
            if names := getattr(settings, key):
                changes[key] = tuple(map(self._name, names))
        for key in ("outcome", "true_rate_of"):
            if label := getattr(settings, key):
                changes[key] = self._value(settings.target, label)
        if settings.captions:
            changes["captions"] = {
                self._name(name): replace(
                    each, values={self._value(name, v): text for v, text in each.values.items()}
                )
                for name, each in settings.captions.items()
            }
        if settings.test_rows:
            changes["test_rows"] = self._condition(settings.test_rows)
        if isinstance(settings.class_weight, dict):
            changes["class_weight"] = by_class(settings.class_weight)
        if settings.costs:
            changes["costs"] = by_class({c: by_class(row) for c, row in settings.costs.items()})
        return replace(settings, **changes)
