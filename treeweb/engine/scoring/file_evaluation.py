"""How a tree did on scored rows that came with their true class."""

from dataclasses import dataclass

import numpy as np

from treeweb.engine.errors import InputError
from treeweb.engine.i18n import Message, message
from treeweb.engine.profiling.reports import mixed_in
from treeweb.engine.scoring.scores import Scores
from treeweb.engine.splits.grouping import is_attribute
from treeweb.engine.splits.sample import Sample
from treeweb.engine.tables.table import Column, Table
from treeweb.engine.tables.typing.respelling import respell
from treeweb.engine.trees.quality.evaluation import (
    Evaluation,
    Source,
    count_by_leaf,
    evaluate,
    leaf_sums,
)
from treeweb.engine.trees.quality.intervals import wilson_interval

MOST_NEW_CLASSES = 50


@dataclass(frozen=True, eq=False)
class FileEvaluation:
    """`actual` indexes the evaluation's classes, with -1 for a row that was not counted."""

    evaluation: Evaluation
    actual: np.ndarray
    notes: list[Message]


def evaluate_scores(scores: Scores, training: Sample | None = None) -> FileEvaluation | None:
    """None when no row has the target. Given the training sample, its rows are kept out."""
    tree = scores.tree
    target = scores.table.find(tree.target.name)
    if target is None or target.blanks == len(target):
        return None
    actual, others = _classes(target.as_category(), tree.classes)
    notes = []
    if target.blanks:
        notes.append(
            message("Rows with a blank target are not counted: %(rows)s.", rows=target.blanks)
        )
    if scores.outside:
        outside = np.any(list(scores.outside.values()), axis=0) & (actual >= 0)
        actual[outside] = -1
        if outside.any():
            notes.append(
                message(
                    "Rows outside the tree's filter are not counted: %(rows)s.",
                    rows=int(outside.sum()),
                )
            )
    if not (actual >= 0).any():
        return None

    source: Source = "file"
    repeated = _learned_cases(scores, training, actual >= 0) if training else None
    if repeated is not None and (actual[~repeated] >= 0).any():
        actual[repeated] = -1
        notes.append(
            message(
                "Rows that repeat a training row are not counted: %(rows)s.",
                rows=int(repeated.sum()),
            )
        )
    elif repeated is not None:
        source = "training"
    counted = actual >= 0
    classes = len(tree.classes) + len(others)
    tested = count_by_leaf(tree, scores.positions[counted], actual[counted], classes)
    if source == "training" or _is_training_table(scores, tested):
        source = "training"
        notes.append(message("This file holds the rows that the tree learned from."))
    elif training is None:
        notes.append(message("This is a test only if the tree did not learn from these rows."))
    if others:
        notes.append(
            message(
                "The tree does not know these classes, so their rows count as wrong: %(names)s.",
                names=", ".join(others),
            )
        )
    return FileEvaluation(evaluate(tree, source, tested, others), actual, notes)


def _classes(target: Column, known: tuple[str, ...]) -> tuple[np.ndarray, list[str]]:
    present = [target.labels[code] for code in np.unique(target.data[target.data >= 0])]
    place = {label: i for i, label in enumerate(known)}
    others = [label for label in present if label not in place]
    if len(others) > MOST_NEW_CLASSES or len(others) == len(present):
        raise InputError(
            "The values of “%(name)s” in this file, such as “%(value)s”, are not the tree's "
            "classes, so the predictions cannot be checked.",
            name=target.name,
            value=others[0],
        )
    place |= {label: len(known) + i for i, label in enumerate(others)}
    codes = np.array([*(place.get(label, -1) for label in target.labels), -1], dtype=np.int16)
    return codes[target.data], others


def _is_training_table(scores: Scores, tested: np.ndarray) -> bool:
    """Whether every leaf has the very counts that it had in training."""
    learned, aside = leaf_sums(scores.tree), leaf_sums(scores.tree, aside=True)
    return np.array_equal(tested, learned) or np.array_equal(tested, learned + aside)


def _learned_cases(scores: Scores, training: Sample, counted: np.ndarray) -> np.ndarray | None:
    """The rows that repeat a training row or, where rows are grouped, a person's attributes."""
    names = [name for name in (*training.columns, training.target) if name in scores.table.names]
    learned = training.table.select(names).take(training.train_rows)
    repeated = _repeated(scores.table, learned, counted)
    if (groups := training.groups_of(training.train_rows)) is not None:
        attributes = Table(tuple(c for c in learned.columns if is_attribute(c, groups)))
        people = attributes.take(np.unique(groups, return_index=True)[1])
        repeated |= _repeated(scores.table, people, counted)
    return repeated if repeated.any() else None


def _repeated(table: Table, learned: Table, counted: np.ndarray) -> np.ndarray:
    """The rows that equal a learned row, if there are more than fresh rows would have.

    Fresh rows repeat a learned row about as often as learned rows repeat each other.
    """
    if not learned.columns:
        return np.zeros_like(counted)
    old = np.zeros(len(learned), dtype=np.uint64)
    new = np.zeros(len(counted), dtype=np.uint64)
    for column in learned.columns:
        scored = table[column.name]
        if "category" in (column.kind, scored.kind):
            # A target of 0 and 1 is a number in training, and a category in the scored file.
            column = column.as_category()
            scored = respell(scored.as_category(), column.labels)
            labels = dict.fromkeys([*column.labels, *scored.labels])
            scored = scored.relabel([*labels], scored.labels, ordered=False)
        old, new = mixed_in(old, column), mixed_in(new, scored)
    kinds, sizes = np.unique(old, return_counts=True)
    repeated = (kinds[np.searchsorted(kinds, new).clip(max=len(kinds) - 1)] == new) & counted
    usual = wilson_interval(int(sizes[sizes > 1].sum()), len(old))[1]
    return repeated & (wilson_interval(int(repeated.sum()), int(counted.sum()))[0] > usual)
