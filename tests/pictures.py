"""Trees of a given shape, made without training."""

import tempfile
from itertools import count
from pathlib import Path

import pandas as pd
from msgspec.structs import replace

from tests.nodes import make_node
from treeweb.engine.splits.split import CutSplit, GroupSplit
from treeweb.engine.tables.reading import read_table
from treeweb.engine.trees.sampling import make_sample
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.training import bare_root, described, recounted
from treeweb.engine.trees.tree import ColumnInfo, Tree

AWKWARD = [
    "R&D",
    "<=50K",
    'Screen 15"',
    "C:\\",
    "\\N",
    "Hue, Vietnam",
    "O'Brien",
    "#let x",
    "<script>",
]
AWKWARD += ["Thu nhập", "Доход", "年齢"]


def fan(values, column="x", classes=("yes", "no"), counts=None):
    """A root with a leaf for each value."""
    counts = counts or [(3, 1)] * len(values)
    leaves = [make_node(i, own, 0) for i, own in enumerate(counts, 1)]
    split = GroupSplit(column, tuple((value,) for value in values), 0, 0)
    whole = tuple(map(sum, zip(*counts, strict=True)))
    return Tree(
        settings=Settings("y", (column,)),
        classes=classes,
        columns=(ColumnInfo(column, "category", tuple(values)),),
        nodes=(make_node(0, whole, 0, split, tuple(leaf.id for leaf in leaves)), *leaves),
    )


def full_tree(depth, cut=0.5):
    ids = count()

    def nodes(levels):
        own, counts = next(ids), (2**levels, 2**levels)
        if not levels:
            return [make_node(own, counts, own % 2)]
        left, right = nodes(levels - 1), nodes(levels - 1)
        split = CutSplit(f"x{levels}", (cut,), 0)
        return [make_node(own, counts, 0, split, (left[0].id, right[0].id)), *left, *right]

    names = tuple(f"x{level + 1}" for level in range(depth))
    return Tree(
        settings=Settings("y", names),
        classes=("yes", "no"),
        columns=tuple(ColumnInfo(name, "number") for name in names),
        nodes=tuple(nodes(depth)),
    )


def by_region(values, columns=None, **settings):
    """A leaf for each list of the target's `values`, counted as training would count it."""
    regions = [f"r{i}" for i in range(len(values))]
    frame = pd.DataFrame(
        [(region, value) for region, own in zip(regions, values, strict=True) for value in own],
        columns=["region", "y"],
    ).assign(**columns or {})
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(path := Path(folder, "table.csv"), index=False, sep=";")
        table = read_table(path)
    chosen = Settings("y", ("region",), **settings)
    tree = bare_root(sample := make_sample(table, chosen), chosen)
    leaves = [replace(tree.root, id=i) for i in range(1, len(regions) + 1)]
    split = GroupSplit("region", tuple((region,) for region in regions), 0, 0)
    root = replace(tree.root, split=split, children=tuple(leaf.id for leaf in leaves))
    return recounted(described(replace(tree, nodes=(root, *leaves)), sample), sample)
