"""Which row names the columns, and what they are called."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import pairwise

from treeweb.engine.tables.layout.pattern import Pattern, Row, Verdicts
from treeweb.engine.tables.values import column_letters, spelling_key

_YEAR = re.compile(r"(19|20)\d\d")
_UNIT = re.compile(r"[(\[].*[)\]]|[^?\w\s]{1,3}|[-:=_+ ]+")
# Official forms number their columns: A, B, 1, 2 or (1), (2), (3)=(1)x(2).
_COLUMN_NUMBER = re.compile(r"[-(\[]?(\d+|[A-H])[)\]]?(?: ?=.+)?")


@dataclass(frozen=True)
class Header:
    """`rows` name the columns: none, one, or a row of groups and the row below it."""

    rows: tuple[Row, ...]
    # Where the names start, or else the data.
    start: int
    # Rows of units or column numbers between the header and the data.
    extras: Verdicts = field(default_factory=dict)
    # Whether the row could as well be data.
    doubtful: bool = False


def find_header(rows: list[Row]) -> Header:
    """`rows` are the first rows that hold anything."""
    # Of two rows running, so that one row with stray cells does not set the width.
    width = max((min(len(a.filled), len(b.filled)) for a, b in pairwise(rows)), default=0)
    wide = [row for row in rows if len(row.filled) >= max(width / 2, min(width, 2))]
    # Row labels and one column of values, as in a pasted pivot: the corner cell is blank.
    if width == 2 and rows[0].filled == (1,) and rows[1].filled == (0, 1) and rows[1].numbers:
        wide.insert(0, rows[0])
    # The first of them may be titles and headers.
    pattern = Pattern(wide[min(max(len(wide) // 3, 1), 10) :])
    first = _first_header(wide, pattern, width, {row.position for row in rows})
    header = _main_table(first, wide, pattern)
    if header is wide[0] and _is_data(header, pattern):
        return Header((), header.position)
    below = Pattern([row for row in wide if row.position > header.position])
    doubtful = header is wide[0] and _may_be_data(header, below)
    return replace(_with_neighbours(header, rows, pattern), doubtful=doubtful)


def header_at(row: Row, rows: list[Row]) -> Header:
    """The header that the user chose. `rows` are the one above it and those that follow."""
    below = [other for other in rows if other.position > row.position]
    return _with_neighbours(row, rows, Pattern(below[len(below) // 2 :]), chosen=True)


def _first_header(rows: list[Row], pattern: Pattern, width: int, filled_rows: set[int]) -> Row:
    """Of the rows above the first data row, the one that is least like data."""

    def strangeness(row: Row) -> int:
        return len({row.cells[column] for column in pattern.alien(row)})

    best, wide_rows = rows[0], {row.position for row in rows}
    for row in rows:
        fitting, alien = len(pattern.fitting(row)), len(pattern.alien(row))
        wider = len(row.filled) > len(best.filled)
        # A narrow row sets a title off as an empty one does, but below a full row it may be data.
        joining = filled_rows if len(best.filled) >= 0.75 * width else wide_rows
        apart = not joining.issuperset(range(best.position, row.position))
        aside = best.lead.endswith(":") or best.lead.startswith("#")
        if _names_periods(row, pattern) and (row is best or wider):
            return row
        if fitting > alien and len(row.filled) >= 0.75 * width and not row.lead.endswith(":"):
            return best
        if alien > 2 * fitting and (not row.numbers or len(row.filled) >= 1.5 * len(best.filled)):
            margin = strangeness(row) - strangeness(best)
            if margin > 0 or (margin == 0 and (wider or apart or aside)):
                best = row
        elif not fitting and not pattern.alien(best) and wider and (apart or aside):
            best = row
    return best


def _main_table(header: Row, rows: list[Row], pattern: Pattern) -> Row:
    """Pass over a block of details or totals that stands above a larger table."""
    for index, (above, row) in enumerate(pairwise(rows), 1):
        if above.position < header.position or index > len(rows) / 2:
            continue
        opens_block = row.position > above.position + 1 or len(row.filled) > len(above.filled) + 1
        names = len(pattern.alien(row)) >= 2 and len(row.texts) == len(row.filled)
        larger = len(row.filled) > len(header.filled)
        if opens_block and names and larger and not pattern.fitting(row):
            return row
    return header


def _scale(row: Row) -> list[int]:
    """The row's numbers, if they are whole and go in even steps."""
    marks = [int(row.cells[c]) for c in sorted(row.numbers) if row.cells[c].isdecimal()]
    steps = {later - earlier for earlier, later in pairwise(marks)}
    return marks if len(marks) == len(row.numbers) and len(steps) == 1 and all(steps) else []


def _names_periods(row: Row, pattern: Pattern) -> bool:
    """Years or dates side by side are names, though they look like values."""
    if years := _scale(row):
        return years[1] - years[0] in (-1, 1, 5, 10) and 1900 <= min(years) < max(years) < 2100
    above_dates = row.dates <= pattern.typed - pattern.numeric
    return len(row.dates) >= max(3, len(row.texts)) and not row.numbers and not above_dates


def _numbers_are_names(row: Row, pattern: Pattern) -> bool:
    """Periods, a count, or a scale of doses or ages beside a name unlike those below it."""
    marks = _scale(row)
    named = any(pattern.is_regular(c) and not pattern.resembles(row, c) for c in row.texts)
    is_scale = len(marks) >= (3 if named or marks[:2] in ([0, 1], [1, 2]) else 6)
    return is_scale or _names_periods(row, pattern)


def _may_be_data(row: Row, below: Pattern) -> bool:
    """Whether as many of the row's cells are like those below them as are unlike."""
    like = below.fitting(row)
    like |= {c for c in row.texts if len(below.rows) > 2 and below.resembles(row, c)}
    # A year can name a column of anything but years.
    years = {c for c in like if _YEAR.fullmatch(row.cells[c])}
    like -= {c for c in years if not any(_YEAR.fullmatch(r.cells[c]) for r in below.rows)}
    unlike = below.alien(row) - like
    comes_again = any(other.cells == row.cells for other in below.rows)
    if _numbers_are_names(row, below):
        # A few numbers count up by chance.
        alike = all(c in like and below.resembles(row, c) for c in row.filled)
        return alike and len(row.numbers) <= 3
    if unlike & below.typed:
        return bool(like & below.typed) and len(like) > len(unlike) and not comes_again
    return bool(like) and len(like) >= len(unlike) and not comes_again


def _is_data(row: Row, pattern: Pattern) -> bool:
    """Whether the first row is data already, so that the table has no header."""
    fitting, alien = pattern.fitting(row), pattern.alien(row)
    if _numbers_are_names(row, pattern) or alien & pattern.typed:
        return False
    # A few rare values do not make a header of a row whose other cells all fit.
    return len(fitting) > max(len(row.filled) / 2, 3 * len(alien)) or (
        len(fitting) == len(row.filled) / 2
        and not alien
        and any(pattern.resembles(row, column) for column in row.texts - fitting)
    )


def _with_neighbours(
    header: Row, rows: list[Row], pattern: Pattern, chosen: bool = False
) -> Header:
    by_position = {row.position: row for row in rows}
    above, below = by_position.get(header.position - 1), by_position.get(header.position + 1)
    named: tuple[Row, ...] = (header,)
    if below and below is not rows[-1] and not chosen and _subdivides(below, header, pattern):
        named = (header, below)
    elif above and _groups(above, header):
        named = (above, header)
    end = named[-1].position + 1
    extras: Verdicts = {}
    for extra in map(by_position.get, (end, end + 1)):
        if not extra or extra is rows[-1]:
            break
        if (sure := _describes_columns(extra, pattern, rows[rows.index(extra) + 1 :])) is None:
            break
        extras[extra.position] = sure
    return Header(named, named[0].position, extras)


def _subdivides(lower: Row, upper: Row, pattern: Pattern) -> bool:
    """Whether the lower row names columns that the upper only spans."""
    own = [column for column in lower.filled if lower.cells[column] != upper.cells[column]]
    spanned = [c for c in own if c and upper.cells[c] in ("", upper.cells[c - 1])]
    if not spanned or len(own) < 2:
        return False
    return _names_periods(lower, pattern) or (
        not pattern.fitting(lower) and bool(pattern.alien(lower).intersection(spanned))
    )


def _groups(upper: Row, lower: Row) -> bool:
    """Whether the upper row is needed to tell the lower row's columns apart."""
    if upper.filled == (0,) and lower.cells[0] != upper.cells[0]:
        return False
    if any(upper.cells[column] == lower.cells[column] for column in upper.texts):
        return upper.cells != lower.cells
    if any(not lower.cells[column] for column in upper.texts if column < lower.filled[-1]):
        return True
    copies = Counter(lower.cells[column] for column in lower.filled)
    joined = labels((upper, lower))
    return max(copies.values()) > 1 and len({joined[c] for c in lower.filled}) > len(copies)


def _describes_columns(row: Row, pattern: Pattern, later: list[Row]) -> bool | None:
    """True for units, a rule of dashes, a second language, or (1) (2) (3) as on official forms.
    None for data, and False for a row that can be either."""
    cells, words = [row.cells[column] for column in row.filled], row.texts & pattern.typed
    # A level such as "5 or more" comes again in its column, and a unit does not.
    if any(row.cells[column] == other.cells[column] for other in later for column in words):
        return None
    if _numbers_columns(cells):
        misplaced = len(cells) > 3 and (row.numbers & pattern.descriptive or words)
        return True if misplaced or all(cell[0] in "([" for cell in cells) else None
    if pattern.fitting(row) or row.filled == (0,):
        return None
    if all(map(_UNIT.fullmatch, cells)):
        # A short dash also stands for a missing value.
        return not {*cells} <= {"-", "--", "–", "—", "."}
    # Units stand only above numbers, and a second language gives each column a name of its own.
    names = len(pattern.alien(row)) > 2 and len(set(cells)) == len(cells)
    if not words or (row.texts & pattern.descriptive and not names):
        return None
    # Without a column of text, nothing tells units from a case that has words for its numbers.
    return bool(pattern.descriptive) or any(_UNIT.fullmatch(row.cells[c]) for c in words)


def _numbers_columns(cells: list[str]) -> bool:
    marks = [found[1] if (found := _COLUMN_NUMBER.fullmatch(cell)) else "" for cell in cells]
    letters = sum(map(str.isalpha, marks))
    counting = [*"ABCDEFGH"[:letters], *map(str, range(1, len(marks) - letters + 1))]
    return len(marks) > 1 and marks == counting


def labels(rows: tuple[Row, ...]) -> list[str]:
    """Each column's label as written, "" where there is none; a group's name goes before it."""
    if len(rows) == 1:
        return [_tidy(cell) for cell in rows[0].cells]
    result, group = [], ""
    for upper, lower in zip(rows[0].cells, rows[1].cells, strict=True):
        if upper in ("", lower) or lower:
            group = "" if upper == lower else upper or group
            result.append(_tidy(f"{group} {lower}") if lower else "")
        else:
            group = ""
            result.append(_tidy(upper))
    return result


def _tidy(label: str) -> str:
    label = re.sub(r"\s*[\r\n\t\xa0]\s*", " ", label.replace("\0", "")).strip()
    return unicodedata.normalize("NFC", label)


def unique_names(written: list[str], columns: list[int]) -> list[str]:
    """Names that differ even in another letter case, and do not depend on the reader's language."""
    reserved = {spelling_key(label) for label in written}
    names = []
    taken: set[str] = set()
    for label, column in zip(written, columns, strict=True):
        base = name = label or f"Column {column_letters(column)}"
        copy = 1
        while (key := spelling_key(name)) in taken or (name != label and key in reserved):
            copy += 1
            name = f"{base} ({copy})"
        taken.add(key)
        names.append(name)
    return names
