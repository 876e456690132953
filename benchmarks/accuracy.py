"""Five-fold accuracy and size on a folder of tables, beside the peers in its peers.csv.

python -m benchmarks.accuracy FOLDER [METHOD[:AIM] ...]

Each table is a CSV with the class last; folds.py beside the folder deals the peers' folds. TreeWeb
gets all columns and default settings, and so has to leave out the identifiers itself.
"""

import argparse
import runpy
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import print_header, print_row
from treeweb.engine import TreeClassifier, read_table
from treeweb.engine.trees.training import warm_up


def peer_folds(path: Path, stratified: bool = True) -> np.ndarray:
    fold_of_each_row = runpy.run_path(str(path.parent.parent / "folds.py"))["fold_of_each_row"]
    spelled = pd.read_csv(path, dtype=str, keep_default_na=False).iloc[:, -1]
    return np.array(fold_of_each_row(spelled.tolist() if stratified else [""] * len(spelled)))


def measure(path: Path, method: str) -> dict[str, object]:
    frame = read_table(path).to_pandas()
    inputs, target, folds = frame.iloc[:, :-1], frame.iloc[:, -1], peer_folds(path)
    name, _colon, aim = method.partition(":")
    right, leaves, seconds = 0, [], []
    for fold in range(5):
        known, started = folds != fold, time.perf_counter()
        model = TreeClassifier(name, aim=aim or None).fit(inputs[known], target[known])
        seconds.append(time.perf_counter() - started)
        right += (model.predict(inputs[~known]) == target[~known].to_numpy()).sum()
        leaves.append(model.get_n_leaves())
    figures = {"accuracy": right / len(frame), "leaves": np.mean(leaves)}
    return {"table": path.stem, "peer": method, "seconds": np.mean(seconds), **figures}


def cell(accuracy: float, leaves: float) -> str:
    return f"{accuracy:.2%} / {leaves:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("methods", nargs="*", default=["auto", "auto:classes", "cart", "c45"])
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", UserWarning)
    warm_up()
    peers = pd.read_csv(arguments.folder / "peers.csv")
    names = [*arguments.methods, *peers["peer"].unique()]
    print_header(["Accuracy / leaves", *names, f"Seconds a fit, {names[0]}"])
    tables = []
    for table, known in peers.groupby("table"):
        own = [measure(arguments.folder / f"{table}.csv", each) for each in arguments.methods]
        tables.append(pd.concat([pd.DataFrame(own), known]))
        print_row(
            table,
            *map(cell, tables[-1]["accuracy"], tables[-1]["leaves"], strict=True),
            own[0]["seconds"],
        )
    by_peer = pd.concat(tables).groupby("peer", sort=False)
    leaves = by_peer["leaves"].agg(lambda each: np.exp(np.log(each).mean()))
    print_row(
        "Mean / geometric mean", *map(cell, by_peer["accuracy"].mean(), leaves, strict=True), ""
    )


if __name__ == "__main__":
    main()
