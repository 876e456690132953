"""Seeded files in every notation that the reader takes, and a tree that tells all values apart."""

import csv
import random
import re
import unicodedata
from dataclasses import dataclass
from datetime import date, datetime, timedelta, timezone
from itertools import product
from pathlib import Path

from treeweb.engine.rules.extraction import tree_rules
from treeweb.engine.rules.rule import RuleSet
from treeweb.engine.scoring.files import score_file
from treeweb.engine.tables.reading import read_table
from treeweb.engine.trees.sampling import make_sample
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.training import train

COUNT = 16


def _digits(size, marks):
    """`marks` are those for thousands, if any, and for decimals."""
    *group, decimal = marks
    return f"{size:,}".translate(str.maketrans({",": "".join(group), ".": decimal}))


def _amounts(positive, negative, marks, scale=1, cents=True):
    def write(rng):
        sizes = [*rng.sample(range(1, 5000), COUNT - 2), 1_234_567, 99]
        values = [
            rng.choice([-1, 1]) * (size + (cents and rng.choice([0.25, 0.5]))) for size in sizes
        ]
        values = values if negative else list(map(abs, values))
        forms = [positive if value > 0 else negative for value in values]
        cells = [f.format(_digits(abs(v), marks)) for f, v in zip(forms, values, strict=True)]
        return list(zip(cells, (value * scale for value in values), strict=True))

    return write


def _plus(write, *more):
    return lambda rng: [*write(rng), *more]


def _wide(write):
    table = {code: code + 0xFEE0 for code in range(ord("0"), ord("9") + 1)}
    return lambda rng: [(cell.translate(table), value) for cell, value in write(rng)]


def _decomposed(write):
    return lambda rng: [(unicodedata.normalize("NFD", cell), value) for cell, value in write(rng)]


NUMBERS = {
    f"{positive} {''.join(marks)}": _amounts(positive, negative, marks, scale)
    for (positive, negative, scale), marks in product(
        [
            ("{}", "-{}", 1),
            ("{}", "{}-", 1),
            (" ${} ", " $({})", 1),
            ("{}\xa0€", "−{}\xa0€", 1),
            ("{} CR", "{} DR", 1),
            ("{}%", "-{}%", 0.01),
            ("{} kg", None, 1),
            ("{} triệu", "-{} triệu", 1e6),
        ],
        [".", ",", ",.", ".,", "\u202f,", "'."],
    )
} | {
    "đồng": _amounts("{} ₫", "-{} ₫", ".,", cents=False),
    "VNĐ": _decomposed(_amounts("{} đồng", None, ".,", cents=False)),
    "Rs.": _amounts("Rs.{}", None, ",."),
    "k": _plus(_amounts("{}k", None, ".", 1e3), ("1.5M", 1.5e6), ("$2B", 2e9), ("950", 950)),
    "m2": _amounts("{} m2", None, ","),
    "no cents": _plus(_amounts("{}.-", "-{}.-", "'.", cents=False), ("4.50", 4.5)),
    "lakhs": _plus(_amounts("{}", None, ",."), ("12,34,568.5", 1234568.5)),
    "exponent": _plus(_amounts("{}", None, ","), ("1,5E+07", 1.5e7), ("2e-3", 0.002)),
    "zero": _plus(_amounts("${}", "(${})", ",."), ("$ -", 0)),
    "quoted": _amounts("'{}'", "'-{}'", "."),
    "wide": _wide(_amounts("{}", None, ".")),
    "footnote": _plus(_amounts("{}", None, "."), ("4.125†", 4.125), ("7.125[a]", 7.125)),
    "bounds": _plus(
        _amounts("{}", None, "."), ("<1", 0.999), ("1", 1), (">9000", 9000.001), ("9000", 9000)
    ),
    "units": lambda rng: [
        (f"{n}{unit}", n)
        for n, unit in enumerate([" days", "days", " day", " Days", " DAYS", "day", " Day"] * 3)
    ],
}


def _clock(spell, per_unit, longest):
    def write(rng):
        seconds = rng.sample(range(60, longest, 60 if per_unit == 3600 else 1), COUNT)
        return [(spell(each), round(each / per_unit, 4)) for each in seconds]

    return write


def _time(form):
    return lambda seconds: (datetime.min + timedelta(seconds=seconds)).strftime(form)


TIMES = {
    "8:30": _clock(lambda s: f"{s // 3600}:{s // 60 % 60:02}", 3600, 200 * 3600),
    "08:30:00": _clock(_time("%H:%M:%S"), 3600, 86_400),
    "8:30 PM": _clock(_time("%I:%M %p"), 3600, 86_400),
    "45:30": _plus(_clock(lambda s: f"{s // 60}:{s % 60:02}", 60, 3600), ("1:02:15", 62.25)),
}


def _dates(spell, step=timedelta(days=1), first_year=None):
    def write(rng):
        start = datetime(first_year or date.today().year - 30, 1, 1)
        steps = rng.sample(range(timedelta(days=9000) // step), COUNT)
        moments = [start + step * each for each in steps] + [start + timedelta(days=-1)]
        return [(spell(rng, m), (m - datetime(1970, 1, 1)).total_seconds()) for m in moments]

    return write


def _formatted(form):
    def spell(_rng, m):
        endings = {1: "st", 2: "nd", 3: "rd"}
        nth = "th" if 10 < m.day < 14 else endings.get(m.day % 10, "th")
        return m.strftime(form).format(d=m.day, m=m.month, h=m.hour % 12 or 12, nth=nth)

    unit = next((u for code, u in _STEPS if code in form), timedelta(days=1))
    return _dates(spell, unit)


def _in_zones(rng, moment):
    zone = timezone(timedelta(minutes=rng.choice([0] * 9 + [-480, 330, 420])))
    text = moment.replace(tzinfo=timezone(timedelta())).astimezone(zone).isoformat()
    return text.replace("+00:00", "Z")


_STEPS = [("%f", timedelta(milliseconds=250)), ("%S", timedelta(seconds=1))]
_STEPS += [("%M", timedelta(minutes=1)), ("%p", timedelta(hours=1))]
_FORMS = [
    *("%Y-%m-%d", "%Y-%m-%dT%H:%M:%S.%f", "%Y/{m}/{d}", "%d/%m/%Y", "{m}/{d}/%y", "%d.%m.%y"),
    *("%d-%m-%Y %H:%M", "{m}/{d}/%Y {h}:%M:%S %p", "%d/%m/%Y %Hh%M", "{m}/{d}/%Y {h} %p"),
    *("%H:%M %d/%m/%Y", "%B {d}, %Y", "{d}-%b-%y", "%A, %B {d}{nth}, %Y", "%d%b%Y:%H:%M:%S"),
    *("%a %b {d} %H:%M:%S UTC %Y", "%d-%b-%y %I.%M.%S.%f %p", "%Y%m%d", "%Y年{m}月{d}日"),
    *("Ngày {d} THÁNG {m} năm %Y", "{d} thg {m}, %Y", "%Y/%m/%d %H:%M:%S EST"),
]
DATES = {form: _formatted(form) for form in _FORMS} | {
    "serial": _dates(lambda _, m: str((m - datetime(1899, 12, 30)).days)),
    "zones": _dates(_in_zones, timedelta(minutes=1)),
    "births": _dates(lambda _, m: m.strftime("%d/%m/%y"), first_year=date.today().year - 90),
    "decomposed date": _decomposed(_formatted("{d} tháng {m} năm %Y")),
}

_WORDS = ["Đà Nẵng", "Hòa Bình", "Thủy Nguyên", "O'Brien", "New York", "Straße", "Доход", "10-14"]
_RESPELLINGS = [
    str,
    str.upper,
    str.lower,
    lambda text: text[:2].upper() + text[2:].lower(),
    lambda text: unicodedata.normalize("NFD", text),
    lambda text: text.replace("ẵ", "ă\u0303").replace("òa", "oà").replace("ủy", "uỷ"),
    lambda text: f" {text.replace(' ', '  ')}\xa0",
    lambda text: f"{text[0]}\u00ad{text[1:]}\u200b",
    lambda text: text.replace("'", "’").replace("-", "–").replace("N", "Ｎ"),
    lambda text: text + "." * text[-1].isalpha(),
    lambda text: "'" + text.replace("'", "''") + "'",
]


def _labels(*labels):
    return lambda _rng: [(label, place) for place, label in enumerate(labels)]


CATEGORIES = {
    "spellings": lambda rng: [
        (respell(word), place) for place, word in enumerate(_WORDS) for respell in _RESPELLINGS
    ],
    "truth": _labels("TRUE", "FALSE"),
    "shifts": _labels("8:00", "14:00", "22:30"),
    "codes": _labels("007", "012", "700", "000", "1234567890123456789", "1234567890123456788"),
    "guarded": _labels('="007"', '="012"'),
    "dotted": _labels("345.1", "345.10", "007.1", "038.11"),
    "months": _labels("2025-04", "2025-03"),
    "genotypes": _labels("AA", "Aa", "aa"),
    "levels": _labels("None", "1", "2", "3+"),
}
NOTATIONS = NUMBERS | TIMES | DATES | CATEGORIES
HEADERS = {"serial": "Date", "%Y%m%d": "Date", "births": "Date of birth"}
# What new rows may hold, beside the cells of other notations.
STRANGE = [
    *("1", "0", "true", "08:00", "2:00 PM", "22:30:00", "7", "7.0", "'012", "0,0", "345.100"),
    *("2025-04-01", "10 - 14", "AA ", "aA", "never seen", "Ｈòa Bình", "đÀ nẴng", "STRASSE", "$-"),
    *("523.000", "523,000", "1.25", "0,123", "1,2,3", "12-3", "1e3", "--5", "5 lb", "12k", "<2"),
    *("2025-01-32", "2023-02-29", "31/04/2020", "13/13/2020", "2020-02-29 25:00", "0000-00-00"),
    *("2020-02-29T23:30:00-08:00", "1/2/2020", "20200229", "2020", "45000.5", "twelve", "#DIV/0!"),
]


@dataclass
class RawCase:
    """`rows` are as `csv.DictReader` gives them, and `classes` what each of them should get."""

    rule_set: RuleSet
    rows: list[dict[str, str]]
    classes: list[str]
    values: list
    path: Path

    def predicted(self, rows):
        """What `treeweb predict` gives for a file of these rows."""
        _write(path := self.path.with_name("new.csv"), rows)
        return score_file(self.rule_set.tree, path).results()[0].texts()


def _write(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter=";")
        writer.writeheader()
        writer.writerows(rows)


def raw_case(notation, folder, seed=0, header=None, more=()):
    """`more` are cells that read as blank."""
    rng, header = random.Random(f"{notation} {seed}"), header or HEADERS.get(notation, "x")
    blanks = ["", "#N/A", *more, *["N/A"] * (notation not in CATEGORIES)]
    cells = [*NOTATIONS[notation](rng) * 4, *((blank, None) for blank in blanks)]
    rng.shuffle(cells)
    rows = [{header: cell, "y": f"class {value and float(value)}"} for cell, value in cells]
    _write(path := folder / "raw.csv", rows)
    table = read_table(path, header_row=1, keep_rows=((2, len(rows) + 1),))
    method = "id3" if notation in CATEGORIES else "cart"
    settings = Settings("y", (table.names[0],), method=method, prune=False, min_samples_leaf=1)
    tree = train(make_sample(table, settings), settings)
    values = [value for _cell, value in cells]
    return RawCase(tree_rules(tree), rows, [row["y"] for row in rows], values, path)


def new_rows(case, seed=0):
    """Cells that the tree has not been prepared for."""
    rng, header = random.Random(seed), next(iter(case.rows[0]))
    others = [rng.choice(write(rng))[0] for write in rng.sample(list(NOTATIONS.values()), 15)]
    cells = [*STRANGE, *others]
    column = case.rule_set.tree.columns[0]
    if column.kind == "date" and not column.notation.convention:
        # `predict` would ask whether the day comes first.
        cells = [cell for cell in cells if not re.search(r"\b\d\d?[-/.]\d\d?[-/.]\d", cell)]
    return [{header: cell, "y": "?"} for cell in cells]


def assert_agreement(case, run):
    """`run` gives a program's answers for rows; None is no answer."""
    answers = zip(case.rows, run(case.rule_set, case.rows), strict=True)
    wrong = [(row, got) for row, got in answers if got != row["y"]]
    assert not wrong, wrong
    # Among the training rows, the new ones cannot change how `predict` reads the column.
    rows = new_rows(case)
    predicted = case.predicted(rows + case.rows * 4)
    compared = zip(rows, run(case.rule_set, rows), predicted[: len(rows)], strict=True)
    wrong = [(row, got, right) for row, got, right in compared if got not in (right, None)]
    assert not wrong, wrong
