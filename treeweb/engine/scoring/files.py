"""Reading a file the way a tree's own table was read, and scoring it."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import msgspec
import numpy as np
import pyarrow as pa

from treeweb.engine.i18n import gettext as _
from treeweb.engine.progress import Progress, no_progress
from treeweb.engine.rules.results import free_names
from treeweb.engine.scoring.inputs import known_inputs, missing_columns, needed_inputs
from treeweb.engine.scoring.notes import Remark, note_column
from treeweb.engine.scoring.scores import Scores, score_table
from treeweb.engine.tables.arrays import to_arrow
from treeweb.engine.tables.files.columns import RawColumn
from treeweb.engine.tables.options import ReadingOptions
from treeweb.engine.tables.reading import read_columns
from treeweb.engine.tables.report import Report
from treeweb.engine.tables.table import BLANK_CODE, Column, Table
from treeweb.engine.tables.typing.cells import Cells
from treeweb.engine.tables.values import spelling_key
from treeweb.engine.trees.tree import Tree


@dataclass(frozen=True, eq=False)
class FileScores:
    """`cells` are all the file's rows and columns as text, unchanged.

    `scored_rows` are the indexes of those that `scores` has: all but subtotals, headings and the
    like. `cell_types` and `row_numbers` are those of `Reading`.
    """

    scores: Scores
    cells: pa.Table
    scored_rows: np.ndarray
    cell_types: list[np.ndarray] | None
    report: Report
    row_numbers: np.ndarray

    @cached_property
    def remarks(self) -> list[Remark]:
        """By row of `cells`."""
        remarks = [(sentence, self.scored_rows[rows]) for sentence, rows in self.scores.remarks]
        skipped = np.delete(np.arange(len(self.cells)), self.scored_rows)
        if len(skipped):
            remarks.append((_("Not scored: this row is not data."), skipped))
        return remarks

    def in_place(self, values: np.ndarray, blank: float) -> np.ndarray:
        """One value for each scored row, as one for each row of `cells`."""
        spread = np.full(len(self.cells), blank, values.dtype)
        spread[self.scored_rows] = values
        return spread

    def empty_rows(self) -> np.ndarray:
        """Those of `scores` in which every cell is empty."""
        rows = np.arange(len(self.scored_rows))
        for texts in self.cells.columns:
            if len(rows):
                rows = rows[RawColumn(texts).take(self.scored_rows[rows]).is_empty()]
        return rows

    def results(self, notes: bool = True) -> list[Column]:
        """The added columns, under names that the file's own do not have."""
        taken = {spelling_key(name) for name in self.cells.column_names}
        columns = [
            replace(c, data=self.in_place(c.data, BLANK_CODE if c.kind == "category" else np.nan))
            for c in self.scores.columns()
        ]
        if notes:
            columns.append(note_column("note", self.remarks, len(self.cells)))
        # Many tables have a "segment" of their own, which must not rename "prediction".
        own = self.scores.tree.target.own_results
        usual = [column.name for column in columns if column.name not in own]
        names = dict(zip(usual, free_names(usual, taken), strict=True))
        names |= {name: free_names([name], taken)[0] for name in own}
        return [replace(column, name=names[column.name]) for column in columns]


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
        {info.name: info.notation for info in inputs},
        every_row=True,
    )
    cells, rows = reading.cells, reading.positions
    assert cells is not None and rows is not None
    found = {
        info.name: own for info in inputs if (own := reading.table.find(info.name)) is not None
    }
    if missing := [info.name for info in needed_inputs(tree) if info.name not in found]:
        raise missing_columns(missing, cells.column_names)
    columns = tuple(replace(column, name=name) for name, column in found.items())
    faulty = {note.column for note in reading.report.notes if note.topic == "unreadable"}
    unreadable = {
        name: _unreadable(column, cells[column.name].take(to_arrow(rows)), markers)
        for name, column in found.items()
        if column.name in faulty
    }
    table = Table(columns or (Column("", "number", np.zeros(len(rows))),))
    scores = score_table(tree, table, unreadable)
    return FileScores(scores, cells, rows, reading.cell_types, reading.report, reading.row_numbers)


def _unreadable(column: Column, texts: pa.ChunkedArray, markers: tuple[str, ...]) -> np.ndarray:
    """The blanks that were neither empty nor a word for "no value", such as N/A."""
    lost = column.is_blank()
    if lost.any():
        cells = Cells.of(RawColumn(texts.filter(to_arrow(lost))), markers)
        lost[lost] = ~cells.no_value[cells.codes]
    return lost
