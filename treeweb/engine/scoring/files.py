"""Reading a file the way a tree's own table was read, and scoring it."""

from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
import numpy as np
import pyarrow as pa

from treeweb.engine.progress import Progress, no_progress
from treeweb.engine.scoring.inputs import known_inputs, missing_columns, needed_inputs
from treeweb.engine.scoring.scores import Scores, score_table
from treeweb.engine.tables.arrays import to_arrow
from treeweb.engine.tables.files.columns import TextColumn
from treeweb.engine.tables.options import ReadingOptions
from treeweb.engine.tables.reading import read_columns
from treeweb.engine.tables.report import Report
from treeweb.engine.tables.table import Column, Table
from treeweb.engine.tables.typing.cells import Cells
from treeweb.engine.tables.values import spelling_key
from treeweb.engine.trees.tree import Tree


@dataclass(frozen=True, eq=False)
class FileScores:
    """`cells` are all the file's columns as text, unchanged."""

    scores: Scores
    cells: pa.Table
    report: Report

    def results(self, notes: bool = True) -> list[Column]:
        """The added columns, under names that the file's own do not have."""
        taken = {spelling_key(name) for name in self.cells.column_names}
        columns = self.scores.columns(notes)
        suffix, attempt = "", 1
        while any(column.name + suffix in taken for column in columns):
            attempt += 1
            suffix = f" ({attempt})"
        return [replace(column, name=column.name + suffix) for column in columns]


def score_file(
    tree: Tree,
    path: str | Path,
    options: ReadingOptions | None = None,
    progress: Progress = no_progress,
    unused: bool = False,
) -> FileScores:
    """Columns match by name, in any order or case. `unused` reads the tree's other inputs too."""
    options = options or ReadingOptions()
    markers = (*tree.settings.blank_markers, *options.blank_markers)
    inputs = known_inputs(tree, unused)
    reading = read_columns(
        path,
        {info.name: info.kind for info in inputs},
        {info.name: info.labels for info in inputs if info.labels},
        msgspec.structs.replace(options, blank_markers=markers),
        progress,
        {info.name: info.notation.convention for info in inputs},
    )
    cells = reading.cells
    assert cells is not None
    found = {
        info.name: own for info in inputs if (own := reading.table.find(info.name)) is not None
    }
    if missing := [info.name for info in needed_inputs(tree) if info.name not in found]:
        raise missing_columns(missing, cells.column_names)
    columns = tuple(replace(column, name=name) for name, column in found.items())
    faulty = {note.column for note in reading.report.notes if note.topic == "unreadable"}
    unreadable = {
        name: _unreadable(column, cells[column.name], markers)
        for name, column in found.items()
        if column.name in faulty
    }
    table = Table(columns or (Column("", "number", np.zeros(len(cells))),))
    return FileScores(score_table(tree, table, unreadable), cells, reading.report)


def _unreadable(column: Column, texts: pa.ChunkedArray, markers: tuple[str, ...]) -> np.ndarray:
    """The blanks that were neither empty nor a word for "no value", such as N/A."""
    lost = column.is_blank()
    if lost.any():
        cells = Cells.of(TextColumn(texts.filter(to_arrow(lost))), markers)
        lost[lost] = ~cells.no_value[cells.codes]
    return lost
