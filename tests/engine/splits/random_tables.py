"""Seeded tables with every kind of column, and a plain search to compare the kernels with."""

from itertools import combinations

import numpy as np

from treeweb.engine.splits.measures import entropy, gini
from treeweb.engine.splits.sample import Sample
from treeweb.engine.tables.table import Column, Table


def random_sample(seed, rows=300, classes=2, blanks=0.0, set_aside=0.0):
    rng = np.random.default_rng(seed)
    y = rng.integers(classes, size=rows)

    def number(name, values, kind="number"):
        return Column(
            name, kind, np.where(rng.random(rows) < blanks, np.nan, values).astype(values.dtype)
        )

    def category(name, count, ordered=False):
        codes = (rng.integers(count, size=rows) + y * (rng.random(rows) < 0.3)) % count
        codes = np.where(rng.random(rows) < blanks, -1, codes)
        return Column.from_codes(name, codes, [f"v{i:03}" for i in range(count)], ordered)

    columns = (
        number("smooth", rng.normal(size=rows) + 0.4 * y),
        number("single", (rng.normal(size=rows) - 0.2 * y).astype(np.float32)),
        number("tied", np.maximum(rng.normal(size=rows) + 0.3 * y, 0).round(2)),
        number("close", 1e9 + (rng.integers(200, size=rows) + 30 * y) * 2.0**-22),
        number("few", (rng.integers(6, size=rows) + (y == 1)).astype(float)),
        number("day", (19_000 + rng.integers(400, size=rows) + 40 * y) * 86_400.0, "date"),
        category("colour", 5),
        category("grade", 6, ordered=True),
        category("flag", 2),
    )
    target = Column.from_codes("class", y, [f"c{i}" for i in range(classes)])
    return Sample(Table((*columns, target)), "class", [c.name for c in columns], set_aside)


def two_way_splits(column):
    """Every way to part the rows in two on this column, as masks."""
    blank = column.is_blank()
    values = np.unique(column.data[~blank])
    if column.kind == "category" and not column.ordered:
        sides = [
            np.isin(column.data, group)
            for size in range(1, len(values))
            for group in combinations(values, size)
        ]
    else:
        sides = [~blank & (column.data < value) for value in values[1:]]
    return [*sides, *([side | blank for side in sides] + [blank] if blank.any() else [])]


def gain_of(counts, criterion, weights=1.0):
    impurity = entropy if criterion == "entropy" else gini
    counts = np.asarray(counts) * weights
    sizes = counts.sum(axis=-1)
    after = (sizes * impurity(counts)).sum(axis=-1) / sizes.sum(axis=-1)
    return impurity(counts.sum(axis=-2)) - after


def exhaustive_gain(sample, name, rows, criterion, weights=1.0, min_leaf=1):
    """The best gain of any two-way split of the column, or None."""
    one_hot = np.eye(len(sample.classes))[sample.y[rows]]
    masks = [
        m
        for m in two_way_splits(sample.table[name].take(rows))
        if min_leaf <= m.sum() <= len(rows) - min_leaf
    ]
    if not masks:
        return None
    left = np.array(masks) @ one_hot
    return gain_of(np.stack([left, one_hot.sum(axis=0) - left], axis=1), criterion, weights).max()
