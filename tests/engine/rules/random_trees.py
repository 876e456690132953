"""Seeded tables with awkward text, trees on them (trained, then edited), and hard rows to score."""

import csv
import math
import unicodedata
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from treeweb.engine.errors import InputError
from treeweb.engine.scoring.files import score_file
from treeweb.engine.splits.sample import Sample
from treeweb.engine.splits.split import CutSplit, GroupSplit
from treeweb.engine.tables.options import ReadingOptions
from treeweb.engine.tables.steps import BandNumber, DeriveFromDate, MergeCategories, OrderCategories
from treeweb.engine.tables.table import Column, Table
from treeweb.engine.tables.values import value_text
from treeweb.engine.trees.editing import edits
from treeweb.engine.trees.editing.structure import training_rows
from treeweb.engine.trees.sampling import make_sample
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.training import train
from treeweb.engine.trees.tree import Tree

AWKWARD = (
    *("R&D", "<=50K", 'Screen 15"', "C:\\", "\\N", "Hue, Vietnam", "O'Brien", "#let x"),
    *("<script>", "bell\x07ring", "=1+1", "-- x", "%s {0}", "*/"),
)
WORDS = ("Thấp", "Tháp", "Trung bình", "Đà Nẵng", "Доход", "年齢", "New York")
METHODS = ("cart", "c45", "id3", "threshold-id3", "auto")
NUMBERS = {
    "prices": ("number", 0, 1.25),
    "losses": ("number", -50, 1e-7),
    "trillions": ("number", 7e12, 0.5),
    "days": ("date", 1_735_689_600, 86_400),
    "moments": ("date", -1e9, 61),
}
WEIGHTS = (None, "weight", "sampling_weight")


@dataclass
class Case:
    """`rows` are new rows as a file would spell them, and `kinds` the types of their columns."""

    tree: Tree
    sample: Sample
    rows: list[dict[str, str]]
    kinds: dict[str, str]

    def scores(self, folder):
        """What `treeweb predict` says about the rows."""
        path = folder / "rows.csv"
        with path.open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(self.kinds))
            writer.writeheader()
            writer.writerows(self.rows)
        options = ReadingOptions(separator=",", encoding="utf-8", decimal=".")
        return score_file(self.tree, path, options).scores


def random_case(seed, number=None, weight=None):
    """`number` is the kind, offset and scale of a target that is no class. `weight` is the name
    of the setting that gets a column of weights."""
    rng = np.random.default_rng(seed)
    table = _table(rng, rows=int(rng.integers(60, 400)))
    steps = _steps(rng) if seed % 2 else ()
    derived = [step.name for step in steps if isinstance(step, DeriveFromDate)]
    settings = Settings(
        table.names[-1],
        (*table.names[:-1], *derived),
        steps,
        METHODS[seed % len(METHODS)],
        prune=bool(seed % 3 == 0),
        set_aside=0.25 * (seed % 4 == 0),
        blank_markers=("-999", "Unknown") if seed % 3 == 1 else (),
    )
    inputs, y = table.columns[:-1], table.columns[-1]
    if number:
        kind, offset, scale = number
        values = offset + scale * (y.data * 30.0 + rng.integers(40, size=len(y)))
        table = table.with_column(Column(y.name, kind, values))
        settings = replace(settings, aim="number", method="cart", min_samples_leaf=5)
    if weight:
        weights = rng.integers(1, 6, size=len(y)) * (1.0 if weight == "weight" else 0.37)
        table = table.with_column(Column("w", "number", weights))
        settings = replace(settings, **{weight: "w"})
    sample = make_sample(table, settings)
    tree = train(sample, settings)
    for _ in range(rng.choice([0, 5, 25])):
        with suppress(InputError):
            tree = _edited(rng, tree, sample)
    cells = {column.name: _hard_cells(rng, column, tree, 250) for column in inputs}
    rows = [dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True)]
    return Case(tree, sample, rows, {column.name: column.kind for column in inputs})


def _table(rng, rows):
    y = rng.integers(3, size=rows)

    def blank():
        return rng.random(rows) < rng.choice([0, 0.15])

    def pick(count):
        return np.where(rng.random(rows) < 0.25, y % count, rng.integers(count, size=rows))

    def number(name, values, kind="number"):
        return Column(name, kind, np.where(blank(), np.nan, values))

    def category(name, labels):
        return Column.from_codes(name, np.where(blank(), -1, pick(len(labels))), labels)

    close = np.array([0.000001, 0.000002, 0.3, 0.30000000000000004, 16777216, 16777217])
    columns = (
        number("age", rng.integers(18, 70, size=rows) + 4.0 * y),
        number("O'Brien's \"x\" [1] `y`", (rng.normal(size=rows) + 0.4 * y).round(3)),
        number("close", close[pick(len(close))]),
        number("size", pick(5) - 1.0),
        number("joined", (rng.integers(-400, 30_000, size=rows) + 900 * y) * 86_400.0, "date"),
        number("seen at", 1.7e9 + rng.integers(200_000, size=rows) + 20_000.0 * y, "date"),
        category("R&D <b> \\ --", AWKWARD),
        category("Nơi sống", WORDS),
        category("code", ("007", "12", "300")),
    )
    classes = rng.choice(AWKWARD[:9] + WORDS, size=3, replace=False).tolist()
    return Table((*columns, Column.from_codes("#let y = 1", y, classes)))


def _steps(rng):
    steps = (
        BandNumber("age", (30.0, 45.5, 60.0), ("young", "middle", "older", "old")),
        MergeCategories("age", ("young", "old"), "either end"),
        MergeCategories("Nơi sống", ("Đà Nẵng", "New York"), "City"),
        OrderCategories("Nơi sống", ("Thấp", "Trung bình", "Tháp")),
        MergeCategories("size", ("-1", "2"), "odd one"),
        DeriveFromDate("joined", "month", "month", tuple(f"m{i}" for i in range(1, 13))),
        DeriveFromDate("joined", "weekday", "weekday", tuple("MTWRFSU")),
        MergeCategories("weekday", ("S", "U"), "weekend"),
    )
    chosen = rng.random(len(steps)) < 0.7
    chosen[1] &= chosen[0]
    chosen[7] &= chosen[6]
    return tuple(step for step, taken in zip(steps, chosen, strict=True) if taken)


def _edited(rng, tree, sample):
    node = tree.nodes[rng.integers(len(tree.nodes))]
    action = rng.random()
    if action < 0.1 and node is not tree.root:
        return edits.prune(tree, node.id)
    if action < 0.3 and tree.classes:
        return edits.set_label(tree, node.id, int(rng.integers(len(tree.classes))))
    column = sample.table[rng.choice(sample.columns)].take(training_rows(tree, sample, node.id))
    values = np.unique(column.data[~column.is_blank()])
    if len(values) < 2:
        return tree
    count = min(int(rng.integers(2, 5)), len(values))
    own_branch = bool(column.blanks and rng.random() < 0.4)
    blank_branch = count if own_branch else int(rng.integers(count))
    if column.kind == "category":
        parts = np.array_split(rng.permutation(values), count)
        groups = tuple(tuple(column.labels[code] for code in part) for part in parts)
        split = GroupSplit(
            column.name, groups + ((),) * own_branch, blank_branch, int(rng.integers(count))
        )
    else:
        cuts = np.sort(rng.choice(values[1:], count - 1, replace=False))
        split = CutSplit(column.name, tuple(cuts.tolist()), blank_branch)
    return edits.change_split(tree, sample, node.id, split)


def _hard_cells(rng, column, tree, rows):
    """Known values, blanks, values on and beside each cut, unseen values and other spellings."""
    pool = sorted(set(column.texts()))
    hard = ["", " ", "#N/A", "#DIV/0!", *tree.settings.blank_markers]
    if column.kind == "category":
        for label in column.labels:
            hard += [label.upper(), f" {label.lower()} ", label.replace(" ", "  ")]
            hard += [unicodedata.normalize("NFD", label), label + "x", label + "."]
            hard.append(label.replace("'", "’"))
        hard += ["7", "12.0", "never seen", "City", "city"]
    else:
        cutting = [n.split for n in tree.nodes if isinstance(n.split, CutSplit)]
        cutting += [step for step in tree.settings.steps if isinstance(step, BandNumber)]
        cuts = [cut for each in cutting if each.column == column.name for cut in each.cuts]
        below = [c - 1 if column.kind == "date" else math.nextafter(c, -math.inf) for c in cuts]
        values = [value for value in cuts + below if value == 0 or abs(value) > 1e-300]
        hard += ["N/A", *(value_text(column.kind, value) for value in (*values, -5.0, 4e9))]
    return [str(rng.choice(hard if rng.random() < 0.4 else pool)) for _ in range(rows)]
