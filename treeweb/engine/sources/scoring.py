"""Scoring a source of any size: its rows stream through the tree into a file."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import IO, Literal

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from msgspec.structs import replace

from treeweb.engine.errors import InputError
from treeweb.engine.exports.spreadsheet.csv_rows import Cell, CsvDialect, csv_pieces
from treeweb.engine.progress import Progress, no_progress
from treeweb.engine.rules.extraction import leaf_rules, tree_rules
from treeweb.engine.rules.results import free_names, result_kinds, rule_results
from treeweb.engine.scoring.inputs import known_inputs, missing_columns, needed_inputs
from treeweb.engine.scoring.scores import score_table
from treeweb.engine.sources.cells import own_type
from treeweb.engine.sources.routing import Router, Unwritable
from treeweb.engine.sources.source import Source
from treeweb.engine.tables.files.columns import from_arrow
from treeweb.engine.tables.table import Column, Table
from treeweb.engine.tables.values import spelling_key
from treeweb.engine.trees.tree import Tree
lazy from treeweb.engine.exports.code.dialects import DIALECTS
lazy from treeweb.engine.exports.code.sql import sql_text

Form = Literal["csv", "parquet"]


def _read_as_tree(tree: Tree, source: Source) -> list[int]:
    """Gives the places of the columns that the tree needs."""
    needed = [info.name for info in needed_inputs(tree)]
    if missing := [name for name in needed if source.find(name) is None]:
        raise missing_columns(missing, source.names)
    markers = (*tree.settings.blank_markers, *source.options.blank_markers)
    source.options = replace(source.options, blank_markers=markers)
    source.know(known_inputs(tree))
    return list(map(source.place, needed))


def _result_names(tree: Tree, source: Source) -> list[str]:
    taken = set(map(spelling_key, source.names))
    return [free_names([name], taken)[0] for name in result_kinds(tree)]


def _as_arrow(column: Column, name: str) -> pa.Array:
    if column.kind == "category":
        codes = pa.array(column.data, mask=column.is_blank())
        return pa.array(list(column.labels), pa.string()).take(codes)
    numbers = pa.array(column.data, from_pandas=True)
    return numbers.cast(pa.int64()) if name == "rule" else numbers


def scored_pieces(tree: Tree, source: Source, progress: Progress) -> Iterator[pa.Table]:
    """The source's own columns unchanged, then the tree's."""
    places, columns, done = _read_as_tree(tree, source), source.relation.columns, 0
    names = [*source.names, *_result_names(tree, source)]
    source.watch(progress, 0)
    if not source.rows:
        raise InputError("The source has no rows.")
    for piece in filter(len, source.relation.cells(range(len(columns)))):
        table = Table((Column("", "number", np.zeros(len(piece))),))
        if places:
            table = source.read(piece.select(places), places).table
        results = map(
            _as_arrow, score_table(tree, table).columns(), result_kinds(tree), strict=True
        )
        yield pa.table([*map(own_type, piece.columns, columns, strict=True), *results], names)
        source.watch(progress, min((done := done + len(piece)) / source.rows, 1))


def write_scores(
    tree: Tree,
    source: Source,
    out: IO[bytes],
    form: Form,
    progress: Progress = no_progress,
    for_excel: bool = True,
) -> None:
    rest = scored_pieces(tree, source, progress)
    first = next(rest)
    pieces = chain([first], rest)
    if form == "parquet":
        with pq.ParquetWriter(out, first.schema) as writer:
            for piece in pieces:
                writer.write_table(piece)
        return
    separator = source.report.separator
    dialect = CsvDialect(separator, "," if separator == ";" else ".") if separator else None
    rows = (row for piece in pieces for row in zip(*map(_cells, piece.columns), strict=True))
    out.writelines(
        csv_pieces(
            chain([first.column_names], rows), dialect or CsvDialect.of_language(), for_excel
        )
    )


def _cells(column: pa.ChunkedArray) -> Sequence[Cell]:
    if column.type in (pa.string(), pa.int64()):
        return column.to_pylist()
    cells, _type = from_arrow(column)
    if cells.numbers is None:
        return cells.texts.to_pylist()
    return pa.array(cells.numbers, from_pandas=True).to_pylist()


def scoring_sql(tree: Tree, source: Source, table: str) -> str:
    """A query that adds the tree's columns, for the user to run in the source's own engine."""
    _read_as_tree(tree, source)
    database = source.relation.database
    dialect = {"mssql": "sqlserver"}.get(database.address.engine, database.address.engine)
    if table and dialect in DIALECTS:
        # The exported query reads spellings that are not in the table yet.
        return sql_text(tree_rules(tree), dialect, table)
    rules, router = leaf_rules(tree), Router(source, tree.settings.steps)
    numbers = [rules[node.id].number if node.id in rules else 0 for node in tree.nodes]
    try:
        number, relation = router.leaf(tree, numbers)
        if router.lists_measures:
            raise Unwritable
    except Unwritable:
        raise InputError(
            "This tree cannot be written as SQL for this source: it uses formulas, parts of dates, "
            "or numbers that are stored as text. Score to a file instead."
        ) from None
    results = {rule.number: rule_results(tree, rule) for rule in rules.values()}
    selected = list(map(relation.stored, range(len(relation.columns))))
    for key, name in zip(result_kinds(tree), _result_names(tree, source), strict=True):
        values = {n: each[key] for n, each in results.items() if each[key] is not None}
        cases = " ".join(f"WHEN {n} THEN {database.literal(value)}" for n, value in values.items())
        selected.append(f"CASE source.treeweb_rule {cases} END AS {database.name(name)}")
    routed = f"SELECT source.*,\n  {number} AS treeweb_rule\n  FROM {relation.table} source"
    return f"SELECT\n  {',\n  '.join(selected)}\nFROM ({routed}) source\n"
