"""CHAID beside the PyPI package of that name, with SPSS's default limits.

python -m benchmarks.chaid

Both start from a frame in memory. Cutting the numbers into tenths, which the package leaves to its
user, is outside its time and inside TreeWeb's.
"""

import warnings

import CHAID
import pandas as pd

from benchmarks.common import best_time, fresh_seed, print_header, print_row, synthetic_frame
from treeweb.engine import TreeClassifier
from treeweb.engine.trees.training import warm_up


def peer_leaves(inputs: pd.DataFrame, target: pd.Series, kind: str) -> int:
    tree = CHAID.Tree.from_pandas_df(
        inputs.assign(target=target),
        dict.fromkeys(inputs, kind),
        "target",
        max_depth=3,
        min_parent_node_size=100,
        min_child_node_size=50,
    )
    return sum(node.is_terminal for node in tree.tree_store)


def compare(rows: int, categories: int, seed: int) -> None:
    frame = synthetic_frame(rows, seed=seed, categories=categories)
    inputs, target = frame.drop(columns="target"), frame["target"]
    coded = inputs.apply(lambda c: c.cat.codes if categories else pd.qcut(c, 10, labels=False))
    kind, model, leaves = "nominal" if categories else "ordinal", TreeClassifier(method="chaid"), []
    own = best_time(lambda: model.fit(inputs, target))
    peer = best_time(lambda: leaves.append(peer_leaves(coded, target.cat.codes, kind)))
    name = f"{rows:,} x 20 {'categories' if categories else 'numbers'}"
    print_row(name, own, model.get_n_leaves(), peer, leaves[0], f"{peer / own:.0f}x")


def main() -> None:
    warnings.simplefilter("ignore")
    seed = fresh_seed()
    warm_up()
    print_header(["Table", "TreeWeb, s", "Leaves", "CHAID package, s", "Leaves", "Speed-up"])
    for rows in (2_000, 100_000):
        for categories in (0, 12):
            compare(rows, categories, seed)


if __name__ == "__main__":
    main()
