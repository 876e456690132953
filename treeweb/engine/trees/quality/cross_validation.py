"""Cross-validation of a whole method: whatever it tunes is tuned again inside every fold."""

from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from treeweb.engine.errors import InputError
from treeweb.engine.progress import Progress, no_progress, stage
from treeweb.engine.splits.measures import crosstab
from treeweb.engine.splits.sample import Sample
from treeweb.engine.splits.weights import Weights
from treeweb.engine.trees.fitting.tuning import make_folds
from treeweb.engine.trees.prediction import leaf_positions
from treeweb.engine.trees.quality.empty_leaves import nearest_with_rows
from treeweb.engine.trees.quality.evaluation import AnyEvaluation, Evaluation, leaf_places
from treeweb.engine.trees.quality.number_evaluation import NumberEvaluation, leaf_predictions
from treeweb.engine.trees.quality.tested_rows import Source, Weighting
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.training import train
from treeweb.engine.trees.tree import Tree

# Below this, ten folds keep each fold's tree close to the one that all rows give.
SMALL_TABLE = 500
FEWEST_ROWS = 4


@dataclass(frozen=True, eq=False)
class Trial:
    """What was `predicted`, a class's index or a number, for some `rows` of a sample.

    A row whose cases were dealt to several folds comes once for each, with those cases as its
    `weights`. For classes, `leaves` has each row's leaf in the evaluation.
    """

    evaluation: AnyEvaluation
    rows: np.ndarray
    weights: Weights
    predicted: np.ndarray
    leaves: np.ndarray


def cross_validate(sample: Sample, settings: Settings, progress: Progress = no_progress) -> Trial:
    """Predict each row, set-aside ones too, by a tree that was trained without it.

    The folds depend on the target and the groups alone, so methods are compared on the same ones.
    """
    rows = np.flatnonzero(sample.y >= 0)
    if sample.cases(rows) < FEWEST_ROWS:
        raise InputError("Cross-validation needs at least %(rows)s rows.", rows=FEWEST_ROWS)
    folds = make_folds(sample, rows, 10 if sample.cases(rows) < SMALL_TABLE else 5)
    trees, places, earlier = [], [], 0
    for done, fold in enumerate(folds):
        part = stage(progress, done / len(folds), (done + 1) / len(folds))
        tree = train(fold.sample.part(fold.rows), settings, part)
        part(1)
        places.append(earlier + _leaves_of(tree, sample, fold.test_rows))
        earlier += len(tree.leaves)
        trees.append(tree)
    tested = np.concatenate([fold.test_rows for fold in folds])
    order = np.argsort(tested, kind="stable")
    weights = sample.weights.take(tested)
    if weights.frequencies is not None:
        cases = np.concatenate([fold.test_sample.cases_of(fold.test_rows) for fold in folds])
        weights = Weights(cases.astype(float), weights.sampling)
    return _trial(sample, trees, tested[order], weights.take(order), np.concatenate(places)[order])


def tried_on(tree: Tree, sample: Sample, rows: np.ndarray) -> Trial:
    """One tree on rows that were set aside."""
    return _trial(sample, [tree], rows, sample.weights.take(rows), _leaves_of(tree, sample, rows))


def _leaves_of(tree: Tree, sample: Sample, rows: np.ndarray) -> np.ndarray:
    return leaf_places(tree, leaf_positions(tree, sample.table, rows))


def _trial(
    sample: Sample, trees: list[Tree], rows: np.ndarray, weights: Weights, leaves: np.ndarray
) -> Trial:
    """`leaves` number those of all the trees, one tree after another."""
    settings = trees[0].settings
    evaluation: AnyEvaluation
    source: Source = "cross-validation" if len(trees) > 1 else "set-aside"
    y = sample.y[rows] if sample.classes else None
    if weighting := Weighting.of_rows(settings, weights, y, len(sample.classes) or 1):
        real = rows if sample.origin is None else sample.origin[rows]
        weighting = replace(weighting, rows=len(np.unique(real)))
    if sample.number is not None:
        predicted = np.concatenate(list(map(leaf_predictions, trees)))[leaves]
        actual = sample.number[rows]
        evaluation = NumberEvaluation.of_rows(
            trees[0], source, predicted, actual, weights.combined, None
        )
    else:
        evaluation, leaves = _pooled(sample, source, trees, rows, weights, leaves)
        predicted = np.array(evaluation.labels)[leaves]
    about = {"group": settings.group or "", "design_effect": sample.design_effect(rows)}
    evaluation = replace(evaluation, weighting=weighting, **about)
    return Trial(evaluation, rows, weights, predicted, leaves)


def _pooled(
    sample: Sample,
    source: Source,
    trees: list[Tree],
    rows: np.ndarray,
    weights: Weights,
    leaves: np.ndarray,
) -> tuple[Evaluation, np.ndarray]:
    """Also gives each row's leaf among those kept.

    A tree's leaves that learned the same sums are kept once: unpruned trees have thousands.
    """
    learned = [
        (leaf.label, fold, *nearest_with_rows(tree, leaf.id).sums)
        for fold, tree in enumerate(trees)
        for leaf in tree.leaves
    ]
    reached, leaves = np.unique(leaves, return_inverse=True)
    kinds, kind = np.unique(np.array(learned)[reached], axis=0, return_inverse=True)
    leaves, shape = kind.ravel()[leaves], (len(kinds), len(sample.classes))
    tested = sample.typed(crosstab(leaves, sample.y[rows], shape, weights.combined))
    labels, folds = kinds[:, :2].astype(int).T.tolist()
    wholes = [list(tree.root.sums) for tree in trees]
    return Evaluation(
        sample.classes, labels, kinds[:, 2:].tolist(), tested.tolist(), folds, wholes, source=source
    ), leaves
