"""Conditions and trees as SQL that sends every row where it would go in memory.

SQL only compares numbers and dates that are stored as such. It never reads a text: the distinct
values of such a column are fetched, go through the reader and the preparation steps here, and are
listed in the query. What can be done in neither way is `Unwritable`, and is done in memory.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa

from treeweb.engine.sources.cells import FIRST_MOMENT, LAST_MOMENT
from treeweb.engine.sources.relation import LARGEST, MOST_VALUES, Cell, Relation, Streamed
from treeweb.engine.sources.shape import DATES, NUMBERS
from treeweb.engine.sources.source import Source
from treeweb.engine.splits.split import CutSplit
from treeweb.engine.tables.conditions import Condition
from treeweb.engine.tables.notation.numbers import read_number
from treeweb.engine.tables.preparation import prepare
from treeweb.engine.tables.steps import (
    AddFormula,
    BandNumber,
    DeriveFromDate,
    FilterRows,
    MergeCategories,
    OrderCategories,
    Step,
)
from treeweb.engine.tables.table import Column, Table
from treeweb.engine.tables.values import DAY, number_text
from treeweb.engine.trees.tree import Node, Tree

# Parsers give up on more.
_DEEPEST, _LONGEST = 30, 2**20
# A double tells apart all decimals of this many digits.
_EXACT_DIGITS = 15
NEVER = "1 = 0"


class Unwritable(Exception):
    """SQL cannot be relied on to give the same answer."""


@dataclass(frozen=True)
class Compared:
    """A number or date. It is blank outside `low` to `high`, and where it is one of `blanks`."""

    sql: str
    low: float
    high: float
    blanks: tuple[float, ...]
    is_single: bool

    def least(self, bound: float) -> float:
        """The least stored value that is read as `bound` or more. A float32 goes by its digits."""
        if not self.is_single:
            return bound
        with np.errstate(over="ignore"):
            near = np.float32(bound)
            steps = (np.nextafter(near, -np.inf), near, np.nextafter(near, np.inf))
        least = float(next(x for x in steps if float(str(x)) >= bound))
        return min(max(least, -LARGEST), LARGEST)


@dataclass(frozen=True)
class Listed:
    """Where `key` is `keys[i]`, the prepared column has its value i. A key can be None."""

    key: str
    keys: Sequence[Cell]
    column: Column


class Router:
    """Writes SQL about the columns of a source as they are after `steps`."""

    def __init__(self, source: Source, steps: Sequence[Step]) -> None:
        self.source, self.steps = source, tuple(steps)
        self.literal = source.relation.database.literal
        self._columns: dict[tuple[int, tuple[Step, ...]], Compared | Listed] = {}
        # Whether a list stands for numbers or dates, of which new rows will bring others.
        self.lists_measures = False

    def filters(self) -> list[str]:
        return [
            self.test(step.condition, before)
            for before, step in enumerate(self.steps)
            if isinstance(step, FilterRows)
        ]

    def test(self, condition: Condition, before: int | None = None) -> str:
        """True where the row passes, and else false or NULL. `before` counts the steps taken."""
        column = self.column(condition.column, before)
        if isinstance(column, Compared):
            return self._compared(column, condition)
        passes = condition.matches(column.column)
        if condition.values is not None:
            return self.among(column.key, np.array(column.keys, object)[passes].tolist())
        # By what fails, so that a value which has only just arrived counts as unseen.
        fails = self.among(column.key, np.array(column.keys, object)[~passes].tolist())
        return f"CASE WHEN {fails} THEN 0 ELSE 1 END = 1"

    def among(self, key: str, keys: Sequence[Cell]) -> str:
        if any(isinstance(each, str) and "\0" in each for each in keys):
            raise Unwritable
        filled = ", ".join(self.literal(each) for each in keys if each is not None)
        tests = [f"{key} IN ({filled})"] * bool(filled) + [f"{key} IS NULL"] * (None in keys)
        return f"({' OR '.join(tests) or NEVER})"

    def _compared(self, column: Compared, condition: Condition) -> str:
        def within(low: float | None, high: float | None) -> str:
            low = column.low if low is None else max(column.least(low), column.low)
            high = column.high if high is None else min(column.least(high), column.high)
            return f"{column.sql} >= {self.literal(low)} AND {column.sql} < {self.literal(high)}"

        def named(values: Sequence) -> str:
            return self.among(column.sql, [column.least(float(value)) for value in values])

        markers = [f"NOT {named(column.blanks)}"] * bool(column.blanks)
        tests = [within(condition.low, condition.high), *markers]
        tests += [named(condition.values)] if condition.values is not None else []
        tests += [f"NOT {named(condition.excluded)}"] if condition.excluded else []
        filled = " AND ".join([within(None, None), *markers])
        blank = f" OR {column.sql} IS NULL OR NOT ({filled})" * condition.blank
        return f"({' AND '.join(tests)}{blank})"

    def number(self, name: str) -> str:
        """The value as the reader has it, for adding up. NULL for a blank."""
        column, relation = self.column(name), self.source.relation
        if not isinstance(column, Compared):
            raise Unwritable
        stored = relation.stored(self.source.place(name))
        value = relation.database.spell("by digits", stored) if column.is_single else column.sql
        return f"CASE WHEN {self.test(Condition(name))} THEN {value} END"

    def class_of(self, name: str, classes: Sequence[str], blank: int, unknown: int) -> str:
        """Each row's index into `classes`."""
        column = self.listed(name)
        index = {label: place for place, label in enumerate(classes)} | {"": blank}
        keys = defaultdict(list)
        for key, label in zip(column.keys, column.column.texts(), strict=True):
            keys[index.get(label, unknown)].append(key)
        cases = (f"WHEN {self.among(column.key, some)} THEN {i}" for i, some in keys.items())
        return f"CASE {' '.join(cases)} ELSE {unknown} END" if keys else str(unknown)

    def leaf(self, tree: Tree, results: Sequence[int] | None = None) -> tuple[str, Relation]:
        """Each row's leaf, as its position in `tree.nodes` or as what `results` has there.

        It is SQL about the relation that comes with it. That has each number once more with NULL
        for a blank, so that a cut takes one comparison.
        """
        cleaned: dict[str, str] = {}

        def test(condition: Condition) -> str:
            column = self.column(condition.column)
            is_range = not (condition.blank or condition.excluded) and condition.values is None
            if not (is_range and isinstance(column, Compared)):
                return self.test(condition)
            value = f"CASE WHEN {self.test(Condition(condition.column))} THEN {column.sql} END"
            name = "source." + cleaned.setdefault(value, f"treeweb_number_{len(cleaned)}")
            bounds = ((">=", condition.low), ("<", condition.high))
            tests = [
                f"{name} {s} {self.literal(column.least(b))}" for s, b in bounds if b is not None
            ]
            return " AND ".join(tests) or f"{name} IS NOT NULL"

        def below(node: Node) -> str:
            if node.split is None:
                position = tree.positions[node.id]
                return str(results[position] if results else position)
            split, children = node.split, [below(tree.by_id[id]) for id in node.children]
            last = split.blank_branch if isinstance(split, CutSplit) else split.unseen_branch
            cases = (
                f"WHEN {test(split.condition(branch))} THEN {child}"
                for branch, child in enumerate(children)
                if branch != last
            )
            return f"CASE {' '.join(cases)} ELSE {children[last]} END"

        if max(tree.depths.values()) > _DEEPEST or len(sql := below(tree.root)) > _LONGEST:
            raise Unwritable
        return sql, self.source.relation.with_values({name: v for v, name in cleaned.items()})

    def column(self, name: str, before: int | None = None) -> Compared | Listed:
        place, steps = self._origin(name, before)
        if (place, steps) not in self._columns:
            compared = self._as_stored(place)
            found = compared if compared and not steps else self._listed(place, steps)
            self._columns[place, steps] = found
        return self._columns[place, steps]

    def listed(self, name: str) -> Listed:
        column = self.column(name)
        return column if isinstance(column, Listed) else self._listed(*self._origin(name, None))

    def _origin(self, name: str, before: int | None) -> tuple[int, tuple[Step, ...]]:
        """The source's column behind a prepared one, and the steps between them."""
        between: list[Step] = []
        for step in reversed(self.steps[:before]):
            match step:
                case DeriveFromDate() if step.name == name:
                    between, name = [step, *between], step.column
                case BandNumber() | MergeCategories() | OrderCategories() if step.column == name:
                    between = [step, *between]
                case AddFormula() if step.name == name:
                    raise Unwritable
        # Listing a column would take one more pass over rows that pass through memory anyway.
        if isinstance(self.source.relation, Streamed):
            raise Unwritable
        return self.source.place(name), tuple(between)

    def _as_stored(self, place: int) -> Compared | None:
        relation = self.source.relation
        stored, kind = relation.columns[place], self.source.known[self.source.names[place]].kind
        markers = self.source.options.blank_markers
        if kind == "date" and stored.type in DATES:
            if any(marker[:4].isdigit() for marker in markers):
                return None
            return Compared(relation.cell(place), FIRST_MOMENT, LAST_MOMENT, (), False)
        if kind != "number" or stored.type not in NUMBERS:
            return None
        how = "by digits" if stored.digits[0] > _EXACT_DIGITS else "as double"
        numbers = ((marker.strip(), read_number(marker, ".")) for marker in markers)
        blanks = tuple(n for text, n in numbers if n is not None and number_text(n) == text)
        sql = relation.database.spell(how, relation.stored(place))
        return Compared(sql, -LARGEST, LARGEST, blanks, stored.type == "single")

    def _listed(self, place: int, steps: tuple[Step, ...]) -> Listed:
        source, name = self.source, self.source.names[place]
        compared, first = self._as_stored(place), steps[0] if steps else None
        keys: list[Cell]
        if compared and isinstance(first, BandNumber):
            bounds = [None, *first.cuts, None]
            tests = (self._compared(compared, Condition(name, *pair)) for pair in pairwise(bounds))
            key = f"CASE {' '.join(f'WHEN {test} THEN {i}' for i, test in enumerate(tests))} END"
            keys = [*range(len(first.cuts) + 1), None]
            raw = Column(name, source.known[name].kind, np.array([-LARGEST, *first.cuts, np.nan]))
        elif compared and isinstance(first, DeriveFromDate):
            filled = self._compared(compared, Condition(name))
            key = f"CASE WHEN {filled} THEN {compared.sql} / {self.literal(float(DAY))} END"
            key = source.relation.database.spell("as double", f"FLOOR({key})")
            keys = self._values(key, pa.float64(), most=50_000)
            raw = Column(name, "date", np.array(keys, dtype=float) * DAY)
            self.lists_measures = True
        else:
            key, carrier = source.relation.key(place), source.relation.columns[place].carrier
            keys = self._values(key, carrier)
            raw = source.read(pa.table({name: pa.array(keys, carrier)}), [place]).table.columns[0]
            self.lists_measures |= raw.kind != "category"
        made = (step.name for step in reversed(steps) if isinstance(step, DeriveFromDate))
        return Listed(key, keys, prepare(Table((raw,)), steps)[next(made, name)])

    def _values(self, key: str, carrier: pa.DataType, most: int = MOST_VALUES) -> list[Cell]:
        if (counts := self.source.values(key, carrier, most)) is None:
            raise Unwritable
        return [*dict.fromkeys([*counts, None])]
