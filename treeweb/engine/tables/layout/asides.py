"""The rows among and below the data that are no data: totals, notes, another table."""

import re
from collections import Counter

import numpy as np

from treeweb.engine.tables.arrays import matches, text_array
from treeweb.engine.tables.files.columns import TextColumn, trim
from treeweb.engine.tables.files.grid import Grid
from treeweb.engine.tables.layout.pattern import Pattern, Row, classify
from treeweb.engine.tables.numbers import PATTERNS, read_numbers
from treeweb.engine.tables.typing.markers import SPREADSHEET_ERROR
from treeweb.engine.tables.values import spelling_key

_ONLY_TOTAL = "(?:sub|grand)[- ]?totals?|tổng cộng|tổng số|gesamtsumme|total général"
_TOTAL = f"{_ONLY_TOTAL}|total[es]?|totaal|sum|summe|gesamt|tổng|cộng|tong cong|итого|合[計计]"
_ONLY_STATISTIC = r"average|mean|median|st(?:d|andard)?\.? ?dev(?:iation|\.)?|bình quân"
_STATISTIC = f"{_ONLY_STATISTIC}|avg|count|min(?:imum)?|max(?:imum)?|overall|std|trung bình"
# For RE2, whose \b knows no Vietnamese.
_TOTAL_LABEL = rf"(?i)^[\s[:punct:]]{{0,3}}(?:{_TOTAL})(?:[\s[:punct:]]|$)| total\s*$"
# A corporation, a director, a republic, a partner: names that only start like a total.
_NO_TOTAL = re.compile(r"tổng (?:công ty|cty|giám|cục|đài|kho)|cộng (?:h[oò][aà]|tác|đồng)")
_NOTE = re.compile(
    r"(?:sources?|notes?|remarks?|legend|nguồn(?: số liệu)?|ghi chú|chú thích|lưu ý|đơn vị tính)"
    r" ?\d? ?:|(?:generated|exported|printed|created|downloaded|prepared) (?:on|by|at|from)\b"
    r"|end of (?:report|file|data)|page \d+ of|\(?\d+ (?:rows?|records?|row\(s\))\b"
    r"|(?:checked|approved|reviewed|signed) by\b|người lập\b|```|©|copyright "
)
_DATELINE = re.compile(r"(?:.{2,40}, )?ngày[\s\d.…]+tháng[\s\d.…]+năm[\s\d.…]*")
# What a formula or a checkbox shows in a row that nobody has filled in.
_IDLE = rf"(?i)^(?:0(?:[.,]0+)?%?|-|false)?$|{SPREADSHEET_ERROR}"
_LABEL_COLUMNS = 3
_ALWAYS_SEARCHED = 50_000
_MOST_BLOCKS = 200
_MOST_HEADINGS = 5_000
_ROWS_ABOVE = 40


def read_rows(grid: Grid, positions: np.ndarray) -> list[Row]:
    return classify(positions.tolist(), grid.rows(positions))


def repeated_headers(grid: Grid, rows: np.ndarray, header: Row) -> np.ndarray:
    """Where the header comes again, as in a paged report or in files joined end to end."""
    if len(header.texts) < min(max(len(header.filled) - 1, 2), 3):
        return rows[:0]
    for column in _cheapest_first(grid, sorted(header.texts)):
        label = "".join(rf"\x{{{ord(character):x}}}" for character in header.cells[column][:200])
        rows = rows[grid.columns[column].take(rows).has_words(rf"^[\s\x{{feff}}]*{label}\s*$")]
        if not len(rows):
            break
    return rows


def page_titles(grid: Grid, rows: np.ndarray, headers: np.ndarray, title: list[Row]) -> list[Row]:
    """The rows above each repeated header that repeat the title, but for the page number."""
    places = np.searchsorted(rows, headers[:_MOST_HEADINGS])[:, None] - 1 - np.arange(len(title))
    titles = Pattern(title)
    return [
        row
        for row in read_rows(grid, rows[np.unique(places[places >= 0])])
        if all(titles.resembles(row, column) for column in range(len(row.cells)))
    ]


def _cheapest_first(grid: Grid, columns: list[int]) -> list[int]:
    return sorted(columns, key=lambda column: isinstance(grid.columns[column], TextColumn))


def next_table(grid: Grid, rows: np.ndarray, head: list[Row]) -> Row | None:
    """The first row of a different table that follows after an empty row."""
    starts = np.flatnonzero(np.diff(rows) > 1)[:_MOST_BLOCKS] + 1
    nearby = np.unique(np.concatenate([starts, starts + 1]))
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
        needed = 1 if len(row.filled) != pattern.usual_filled else 2
        words = row.texts & pattern.typed
        if words and len(pattern.alien(row)) >= needed and not pattern.fitting(row):
            return first
    return None


def totals(grid: Grid, rows: np.ndarray, pattern: Pattern, columns: list[int]) -> list[Row]:
    """Rows labelled as totals or subtotals. "Total" can also be a company or a category."""
    # Away from the end, a total leaves a descriptive column empty. That is quicker to look for.
    suspects = np.arange(len(rows)) >= len(rows) - _ALWAYS_SEARCHED
    if len(rows) > _ALWAYS_SEARCHED:
        for column in _cheapest_first(grid, sorted(pattern.descriptive))[:_LABEL_COLUMNS]:
            suspects |= grid.columns[column].take(rows).is_empty()
        suspects |= len(pattern.descriptive) < 2
    suspected = rows[suspects]
    labelled = np.zeros(len(suspected), dtype=bool)
    # A label stands at the left, or just before the numbers that it sums.
    before_numbers = [column - 1 for column in sorted(pattern.numeric)[:_LABEL_COLUMNS] if column]
    left = range(columns[:_LABEL_COLUMNS][-1] + 1) if columns else ()
    for column in {*left, *before_numbers}:
        labelled |= grid.columns[column].take(suspected).has_words(_TOTAL_LABEL)
    if not labelled.any() or labelled.sum() > max(len(rows) / 3, 3) or len(columns) == 1:
        return []
    found = read_rows(grid, suspected[labelled][-_ALWAYS_SEARCHED:])
    copies = Counter(map(_total_labels, found))
    last = set(rows[-3:].tolist())
    # Official statistics put the total first.
    if found[0].position == rows[0] and _adds_up(grid, rows, found[0]):
        last.add(found[0].position)
    return [
        row
        for row in found
        if _is_total(row, pattern, row.position in last and copies[_total_labels(row)] == 1)
    ]


def _total_labels(row: Row) -> tuple[str, ...]:
    keys = map(spelling_key, row.cells)
    return tuple(key for key in keys if re.match(_TOTAL, key))


def _is_total(row: Row, pattern: Pattern, closing: bool) -> bool:
    texts = sorted(row.texts)
    labelled = matches(text_array([row.cells[column] for column in texts]), _TOTAL_LABEL)
    if not labelled.any():
        return False
    column = texts[int(labelled.argmax())]
    label = spelling_key(row.cells[column]).strip(" :.*=-")
    others = [c for c, is_label in zip(texts, labelled, strict=True) if c > column and not is_label]
    if row.dates or _NO_TOTAL.match(label) or any(pattern.resembles(row, o) for o in others):
        return False
    if column in pattern.typed or re.fullmatch(_ONLY_TOTAL, label):
        return True
    undescribed = pattern.descriptive - row.texts
    return (bool(undescribed) and not others) or (closing and bool(re.fullmatch(_TOTAL, label)))


def headings(grid: Grid, rows: np.ndarray, pattern: Pattern) -> list[Row]:
    """Rows that only name the section below them, or the page: "II  Production"."""
    filled = Counter(column for row in pattern.rows for column in row.filled)
    usual = [column for column in sorted(filled) if filled[column] >= 0.9 * len(pattern.rows)]
    if len(usual) < 3:
        return []
    bare = rows
    for column in _cheapest_first(grid, usual[2:]):
        if len(bare):
            bare = bare[grid.columns[column].take(bare).is_empty()]
    if not 0 < len(bare) <= min(len(rows) / 2, _MOST_HEADINGS):
        return []
    # Among three columns, a row of data with two blanks is likelier than a heading.
    found = [row for row in read_rows(grid, bare) if len(usual) > 3 or row.lead.startswith("#")]
    return [row for row in found if not row.numbers and _is_label(row, pattern)]


def numbered_sections(grid: Grid, rows: np.ndarray, pattern: Pattern, column: int) -> list[Row]:
    """Rows I, II or A, B above rows 1, 2, 3: each names a section, and often sums it."""
    if column not in pattern.numeric:
        return []
    cells = grid.columns[column].take(rows[:_ALWAYS_SEARCHED])
    opening = trim(cells.take(np.arange(min(len(cells), 4))).as_text()).to_pylist()
    if not re.match(r"(?:[AI]\.? )+1 2 ", " ".join(opening) + " "):
        return []
    lettered = cells.has_words(r"^\s*(?:[IVX]+|[A-H])\.?\s*$")
    return read_rows(grid, rows[: len(cells)][lettered][:_MOST_HEADINGS])


def _is_label(row: Row, pattern: Pattern) -> bool:
    """Whether the row has just a few words, where data would have other values and more."""
    if row.dates or not 0 < len(row.texts) <= 2:
        return False
    if any(pattern.resembles(row, column) for column in row.texts):
        return False
    lead = min(row.texts)
    undescribed = pattern.descriptive - row.texts
    if not row.numbers and (lead in pattern.typed or row.lead.startswith("#")):
        return True
    lone = len(row.filled) == 1 and pattern.usual_filled > 2
    return pattern.is_regular(lead) and (len(undescribed) >= 2 or lone)


def unused_rows(grid: Grid, rows: np.ndarray, columns: list[int]) -> np.ndarray:
    """The rows at the end of a form that hold only a running number and idle formulas."""
    end = rows[-_ALWAYS_SEARCHED:]
    if len(rows) < 6 or len(columns) < 4:
        return rows[:0]
    # The last three rows settle it for nearly every file.
    for tried in (3, len(end)):
        idle = tried
        for column in columns[1:]:
            texts = trim(grid.columns[column].take(end[-idle:]).as_text())
            idle = int(np.append(matches(texts, _IDLE)[::-1], False).argmin())
            if idle < 3:
                return rows[:0]
    unused, above = end[-idle:], read_rows(grid, end[:-idle][-_ROWS_ABOVE:])
    always = [column for column in columns[1:] if all(row.cells[column] for row in above)]
    left_empty = sum(grid.columns[column].take(unused).is_empty().all() for column in always)
    first = trim(grid.columns[columns[0]].take(unused).as_text())
    numbered = matches(first, rf"^\d+$|{_IDLE}").all()
    return unused if above and numbered and left_empty >= 2 else rows[:0]


def closing_notes(tail: list[Row], pattern: Pattern) -> list[Row]:
    """The last rows, from the first that is plainly a note, if no data row follows it."""
    first = len(tail)
    # In a sorted table the last rows can differ from the first, so both are asked.
    nearby = Pattern([row for row in tail if not _is_sparse(row, pattern)])
    for index in range(len(tail) - 1, 0, -1):
        row = tail[index]
        apart = row.position > tail[index - 1].position + 1
        if _is_note(row, pattern, apart) or (_is_label(row, pattern) and _is_label(row, nearby)):
            first = index
        elif not _is_sparse(row, pattern) and not _is_foreign(row, pattern):
            break
    return tail[first:]


def _is_sparse(row: Row, pattern: Pattern) -> bool:
    return len(row.filled) <= pattern.usual_filled / 2


def _is_foreign(row: Row, pattern: Pattern) -> bool:
    short = len(row.filled) < pattern.usual_filled
    return short and bool(row.texts & pattern.typed) and not pattern.fitting(row)


def _is_note(row: Row, pattern: Pattern, apart: bool) -> bool:
    dateline = _DATELINE.fullmatch(spelling_key(row.lead)) or (apart and row.dates)
    if dateline and len(row.filled) == 1 and pattern.usual_filled > 2:
        return not pattern.resembles(row, row.filled[0])
    if not row.filled or row.filled[0] not in row.texts:
        return False
    column, lead = row.filled[0], spelling_key(row.lead)
    if _NOTE.match(lead):
        return not pattern.resembles(row, column)
    if re.fullmatch(_STATISTIC, lead.rstrip(" :")) and len(row.texts) == 1:
        # Max is also a name, and Average a rating.
        undescribed = bool(pattern.descriptive - row.texts - row.dates)
        among_names = len(pattern.rows) >= 8 and column not in pattern.repeating
        plainly = undescribed or (among_names and bool(re.match(_ONLY_STATISTIC, lead)))
        return column in pattern.typed or (plainly and not pattern.recurs(row, column))
    if not _is_sparse(row, pattern):
        return _is_foreign(row, pattern) and (apart or column in pattern.typed)
    if any(pattern.resembles(row, other) for other in row.texts):
        return False
    if column in pattern.typed or lead.endswith(":") or lead.startswith(("*", "#")):
        return True
    if pattern.fitting(row):
        return False
    lone_opening = (
        len(row.filled) == 1
        and pattern.usual_filled > 2
        # A few full rows do not show that a name never stands alone.
        and len(pattern.rows) >= 4
        and all(other.filled[0] >= column for other in pattern.rows if other.filled)
    )
    wordy = len(lead) > 1.5 * pattern.longest(column) + 8
    return apart or wordy or lone_opening or _is_foreign(row, pattern)


def is_bare_total(grid: Grid, rows: np.ndarray, last: Row, pattern: Pattern) -> bool:
    """Whether the last row has no label and holds just the sums of the rows above."""
    sparse = len(last.filled) < pattern.usual_filled
    if last.texts or last.dates or not last.numbers or not sparse or len(rows) < 4:
        return False
    return _adds_up(grid, rows, last)


def _adds_up(grid: Grid, rows: np.ndarray, row: Row) -> bool:
    """Whether half of the row's numbers are their columns' sums. One can be so by chance."""
    place = int(np.searchsorted(rows, row.position))
    columns = [column for column in sorted(row.numbers) if row.cells[column].strip("0.,")][:5]
    sums = 0
    for column in columns:
        texts = trim(grid.columns[column].take(rows).as_text())
        sums += any(_is_sum(read_numbers(texts, decimal), place) for decimal in PATTERNS)
    return sums >= max(1, len(columns) / 2)


def _is_sum(values: np.ndarray, place: int) -> bool:
    several = np.count_nonzero(np.nan_to_num(values)) > 2
    return bool(several and np.isclose(np.nansum(values), 2 * values[place], rtol=5e-4))
