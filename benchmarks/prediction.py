"""Predicting 1M rows, beside scikit-learn with a tree of the same settings."""

import argparse

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from benchmarks.common import best_time, fresh_seed, print_header, print_row, synthetic_frame
from treeweb.engine import TreeClassifier
from treeweb.engine.scoring.scores import score_table
from treeweb.engine.tables.table import Column, Table

TRAINING_ROWS = 50_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    frame = synthetic_frame(parser.parse_args().rows + TRAINING_ROWS, seed=fresh_seed())
    target = frame.pop("target").iloc[:TRAINING_ROWS]
    learn, new = frame.iloc[:TRAINING_ROWS], frame.iloc[TRAINING_ROWS:]
    table = Table(tuple(Column(name, "number", new[name].to_numpy()) for name in new))
    print_header(["Depth", "Leaves", "Call", "TreeWeb, s", "scikit-learn, s", "Times as fast"])
    for depth in (4, 8, None):
        peer = DecisionTreeClassifier(max_depth=depth, random_state=0).fit(learn, target)
        model = TreeClassifier(method="cart", criterion="gini", max_depth=depth, prune=False)
        model.fit(learn, target)
        agreement = np.mean(model.predict(new) == peer.predict(new))
        assert agreement > 0.9, f"the two trees agree on only {agreement:.1%} of the rows"
        theirs = best_time(lambda peer=peer: peer.predict(new), repeats=5)
        calls = {
            "predict": lambda model=model: model.predict(new),
            "with confidence, rule and note": lambda model=model: score_table(
                model.tree_, table
            ).columns(),
        }
        for name, call in calls.items():
            ours = best_time(call, repeats=5)
            print_row(depth or "full", model.get_n_leaves(), name, ours, theirs, theirs / ours)


if __name__ == "__main__":
    main()
