"""Whether spellings that differ in letter case are one value, like Yes and yes, or two, like the
genotypes AA and aa."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Literal

_FLAGS = {"y", "n", "no", "ok", "m", "f", "t", "có", "nữ"}
_SLIPS = 0.05
_LABELS_TRIED = 200


def case_twins(counts: Counter[str]) -> list[Counter[str]]:
    """The groups of spellings that differ in nothing but case, with their cells."""
    groups: dict[str, Counter[str]] = defaultdict(Counter)
    for spelling, count in counts.items():
        groups[spelling.casefold()][spelling] = count
    return [group for group in groups.values() if len(group) > 1]


def judge_case(twins: list[Counter[str]], labels: Sequence[str]) -> Literal["same", "apart", "ask"]:
    """`labels` are the values that the column would have after merging."""
    tried = labels[:: len(labels) // _LABELS_TRIED + 1]
    if len(tried) > 12 and sum(map(_is_oddly_cased, tried)) > len(tried) / 2:
        # Keys such as aB3x.
        return "apart"
    clash = any(sum(map(_is_oddly_cased, group)) > 1 for group in twins)
    if not clash and any(len(_letters(next(iter(group)))) >= 3 for group in twins):
        # A word in two cases shows that nobody minded case here.
        return "same"
    is_flag = len(labels) <= 3 and all(next(iter(group)).casefold() in _FLAGS for group in twins)
    if not clash and (is_flag or all(map(_is_slip, twins))):
        return "same"
    return "apart" if len(labels) == 1 else "ask"


def _letters(text: str) -> set[str]:
    return set(filter(str.isalpha, text.casefold()))


def _is_oddly_cased(text: str) -> bool:
    """Whether a word has a capital after a small letter, as nobody types by mistake."""
    return any(a.islower() and b.isupper() for a, b in re.findall(r"(\w)\d*(?=([^\W\d]))", text))


def _is_slip(group: Counter[str]) -> bool:
    [(commonest, count)] = group.most_common(1)
    doubled = len(_letters(commonest)) < sum(map(str.isalpha, commonest))
    rare = count >= (1 - _SLIPS) * group.total()
    return rare and not doubled and not any(map(_is_oddly_cased, group))
