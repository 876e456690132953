"""How a text file sets off its cells, judged from its first lines."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice, pairwise

from treeweb.engine.errors import InputError
from treeweb.engine.tables.limits import MAX_ROW_BYTES

# The earlier wins a tie: a comma is the likeliest to be part of a value.
SEPARATORS = ("\t", ";", "|", ",")
# For a file of one column, whose lines stay whole.
NO_SEPARATOR = "\x1f"
# For a file in which quotation marks are text like any other.
_NO_QUOTE = "\x1e"
_RARE_SEPARATORS = "~^¦:"
_SAMPLE_ROWS = 300
_DECLARED = re.compile(r'"?sep=(.)"?\1*[ ]*(?:[\r\n]|$)', re.IGNORECASE)
_NUMBER = re.compile(r"[^\w,;|\t]{0,3}(?:\d+|\d{1,3}(?:[. \xa0]\d{3})+),\d+\W{0,3}")
_GROUPED = re.compile(r"[^\w,;|\t]{0,3}\d{1,3}(?:,\d{3})+(?:\.\d+)?\W{0,3}")
_LEFTOVER = re.compile(r'[\t;|,"]')

csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_BYTES))


@dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str = '"'
    escape: str | None = None
    # Spaces before a cell do not count, so that a quote after them still opens it.
    padded: bool = False
    # The first line is "sep=;".
    declared: bool = False

    def records(self, lines: Iterable[str], strict: bool = False) -> Iterator[list[str]]:
        return csv.reader(
            lines,
            delimiter=self.separator,
            quotechar=self.quote,
            escapechar=self.escape,
            skipinitialspace=self.padded,
            strict=strict,
        )

    def sample(self, head: str, strict: bool = False) -> list[list[str]]:
        """The first rows that are not empty lines."""
        rows = self.records(io.StringIO(head, newline=""), strict)
        filled = (row for row in rows if len(row) > 1 or "".join(row).strip())
        return list(islice(filled, _SAMPLE_ROWS))


def choose_dialect(head: str, separator: str | None) -> Dialect:
    declared = _DECLARED.match(head)
    if separator is None and declared:
        separator = declared[1]
    if separator is None:
        separator = _likeliest_separator(head)
    elif len(separator) != 1 or separator in '"\r\n\0':
        raise InputError("The separator must be one character, such as a comma or a semicolon.")
    return replace(_with_quoting(head, separator), declared=bool(declared))


def _likeliest_separator(head: str) -> str:
    samples = {s: _with_quoting(head, s).sample(head) for s in SEPARATORS if s in head}
    # The first row is no title if a separator splits it like all the others.
    titled = not any(len({*map(len, rows)}) == 1 < len(rows[0]) for rows in samples.values())
    scores = {s: _score(rows, s) for s, rows in samples.items() if titled or len(rows[0]) > 1}
    if any(scores.values()):
        return max(scores, key=scores.__getitem__)
    for rare in _RARE_SEPARATORS:
        widths = {len(row) for row in Dialect(rare).sample(head)}
        if len(widths) == 1 and widths.pop() > 2 and not head[0].isdigit():
            return rare
    rows = [[cell for cell in row if cell] for row in Dialect(" ", padded=True).sample(head)]
    aligned = len(rows) > 2 and len(rows[0]) > 1 and len(set(map(len, rows))) == 1
    has_numbers = aligned and any(re.fullmatch(r"-?[\d.]+", cell) for cell in rows[1])
    return " " if has_numbers else NO_SEPARATOR


def _score(rows: list[list[str]], separator: str) -> float:
    """High where many rows get one width and the cells hold no other separator."""
    split = [row for row in rows if len(row) > 1]
    if not split:
        return 0
    width, agreeing = Counter(map(len, split)).most_common(1)[0]
    if len(rows[0]) == 1:
        # Titles above a table, or one column whose values hold this character now and then?
        in_runs = sum(len(a) == len(b) == width for a, b in pairwise(rows))
        whole_rows_are_numbers = all(_is_number(separator.join(row)) for row in split)
        one_block = in_runs >= max(4, len(split) - 2)
        if (in_runs < len(rows) / 6 and not one_block) or whole_rows_are_numbers:
            return 0
    cells = [cell for row in split[:: len(split) // 20 + 1] for cell in row[:100]]
    tidy = sum(not _LEFTOVER.search(cell) or _is_number(cell) for cell in cells) / len(cells)
    return (len(split) + agreeing) / len(rows) * (1 + tidy)


def _is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text.strip()) or _GROUPED.fullmatch(text.strip()))


def _with_quoting(head: str, separator: str) -> Dialect:
    dialect = Dialect(separator, padded=separator == " ")
    if separator + ' "' in head:
        opened = any(cell.startswith(' "') for row in dialect.sample(head) for cell in row)
        dialect = replace(dialect, padded=dialect.padded or opened)
    if '\\"' in head and separator != "\\" and not _is_well_formed(dialect, head):
        escaped = replace(dialect, escape="\\")
        if _is_well_formed(escaped, head):
            return escaped
    if '"' in head:
        bare = replace(dialect, quote=_NO_QUOTE)
        rows = bare.sample(head)
        only_dittos = {cell.strip() for row in rows for cell in row if '"' in cell} == {'"'}
        # Databases write tab-separated text without quoting it.
        unquoted = only_dittos or (separator == "\t" and not _is_well_formed(dialect, head))
        if unquoted and len(set(map(len, rows[:-1]))) == 1:
            return bare
    if "'" in head and '"' not in head and separator != "'":
        single = replace(dialect, quote="'")
        cells = [cell for row in dialect.sample(head) for cell in row]
        opened_cells = sum(cell.startswith("'") for cell in cells)
        # As many close as open, which is not so for Excel's '00123 or for 's-Hertogenbosch.
        paired = 1 < opened_cells == sum(cell.endswith("'") and cell != "'" for cell in cells)
        if paired and _is_well_formed(single, head):
            return single
    return dialect


def _is_well_formed(dialect: Dialect, head: str) -> bool:
    try:
        dialect.sample(head, strict=True)
    except csv.Error:
        return False
    return True
