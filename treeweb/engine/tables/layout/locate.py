"""The table within a grid, and notes on everything around it that was skipped."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from treeweb.engine.errors import InputError
from treeweb.engine.i18n import Message, message
from treeweb.engine.tables.files.grid import Grid
from treeweb.engine.tables.layout import non_data_rows
from treeweb.engine.tables.layout.header import Header, find_header, header_at, labels, unique_names
from treeweb.engine.tables.layout.pattern import Pattern, Row, Verdicts, read_rows
from treeweb.engine.tables.layout.totals import find_totals
from treeweb.engine.tables.options import ReadingOptions
from treeweb.engine.tables.report import Question, row_list
from treeweb.engine.tables.row_ranges import RowRanges, spans, to_ranges
from treeweb.engine.tables.values import column_letters, listed, spelling_key

_SAMPLE_CELLS, _FEWEST_SAMPLED = 2_000, 20
_TITLE_ROWS, _TAIL_ROWS = 10, 40


@dataclass(frozen=True)
class TableLocation:
    """`columns`, `rows` and `header_rows` are positions in the grid."""

    names: list[str]
    columns: list[int]
    rows: np.ndarray
    header_rows: list[int]

    def untidy_headers(self, grid: Grid) -> dict[str, str]:
        """By name, the header cells that differ from it in spaces, line breaks or Unicode form."""
        if len(self.header_rows) != 1:
            return {}
        row = np.array(self.header_rows)
        cells = (grid.columns[column].take(row).as_text()[0].as_py() for column in self.columns)
        return {
            name: cell
            for name, cell in zip(self.names, cells, strict=True)
            if cell != name and spelling_key(cell) == spelling_key(name)
        }


class Locator:
    """A file `for_scoring` may well end in rows that have nothing filled in but their number."""

    def __init__(self, grid: Grid, options: ReadingOptions, for_scoring: bool) -> None:
        self.grid, self.options, self.for_scoring = grid, options, for_scoring
        cells = _SAMPLE_CELLS // max(len(grid.columns), 1)
        self.sample_size = int(np.clip(cells, _FEWEST_SAMPLED, 200))
        self.doubtful: list[int] = []
        self.rows = self.filled = grid.filled_rows()
        # By position, what the user said of the row.
        self.kept = self._chosen(options.keep_rows)
        self.unwanted = self._chosen(options.skip_rows) & ~self.kept

    def _chosen(self, ranges: RowRanges) -> np.ndarray:
        chosen, top = np.zeros(len(self.grid), dtype=bool), self.grid.first_row
        for first, last in spans(ranges):
            chosen[max(first - top, 0) : max(last + 1 - top, 0)] = True
        return chosen

    def locate(self) -> TableLocation:
        if (names := self.grid.names) is not None:
            self._apply_choices([])
            columns = list(range(len(names)))
            return TableLocation(unique_names(names, columns), columns, self.rows, [])
        if self.options.last_row is not None:
            self.rows = self.rows[self.rows + self.grid.first_row <= self.options.last_row]
        if not len(self.rows):
            raise InputError("The file is empty.")
        header = self._header()
        self._skip_repeats(header, self._skip_titles(header))
        written = labels(header.rows) if header.rows else [""] * len(self.grid.columns)
        self._skip_non_data([c for c, label in enumerate(written) if label or not header.rows])
        header_rows = [row.position for row in header.rows]
        self._apply_choices(header_rows)
        self._check_widths(header)
        asked = self.rows[np.isin(self.rows, self.doubtful) & ~self.kept[self.rows]]
        if len(asked):
            cells, rows = str(read_rows(self.grid, asked[:1])[0]), asked + self.grid.first_row
            self.grid.questions.append(
                Question("skip_rows", "", int(rows[0]), cells, {}, to_ranges(rows))
            )
        columns = self._columns(written)
        if len(columns) == 1 and self.grid.report.format == "text" and not self.options.separator:
            text = message("Only one column was found. If there are more, choose the separator.")
            self.grid.note(text)
        written = [written[column] for column in columns]
        names = unique_names(written, [column + self.grid.first_column for column in columns])
        if header.rows and names != written:
            renamed = [name for name, label in zip(names, written, strict=True) if name != label]
            text = message(
                "Blank or repeated column names were made unique: %(names)s.",
                names=listed(renamed, 10),
            )
            self.grid.note(text, warning=False)
        return TableLocation(names, columns, self.rows, header_rows)

    def _numbers(self, positions: np.ndarray) -> str:
        return row_list(positions + self.grid.first_row)

    def _skip(self, positions: Iterable[int], note: Message, warning: bool = True) -> None:
        """The note can name the `rows` and the `text` of the first."""
        rows = np.unique(np.fromiter(positions, int))
        self.rows = np.delete(self.rows, np.searchsorted(self.rows, rows))
        if len(rows := rows[~self.kept[rows]]):
            first = str(read_rows(self.grid, rows[:1])[0])
            text = Message(note.template, {"rows": self._numbers(rows), "text": first})
            self.grid.note(text, "skipped", warning)

    def _settle(self, verdicts: Verdicts, note: Message) -> None:
        self._skip((position for position, sure in verdicts.items() if sure), note)
        self.doubtful += [position for position, sure in verdicts.items() if not sure]

    def _apply_choices(self, header_rows: list[int]) -> None:
        """Last, so that a total still adds up when the user skips one of its rows."""
        if self.kept.any():
            chosen = self.kept[self.filled] & ~np.isin(self.filled, header_rows)
            self.rows = self.filled[chosen | np.isin(self.filled, self.rows)]
        unwanted = self.rows[self.unwanted[self.rows]]
        if not len(self.rows):
            raise InputError("The file has a header but no rows of data.")
        if len(unwanted) == len(self.rows):
            raise InputError("Every row of data is among the rows to skip.")
        self._skip(unwanted, message("Skipped by choice: row %(rows)s."), warning=False)

    def _header(self) -> Header:
        chosen = self.options.header_row
        if chosen == 0:
            return Header((), 0)
        if chosen is None:
            opening = self._opening_rows()
            header = find_header(opening)
            if self._is_split_title(header):
                header = find_header([r for r in opening if r.position > header.rows[0].position])
            if header.doubtful:
                row = header.rows[0].position + self.grid.first_row
                answers = {str(row): float(row), "0": 0.0}
                self.grid.questions.append(
                    Question("header_row", "", row, str(header.rows[0]), answers)
                )
            if not header.rows and len(self.rows) > 1:
                text = message(
                    "The first row looks like data, so the columns were named by their letters. "
                    "If it holds the names, set the header row."
                )
                self.grid.note(text)
            return header
        position = chosen - self.grid.first_row
        if position not in self.rows:
            raise InputError("Row %(row)s is empty, so it cannot be the header.", row=str(chosen))
        rows = read_rows(self.grid, self.rows[self.rows >= position - 1][: self.sample_size])
        names = next(row for row in rows if row.position == position)
        return header_at(names, rows) if names.filled else Header((names,), position)

    def _is_split_title(self, header: Header) -> bool:
        """Whether the header is a title with commas, and the row below it fits the data's width."""
        widths = self.grid.widths
        if widths is None or not header.extras:
            return False
        [names] = read_rows(self.grid, np.array([min(header.extras)]))
        usual = np.median(widths[self.rows[: self.sample_size]])
        return widths[header.rows[0].position] != usual == len(names.texts) > 1

    def _opening_rows(self) -> list[Row]:
        """The first rows, and more of them while most are as narrow as a preamble."""
        positions = self.rows[self.unwanted[self.rows].argmin() :]
        rows = read_rows(self.grid, positions[: self.sample_size])
        wide = sum(len(row.filled) > len(self.grid.columns) / 2 for row in rows)
        if wide < len(rows) / 2:
            return read_rows(self.grid, positions[: 5 * self.sample_size])
        return rows

    def _skip_titles(self, header: Header) -> np.ndarray:
        """Returns the positions of the rows above the header."""
        named = np.array([row.position for row in header.rows], dtype=int)
        titles = self.rows[self.rows < header.start]
        self.rows = self.rows[~np.isin(self.rows, named)]
        self._skip(titles, message("Skipped above the table: “%(text)s” (row %(rows)s)."))
        if len(named) == 2:
            rows = self._numbers(named)
            text = message("The column names were joined from two rows (%(rows)s).", rows=rows)
            self.grid.note(text)
        text = message("Skipped as a description of the columns: “%(text)s” (row %(rows)s).")
        self._settle(header.extras, text)
        return titles

    def _skip_repeats(self, header: Header, titles: np.ndarray) -> None:
        grid, rows = self.grid, self.rows
        empty = int(rows[-1] - rows[0]) + 1 - len(rows) if len(rows) else 0
        if empty and not self.for_scoring:
            grid.note(message("Empty rows were skipped: %(count)s.", count=empty), "skipped", False)
        for row in header.rows:
            again = non_data_rows.repeated_headers(grid, self.rows, row)
            title = read_rows(grid, titles[-_TITLE_ROWS:])
            above = non_data_rows.page_titles(grid, self.rows, again, title)
            self._skip([*again, *above], message("Skipped as a repeated header: row %(rows)s."))

    def _skip_non_data(self, named: list[int]) -> None:
        grid = self.grid
        if len(self.rows) < 2 or not named:
            return
        head = read_rows(grid, self.rows[: self.sample_size])
        open_ended = self.options.last_row is None
        if open_ended and (other := non_data_rows.next_table(grid, self.rows, head)):
            text = message("Skipped as notes or another table: “%(text)s” (row %(rows)s).")
            self._skip(self.rows[self.rows >= other.position], text)
            head = [row for row in head if row.position < other.position]
        widest = max(len(row.filled) for row in head)
        pattern = Pattern([row for row in head[:-1] if len(row.filled) >= widest / 2] or head[:1])
        heading = message("Skipped as a heading within the table: “%(text)s” (row %(rows)s).")
        self._skip(non_data_rows.numbered_sections(grid, self.rows, pattern, named[0]), heading)
        totals = find_totals(grid, self.rows, pattern)
        # A last row that the user chose is part of the table, whatever it looks like.
        totals.pop((self.options.last_row or 0) - grid.first_row, None)
        self._settle(totals, message("Skipped as a total: “%(text)s” (row %(rows)s)."))
        if open_ended:
            tail = read_rows(grid, self.rows[-min(_TAIL_ROWS, self.sample_size) :])
            below = message("Skipped below the table: “%(text)s” (row %(rows)s).")
            self._settle(non_data_rows.closing_notes(tail, pattern), below)
        if open_ended and not self.for_scoring:
            unused = non_data_rows.unused_rows(grid, self.rows, named)
            self._skip(unused, message("Skipped as not filled in: row %(rows)s."))
        self._settle(non_data_rows.headings(grid, self.rows[:-1], pattern, named[0]), heading)

    def _check_widths(self, header: Header) -> None:
        """In a text file, a row with more cells than the header has had its cells shifted."""
        widths = self.grid.widths
        if widths is None:
            return
        written = widths[self.rows]
        if header.rows:
            width = max(int(widths[row.position]) for row in header.rows)
        else:
            width = int(np.bincount(written).argmax())
        rows, longer = self.rows, self.rows[written > width]
        spills = np.isin(longer, self.grid.overflowing)
        for column in self.grid.columns[width:]:
            spills |= ~column.take(longer).is_empty()
        if spills.any():
            self._refuse_or_skip(longer[spills], width)
        odd = longer[~spills]
        if 0 < len(odd) < len(self.rows) / 2:
            text = message(
                "More separators than in the header: row %(rows)s. Check that no cell has shifted.",
                rows=self._numbers(odd),
            )
            self.grid.note(text, "unreadable")
        named = max((row.filled[-1] + 1 for row in header.rows if row.filled), default=width)
        shorter = rows[written < named]
        if len(shorter):
            text = message(
                "Fewer cells than in the header: row %(rows)s. The last columns are blank there.",
                rows=self._numbers(shorter),
            )
            self.grid.note(text, "unreadable")

    def _refuse_or_skip(self, rows: np.ndarray, width: int) -> None:
        if len(rows) == len(self.rows) > 1:
            raise InputError(
                "Every row has more cells than the %(width)s of the header. Add the missing names "
                "to the header, or choose the header row among the reading options (--header-row).",
                width=width,
            )
        if not self.options.skip_long_rows or self.kept[rows].any() or len(rows) == len(self.rows):
            raise InputError(
                "Row %(rows)s has more cells than the %(width)s of the header. A value that holds "
                "the separator needs quotation marks. Correct the file, or choose among the "
                "reading options to skip such rows (--skip-long-rows).",
                rows=self._numbers(rows),
                width=width,
            )
        self._skip(rows, message("Skipped for having too many cells: row %(rows)s."))

    def _columns(self, written: list[str]) -> list[int]:
        """Those with a name or with data, less remarks and small tables beside the table."""
        last_named = max((c for c, label in enumerate(written) if label), default=len(written))
        columns: list[int] = []
        for position, (label, column) in enumerate(zip(written, self.grid.columns, strict=True)):
            detached = bool(columns) and columns[-1] != position - 1
            if label and not detached:
                columns.append(position)
                continue
            filled = np.flatnonzero(~column.take(self.rows).is_empty())
            few = 0 < len(filled) < len(self.rows) / 2
            at_top = few and len(columns) > 2 and 1 < len(filled) == filled[-1] + 1
            if detached and (at_top or (few and position > last_named)):
                text = message(
                    "Skipped as remarks beside the table: column %(letters)s.",
                    letters=column_letters(position + self.grid.first_column),
                )
                self.grid.note(text, "skipped")
            elif label or len(filled):
                columns.append(position)
        if not columns:
            raise InputError("The file is empty.")
        return columns
