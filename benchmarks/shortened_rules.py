"""The shortened list beside its `c45` tree, by five-fold cross-validation.

    python -m benchmarks.shortened_rules FOLDER

Every CSV in the folder is a table whose last column is the target.
"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.common import fresh_seed, print_header, print_row
from treeweb.engine.profiling.advice import choose_columns
from treeweb.engine.rules.extraction import tree_rules
from treeweb.engine.rules.shortening import deciding_rules, shorten
from treeweb.engine.splits.folds import stratified_folds
from treeweb.engine.tables.reading import read_table
from treeweb.engine.tables.table import Table
from treeweb.engine.trees.prediction import predict_classes
from treeweb.engine.trees.sampling import make_sample
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.training import train

FOLDS = 5


def measure(table: Table, seed: int) -> np.ndarray:
    """Mean accuracy, rules and conditions: of the tree, then of the list."""
    target = table.columns[-1].as_category()
    settings = Settings(target.name, choose_columns(table, target.name)[0], method="c45")
    folds = stratified_folds(target.data, FOLDS, seed % 1000)
    results = []
    for fold in range(FOLDS):
        sample = make_sample(table.take(np.flatnonzero(folds != fold)), settings)
        tree = train(sample, settings)
        own, short = tree_rules(tree), shorten(tree, sample)
        tested = table.take(np.flatnonzero(folds == fold))
        truth, classes = np.array(tested[target.name].texts()), np.array(tree.classes)
        deciding = deciding_rules([rule.conditions for rule in short.rules], tested)
        by_list = np.array([rule.label for rule in short.rules])[deciding]
        results.append(
            [
                (100 * np.mean(classes[labels] == truth), len(rules.rules), rules.condition_count)
                for labels, rules in ((predict_classes(tree, tested), own), (by_list, short))
            ]
        )
    return np.mean(results, axis=0).ravel()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    paths = sorted(p for p in parser.parse_args().folder.glob("*.csv") if p.name != "peers.csv")
    seed = fresh_seed()
    print_header(["Table", "Tree %", "Rules", "Conditions", "List %", "Rules", "Conditions"])
    results = []
    for path in paths:
        results.append(measure(read_table(path), seed))
        print_row(path.stem, *(f"{figure:.1f}" for figure in results[-1]))
    means = np.mean(results, axis=0)
    print_row("mean", *(f"{figure:.2f}" for figure in means))
    share = np.mean([row[5] / max(row[2], 1) for row in results])
    print(
        f"\nAccuracy of the list less the tree's: {means[3] - means[0]:+.2f} (goal: -0.5 or more)"
    )
    print(f"Conditions kept: {share:.0%} of a table's on average (goal: 50% or less)")


if __name__ == "__main__":
    main()
