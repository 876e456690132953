"""The outcomes in a sheet: a row for each, or a payoff table of options against outcomes."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from treeweb.engine.decisions.modelling.fields import stored_cell, stored_name, stored_number
from treeweb.engine.decisions.modelling.model import Goal, check_size
from treeweb.engine.decisions.sheets.headers import (
    NAMES_SHOWN,
    find_columns,
    header_key,
    means,
    unused_columns,
)
from treeweb.engine.decisions.sheets.summary_rows import is_summary, is_total, number_in, sums_of
from treeweb.engine.errors import InputError
from treeweb.engine.i18n import gettext as _
from treeweb.engine.tables.options import ReadingOptions
from treeweb.engine.tables.reading import Reading, read_columns
from treeweb.engine.tables.values import listed, spelling_key

# As in "Boom (30%)" or "Boom (p = 0.3)".
_WITH_PROBABILITY = re.compile(r"(.+?) ?\((?:p ?= ?)?([\d.,/]+ ?%?)\)", re.IGNORECASE)


@dataclass(frozen=True)
class Row:
    """One outcome of one option. `number` is its row in the file; figures are in stored form."""

    number: int
    option: str
    outcome: str
    probability: str
    payoff: str
    event: str = ""
    stake: str = ""


def read_rows(
    path: str | Path, options: ReadingOptions | None
) -> tuple[list[Row], Goal, list[str]]:
    """The outcomes, whether their figures are gains or costs, and warnings."""

    def read(numbers: Sequence[str]) -> _Cells:
        return _Cells(read_columns(path, dict.fromkeys(numbers, "number"), options=options))

    texts = read(())
    check_size(len(texts.row_numbers))
    table = _payoff_table(texts, read)
    rows, goal, used, summaries = table or _outcome_rows(texts, read)
    warnings = [str(note) for note in texts.reading.report.warnings]
    if table and goal == "gain":
        warnings.append(
            _("Higher figures are taken as better. For costs, head the options “cost”.")
        )
    if summaries:
        text = _("These rows sum up the others, and are not read as options: %(names)s.")
        warnings.append(text % {"names": listed(list(dict.fromkeys(summaries)), NAMES_SHOWN)})
    return rows, goal, warnings + unused_columns([n for n in texts.names if n not in used])


class _Cells:
    """A column that the sheet lacks is all empty."""

    def __init__(self, reading: Reading) -> None:
        assert reading.cells is not None
        self.reading, self._cells = reading, reading.cells
        self.names: list[str] = reading.cells.column_names
        self.row_numbers: list[int] = reading.row_numbers.tolist()

    def texts(self, name: str | None) -> list[str]:
        if name is None:
            return [""] * len(self.row_numbers)
        return [stored_name(cell or "") for cell in self._cells[name].to_pylist()]

    def numbers(self, name: str | None) -> list[str]:
        if name is None:
            return self.texts(name)
        return list(
            map(stored_cell, self.reading.table[name].data.tolist(), self.texts(name), strict=True)
        )


_Read = Callable[[Sequence[str]], _Cells]
# The rows, their goal, the columns that they came from, and the names of the summaries left out.
_Found = tuple[list[Row], Goal, list[str], list[str]]


def _outcome_rows(texts: _Cells, read: _Read) -> _Found:
    columns = find_columns(texts.names)
    if "payoff" in columns and "cost" in columns:
        raise InputError(
            "The sheet has both “%(payoff)s” and “%(cost)s”. Subtract the cost from the payoffs "
            "and remove its column, or name it “stake” if the payoffs are already net.",
            payoff=columns["payoff"],
            cost=columns["cost"],
        )
    goal: Goal = "cost" if "cost" in columns else "gain"
    if goal == "cost":
        columns["payoff"] = columns.pop("cost")
    if missing := [role for role in ("option", "probability", "payoff") if role not in columns]:
        raise InputError(
            "The sheet has no column named %(missing)s. It needs a row for each outcome, under "
            "the headers option, outcome, probability and payoff, or else the layout of the "
            "export “Every branch”. Its columns are: %(found)s.",
            missing=", ".join(missing),
            found=listed(texts.names, NAMES_SHOWN),
        )
    cells = read([columns[role] for role in ("probability", "payoff", "stake") if role in columns])
    signs = {text.startswith("-") for text in cells.numbers(columns["payoff"]) if text.strip("0")}
    if goal == "cost" and signs == {True}:
        raise InputError(
            "Every figure in “%(name)s” is negative, so the lowest would win. Write costs without "
            "the minus sign, or name the column “payoff”.",
            name=columns["payoff"],
        )
    rows = map(
        Row,
        cells.row_numbers,
        *(cells.texts(columns.get(role)) for role in ("option", "outcome")),
        *(cells.numbers(columns[role]) for role in ("probability", "payoff")),
        cells.texts(columns.get("event")),
        cells.numbers(columns.get("stake")),
        strict=True,
    )
    outcomes = list(filter(_is_outcome, rows))
    summaries = _summaries(outcomes)
    kept = [row for row in outcomes if row.number not in summaries]
    return kept, goal, list(columns.values()), list(summaries.values())


def _summaries(rows: list[Row]) -> dict[int, str]:
    """By row number. A summary names no outcome, and no further outcome follows it."""
    gambles: dict[str, list[tuple[float, float]]] = defaultdict(list)
    alone, option = [], ""
    for row, following in zip(rows, [*rows[1:], None], strict=True):
        option = spelling_key(row.option) or option
        chance = number_in(row.probability)
        is_continued = following is not None and spelling_key(following.option) in ("", option)
        if row.option and not (row.outcome or chance < 1 or is_continued or option in gambles):
            alone.append(row)
        else:
            gambles[option].append((chance, number_in(row.payoff)))
    averages = [_average(gamble) for gamble in gambles.values()]
    payoffs = [[payoff for _chance, payoff in gamble] for gamble in gambles.values()]
    sums = [*averages, *sums_of(averages), *(f(p) for p in payoffs for f in (sum, min, max))]
    sums.append(sum(map(sum, payoffs)))
    names = set(map(header_key, gambles))
    return {r.number: r.option for r in alone if is_summary(r.option, [r.payoff], [sums], names)}


def _average(gamble: list[tuple[float, float]]) -> float:
    """Probabilities may be percentages, and one that is no number takes the rest."""
    known = sum(chance for chance, _payoff in gamble if not math.isnan(chance))
    whole = 100 if known > 1.5 else 1
    return sum((whole - known if math.isnan(p) else p) * payoff for p, payoff in gamble) / whole


def _is_outcome(row: Row) -> bool:
    # With only a share of the chances, a row of such a name is an outcome.
    if is_total(row.outcome) and row.probability in ("", "1", "100", "100%"):
        return False
    return bool(row.option or row.outcome or row.probability or row.payoff)


def _payoff_table(texts: _Cells, read: _Read) -> _Found | None:
    """Options down the side and outcomes across, with their probabilities in a row or a header."""
    if any(means(name, "probability") for name in texts.names):
        return None
    side = next((name for name in texts.names if means(name, "option")), texts.names[0])
    options = texts.texts(side)
    across = texts.names[texts.names.index(side) + 1 :]
    at = next((i for i, option in enumerate(options) if means(option, "probability")), None)
    if at is None:
        headed = filter(None, map(_WITH_PROBABILITY.fullmatch, across))
        outcomes = {found[0]: (found[1], stored_number(found[2])) for found in headed}
        cells = read(list(outcomes)) if outcomes else texts
    else:
        across = [name for name in across if texts.texts(name)[at] and not is_total(name)]
        cells = read(across)
        outcomes = {name: (name, cells.numbers(name)[at]) for name in across}
    if len(outcomes) < 2:
        return None
    check_size(len(options) * len(outcomes))
    payoffs = {name: cells.numbers(name) for name in outcomes}
    summaries = _summary_lines(options, list(payoffs.values()), at)
    rows = [
        Row(cells.row_numbers[i], option, outcome, probability, payoffs[name][i])
        for i, option in enumerate(options)
        if i != at and i not in summaries
        for name, (outcome, probability) in outcomes.items()
    ]
    goal: Goal = "cost" if means(side, "cost") else "gain"
    return rows, goal, [side, *outcomes], list(summaries.values())


def _summary_lines(options: list[str], columns: list[list[str]], at: int | None) -> dict[int, str]:
    """The lines of a payoff table that sum up the options above them, by their place."""
    above: list[list[float]] = [[] for _column in columns]
    found = {}
    for i, option in enumerate(options):
        figures = [column[i] for column in columns]
        if i != at and is_summary(option, figures, map(sums_of, above), set()):
            found[i] = option
        elif i != at:
            for numbers, figure in zip(above, figures, strict=True):
                numbers.append(number_in(figure))
    return found
