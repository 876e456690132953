"""Trees written out by hand, and trees on the worked examples."""

from importlib.resources import files
from itertools import count

from tests.nodes import make_node
from treeweb.engine.splits.split import CutSplit
from treeweb.engine.tables.reading import read_table
from treeweb.engine.trees.sampling import make_sample
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.training import train
from treeweb.engine.trees.tree import ColumnInfo, Tree

AGE = ColumnInfo("age", "number")
NO, YES = (3, 1), (1, 4)


def tree_of(shape, *columns, classes=("no", "yes"), target="buys"):
    """A shape is a leaf's class counts, or a list of a split and the shape of each branch."""
    ids = count()

    def nodes(shape):
        id = next(ids)
        if isinstance(shape, tuple):
            return [make_node(id, shape, shape.index(max(shape)))]
        below = [nodes(branch) for branch in shape[1:]]
        counts = tuple(map(sum, zip(*(branch[0].sums for branch in below), strict=True)))
        children = tuple(branch[0].id for branch in below)
        top = make_node(id, counts, counts.index(max(counts)), shape[0], children)
        return [top, *(node for branch in below for node in branch)]

    settings = Settings(target, tuple(column.name for column in columns))
    return Tree(settings=settings, classes=classes, columns=columns, nodes=tuple(nodes(shape)))


def age_cut(*cuts, blank=0):
    return CutSplit("age", tuple(map(float, cuts)), blank)


def balanced_tree(leaves):
    """Cuts of `age` at 1, 2, ..., with the classes in turn."""

    def shape(low, high):
        middle = (low + high) // 2
        if high - low == 1:
            return YES if low % 2 else NO
        return [age_cut(middle), shape(low, middle), shape(middle, high)]

    return tree_of(shape(0, leaves), AGE)


def chain_tree(depth):
    """Each cut of `age`, at 1, 2, ..., has a leaf below it and the next cut above."""
    nodes = []
    for level in range(depth):
        left = depth - level + 1
        children = (2 * level + 1, 2 * level + 2)
        nodes.append(make_node(2 * level, (left, left), 0, age_cut(level + 1), children))
        nodes.append(make_node(2 * level + 1, (1, 1), level % 2))
    nodes.append(make_node(2 * depth, (1, 1), depth % 2))
    settings = Settings("buys", ("age",))
    return Tree(settings=settings, classes=("no", "yes"), columns=(AGE,), nodes=tuple(nodes))


def transport_tree():
    table = read_table(files("treeweb") / "samples" / "transport.csv")
    settings = Settings("Đi xe", tuple(table.names[:-1]), method="id3")
    return train(make_sample(table, settings), settings)
