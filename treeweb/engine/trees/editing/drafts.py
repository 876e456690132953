"""A split while the user is still shaping it: from what was typed or ticked to a Split."""

import re
from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np

from treeweb.engine.errors import InputError
from treeweb.engine.i18n import current_language, local_marks
from treeweb.engine.splits.sample import Sample
from treeweb.engine.splits.search import ValueCounts
from treeweb.engine.splits.split import CutSplit, GroupSplit
from treeweb.engine.tables.conditions import Value
from treeweb.engine.tables.dates import parse_date
from treeweb.engine.tables.numbers import parse_number
from treeweb.engine.tables.values import Kind, value_text
from treeweb.engine.trees.editing.scores import gains

MAX_CUTS = 19

# A branch, one of their own, or the one where they gain most (the largest, if there are none).
Blanks = int | Literal["own", "best"]

# A comma with no space after it belongs to the number, as in 28,7 or 1,200.
_BETWEEN_CUTS = re.compile(r";|,\s|,$")


def cut_text(kind: Kind, cut: float) -> str:
    """The text that `read_cuts` reads back as this very cut."""
    text = value_text(kind, cut)
    return local_marks(text) if kind == "number" else text


def cut_separator() -> str:
    return "; " if current_language() == "vi" else ", "


def read_cuts(kind: Kind, text: str) -> tuple[float, ...]:
    """The cuts in "18, 35, 65", in rising order."""
    cuts: list[float] = []
    for part in filter(None, map(str.strip, _BETWEEN_CUTS.split(text))):
        for cut in _read_part(kind, part):
            if cut in cuts:
                raise InputError("The cut %(cut)s is given twice.", cut=cut_text(kind, cut))
            cuts.append(cut)
        if len(cuts) > MAX_CUTS:
            raise InputError("A split has at most %(limit)s cuts.", limit=MAX_CUTS)
    return tuple(sorted(cuts))


def _read_part(kind: Kind, part: str) -> list[float]:
    parse = parse_date if kind == "date" else parse_number
    try:
        return [parse(part)]
    except InputError:
        # 18,35,65 and 18 35 65 are no single number, so they can only be lists.
        pieces = part.split() if " " in part else part.split(",")
        if not 1 < len(pieces) <= MAX_CUTS or not all(p[-1:].isdigit() for p in pieces):
            raise
        return [parse(piece) for piece in pieces]


def _blank_branch(sample: Sample, sums: np.ndarray, blank: np.ndarray, blanks: Blanks) -> int:
    """`sums` are the filled cells', (branches, classes or 3)."""
    if blanks == "own":
        return len(sums)
    if blanks != "best":
        return min(blanks, len(sums) - 1)
    filled = sample.sizes(sums)
    if not blank.any():
        return int(filled.argmax())
    trials = sums + np.eye(len(sums), dtype=int)[:, :, None] * blank
    return int(np.where(filled > 0, gains(trials, not sample.classes), -1).argmax())


def cut_split(
    sample: Sample, rows: np.ndarray, column: str, cuts: tuple[float, ...], blanks: Blanks
) -> CutSplit:
    if not cuts and blanks != "own":
        raise InputError("Type at least one cut, or click in the chart.")
    counts = sample.branch_sums(CutSplit(column, cuts, len(cuts) + 1), rows)
    return CutSplit(column, cuts, _blank_branch(sample, counts[:-1], counts[-1], blanks))


def read_moves(
    present: ValueCounts, kind: Kind, moves: Sequence[tuple[int, int]]
) -> dict[Value, int]:
    """From pairs of a position among the values present and a branch."""
    branch_of: dict[Value, int] = {}
    for position, branch in moves:
        if not 0 <= position < len(present.values):
            raise InputError("That did not work. Reload the page and try again.")
        value = present.values[position]
        if branch_of.setdefault(value, branch) != branch:
            raise InputError(
                "“%(value)s” is in two branches. A value can be in only one.",
                value=value_text(kind, value),
            )
    return branch_of


def group_split(
    sample: Sample,
    column: str,
    present: ValueCounts,
    branch_of: Mapping[Value, int],
    branches: int,
    blanks: Blanks,
) -> GroupSplit:
    """`branch_of` covers the values present. All others take the largest branch."""
    groups: list[list[Value]] = [[] for _ in range(branches)]
    places = [branch_of[value] for value in present.values]
    for value, place in zip(present.values, places, strict=True):
        groups[place].append(value)
    counts = np.zeros((branches, len(present.blank)), dtype=present.counts.dtype)
    np.add.at(counts, np.array(places, dtype=int), present.counts)
    blank_branch = _blank_branch(sample, counts, present.blank, blanks)
    if blank_branch == branches:
        groups.append([])
    largest = int(sample.sizes(counts).argmax())
    return GroupSplit(column, tuple(map(tuple, groups)), blank_branch, largest)
