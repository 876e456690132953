"""Rows of words among and below the data: notes, headings, page headers, another table."""

import re

import numpy as np

from treeweb.engine.tables.arrays import literal, matches
from treeweb.engine.tables.files.columns import trim
from treeweb.engine.tables.files.grid import Grid
from treeweb.engine.tables.layout.pattern import Pattern, Row, Verdicts, read_rows
from treeweb.engine.tables.numbers import read_numbers
from treeweb.engine.tables.typing.markers import SPREADSHEET_ERROR
from treeweb.engine.tables.values import spelling_key

_NOTE = re.compile(
    r"(?:sources?|notes?|nguồn(?: số liệu)?|ghi chú) ?\d? ?:|end of (?:report|file)|page \d+ of \d"
    r"|[*#©`]+\s|```|(?:generated|exported|printed|prepared) (?:on|by|at)\b"
    r"|\(?\d+ (?:rows?|records?)(?: \w+d)?\W*$"
)
# What a formula or a checkbox shows in a row that nobody has filled in.
_IDLE = rf"(?i)^(?:0(?:[.,]0+)?%?|-|false)?$|{SPREADSHEET_ERROR}"
_MOST_BLOCKS = 200
_MOST_HEADINGS = 5_000


def repeated_headers(grid: Grid, rows: np.ndarray, header: Row) -> np.ndarray:
    """Where the header comes again, as in a paged report or in files joined end to end."""
    if len(header.texts) < min(max(len(header.filled) - 1, 2), 3):
        return rows[:0]
    for column in sorted(header.texts):
        label = literal(header.cells[column][:200])
        rows = rows[grid.columns[column].take(rows).has_words(rf"^[\s\x{{feff}}]*{label}\s*$")]
        if not len(rows):
            break
    return rows


def page_titles(grid: Grid, rows: np.ndarray, headers: np.ndarray, title: list[Row]) -> list[int]:
    """The rows above each repeated header that repeat the title, but for the page number."""
    places = np.searchsorted(rows, headers[:_MOST_HEADINGS])[:, None] - 1 - np.arange(len(title))
    titles = Pattern(title)
    return [
        row.position
        for row in read_rows(grid, rows[np.unique(places[places >= 0])])
        if all(titles.resembles(row, column) for column in range(len(row.cells)))
    ]


def next_table(grid: Grid, rows: np.ndarray, head: list[Row]) -> Row | None:
    """The first row of a different table that follows after an empty row."""
    starts = np.flatnonzero(np.diff(rows) > 1)[:_MOST_BLOCKS] + 1
    nearby = np.unique(starts[:, None] + np.arange(3))
    found = {row.position: row for row in read_rows(grid, rows[nearby[nearby < len(rows)]])}
    patterns: dict[int, Pattern] = {}
    for start in starts[starts >= 2].tolist():
        first = found[int(rows[start])]
        # The other table can have a title.
        row = found.get(first.position + 1, first) if len(first.filled) == 1 else first
        if len(row.texts) < 2 or row.numbers or row.dates:
            continue
        known = min(start, len(head))
        pattern = patterns[known] = patterns.get(known) or Pattern(head[:known])
        # One word among numbers can be a slip in a row of data, if data follow as before.
        below = found.get(row.position + 1)
        goes_on = below and len(below.filled) >= pattern.usual_filled and not pattern.alien(below)
        needed = 1 if below and not goes_on and len(row.filled) != pattern.usual_filled else 2
        words = {row.cells[column] for column in pattern.alien(row)}
        if row.texts & pattern.typed and len(words) >= needed and not pattern.fitting(row):
            return first
    return None


def headings(grid: Grid, rows: np.ndarray, pattern: Pattern, first_column: int) -> Verdicts:
    """Rows that only name the section below them."""
    bare = rows if len(pattern.usual) > 2 else rows[:0]
    for column in pattern.usual[2:]:
        bare = bare[grid.columns[column].take(bare).is_empty()]
    found = read_rows(grid, bare) if len(bare) <= min(len(rows) / 2, _MOST_HEADINGS) else []
    found = [row for row in found if row.filled and _is_only_words(row, pattern)]
    # A word where numbers stand can be a slip. Headings come time after time, from the top.
    words = [r.position for r in found if len(r.filled) == 1 and r.texts & pattern.typed]
    signs = len(words) > 1, words[:1] == rows[:1].tolist()
    left = min([first_column, *pattern.usual])
    plain = (row.position for row in found if row.filled[-1] < left or _is_remark(row, pattern))
    return dict.fromkeys(words if any(signs) else (), all(signs)) | dict.fromkeys(plain, True)


def numbered_sections(grid: Grid, rows: np.ndarray, pattern: Pattern, column: int) -> np.ndarray:
    """Rows I, II or A, B above rows 1, 2, 3: each names a section, and often sums it."""
    opening = " ".join(cells[column] for cells in grid.rows(rows[:4]))
    if column not in pattern.numeric or not re.match(r"(?:[AI]\.? )+1 2\b", opening):
        return rows[:0]
    return rows[grid.columns[column].take(rows).has_words(r"^\s*(?:[IVX]+|[A-H])\.?\s*$")]


def unused_rows(grid: Grid, rows: np.ndarray, columns: list[int]) -> np.ndarray:
    """The rows at the end of a form that hold only their place in it and idle formulas."""
    for count in (3, len(rows)):
        for column in [*columns[1:], *columns[:1]]:
            texts = trim(grid.columns[column].take(rows[-count:]).as_text())
            idle = matches(texts, _IDLE)
            if column == columns[0]:
                idle |= read_numbers(texts, ".") == np.arange(len(rows))[-count:] + 1
            count = int(np.append(idle[::-1], False).argmin())
            if count < 3:
                return rows[:0]
    unused = rows[-count:]
    used = Pattern(read_rows(grid, rows[:-count][-40:])).usual
    left_empty = sum(grid.columns[column].take(unused).is_empty().all() for column in used)
    return unused if len(columns) > 3 and left_empty > 1 and len(rows) > 5 else rows[:0]


def closing_notes(tail: list[Row], pattern: Pattern) -> Verdicts:
    """The last rows, from the first that is plainly a note, if no data row follows it."""
    first, doubtful = len(tail), []
    # In a sorted table the last rows can differ from the first, so both are asked.
    later = (row for row in tail[:-1] if row.numbers and not _is_sparse(row, pattern))
    pattern = Pattern([*{row.position: row for row in (*pattern.rows, *later)}.values()])
    for index in range(len(tail) - 1, 0, -1):
        row = tail[index]
        apart = row.position > tail[index - 1].position + 1
        if _is_remark(row, pattern) or (apart and _is_out_of_place(row, pattern)):
            first = index
        elif not _is_only_words(row, pattern) and not _is_foreign(row, pattern):
            break
        elif _runs_on(row, tail[first:]):
            first = index
        elif apart or _is_sentence(row, pattern):
            doubtful.append(row)
    return dict.fromkeys((row.position for row in doubtful), False) | {
        row.position: True for row in tail[first:]
    }


def _runs_on(row: Row, notes: list[Row]) -> bool:
    """Whether the notes go on, in mid-sentence, from the row just above them."""
    return bool(notes) and notes[0].position == row.position + 1 and notes[0].lead[:1].islower()


def _is_sparse(row: Row, pattern: Pattern) -> bool:
    return len(row.filled) <= pattern.usual_filled / 2


def _is_only_words(row: Row, pattern: Pattern) -> bool:
    """Whether the row is sparse, and none of its cells is like the others of its column."""
    known = any(pattern.resembles(row, column) for column in row.filled)
    return _is_sparse(row, pattern) and not known and not row.numbers & pattern.typed


def _is_foreign(row: Row, pattern: Pattern) -> bool:
    """Whether the row has words where numbers or dates belong, and nothing that belongs."""
    short = len(row.filled) < pattern.usual_filled
    return short and bool(row.texts & pattern.typed) and not pattern.fitting(row)


def _is_sentence(row: Row, pattern: Pattern) -> bool:
    """Whether the first cell has more words than the cells of its column, or ends as prose does."""
    others = [
        other.cells[row.filled[0]] for other in pattern.rows if other.position != row.position
    ]
    longest = max((len(cell.split()) for cell in others), default=0)
    marks = {*re.findall(r":|(?<=\w{4})\.$", row.lead)} - {*"".join(others)}
    words = row.lead.split()
    # Names, however long, have capitals.
    wordy = (
        len(words) > longest + (row.filled[0] not in pattern.typed)
        and sum(word[0].isupper() for word in words[1:]) < len(words) / 2
    )
    return wordy or bool(marks)


def _is_remark(row: Row, pattern: Pattern) -> bool:
    """Whether the row's own words show it to be no data. A name can be any words at all."""
    if not row.filled or pattern.resembles(row, row.filled[0]):
        return False
    if _NOTE.match(spelling_key(row.lead)) and not pattern.fitting(row):
        return True
    regular = pattern.is_regular(row.filled[0])
    # A few words, such as "not measured", can stand for a number.
    excuse = row.filled[0] in pattern.typed and re.fullmatch(r"\w+(?: \w+){,2}", row.lead)
    return regular and not excuse and _is_only_words(row, pattern) and _is_sentence(row, pattern)


def _is_out_of_place(row: Row, pattern: Pattern) -> bool:
    """What shows a row to be no data when it also stands apart from the table."""
    if not row.filled or not _is_only_words(row, pattern):
        return _is_foreign(row, pattern)
    regular = pattern.is_regular(row.filled[0])
    return regular or _is_foreign(row, pattern) or _is_sentence(row, pattern)
