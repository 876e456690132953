import numpy as np
import pytest

from tests.nodes import make_node
from treeweb.engine.scoring.files import score_file
from treeweb.engine.splits.split import CutSplit, GroupSplit
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.tree import ColumnInfo, Tree


@pytest.fixture
def tree():
    """Under 30: no. From 30, or with a blank age: yes in Huế and at code 007, else no."""
    towns = GroupSplit("Town", (("Huế", "007"), ("Vinh",)), blank_branch=1, unseen_branch=0)
    return Tree(
        settings=Settings("Buys", ("Age", "Town", "Unused")),
        classes=("no", "yes"),
        columns=(
            ColumnInfo("Age", "number"),
            ColumnInfo("Town", "category", ("007", "Huế", "Hội An", "Vinh")),
            ColumnInfo("Unused", "number"),
        ),
        nodes=(
            make_node(0, (13, 7), 0, CutSplit("Age", (30.0,), 1), (1, 2)),
            make_node(1, (9, 1), 0),
            make_node(2, (4, 6), 1, towns, (3, 4)),
            make_node(3, (2, 6), 1),
            make_node(4, (2, 0), 0),
        ),
    )


@pytest.fixture
def score(tmp_path):
    def score(tree, text, **options):
        path = tmp_path / "rows.csv"
        path.write_text(text, encoding="utf-8")
        return score_file(tree, path, **options)

    return score


@pytest.fixture
def random_rows():
    def random_rows(seed, rows):
        rng = np.random.default_rng(seed)
        x, town = rng.normal(size=rows).round(5), rng.choice(list("abc"), rows)
        buys = np.where((x > 0) ^ (rng.random(rows) < 0.2), "yes", "no")
        return [",".join(map(str, row)) + "\n" for row in zip(x, town, buys, strict=True)]

    return random_rows
