"""Seeded formulas over a table of every type, and trees that tell apart all their values."""

import csv
import re
import unicodedata
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np
from msgspec.structs import replace

from treeweb.engine.errors import InputError
from treeweb.engine.rules.extraction import tree_rules
from treeweb.engine.rules.rule import RuleSet
from treeweb.engine.scoring.files import score_file
from treeweb.engine.splits.split import CutSplit, GroupSplit
from treeweb.engine.tables.formula_steps import with_formulas
from treeweb.engine.tables.preparation import prepare
from treeweb.engine.tables.reading import read_table
from treeweb.engine.tables.steps import BandNumber, MergeCategories
from treeweb.engine.trees.document import dump_tree, load_tree
from treeweb.engine.trees.sampling import make_sample
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.training import bare_root, described, recounted
from treeweb.engine.trees.tree import Node

CITIES = ("Hòa Bình", "Đà Nẵng", "Huế", "O'Brien", "North", "Доход")
CELLS = {
    "a": ("0", "1", "2", "-3", "7", "10", "250", "-0.5", "0.1", "2.675", "1.005", ""),
    "b": ("0", "0.2", "0.3", "1", "2", "-2", "3.5", "40000000", ""),
    "unit price": ("$1,200.50", "$3.00", "($45.10)", "$0.00", ""),
    "start": ("2024-02-29", "1969-12-31", "2023-12-31 18:30:00", "2025-03-01", ""),
    "end": ("2024-03-01", "2000-01-15", "2025-03-01", ""),
    "city": (*CITIES, ""),
    "Nơi gửi": (*(city.upper() for city in CITIES[:3]), "South", ""),
    "member": ("TRUE", "FALSE", ""),
}
TEMPLATES = {
    "N": (
        *("N+N", "N-N", "N*N", "N/N", "(N)^N", "(N)^2", "-N", "N%", "(N+N)", "N*B", "IF(B,N,N)"),
        *('IF(B,"",N)', "ROUND(N,2)", "ROUND(N,0)", "ROUND(N,-1)", "ABS(N)", "MIN(N,N)", "INT(N)"),
        *("MAX(N,N,N)", "SUM(N,N)", "AVERAGE(N,N)", "IFERROR(N,N)", "MOD(N,N)", "SQRT(N)"),
        *("LN(N)", "(D-D)", "DAYS(D,D)", "YEAR(D)", "MONTH(D)", "DAY(D)", "LEN(T)"),
    ),
    "B": (
        *("(N<N)", "(N>=N)", "(N=N)", "(N<>N)", "(D<=D)", "(T=T)", "(T<>T)", "AND(B,B)"),
        *("OR(B,B,B)", "NOT(B)", "ISBLANK(N)", "ISBLANK(T)", '(D="")'),
    ),
    "T": (
        "(T&T)",
        "(T&N)",
        "(B&T)",
        "LEFT(T,N)",
        "RIGHT(T,2)",
        "MID(T,2,N)",
        "IF(B,T,T)",
        "LEFT(N)",
    ),
    "D": ("(D+(N))", "(D-1)", "MAX(D,D)", "IF(B,D,D)", "DATE(2024,N,N)"),
}
LEAVES = {
    "N": ("a", "a", "b", "b", "[unit price]", "2", "3", "0.1"),
    "B": ("member", "(a>1)", "(b<1)"),
    "T": ("city", "city", "[Nơi gửi]", '"hoà bình"', '" – "', '"H"'),
    "D": ("start", "end"),
}
TYPES = {"number": "N", "truth": "B", "text": "T", "date": "D"}


@dataclass
class FormulaCase:
    """`expected` has the number of each row's rule, by `treeweb predict`."""

    rule_set: RuleSet
    rows: list[dict[str, str]]
    expected: list[int]


def formula_case(seed, folder, rows=60, orders_text=True):
    """Two formulas, of which the second may read the first."""
    rng = np.random.default_rng(seed)
    table = saved(_rows(rng, 200), folder / "training.csv")
    steps = ()
    if seed % 4 == 1:
        steps = (MergeCategories("city", ("Huế", "North"), "Either"),)
    leaves = dict(LEAVES)
    templates = TEMPLATES | {"B": TEMPLATES["B"] + ("(T<T)",) * orders_text}
    for name in ("first", "second"):
        write = partial(_formula, rng, templates, leaves, "NNTBND"[seed % 6], 3)
        step = _useful_step(prepare(table, steps), name, write)
        steps += (step,)
        type = TYPES[step.compiled().type]
        leaves[type] = (*leaves[type], *[name] * 4)
    if seed % 12 == 4:
        middle = np.median(np.unique(np.nan_to_num(prepare(table, steps)["second"].data)))
        steps += (BandNumber("second", (float(middle) + 1e-7,), ("low", "high")),)
    return case_of(table, steps, "second", _rows(rng, rows, respelled=True), folder)


def case_of(table, steps, name, rows, folder):
    """A tree with a leaf for each value that the column has in the rows, and one for blanks."""
    settings = Settings("y", (name,), steps, aim="rates", outcome="1")
    sample = make_sample(table, settings)
    column = prepare(saved(rows, folder / "new.csv"), steps)[name]
    if column.kind == "category":
        labels = sample.table[name].labels
        split = GroupSplit(name, (*((label,) for label in labels), ()), len(labels), 0)
    else:
        values = np.unique([*column.data[~column.is_blank()], 0, 1]).tolist()
        # Programs may differ in the last digit of a power.
        cuts = [(a + b) / 2 for a, b in pairwise(values) if b - a > 1e-12 * abs(a)]
        split = CutSplit(name, tuple(cuts), len(cuts) + 1)
    tree = bare_root(sample, settings)
    leaves = [Node(id, sums=(), label=0) for id in range(1, split.branch_count + 1)]
    root = replace(tree.root, split=split, children=tuple(leaf.id for leaf in leaves))
    tree = recounted(described(replace(tree, nodes=(root, *leaves)), sample), sample)
    tree = load_tree(dump_tree(tree))
    scores = score_file(tree, folder / "new.csv").scores
    return FormulaCase(tree_rules(tree), rows, scores.rule_numbers.tolist())


def _rows(rng, count, respelled=False):
    cells = CELLS
    if respelled:
        others = ("HUẾ", " north", unicodedata.normalize("NFD", "Đà Nẵng"), "Unseen")
        cells = CELLS | {"city": CITIES + others, "member": ("TRUE", "false", "")}
    return [
        {"y": str(row % 2)} | {name: str(rng.choice(pool)) for name, pool in cells.items()}
        for row in range(count)
    ]


def saved(rows, path):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return read_table(path)


def _formula(rng, templates, leaves, type, depth):
    if not depth:
        return str(rng.choice(leaves[type]))
    parts = re.split(r"\b([NBTD])\b", str(rng.choice(templates[type])).replace(",", ", "))
    below = (depth - 1 - rng.integers(2) * (depth > 1) for _part in parts)
    parts[1::2] = [_formula(rng, templates, leaves, each, next(below)) for each in parts[1::2]]
    return "".join(parts)


def _useful_step(table, name, write):
    while True:
        try:
            made, [step] = with_formulas(table, [f"{name} = {write()}"])
        except InputError as error:
            assert "uses no column" in str(error) or "blank in every row" in str(error)
        else:
            if made[name].distinct > 1:
                return step
