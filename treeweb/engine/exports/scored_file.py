"""A scored file: its own rows and columns unchanged, then the tree's columns."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import IO, Literal

import numpy as np
import pyarrow as pa

from treeweb.engine.exports.spreadsheet.csv_rows import (
    FORMULA_START,
    PLAIN_NEGATIVE,
    Cell,
    CsvDialect,
    GuardedCells,
    csv_pieces,
    needs_apostrophe,
)
from treeweb.engine.exports.spreadsheet.table_rows import ColumnCells, column_cells, rows_of
from treeweb.engine.exports.spreadsheet.typed_cells import (
    plain_types,
    typed_cells,
    with_decimal_mark,
)
from treeweb.engine.i18n import gettext as _
from treeweb.engine.progress import Progress, no_progress
from treeweb.engine.scoring.summary import Summary
from treeweb.engine.tables.arrays import matches, to_arrow
from treeweb.engine.tables.table import Column
lazy from treeweb.engine.exports.spreadsheet.xlsx import Sheet, Style, write_xlsx

Format = Literal["csv", "xlsx"]
_SHARES: tuple[str, ...] = ("confidence", "chance")
_NUMBERS = ("prediction", "low", "high")


@dataclass(frozen=True, eq=False)
class ScoredTable:
    """`cells` are the file's own columns as text, and `results` the added ones.

    `cell_types` has, for each of the own columns, what a workbook or Parquet stored its cells as.
    """

    cells: pa.Table
    cell_types: Sequence[np.ndarray] | None
    results: Sequence[Column]
    summary: Summary

    def take(self, rows: np.ndarray) -> ScoredTable:
        """These rows in this order, to be written as the whole file would be."""
        types = self.cell_types and [each[rows] for each in self.cell_types]
        results = [column.take(rows) for column in self.results]
        return ScoredTable(self.cells.take(to_arrow(rows)), types, results, self.summary)

    def write(
        self, out: IO[bytes], form: Format, progress: Progress = no_progress, for_excel: bool = True
    ) -> int:
        """Gives the number of cells that got an apostrophe."""
        guarded = GuardedCells()
        if form == "xlsx":
            self._write_xlsx(out, progress)
        else:
            out.writelines(self._csv(for_excel, guarded, progress))
        return guarded.count

    def _csv(self, for_excel: bool, guarded: GuardedCells, progress: Progress) -> Iterator[bytes]:
        dialect, own = _dialect(self.summary), self.cells.columns
        if self.cell_types is not None:
            own = map(
                partial(with_decimal_mark, decimal=dialect.decimal),
                own,
                self.cell_types,
                strict=True,
            )
        return csv_pieces(self._rows(map(typed_cells, own), progress), dialect, for_excel, guarded)

    def guarded_cells(self) -> int:
        """How many cells would get an apostrophe, for a file that is not being written as CSV."""
        count = sum(map(needs_apostrophe, self._header))
        for texts in (chunk for column in self.cells.columns for chunk in column.chunks):
            starts = matches(texts, f"^({FORMULA_START})")
            suspects = texts.filter(to_arrow(starts & ~matches(texts, f"^{PLAIN_NEGATIVE}$")))
            count += sum(map(needs_apostrophe, suspects.to_pylist()))
        for column in self.results:
            guarded = np.flatnonzero([needs_apostrophe(label) for label in column.labels])
            count += int(np.isin(column.data, guarded).sum())
        return count

    @property
    def _header(self) -> list[str]:
        return [*self.cells.column_names, *(column.name for column in self.results)]

    def _rows(self, own: Iterable[ColumnCells], progress: Progress) -> Iterator[Sequence[Cell]]:
        columns = [*own, *map(column_cells, self.results)]
        return rows_of(self._header, columns, len(self.cells), progress)

    def _write_xlsx(self, out: IO[bytes], progress: Progress) -> None:
        is_data, decimal = ~self.results[0].is_blank(), self.summary.decimal or "."
        types = self.cell_types or [plain_types(c, decimal, is_data) for c in self.cells.columns]
        own = map(typed_cells, self.cells.columns, types, strict=True)
        added = enumerate(self.results, len(types))
        number, shares = self.summary.number, _SHARES
        if number and number.unit.style == "percent":
            shares = _NUMBERS
        styles = {i: Style.PERCENT for i, column in added if column.name.startswith(shares)}
        write_xlsx(out, [Sheet(_("Predictions"), self._rows(own, progress), styles)])


def _dialect(summary: Summary) -> CsvDialect:
    """The scored file's own. What it leaves open follows from the rest, or from the language."""
    separator = summary.separator
    decimal = summary.decimal or {",": ".", ";": ","}.get(separator or "")
    usual = CsvDialect.with_decimal(decimal) if decimal else CsvDialect.of_language()
    # Columns lined up with spaces could not show a blank cell.
    return usual if separator in (None, " ") else CsvDialect(separator, usual.decimal)
