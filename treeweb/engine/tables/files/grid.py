"""A file's cells before anything is decided about them."""

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from treeweb.engine.i18n import Message
from treeweb.engine.tables.files.columns import RawColumn, trim
from treeweb.engine.tables.notation import Notation
from treeweb.engine.tables.report import Note, Question, Report, Topic
from treeweb.engine.tables.values import Kind


@dataclass(frozen=True)
class Variable:
    """What a file says of a column. With `levels`, it is a category of those."""

    label: str = ""
    levels: tuple[str, ...] | None = None
    ordered: bool = False
    kind: Kind | None = None
    # That of the files from which this one was combined.
    notation: Notation | None = None


@dataclass
class Grid:
    """Positions count from 0; position 0 is row `first_row` of the file."""

    columns: list[RawColumn]
    report: Report
    first_row: int = 1
    first_column: int = 0
    # Rows before this position are no cells but part of the format, such as "sep=;".
    start: int = 0
    # For text files, how many cells each row was written with; None if all have as many.
    widths: np.ndarray | None = None
    # The rows that have filled cells beyond the last of `columns`.
    overflowing: list[int] = field(default_factory=list)
    # Set where the format itself names the columns.
    names: list[str] | None = None
    # Where the format stores them, each column's CellTypes.
    types: list[np.ndarray] | None = None
    # Where the format describes its columns, one for each.
    variables: list[Variable] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)

    def note(self, text: Message, topic: Topic = "layout", warning: bool = True) -> None:
        self.notes.append(Note(topic, text, warning=warning))

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def rows(self, positions: np.ndarray) -> list[list[str]]:
        """A few rows as trimmed text."""
        if not len(positions):
            return []
        texts = pa.concat_arrays([column.take(positions).as_text() for column in self.columns])
        cells = trim(texts).to_pylist()
        return [cells[row :: len(positions)] for row in range(len(positions))]

    def filled_rows(self) -> np.ndarray:
        """The positions of the rows that hold anything, or of all if the format names columns."""
        empty = np.arange(len(self) if self.names is None else 0)
        for column in self.columns:
            empty = empty[column.take(empty).is_empty()]
        filled = np.ones(len(self), dtype=bool)
        filled[empty] = False
        filled[self.overflowing] = True
        filled[: self.start] = False
        return np.flatnonzero(filled)
