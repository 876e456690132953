"""Trees of a given shape, made without training."""

from itertools import count

from tests.nodes import make_node
from treeweb.engine.splits.split import CutSplit, GroupSplit
from treeweb.engine.trees.settings import Settings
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
