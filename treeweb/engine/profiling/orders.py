"""The order that a category's labels have by their meaning. It is offered, never assumed."""

import re
from collections.abc import Callable, Sequence
from functools import partial

from treeweb.engine.profiling.headers import plain_words, searchable
from treeweb.engine.tables.table import Column

MOST_ORDERED = 60
_FEWEST_ORDERED = 3

type _Rank = tuple[float, ...]

# Each scale rises from comma to comma, and "/" parts the names of one level. Accents are left off.
_SCALES = [
    {name: level for level, names in enumerate(scale.split(", ")) for name in names.split("/")}
    for scale in (
        "none/no/khong, low/thap/little/it/light/nhe/mild/minor/weak, "
        "medium/med/mid/middle/moderate/average/normal/trung binh/tb/vua/binh thuong, "
        "high/cao/much/nhieu/heavy/nang/severe/major/strong/rich, critical/extreme/urgent",
        "small/nho/short/ngan, medium/med/average/vua/trung binh, large/big/lon/long/dai/tall",
        "xxs, xs, s, m, l, xl, xxl, xxxl",
        "terrible/te, poor/bad/kem/xau, yeu, fair/average/ok/trung binh/tb/binh thuong, kha, "
        "good/tot/gioi, great, excellent/xuat sac, outstanding",
        "disagree/dissatisfied/unsatisfied/khong dong y/khong hai long, "
        "neutral/binh thuong/trung lap, agree/satisfied/dong y/hai long",
        "never/khong bao gio, rarely/seldom/hiem khi, sometimes/occasionally/thinh thoang/doi khi, "
        "often/frequently/thuong xuyen, usually, always/luon luon",
        "none, primary/tieu hoc, thcs, secondary/high school/trung hoc/thpt, trung cap, "
        "college/cao dang, tertiary/university/bachelor/bachelors/dai hoc, sau dai hoc, "
        "master/masters/thac si, phd/doctorate/tien si",
        "young/youth/tre, middle aged/trung nien, old/senior/gia",
        "bronze/dong, silver/bac, gold/vang, platinum/bach kim, diamond/kim cuong",
        "jan/january, feb/february, mar/march, apr/april, may, jun/june, jul/july, aug/august, "
        "sep/sept/september, oct/october, nov/november, dec/december",
        "mon/monday/thu hai, tue/tuesday/thu ba, wed/wednesday/thu tu, thu/thursday/thu nam, "
        "fri/friday/thu sau, sat/saturday/thu bay, sun/sunday/chu nhat",
    )
]
_VERY = re.compile(r"(very|extremely|strongly|rat|cuc ky|hoan toan) ")
_UNKNOWN = re.compile(r"\b(unknown|unk|other|others|n a|na|khac|khong ro|khong biet)$")
_GRADE = re.compile(r"([a-h])(?:(\d)|([+-]))?")
_NUMBER = re.compile(r"(?:(?<![^\s(\[<>=≤≥])-)?\d+(?:[.,]\d+)*")
_THOUSANDS_MARK = re.compile(r"(?<!\b0)[.,](?=\d{3}\b)")
_BELOW = re.compile(r"[<≤]|(?<![a-z])(under|below|less|up to|lt|le|duoi|it hon)(?![a-z])")
_ABOVE = re.compile(r"[>≥+]|(?<![a-z])(over|above|more|gt|ge|tren|hon|tro len)(?![a-z])")


def natural_order(column: Column) -> tuple[str, ...]:
    """The labels, lowest first and any "unknown" last. Empty if no order is there to offer."""
    if column.ordered or len(column.labels) > MOST_ORDERED:
        return ()
    unknown = [label for label in column.labels if _UNKNOWN.search(plain_words(label))]
    known = [label for label in column.labels if label not in unknown]
    if len(known) < _FEWEST_ORDERED:
        return ()
    readings: list[Callable[[str], _Rank | None]] = [partial(_level, scale) for scale in _SCALES]
    readings += [_grade, _amount] if _share_a_unit(known) else [_grade]
    for read in readings:
        ranks = {rank: label for label in known if (rank := read(label)) is not None}
        if len(ranks) == len(known):
            return (*(ranks[rank] for rank in sorted(ranks)), *unknown)
    return ()


def _level(scale: dict[str, int], label: str) -> _Rank | None:
    """A word of the scale. "Very" moves it away from the middle."""
    words = plain_words(label)
    very = _VERY.match(words)
    level = scale.get(words[very.end() :] if very else words)
    if level is None:
        return None
    is_low = 2 * level < max(scale.values())
    return level, 0 if not very else -1 if is_low else 1


def _grade(label: str) -> _Rank | None:
    """A, B+ or C4, from A onwards."""
    if not (found := _GRADE.fullmatch(searchable(label))):
        return None
    letter, digit, sign = found.groups()
    return ord(letter), int(digit) if digit else {"+": -1, None: 0, "-": 1}[sign]


def _amount(label: str) -> _Rank | None:
    """A range or a numbered step, such as "under 18", "18-25" or "Level 3"."""
    text = searchable(label)
    if not (found := _NUMBER.search(text)):
        return None
    digits = _THOUSANDS_MARK.sub("", found[0])
    try:
        number = float(digits.replace(",", "."))
    except ValueError:
        return None
    if len(_NUMBER.findall(text)) > 1:
        return number, 1
    return number, -1 if _BELOW.search(text) else 2 if _ABOVE.search(text) else 0


def _share_a_unit(labels: Sequence[str]) -> bool:
    """Whether the words around the numbers are alike: "6 months" is not above "2 years"."""

    def unit(label: str) -> frozenset[str]:
        words = re.findall(r"[^\W\d_]+", _ABOVE.sub(" ", _BELOW.sub(" ", searchable(label))))
        joining = {"to", "from", "than", "or", "and", "tu", "den"}
        return frozenset(word.removesuffix("s") for word in words if word not in joining)

    return len(set(map(unit, labels))) == 1
