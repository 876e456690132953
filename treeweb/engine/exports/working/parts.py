"""What a working is made of. All text is plain, and in the reader's language."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from treeweb.engine.i18n import format_number, local_marks, ngettext, pgettext
from treeweb.engine.i18n import gettext as _
from treeweb.engine.rules.wording import branch_text, brief
from treeweb.engine.splits.split import Split
from treeweb.engine.splits.totals import Totals
from treeweb.engine.trees.target import NumberTarget
from treeweb.engine.trees.tree import Tree

LINES_WRITTEN = 30
CLASSES_NAMED = 5
_VALUES_NAMED = 4


@dataclass(frozen=True)
class Words:
    text: str
    kind: ClassVar[str] = "words"


@dataclass(frozen=True)
class Formula:
    """Reads "name = terms = result". A line may break between terms; there may be none.

    The name of a branch, which can be "< 60", is followed by a colon instead.
    """

    name: str
    terms: Sequence[str]
    result: str
    is_answer: bool = False
    is_of_branch: bool = False
    kind: ClassVar[str] = "formula"


@dataclass(frozen=True)
class Table:
    """The first column names each row, and the others hold figures. Row `chosen` stands out."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    chosen: int | None = None
    kind: ClassVar[str] = "table"


type Part = Words | Formula | Table


@dataclass(frozen=True)
class Step:
    title: str
    parts: Sequence[Part]


def figure(value: float) -> str:
    """With four decimals, or with four digits where those would not show."""
    if 0 < abs(value) < 0.001 and round(value, 12):
        return format_number(value, 3 - math.floor(math.log10(abs(value))))
    return format_number(value, 4)


def amount(value: float) -> str:
    """A count as it is, and a weight or a sum of squares with about six digits."""
    if math.isclose(value, round(value), rel_tol=1e-12):
        return format_number(value)
    return format_number(value, min(max(5 - math.floor(math.log10(abs(value))), 0), 12))


def from_log(logarithm: float) -> str:
    """A p or a multiplier, which can be beyond what a float holds: 0.0312, 2.30e-101."""
    power = logarithm / math.log(10)
    if -4 <= power < 0:
        return format_number(10**power, 2 - math.floor(power))
    if 0 <= power < 9:
        return format_number(10**power)
    digits, carry = f"{10 ** (power % 1):.2e}".split("e")
    return f"{local_marks(digits)}e{math.floor(power) + int(carry)}"


def fraction(part: float, whole: float) -> str:
    return f"{amount(part)}/{amount(whole)}"


def joined_terms(terms: Iterable[str], sign: str = "+", first: str | None = None) -> list[str]:
    """With the sign before every term but `first`, and with no more than can be read."""
    listed = list(terms) if first is None else [first, *terms]
    signed = [*listed[:1], *(f"{sign} {term}" for term in listed[1:LINES_WRITTEN])]
    return signed + [f"{sign} …"] * (len(listed) > LINES_WRITTEN)


def branch_names(tree: Tree, split: Split) -> list[str]:
    """Of as many branches as are written."""
    column, count = tree.column_by_name[split.column], min(split.branch_count, LINES_WRITTEN)
    return [branch_text(split, branch, column, _VALUES_NAMED) for branch in range(count)]


def more_lines(count: int) -> list[Part]:
    if (left := count - LINES_WRITTEN) <= 0:
        return []
    text = ngettext(
        "%(count)s more is not written out.", "%(count)s more are not written out.", left
    )
    return [Words(text % {"count": format_number(left)})]


def size_title(tree: Tree) -> str:
    if tree.settings.weight:
        return _("Cases")
    return _("Weighted") if tree.settings.has_weights else _("Rows")


def sums_table(tree: Tree, title: str, names: Sequence[str], sums: np.ndarray) -> list[Part]:
    """A line for each name: its classes or, for a number, its mean and spread."""
    target, lines = tree.target, sums[: len(names)].tolist()
    if isinstance(target, NumberTarget):
        header = [size_title(tree), _("Mean"), pgettext("standard deviation", "Spread")]
        parts = [Totals(int(line[0] > 0), tuple(line)) for line in lines]
        cells = [
            [amount(target.size(part)), "–", "–"]
            if not part.rows
            else [
                amount(target.size(part)),
                target.value_text(target.value(part)),
                target.difference_text(target.spread(part)),
            ]
            for part in parts
        ]
    else:
        whole = sums.sum(axis=0)
        largest = np.argsort(-whole, kind="stable")[:CLASSES_NAMED].tolist()
        shown = sorted(index for index in largest if whole[index] or len(whole) <= CLASSES_NAMED)
        header = [*(brief(tree.class_captions[index], 16) for index in shown), size_title(tree)]
        cells = [[*(amount(line[index]) for index in shown), amount(sum(line))] for line in lines]
    rows = [[name, *own] for name, own in zip(names, cells, strict=True)]
    return [Table([title, *header], rows), *more_lines(len(sums))]
