"""The first question: a weighted sample of the rows that pass some conditions.

A row is drawn, and set aside, by its hash. So the same rows give the same sample in any order.
"""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from treeweb.engine.errors import InputError
from treeweb.engine.profiling.targets import MOST_OUTCOMES
from treeweb.engine.sources.database import HASH_RANGE, SourceError
from treeweb.engine.sources.relation import Cell, Pieces, Relation, schema_of
from treeweb.engine.sources.routing import Router, Unwritable
from treeweb.engine.sources.source import MOST_LABELS, Source
from treeweb.engine.splits.sample import MAX_CLASSES
from treeweb.engine.tables.conditions import Condition
from treeweb.engine.tables.notation.spelling import merge_key
from treeweb.engine.tables.preparation import prepare
from treeweb.engine.tables.reading import Reading
from treeweb.engine.tables.steps import BandNumber, FilterRows, Step
from treeweb.engine.tables.table import Column, Table
from treeweb.engine.tables.values import spelling_key
from treeweb.engine.trees.settings import Settings

# Columns that are added to a sample. No header has a line break in it.
WEIGHT, ASIDE = "sample\nweight", "sample\naside"
# Rare classes add at most this share to a sample.
_FOR_RARE_CLASSES = 0.04
_FEWEST_OF_A_CLASS = 20
_ASIDE_STEPS = 10_000
# How many copies of itself the average row may have before copies are numbered.
_HARMLESS_COPIES = 1.25


@dataclass(frozen=True, eq=False)
class Drawn:
    """Each row of `table` stands for `weights` rows of the source, and is `aside` or not.

    Every class of the column `target` has enough rows.
    """

    table: Table
    weights: np.ndarray
    aside: np.ndarray
    target: str = ""

    def take(self, rows: np.ndarray) -> Drawn:
        return Drawn(self.table.take(rows), self.weights[rows], self.aside[rows], self.target)

    def as_table(self) -> Table:
        """For storing: the weights and the set-aside rows come last."""
        added = Column(WEIGHT, "number", self.weights), Column(ASIDE, "number", self.aside * 1.0)
        return Table((*self.table.columns, *added))

    @classmethod
    def from_table(cls, table: Table) -> Drawn:
        *columns, weights, aside = table.columns
        return cls(Table(tuple(columns)), weights.data, aside.data == 1)

    def with_own_sample(
        self, own: Drawn, steps: Sequence[Step], path: Sequence[Condition]
    ) -> Drawn:
        """With `own` in place of the rows that pass the path. It still stands for all rows."""
        rest = self.take(np.flatnonzero(~passing(self.table, steps, path))).as_table()
        return Drawn.from_table(
            Table(tuple(_joined(c, own.as_table()[c.name]) for c in rest.columns))
        )


def _joined(first: Column, second: Column) -> Column:
    if first.kind == "category":
        labels = list(dict.fromkeys((*first.labels, *second.labels)))
        parts = [each.relabel(labels, each.labels, ordered=False) for each in (first, second)]
        return replace(
            first, data=np.concatenate([each.data for each in parts]), labels=parts[0].labels
        )
    return replace(first, data=np.concatenate([first.data, second.data]))


def set_aside_sql(source: Source, relation: Relation, settings: Settings) -> str:
    """1 for a row in the random share that is set aside. A blank group is the row alone."""
    if settings.test_rows or not settings.set_aside:
        return "0"
    hashed, database = relation.row_hash, relation.database
    if settings.group:
        if (place := source.find(settings.group)) is None:
            raise InputError(
                "A large source can be grouped only by one of its own columns, not by “%(name)s”.",
                name=settings.group,
            )
        key = relation.key(place)
        if relation.columns[place].type == "text":
            key = f"NULLIF({database.spell('folded', key)}, '')"
        hashed = f"CASE WHEN {key} IS NULL THEN {hashed} ELSE {database.hash_of([key])} END"
    bound = round(settings.set_aside * _ASIDE_STEPS)
    return f"CASE WHEN {hashed} % {_ASIDE_STEPS} < {bound} THEN 1 ELSE 0 END"


def passing(table: Table, steps: Sequence[Step], path: Sequence[Condition] = ()) -> np.ndarray:
    """For each row, whether it passes the steps' filters and then the conditions."""
    passes = np.ones(len(table), dtype=bool)
    for step in (*steps, *map(FilterRows, path)):
        if isinstance(step, FilterRows):
            passes &= step.condition.matches(table[step.condition.column])
        else:
            table = prepare(table, [step])
    return passes


def first_sample(source: Source, target: str = "", can_ask: bool = False) -> tuple[Reading, Drawn]:
    """The sample that settles how the source is read. It has enough of each class of `target`."""
    place = source.find(target)
    target = "" if place is None else source.names[place]
    cells, weights, aside = _fetch(source, Settings(target, ()), ())
    reading = source.read_first(cells, can_ask)
    return reading, Drawn(reading.table, weights, aside, target)


def draw(source: Source, settings: Settings, path: Sequence[Condition] = ()) -> Drawn:
    """Of the rows that pass the filters and `path`, before any other step."""
    cells, weights, aside = _fetch(source, settings, path)
    if not len(cells):
        raise SourceError("No row of the source passes the filters and conditions.")
    places = source.known_places()
    table = source.read(cells.select(places), places).table
    table = Table(tuple(_with_new_spellings_merged(source, column) for column in table.columns))
    source.learn(table)
    return Drawn(table, weights, aside, settings.target)


def _with_new_spellings_merged(source: Source, column: Column) -> Column:
    """A rare value that the first sample missed is spelled in one way too.

    The known labels stay, in their order, since steps and other samples name them.
    """
    if column.kind != "category" or len(column.labels) > MOST_LABELS:
        return column
    known = source.known[column.name].labels
    labels, first = dict.fromkeys(known), dict[str, str]()
    keeps = spelling_key(column.name) in map(spelling_key, source.options.keep_spellings)
    merges = not keeps and len(set(map(merge_key, known))) == len(known)
    renamed = [
        first.setdefault(merge_key(label), label) if merges and label not in labels else label
        for label in column.labels
    ]
    merged = column.relabel(list(labels | dict.fromkeys(renamed)), renamed, ordered=False)
    return replace(merged, notation=column.notation)


def _narrowed(source: Source, settings: Settings, path: Sequence[Condition]) -> Relation:
    router, places = Router(source, settings.steps), source.known_places()
    try:
        return source.relation.where(*router.filters(), *map(router.test, path))
    except Unwritable:
        return source.relation.sifted(
            lambda piece: passing(
                source.read(piece.select(places), places).table, settings.steps, path
            )
        )


def _strata(source: Source, relation: Relation, settings: Settings) -> tuple[str, dict[Cell, int]]:
    """SQL that tells the target's classes apart, and their rows. Nothing for a number."""
    place = source.find(settings.target)
    if place is None or settings.aim == "number":
        return "", {}
    key, column = relation.key(place), relation.columns[place]
    carrier, most = column.carrier, MAX_CLASSES
    if any(isinstance(s, BandNumber) and s.column == settings.target for s in settings.steps):
        with suppress(Unwritable):
            if (listed := Router(source, settings.steps).listed(settings.target)).key != key:
                key, carrier = listed.key, pa.int64()
    elif column.type != "text" and not settings.aim:
        # A blank is one more value.
        most = MOST_OUTCOMES + 1
    counts = (source if relation == source.relation else relation).values(key, carrier, most)
    return key, counts or {}


def _bound(source: Source, relation: Relation, settings: Settings) -> tuple[str, float]:
    """SQL for the hash below which a row is drawn, and how many rows that should give."""
    key, counts = _strata(source, relation, settings)
    total = sum(counts.values()) or (
        source.rows if relation == source.relation else relation.count()
    )
    share = min(source.sample_rows / max(total, 1), 1)
    least = max(source.sample_rows * _FOR_RARE_CLASSES / max(len(counts), 1), _FEWEST_OF_A_CLASS)
    cases, expected = [], share * total
    for value, rows in counts.items():
        own = min(least / rows, 1)
        if value is not None and value != "" and "\0" not in str(value) and own > share:
            cases.append(
                f"WHEN {relation.database.literal(value)} THEN {math.ceil(own * HASH_RANGE)}"
            )
            expected += (own - share) * rows
    usual = math.ceil(share * HASH_RANGE)
    return f"CASE {key} {' '.join(cases)} ELSE {usual} END" if cases else str(usual), expected


def _fetch(
    source: Source, settings: Settings, path: Sequence[Condition]
) -> tuple[pa.Table, np.ndarray, np.ndarray]:
    """The drawn cells in the order of their hashes, their weights, and which are set aside."""
    relation = _narrowed(source, settings, path)
    bound, expected = _bound(source, relation, settings)
    places = range(len(relation.columns))
    added = [relation.row_hash, bound, set_aside_sql(source, relation, settings)]
    query = relation.select(
        [*map(relation.cell, places), *added], f"{relation.row_hash} < {bound}", hashed=True
    )
    types = [*(column.carrier for column in relation.columns), *[pa.int64()] * len(added)]
    # The limit guards memory against a row with a great many copies.
    limit = round(2 * expected) + 1000
    answer = _up_to(limit, relation.ask(f"{query} LIMIT {limit}", types), types)
    hashes, bounds, aside = (answer[len(places) + n].to_numpy() for n in range(len(added)))
    # Once a source is known its hashes must stay, or its set-aside rows would change.
    if not (source.known or relation.repeats) and _has_repeats(hashes, expected):
        source.relation = replace(source.relation, repeats=True)
        return _fetch(source, settings, path)
    order = np.argsort(hashes, kind="stable")
    # A column at a time, so that the sample is never in memory twice.
    columns, names = answer.columns[: len(places)], answer.column_names[: len(places)]
    del answer
    for place in places:
        columns[place] = columns[place].take(order)
    return pa.table(columns, names), HASH_RANGE / bounds[order], aside[order] == 1


def _up_to(rows: int, answer: Pieces, types: Sequence[pa.DataType]) -> pa.Table:
    pieces = [schema_of(types).empty_table()]
    for piece in answer:
        pieces.append(piece)
        if (rows := rows - len(piece)) < 0:
            break
    return pa.concat_tables(pieces)


def _has_repeats(hashes: np.ndarray, expected: float) -> bool:
    """Many copies of a row show in the sample or, if it missed them, in its size."""
    copies = np.unique(hashes, return_counts=True)[1]
    chance = 5 * math.sqrt(_HARMLESS_COPIES * expected)
    return (
        int(copies @ copies) > _HARMLESS_COPIES * len(hashes)
        or abs(len(hashes) - expected) > chance
    )
