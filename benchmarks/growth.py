"""Growing one tree from a data frame, beside LightGBM and scikit-learn.

python -m benchmarks.growth [--rows 1000000]

The goals, on 1,000,000 x 20 numbers: 3x LightGBM at depth 8, or 2x for a number or with weights,
and 50x scikit-learn at full depth.
"""

import argparse
from functools import partial

import lightgbm
import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

from benchmarks.common import (
    SHAPES,
    best_time,
    fresh_seed,
    print_header,
    print_row,
    shaped_frame,
    synthetic_frame,
)
from treeweb.engine import TreeClassifier, TreeRegressor
from treeweb.engine.threads import CORES
from treeweb.engine.trees.training import warm_up

DEPTH = 8


def lightgbm_round(inputs: pd.DataFrame, target: pd.Series, weights: np.ndarray | None) -> None:
    """One tree, binning included. With more than two classes it needs a tree for each."""
    objective: dict[str, object] = {"objective": "regression"}
    if target.dtype == "category":
        classes, target = len(target.cat.categories), target.cat.codes
        several = {"objective": "multiclass", "num_class": classes}
        objective = several if classes > 2 else {"objective": "binary"}
    options = {
        **objective,
        "max_depth": DEPTH,
        "num_leaves": 2**DEPTH,
        "num_threads": CORES,
        "verbosity": -1,
    }
    lightgbm.train(options, lightgbm.Dataset(inputs, target, weight=weights), num_boost_round=1)


def beside_lightgbm(rows: int, seed: int) -> None:
    def compare(
        name: str, inputs: pd.DataFrame, target: pd.Series, weights: np.ndarray | None = None
    ) -> None:
        estimator = TreeClassifier if target.dtype == "category" else TreeRegressor
        model = estimator("cart", prune=False, max_depth=DEPTH)
        ours = best_time(partial(model.fit, inputs, target, weights))
        peer = best_time(partial(lightgbm_round, inputs, target, weights))
        print_row(name, "{:,} x {:,}".format(*inputs.shape), ours, peer, peer / ours)

    print_header([f"`cart`, depth {DEPTH}", "Rows x columns", "Seconds", "LightGBM", "Ratio"])
    for shape in SHAPES:
        inputs = shaped_frame(shape, rows, seed)
        target = inputs.pop("target")
        compare(shape, inputs, target)
        if shape == "tall":
            random = np.random.default_rng(seed)
            number, weights = number_target(inputs, random), random.lognormal(size=len(inputs))
            compare("tall, a number", inputs, number)
            compare("tall, sampling weights", inputs, target, weights)
            compare("tall, frequencies", inputs, target, np.ceil(weights))
            compare("tall, a number with sampling weights", inputs, number, weights)


def number_target(inputs: pd.DataFrame, random: np.random.Generator) -> pd.Series:
    """Slopes on ten columns and one product, with noise that leaves a fifth unexplained."""
    values = inputs.to_numpy(dtype=float)
    signal = values[:, :10] @ random.normal(size=10) + values[:, 10] * values[:, 11]
    return pd.Series(signal + random.normal(0, signal.std() / 2, len(signal)))


def beside_scikit_learn(sizes: list[int], seed: int) -> None:
    print_header(["Method", "Rows x 20", "Leaves", "Seconds", "scikit-learn, full depth", "Ratio"])
    for rows in sizes:
        inputs = synthetic_frame(rows, seed=seed)
        target = inputs.pop("target")
        peer = best_time(partial(DecisionTreeClassifier().fit, inputs, target.cat.codes))
        for name, model in {
            "`cart`, full depth": TreeClassifier("cart", prune=False),
            "`auto`, tuning included": TreeClassifier(),
        }.items():
            ours = best_time(partial(model.fit, inputs, target))
            print_row(name, f"{rows:,}", f"{model.get_n_leaves():,}", ours, peer, peer / ours)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    rows, seed = parser.parse_args().rows, fresh_seed()
    warm_up()
    beside_lightgbm(rows, seed)
    beside_scikit_learn([rows // 10, rows], seed)


if __name__ == "__main__":
    main()
