"""Five-fold AUC and size with default settings, beside the peers in a folder's peers.csv.

python -m benchmarks.outcomes FOLDER [--method chaid]

Each table is a CSV with a yes/no outcome last, in the folder or in `tables` beside it. A segment's
rate has held if its held-out rate lies in the 95% range that its training rate and both sample
sizes give.
"""

import argparse
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from benchmarks.accuracy import peer_folds
from benchmarks.common import print_header, print_row
from treeweb.engine import read_table
from treeweb.engine.trees.advised import Request, train_tree
from treeweb.engine.trees.prediction import leaf_positions
from treeweb.engine.trees.quality.intervals import expected_range
from treeweb.engine.trees.settings import Method, Settings
from treeweb.engine.trees.training import warm_up


def measure(path: Path, method: Method) -> pd.DataFrame:
    """A row for each fold."""
    table, folds, figures = read_table(path), peer_folds(path), []
    for fold in range(5):
        known, new = table.take(folds != fold), table.take(folds == fold)
        started = time.perf_counter()
        settings = Settings(table.names[-1], (), method=method)
        tree = train_tree(known, Request(settings, advise_columns=True, advise_group=True)).tree()
        seconds, target = time.perf_counter() - started, tree.target
        found = np.array(new.columns[-1].texts()) == target.outcome
        places = leaf_positions(tree, new)
        held = []
        for place in np.unique(places):
            leaf, tested = tree.nodes[place], found[places == place]
            low, high = expected_range(leaf.sums[target.sought], leaf.rows, len(tested))
            held.append(low <= tested.mean() <= high)
        auc = roc_auc_score(found, np.array([target.rate(node) for node in tree.nodes])[places])
        figures.append((auc, len(tree.leaves), sum(held), len(held), seconds))
    return pd.DataFrame(figures, columns=["auc", "leaves", "held", "tested", "seconds"])


def cell(auc: float, leaves: float) -> str:
    return f"{auc:.4f}" + ("" if np.isnan(leaves) else f" / {leaves:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--method", default="auto", choices=("auto", "chaid"))
    arguments = parser.parse_args()
    folder, method = arguments.folder, arguments.method
    warnings.simplefilter("ignore", UserWarning)
    warm_up()
    peers = pd.read_csv(folder / "peers.csv")
    print_header(
        [
            "AUC / leaves",
            f"TreeWeb {method}",
            *peers["peer"].unique(),
            "Rates held",
            "Seconds a fit",
        ]
    )
    tables, folds = [], []
    for name, known in peers.groupby("table"):
        paths = (each / f"{name}.csv" for each in (folder, folder.parent / "tables"))
        folds.append(own := measure(next(filter(Path.exists, paths)), method))
        tables.append(pd.concat([own.mean().to_frame().T.assign(peer="own"), known]))
        cells = map(cell, tables[-1]["auc"], tables[-1]["leaves"], strict=True)
        print_row(name, *cells, f"{own.held.sum() / own.tested.sum():.1%}", own.seconds.mean())
    by_peer, own = pd.concat(tables).groupby("peer", sort=False), pd.concat(folds)
    leaves = by_peer["leaves"].agg(lambda each: np.exp(np.log(each).mean()))
    means = map(cell, by_peer["auc"].mean(), leaves, strict=True)
    print_row("Mean / geometric mean", *means, f"{own.held.sum() / own.tested.sum():.1%}", "")
    print(f"\nBare roots: {(own.leaves == 1).sum()} of {len(own)} trees")


if __name__ == "__main__":
    main()
