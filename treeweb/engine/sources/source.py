"""A table or a query, open for reading, with all that is known of its columns."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import msgspec
import pyarrow as pa

from treeweb.engine.i18n import gettext as _
from treeweb.engine.i18n import message
from treeweb.engine.progress import Progress, no_progress
from treeweb.engine.sources.cells import as_carrier, own_type, read_afresh, read_as_known
from treeweb.engine.sources.database import Database, SourceError
from treeweb.engine.sources.relation import (
    Cell,
    Pieces,
    Relation,
    Streamed,
    local_engine,
    schema_of,
)
from treeweb.engine.sources.shape import DATES, NUMBERS, Shape, StoredColumn
from treeweb.engine.tables import limits
from treeweb.engine.tables.layout.header import unique_names
from treeweb.engine.tables.options import ReadingOptions
from treeweb.engine.tables.reading import Reading
from treeweb.engine.tables.report import Note, Report
from treeweb.engine.tables.table import Table, no_such_column
from treeweb.engine.tables.values import spelling_key
from treeweb.engine.trees.tree import ColumnInfo
lazy from treeweb.engine.sources.csv_files import examine_all
lazy from treeweb.engine.sources.engines.files import Files, is_parquet

# A source with no more rows than its sample would have is copied.
SAMPLE_ROWS, SAMPLE_CELLS = 1_000_000, 25_000_000
# A column with more values is a key, whose spellings are not worth matching.
MOST_LABELS = 50_000


@dataclass(eq=False)
class Source:
    """`known` says how each column is read, once a first sample or a tree has settled that.

    `unreadable` has, by column, some of the cells that were no number or date and count as blank.
    """

    relation: Relation
    options: ReadingOptions
    report: Report
    sample_rows: int
    known: dict[str, ColumnInfo] = field(default_factory=dict)
    unreadable: dict[str, str] = field(default_factory=dict)
    _values: dict[str, dict[Cell, int] | None] = field(default_factory=dict)

    @cached_property
    def names(self) -> list[str]:
        tidied = [" ".join(column.name.split()) for column in self.relation.columns]
        return unique_names(tidied, list(range(len(tidied))))

    def find(self, name: str) -> int | None:
        keys = list(map(spelling_key, self.names))
        return keys.index(spelling_key(name)) if spelling_key(name) in keys else None

    def place(self, name: str) -> int:
        if (place := self.find(name)) is None:
            raise no_such_column(name, self.names)
        return place

    @cached_property
    def rows(self) -> int:
        return self.relation.count()

    def values(self, key: str, carrier: pa.DataType, most: int) -> dict[Cell, int] | None:
        """As `Relation.values`, asked only once."""
        if self._values.get(key) is None:
            self._values[key] = self.relation.values(key, carrier, most)
        return self._values[key]

    @property
    def is_large(self) -> bool:
        return self.rows > self.sample_rows

    @property
    def shape(self) -> Shape:
        return Shape(self.relation.columns, self.rows, self.sample_rows, self.relation.repeats)

    def watch(self, progress: Progress, share: float) -> None:
        """While a query is awaited, this much is reported as done."""
        self.relation.database.heartbeat = lambda: progress(share)
        progress(share)

    def resume(self, shape: Shape, first_sample: Table) -> None:
        """Go on as when it was first read. A column that was added since is passed over."""
        now = {column.name: column for column in self.relation.columns}
        for before in shape.columns:
            if before.name not in now:
                raise SourceError(
                    "The column “%(name)s” is no longer in the source. Put it back, or fetch the "
                    "dataset again and build a new tree. No tree was changed.",
                    name=before.name,
                )
            if _family(now[before.name]) != _family(before):
                raise SourceError(
                    "The column “%(name)s” has changed its type in the source. Change it back, or "
                    "fetch the dataset again and build a new tree. No tree was changed.",
                    name=before.name,
                )
        self.relation = replace(self.relation, repeats=shape.repeats)
        if not isinstance(self.relation, Streamed):
            columns = tuple(now[before.name] for before in shape.columns)
            self.relation = replace(self.relation, columns=columns)
        self.sample_rows = shape.sample_rows
        self.learn(first_sample)

    def learn(self, table: Table) -> None:
        for column in table.columns:
            labels = tuple(column.labels) if len(column.labels) <= MOST_LABELS else ()
            self.know([ColumnInfo(column.name, column.kind, labels, notation=column.notation)])

    def know(self, infos: Iterable[ColumnInfo]) -> None:
        for info in infos:
            if (place := self.find(info.name)) is not None:
                name = self.names[place]
                self.known[name] = msgspec.structs.replace(info, name=name)

    def _cells(self, piece: pa.Table, places: Iterable[int]) -> Mapping[str, pa.ChunkedArray]:
        return {
            self.names[place]: own_type(cells, self.relation.columns[place])
            for place, cells in zip(places, piece.columns, strict=False)
        }

    def read_first(self, piece: pa.Table, can_ask: bool = False) -> Reading:
        """Read rows with all their columns, and let them settle how other rows are read."""
        if not len(piece):
            raise SourceError("The source has no rows.")
        named = (*self.options.types, *self.options.keep_spellings, *self.options.merge_spellings)
        if not can_ask and (missing := [name for name in named if self.find(name) is None]):
            raise no_such_column(missing[0], self.names)
        own = zip(self.names, self.relation.columns, strict=True)
        headers = {name: column.name for name, column in own if name != column.name}
        cells = self._cells(piece, range(len(self.names)))
        reading = read_afresh(cells, self.report, self.options, headers, can_ask)
        self.learn(reading.table)
        return reading

    def read(self, piece: pa.Table, places: Sequence[int]) -> Reading:
        cells = self._cells(piece, places)
        reading = read_as_known(cells, self.report, self.options, self.known)
        for note in reading.report.notes:
            if note.column and note.topic == "unreadable" and note.remedy:
                # The reader's own note names rows, and here they have no numbers.
                self.unreadable.setdefault(note.column, str(note.message.values["cells"]))
        return reading

    def warnings(self) -> list[str]:
        text = _("In “%(column)s”, cells such as %(cells)s cannot be read, and count as blank.")
        return [text % {"column": name, "cells": cells} for name, cells in self.unreadable.items()]

    def known_places(self) -> list[int]:
        return [place for place, name in enumerate(self.names) if name in self.known]

    def copy(self, progress: Progress = no_progress, can_ask: bool = False) -> Reading:
        """All the rows."""
        pieces, done = [schema_of([c.carrier for c in self.relation.columns]).empty_table()], 0
        for piece in self.relation.cells(range(len(self.names))):
            pieces.append(piece)
            limits.check_shape(done := done + len(piece), len(self.names))
            limits.check_unpacked_size(sum(each.nbytes for each in pieces))
            self.watch(progress, 0.8 * min(done / max(self.rows, 1), 1))
        return self.read_first(pa.concat_tables(pieces), can_ask)


def _family(column: StoredColumn) -> object:
    return next((family for family in (NUMBERS, DATES) if column.type in family), column.type)


def open_source(
    database: Database,
    table: str = "",
    query: str = "",
    options: ReadingOptions | None = None,
    sample_rows: int | None = None,
) -> Source:
    """For files, no `table` stands for all of them."""
    options, report = options or ReadingOptions(), Report(format="database", header_row=0)
    if query:
        named = database.table_of(query)
    elif not isinstance(database, Files):
        named = database.table_named(table)
    elif is_parquet((paths := database.files_of(table))[0]):
        named, report = database.parquet_table(paths), Report(format="parquet", header_row=0)
    else:
        files = examine_all(paths, options)
        texts = tuple(StoredColumn(name, "text") for name in files[0].names)
        relation = Streamed(
            database,
            "piece",
            texts,
            read=lambda: (piece for file in files for piece in file.pieces(files[0].names)),
        )
        return _source(relation, options, files[0].report, sample_rows)
    columns = database.columns(named)
    notes = tuple(
        Note("skipped", message("Column “%(name)s” holds lists and was skipped.", name=c.name))
        for c in columns
        if c.type == "other"
    )
    usable = Relation(database, named, tuple(c for c in columns if c.type != "other"))
    report = msgspec.structs.replace(report, notes=notes)
    return _source(
        usable if database.counts else _handed_over(usable), options, report, sample_rows
    )


def _source(
    relation: Relation, options: ReadingOptions, report: Report, sample_rows: int | None
) -> Source:
    if not relation.columns:
        raise SourceError("The source has no columns that can be read.")
    limits.check_shape(1, len(relation.columns))
    fitting = (
        SAMPLE_CELLS * max(sample_rows or 0, SAMPLE_ROWS) // SAMPLE_ROWS // len(relation.columns)
    )
    return Source(relation, options, report, min(sample_rows or SAMPLE_ROWS, fitting))


def _handed_over(relation: Relation) -> Streamed:
    columns = relation.columns
    query = relation.select(list(map(relation.stored, range(len(columns)))))

    def pieces() -> Iterator[pa.Table]:
        answer: Pieces = relation.ask(query, [column.carrier for column in columns], fits=False)
        for piece in answer:
            yield pa.table(
                list(map(as_carrier, piece.columns, columns, strict=False)), piece.column_names
            )

    local = local_engine(relation.database)
    return Streamed(local, "piece", columns, read=pieces)
