"""Five-fold R² and size with default settings, beside the peers in a folder's peers.csv.

python -m benchmarks.numbers FOLDER [--method cart]

Each table is a CSV with the number to predict last. R² is taken over all held-out rows. "Promised"
is what the tree's size curve gave for its own size, from the training rows alone.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import r2_score

from benchmarks.accuracy import peer_folds
from benchmarks.common import print_header, print_row
from benchmarks.outcomes import cell
from treeweb.engine import read_table
from treeweb.engine.trees.advised import Request, train_tree
from treeweb.engine.trees.prediction import leaf_positions
from treeweb.engine.trees.settings import Method, Settings
from treeweb.engine.trees.training import warm_up


def measure(path: Path, method: Method) -> dict[str, float]:
    table, folds, figures = read_table(path), peer_folds(path, stratified=False), []
    settings = Settings(table.names[-1], (), method=method, aim="number")
    predicted = np.empty(len(table))
    for fold in range(5):
        known, started = table.take(folds != fold), time.perf_counter()
        tree = train_tree(known, Request(settings, advise_columns=True, advise_group=True)).tree()
        seconds, leaves = time.perf_counter() - started, len(tree.leaves)
        places = leaf_positions(tree, table.take(folds == fold))
        predicted[folds == fold] = np.array(list(map(tree.target.value, tree.nodes)))[places]
        promised = next((point.r2 for point in tree.size_curve if point.rules >= leaves), 0.0)
        figures.append({"leaves": leaves, "promised": promised, "seconds": seconds})
    return {"r2": r2_score(table.columns[-1].data, predicted), **pd.DataFrame(figures).mean()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--method", choices=("auto", "cart", "chaid"), default="auto")
    folder, method = parser.parse_args().folder, parser.parse_args().method
    warm_up()
    peers, tables = pd.read_csv(folder / "peers.csv"), []
    print_header(["R² / leaves", method, *peers["peer"].unique(), "Promised", "Seconds a fit"])
    for name, known in peers.groupby("table"):
        own = measure(folder / f"{name}.csv", method)
        tables.append(pd.concat([pd.DataFrame([own]).assign(peer=method), known]))
        cells = map(cell, tables[-1]["r2"], tables[-1]["leaves"], strict=True)
        print_row(name, *cells, f"{own['promised']:.4f}", own["seconds"])
    by_peer = pd.concat(tables).groupby("peer", sort=False)
    leaves = by_peer["leaves"].agg(lambda each: np.exp(np.log(each).mean()))
    means = map(cell, by_peer["r2"].mean(), leaves, strict=True)
    print_row("Mean / geometric mean", *means, f"{by_peer['promised'].mean()[method]:.4f}", "")


if __name__ == "__main__":
    main()
