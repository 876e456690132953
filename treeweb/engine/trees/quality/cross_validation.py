"""Cross-validation of a whole method: whatever it tunes is tuned again inside every fold."""

from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from treeweb.engine.errors import InputError
from treeweb.engine.progress import Progress, no_progress, stage
from treeweb.engine.splits.sample import Sample
from treeweb.engine.trees.prediction import leaf_positions
from treeweb.engine.trees.quality.evaluation import Evaluation, count_by_leaf, evaluate, leaf_places
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.training import train

# Below this, ten folds keep each fold's tree close to the one that all rows give.
SMALL_TABLE = 500
FEWEST_ROWS = 4


@dataclass(frozen=True)
class CrossValidation:
    """`leaves` has each row's leaf in the evaluation, and -1 where the target is blank."""

    evaluation: Evaluation
    leaves: np.ndarray

    @property
    def predicted(self) -> np.ndarray:
        """A class index for each row of the sample, or -1."""
        return np.array([*self.evaluation.labels, -1])[self.leaves]


def cross_validate(
    sample: Sample, settings: Settings, progress: Progress = no_progress
) -> CrossValidation:
    """Predict each row, set-aside ones too, by a tree that was trained without it.

    The folds depend on the target and the groups alone, so methods are compared on the same ones.
    """
    rows = np.flatnonzero(sample.y >= 0)
    if len(rows) < FEWEST_ROWS:
        raise InputError("Cross-validation needs at least %(rows)s rows.", rows=FEWEST_ROWS)
    fold_of = sample.folds(rows, 10 if len(rows) < SMALL_TABLE else 5)
    folds = int(fold_of.max()) + 1
    inputs = sample.table.select((*sample.columns, sample.target))
    classes = len(sample.classes)
    leaves = np.full(len(sample.y), -1, dtype=np.int32)
    labels, trained, tested, earlier = [], [], [], 0
    for fold in range(folds):
        learn, test = rows[fold_of != fold], rows[fold_of == fold]
        group = sample.group and sample.group.take(learn)
        part = Sample(inputs.take(learn), sample.target, sample.columns, group=group)
        tree = train(part, settings, stage(progress, fold / folds, (fold + 1) / folds))
        progress((fold + 1) / folds)
        # A fold that lacks a rare class numbers the others differently.
        index = np.array([sample.classes.index(label) for label in tree.classes])
        positions = leaf_positions(tree, inputs.take(test))
        leaves[test] = earlier + leaf_places(tree, positions)
        earlier += len(tree.leaves)
        by_leaf = count_by_leaf(tree, positions, sample.y[test], classes)
        own = evaluate(tree, "cross-validation", by_leaf)
        learned = np.zeros_like(by_leaf)
        learned[:, index] = own.trained
        labels.append(index[own.labels])
        trained.append(learned)
        tested.append(by_leaf)
    pooled, places = _pooled(sample.classes, labels, trained, tested)
    pooled = replace(pooled, group=settings.group or "", design_effect=sample.design_effect(rows))
    leaves[rows] = places[leaves[rows]]
    return CrossValidation(pooled, leaves)


def _pooled(classes: tuple[str, ...], *by_fold: list[np.ndarray]) -> tuple[Evaluation, np.ndarray]:
    """From each fold's labels, trained counts and tested counts by leaf.

    A fold's leaves that learned the same counts are kept once: unpruned trees have thousands. Also
    gives the place among those kept of each leaf that a row reached.
    """
    labels, trained, tested = map(np.concatenate, by_fold)
    folds = np.repeat(range(len(by_fold[0])), list(map(len, by_fold[0])))
    reached = tested.any(axis=1)
    alike = np.column_stack([labels, folds, trained])[reached]
    kinds, kind = np.unique(alike, axis=0, return_inverse=True)
    totals = np.zeros((len(kinds), len(classes)), dtype=np.int64)
    np.add.at(totals, kind.ravel(), tested[reached])
    pooled = Evaluation(
        classes,
        kinds[:, 0].tolist(),
        kinds[:, 2:].tolist(),
        totals.tolist(),
        source="cross-validation",
        folds=kinds[:, 1].tolist(),
        wholes=[counts.sum(axis=0).tolist() for counts in by_fold[1]],
    )
    return pooled, kind.ravel()[reached.cumsum() - 1]
