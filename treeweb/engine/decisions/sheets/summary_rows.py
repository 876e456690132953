"""Rows that sum up the options, such as "Expected value,,,23.5", and are no options themselves."""

import math
import re
from collections.abc import Iterable, Sequence, Set
from contextlib import suppress

from treeweb.engine.decisions.modelling.formulas import calculate, is_number
from treeweb.engine.decisions.sheets.headers import header_key, is_header
from treeweb.engine.errors import InputError

# No option is called just this.
_MEASURES = (
    "expected value, expected monetary value, expected payoff, expected profit, expected cost, "
    "expected return, emv, evpi, standard deviation, variance, subtotal, grand total, total, sum, "
    "ky vong, gia tri ky vong, loi nhuan ky vong, chi phi ky vong, do lech chuan, phuong sai, "
    "tong, tong cong"
)
# These are in summaries, and in options such as "EV" or "Total refit".
_HINTS = re.compile(
    r"\b(expected|ev|emv|total|sum|average|mean|best|worst|max(imum)?|min(imum)?|highest|lowest|"
    r"ky vong|tong|trung binh|(tot|xau|cao|thap|lon|nho) nhat)\b"
)


def is_summary(
    name: str, figures: Sequence[str], sums: Iterable[Iterable[float]], options: Set[str]
) -> bool:
    """`sums` has, for each of the row's figures, what the other rows could be summed up as.
    `options` has their names as `header_key` gives them.

    A sure option may well equal a gamble's average, so the figures alone never decide.
    """
    key = header_key(name)
    if key in _MEASURES.split(", "):
        return True
    subject, hints = _HINTS.subn("", key)
    subject = re.sub("^(of|for|cua) ", "", " ".join(subject.split()))
    is_about_others = not subject or subject in options or is_header(subject)
    return hints > 0 and is_about_others and all(map(_is_among, figures, sums, strict=False))


def is_total(name: str) -> bool:
    """For an outcome or a column, where an "EV" that is a car has a probability to show for it."""
    return header_key(name) in (*_MEASURES.split(", "), "ev")


def number_in(stored: str) -> float:
    with suppress(InputError):
        return calculate(stored, {})
    return math.nan


def sums_of(numbers: Sequence[float]) -> list[float]:
    total = sum(numbers)
    return [total, total / len(numbers), min(numbers), max(numbers)] if numbers else []


def _is_among(stored: str, sums: Iterable[float]) -> bool:
    """To the decimals that it is written with. Text, such as the best option's name, passes."""
    if not is_number(stored.removeprefix("-")):
        return math.isnan(number_in(stored))
    slack = 0.5 * 10.0 ** -len(stored.partition(".")[2])
    return any(abs(number_in(stored) - candidate) <= slack for candidate in sums)
