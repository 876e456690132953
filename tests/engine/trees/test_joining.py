import random

import numpy as np
import pytest

from treeweb.engine.splits.split import CutSplit, GroupSplit
from treeweb.engine.tables.table import Column, Table
from treeweb.engine.trees.editing import edits
from treeweb.engine.trees.editing.joining import MOST_JOINED, joined, steps_of
from treeweb.engine.trees.prediction import leaf_positions
from treeweb.engine.trees.sampling import make_sample
from treeweb.engine.trees.schema_checks import check_tree
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.training import bare_root, train

TOWNS = tuple("ABCDEFGH")
ROW = np.arange(900)
TABLE = Table(
    (
        Column("age", "number", np.where(ROW % 11 == 0, np.nan, ROW % 100)),
        Column.from_codes("town", ROW % 9 - 1, TOWNS),
        Column.from_codes("buys", ROW % 100 // 2 % 2, ("no", "yes")),
    )
)
SETTINGS = Settings("buys", ("age", "town"), method="cart", prune=False)
SAMPLE = make_sample(TABLE, SETTINGS)


def built(*steps):
    tree = bare_root(SAMPLE, SETTINGS)
    for node_id, split in steps:
        tree = edits.split_node(tree, SAMPLE, node_id, split, allow_empty=True)
    return tree


def leaf_ids(tree):
    return [tree.nodes[position].id for position in leaf_positions(tree, TABLE)]


def random_split(rng):
    """Any split at all: it may have branches that no row above it can reach."""
    if rng.random() < 0.5:
        cuts = tuple(sorted(rng.sample(range(100), rng.choice([0, 1, 1, 2]))))
        return CutSplit("age", cuts, rng.randint(0 if cuts else 1, len(cuts) + 1))
    # "H" is never named, and so stands for a value that was not seen.
    towns, branches = rng.sample(TOWNS[:-1], rng.randint(4, 7)), rng.randint(2, 3)
    groups = tuple(tuple(towns[i::branches]) for i in range(branches))
    return GroupSplit("town", groups, rng.randrange(branches), rng.randrange(branches))


def test_joining_sends_every_row_to_the_same_leaf():
    rng, absorbed = random.Random(0), 0
    for _ in range(150):
        tree = built()
        for _ in range(6):
            leaf = rng.choice(tree.leaves)
            tree = edits.split_node(tree, SAMPLE, leaf.id, random_split(rng), allow_empty=True)
        shown = joined(tree)
        check_tree(shown)
        assert leaf_ids(shown) == leaf_ids(tree)
        assert set(shown.leaves) == set(tree.leaves)
        assert joined(shown) == shown
        steps = [step.id for node in shown.nodes for step in steps_of(tree, node)]
        assert sorted(steps) == sorted(tree.by_id)
        absorbed += len(tree.nodes) - len(shown.nodes)
    assert absorbed > 100


def test_a_staircase_is_one_split_with_the_blanks_last():
    tree = built(
        (0, CutSplit("age", (50,), 0)),
        (1, CutSplit("age", (20,), 2)),
        (2, CutSplit("age", (70,), 0)),
    )
    root = joined(tree).root
    assert (root.split, root.children) == (CutSplit("age", (20, 50, 70), 4), (3, 4, 6, 7, 5))


@pytest.mark.parametrize(
    "marked",
    [
        lambda tree: edits.describe(tree, 1, "Young", ""),
        lambda tree: edits.describe(tree, 1, "", "Ask sales"),
        lambda tree: edits.set_lock(tree, 1, True, "node"),
    ],
)
def test_a_node_that_the_user_marked_stays(marked):
    tree = built((0, CutSplit("age", (50,), 0)), (1, CutSplit("age", (20,), 0)))
    assert 1 not in joined(tree).by_id
    assert 1 in joined(marked(tree)).by_id


def test_a_long_staircase_is_joined_in_parts_that_can_be_edited():
    tree = train(SAMPLE, SETTINGS)
    assert max(len(node.children) for node in joined(tree).nodes) == MOST_JOINED
    assert leaf_ids(joined(tree)) == leaf_ids(tree)
