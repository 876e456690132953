"""Seeded loans with a number, a class, weights and an amount, and one fixed tree over them."""

import numpy as np
from msgspec.structs import replace

from treeweb.engine.exports.spreadsheet.csv_rows import csv_bytes
from treeweb.engine.exports.spreadsheet.table_rows import table_rows
from treeweb.engine.splits.split import CutSplit
from treeweb.engine.tables.table import Column, Table
from treeweb.engine.trees.sampling import make_sample
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.training import bare_root, recounted
from treeweb.engine.trees.tree import Node

CUTS = (30.0, 45.0, 60.0)


def loans(seed=0, rows=400, shift=0.0, scale=1.0):
    rng = np.random.default_rng(seed)
    age = rng.integers(18, 75, rows).astype(float)
    bad = rng.random(rows) < np.where(age < 30, 0.7, np.where(age < 60, 0.15, 0.3))
    numbers = {
        "age": age,
        "noise": rng.random(rows),
        "spend": shift + (rng.gamma(2, 1, rows) * np.where(age < 45, age, 90 - age)).round(),
        "loan": rng.integers(1, 90, rows) * age,
        "count": rng.integers(1, 6, rows).astype(float),
        "wgt": scale * rng.gamma(3, 1, rows),
    }
    columns = (Column(name, "number", values) for name, values in numbers.items())
    return Table((*columns, Column.from_codes("status", bad.astype(int), ("good", "hỏng"))))


def written_out(table):
    return table.take(np.repeat(np.arange(len(table)), table["count"].data.astype(int)))


def loan_settings(target, **settings):
    aim = {"aim": "rates", "outcome": "hỏng"} if target == "status" else {"aim": "number"}
    if settings.get("aim") == "classes":
        aim = {}
    return Settings(target, ("age", "noise"), **aim | settings)


def by_age(table, target, **settings):
    """A tree of four ranges of age, and its sample."""
    settings = loan_settings(target, **settings)
    sample = make_sample(table, settings)
    tree = bare_root(sample, settings)
    root = replace(tree.root, split=CutSplit("age", CUTS, 0), children=(1, 2, 3, 4))
    leaves = [Node(i, sums=(), label=int(target == "status" and i == 1)) for i in root.children]
    return recounted(replace(tree, nodes=(root, *leaves)), sample), sample


def leaf_of(sample, rows):
    return np.searchsorted(CUTS, sample.table["age"].data[rows], side="right")


def as_csv(table, without=()):
    kept = table.select(name for name in table.names if name not in without)
    return csv_bytes(table_rows(kept), for_excel=False).decode()
