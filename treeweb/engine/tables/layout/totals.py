"""Totals, subtotals and averages. Arithmetic shows them in any language; a label adds to it."""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from treeweb.engine.tables.files.columns import trim
from treeweb.engine.tables.files.grid import Grid
from treeweb.engine.tables.layout.arithmetic import statistic_bits, sums_of_rows_above
from treeweb.engine.tables.layout.pattern import Pattern, Row, Verdicts, read_rows
from treeweb.engine.tables.numbers import read_numbers
from treeweb.engine.tables.options import DecimalMark
from treeweb.engine.tables.values import spelling_key

_ONLY_TOTAL = "(?:sub|grand)[- ]?totals?|tổng cộng"
_STATISTIC = "average|mean|median|std dev|trung bình"
_SUMMARY = f"{_ONLY_TOTAL}|{_STATISTIC}|totals?|sum|tổng(?: số)?|cộng"
# For RE2 too, whose \b knows no Vietnamese.
_IN_LABEL = rf"(?i)(?:^|[ (*])(?:{_SUMMARY})(?:[ :.)*]|$)"
_WHOLE_LABEL = re.compile(rf"\W*({_SUMMARY})(?: ?[:(].*|\W*)")
# Bits of evidence that settle a row, and that are worth a question.
_PROOF, _DOUBT = 10, 3.5
_END_ROWS, _CLOSING_ROWS, _LEVELS = 1_000, 6, 8
_LABEL_COLUMNS, _NUMBER_COLUMNS = 8, 12

_Reading = tuple[int, DecimalMark]


def find_totals(grid: Grid, rows: np.ndarray, pattern: Pattern) -> Verdicts:
    """The two ends of a long table show whether it has totals, and in which columns."""
    ends = np.union1d(rows[:_END_ROWS], rows[-_END_ROWS:])
    outer = read_rows(grid, np.union1d(rows[:1], rows[-_CLOSING_ROWS:]))
    # A total that sums few of many columns is the only outer row to lack the others.
    columns = sorted(pattern.numeric, key=lambda c: (-sum(c in r.numbers for r in outer), c))
    readings = _readings(grid, ends, columns[:_NUMBER_COLUMNS])
    search = _Search(grid, ends, pattern, readings)
    if len(ends) == len(rows):
        return search.verdicts()
    sizes = np.abs(np.nan_to_num(search.values))
    inner = sizes[1:-_CLOSING_ROWS].max(axis=0, initial=0)
    excess = sizes.max(axis=0, initial=0) / np.maximum(inner, 1e-300)
    if not (search.verdicts() or (excess > 2).any() or search.gaps[-1]):
        return {}
    likeliest = np.argsort(-excess * sizes[-1:].any(axis=0), kind="stable")[:3]
    chosen = [list(readings)[place] for place in likeliest]
    values = {(c, mark): read_numbers(_texts(grid, rows, [c]), mark) for c, mark in chosen}
    return _Search(grid, rows, pattern, values).verdicts()


def _texts(grid: Grid, rows: np.ndarray, columns: list[int]) -> pa.Array:
    return trim(pa.concat_arrays([grid.columns[column].take(rows).as_text() for column in columns]))


def _readings(grid: Grid, rows: np.ndarray, columns: list[int]) -> dict[_Reading, np.ndarray]:
    """Each column under the decimal mark that reads more of it, or under both."""
    found: dict[_Reading, np.ndarray] = {}
    if columns:
        texts = _texts(grid, rows, columns)
        points, commas = (read_numbers(texts, m).reshape(len(columns), -1) for m in (".", ","))
        for column, point, comma in zip(columns, points, commas, strict=True):
            lead = np.isnan(comma).sum() - np.isnan(point).sum()
            if lead >= 0:
                found[column, "."] = point
            if lead <= 0 and not np.array_equal(point, comma, equal_nan=True):
                found[column, ","] = comma
    return found


class _Search:
    """Works on the rows that have numbers and no verdict yet."""

    def __init__(
        self, grid: Grid, rows: np.ndarray, pattern: Pattern, values: dict[_Reading, np.ndarray]
    ) -> None:
        self.grid, self.rows = grid, rows
        self.values = np.array(list(values.values())).reshape(len(values), len(rows)).T
        self.open = ~np.isnan(self.values).all(axis=1)
        # Subtotals among the sampled rows must not pass for the usual ones.
        self.pattern = Pattern([r for r in pattern.rows if len(r.filled) >= pattern.usual_filled])
        # A number for each set of usual columns that a row leaves empty.
        self.gaps = np.zeros(len(rows), np.int64)
        for column in self.pattern.usual:
            self.gaps = self.gaps * 3 + grid.columns[column].take(rows).is_empty()
        labels = (column.take(rows) for column in grid.columns[:_LABEL_COLUMNS])
        self.worded = np.any([column.has_words(_IN_LABEL) for column in labels], axis=0)
        self.found: Verdicts = {}

    def verdicts(self) -> Verdicts:
        # The best evidence goes first, and a grand total adds up once its subtotals are gone.
        for _level in range(_LEVELS):
            _bits, best = max(self._sums(), key=lambda pair: pair[0], default=(0, {}))
            if not best:
                break
            self._settle(best)
        self._settle(self._statistics())
        self._settle(self._labelled())
        return self.found

    def _settle(self, verdicts: Verdicts) -> None:
        self.found |= verdicts
        self.open[np.searchsorted(self.rows, [*verdicts])] = False

    def _read(self, places: np.ndarray) -> list[Row]:
        return read_rows(self.grid, self.rows[places])

    def _sums(self) -> Iterator[tuple[float, Verdicts]]:
        places = np.flatnonzero(self.open)
        shapes = (2 * self.gaps + self.worded)[places]
        # Among many rows, one adds up by chance more easily than the last or the first does.
        inside, tried = np.log2(np.count_nonzero(shapes) + 4), set()
        # Totals stand below their rows, or above them as in official statistics.
        for step in (1, -1):
            order = places[::step]
            breaks = np.flatnonzero(np.abs(np.diff(self.rows[order])) > 1) + 1
            for hits, bits in sums_of_rows_above(self.values[order], shapes[::step], breaks):
                chosen = np.sort(order[hits])
                bits -= 0 if hits[-1] == len(order) - 1 else inside
                if bits > 0 and (key := (chosen.tobytes(), bits)) not in tried:
                    tried.add(key)
                    verdicts = self._weigh(self._read(chosen), bits)
                    if verdicts:
                        yield bits, verdicts

    def _weigh(self, rows: list[Row], bits: float) -> Verdicts:
        verdicts = {}
        for row in rows:
            evidence = bits + 4 * self._has_gaps(row) + self._label_bits(row)
            if self._is_like_data(row):
                if bits >= _PROOF:
                    verdicts[row.position] = False
            elif evidence >= _PROOF or bits >= _DOUBT:
                verdicts[row.position] = evidence >= _PROOF
        return verdicts

    def _statistics(self) -> Verdicts:
        """The closing rows, from the first after which all are statistics of the rows above."""
        places = np.flatnonzero(self.open)
        closing = places[3:][-_CLOSING_ROWS:]
        rows = self._read(closing)
        for start in range(len(closing)):
            above = self.values[places[places < closing[start]]]
            verdicts: Verdicts = {}
            for row, place in zip(rows[start:], closing[start:], strict=True):
                bits, all_match = statistic_bits(self.values[place], above)
                follows = verdicts or self.found.get(int(self.rows[place - 1]))
                label = _whole_label(row)
                # Average is also a rating, and a few numbers have many statistics.
                named = re.fullmatch(_STATISTIC, label) and not row.texts & self.pattern.repeating
                sure = (all_match and follows) or (
                    len(above) > 7 and (named or (all_match and label))
                )
                bits = _PROOF if sure and not self._is_like_data(row) else bits
                if not (verdict := bits > 0 and self._weigh([row], bits)):
                    break
                verdicts |= verdict
            else:
                return verdicts
        return {}

    def _labelled(self) -> Verdicts:
        """Rows that look like totals and do not add up, as after rows were deleted."""
        sizes = np.abs(np.nan_to_num(self.values))
        large = (sizes > 2 * sizes[self.open & ~self.worded].max(axis=0, initial=0)).any(axis=1)
        last = 0 if self.open.any() else len(self.rows) - 1
        closing = np.arange(len(self.rows)) >= np.flatnonzero(self.open).max(initial=last)
        gapped = self.gaps != 0
        totals = np.isin(self.rows, [*self.found])
        # A tax or a discount stands between two totals, and is not large.
        between = np.roll(totals, 1) & np.roll(totals, -1)
        like_totals = (large | between) & gapped & np.isin(self.gaps, self.gaps[totals])
        suspects = np.flatnonzero(like_totals | (self.worded & (large | closing | gapped)))
        verdicts = {}
        for row, place in zip(self._read(suspects), suspects, strict=True):
            label, gaps = _whole_label(row), gapped[place]
            called = like_totals[place] or self._label_bits(row)
            if row.position in self.found or not called or self._is_like_data(row):
                continue
            apart = place and self.rows[place - 1] < row.position - 1
            bare = closing[place] and not self.open[place]
            odd = gaps and (large[place] or ((apart or bare) and not self._familiar(row)))
            misplaced = _whole_label(row, self.pattern.typed)
            at_end = label and closing[place] and not self._familiar(row)
            if label and (odd or misplaced or re.fullmatch(_ONLY_TOTAL, label)):
                verdicts[row.position] = True
            elif at_end or (gaps and (large[place] or between[place])):
                verdicts[row.position] = False
        return verdicts

    def _has_gaps(self, row: Row) -> bool:
        return bool(self.gaps[np.searchsorted(self.rows, row.position)])

    def _label_bits(self, row: Row) -> float:
        """Nothing for a label that rows of data have too, such as "Total knee"."""
        label = _whole_label(row)
        columns = [c for c in row.texts if re.search(_IN_LABEL, spelling_key(row.cells[c]))]
        if not re.fullmatch(_ONLY_TOTAL, label) and all(
            self.pattern.recurs(row, c) for c in columns
        ):
            return 0
        return _PROOF - 1 if label else _PROOF / 2

    def _familiar(self, row: Row) -> float:
        """The share of the describing columns in which the row has a value like the others'."""
        pattern = self.pattern
        known = {c for c in row.texts if pattern.resembles(row, c)} | row.dates
        known -= {c for c in row.texts if re.search(_IN_LABEL, spelling_key(row.cells[c]))}
        return len(known & pattern.descriptive) / max(len(pattern.descriptive), 1)

    def _is_like_data(self, row: Row) -> bool:
        """Such as a dated payment that settles the invoices above it."""
        plain = not self._has_gaps(row) and not self._label_bits(row)
        return self._familiar(row) > (0 if plain else 0.5) or (plain and not row.texts)


def _whole_label(row: Row, columns: set[int] | None = None) -> str:
    """The word for a total or a statistic that is all of one of the row's cells."""
    texts = row.texts if columns is None else row.texts & columns
    labels = (_WHOLE_LABEL.fullmatch(spelling_key(row.cells[column])) for column in texts)
    return next((label[1] for label in labels if label), "")
