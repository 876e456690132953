"""How a tree did on scored rows that came with their true class or number."""

from dataclasses import dataclass, replace

import msgspec
import numpy as np

from treeweb.engine.errors import InputError
from treeweb.engine.i18n import Message, message
from treeweb.engine.profiling.reports import mixed_in
from treeweb.engine.scoring.scores import Scores
from treeweb.engine.splits.grouping import is_attribute
from treeweb.engine.splits.sample import Sample
from treeweb.engine.splits.weights import FileRows, Weights
from treeweb.engine.tables.table import BLANK_CODE, Column, Table
from treeweb.engine.tables.typing.respelling import respell
from treeweb.engine.trees.quality.evaluation import (
    AnyEvaluation,
    count_by_leaf,
    evaluate,
    leaf_places,
    leaf_sums,
)
from treeweb.engine.trees.quality.intervals import wilson_interval
from treeweb.engine.trees.quality.number_evaluation import NumberEvaluation, leaf_predictions
from treeweb.engine.trees.quality.tested_rows import Source, Weighting
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.tree import Tree
lazy from treeweb.engine.trees.sampling import weights_of

MOST_NEW_CLASSES = 50


@dataclass(frozen=True, eq=False)
class FileEvaluation:
    """`actual` indexes the evaluation's classes, or is 0 for a number, with -1 for a row that was
    not counted."""

    evaluation: AnyEvaluation
    actual: np.ndarray
    notes: list[Message]


def evaluate_scores(
    scores: Scores, training: Sample | None = None, file_rows: FileRows | None = None
) -> FileEvaluation | None:
    """None when no row has the target. Given the training sample, its rows are kept out."""
    tree = scores.tree
    target = scores.table.find(tree.target.name)
    if target is None or target.blanks == len(target):
        return None
    others: list[str] = []
    if tree.number:
        actual = -target.is_blank().astype(np.int16)
    else:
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
    settings, weighting_notes = _weighing_settings(scores, actual)
    notes += weighting_notes
    weights = _weights(scores.table, settings, actual >= 0, file_rows)
    if weights.combined is not None:
        actual[weights.combined == 0] = -1
    rows = np.flatnonzero(actual >= 0)
    positions, weights = scores.positions[rows], weights.take(rows)
    classes = len(tree.classes) + len(others) or 1
    weighting = Weighting.of_rows(settings, weights, actual[rows], classes)
    tested = count_by_leaf(tree, positions, actual[rows], classes, weights.combined)
    evaluation: AnyEvaluation
    if tree.number:
        values, places = target.data[rows].astype(float), leaf_places(tree, positions)
        predicted = leaf_predictions(tree)[places]
        evaluation = NumberEvaluation.of_rows(
            tree, source, predicted, values, weights.combined, weighting
        )
        distances = (values - tree.number.offset) * (
            1 if weights.combined is None else weights.combined
        )
        tested = np.column_stack([tested, np.bincount(places, distances, len(tested))])
    else:
        evaluation = evaluate(tree, source, tested, others, weighting)
    if source == "training" or _is_training_table(tree, tested):
        evaluation = msgspec.structs.replace(evaluation, source="training")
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
    return FileEvaluation(evaluation, actual, notes)


def _weighing_settings(scores: Scores, actual: np.ndarray) -> tuple[Settings, list[Message]]:
    """The tree's settings without the weights that this file cannot have, and what to say of it."""
    settings, notes = scores.tree.settings, []
    for field in ("weight", "sampling_weight"):
        if (name := getattr(settings, field)) and scores.table.find(name) is None:
            settings = msgspec.structs.replace(settings, **{field: msgspec.UNSET})
            notes.append(message("The file has no “%(name)s”, so each row counts once.", name=name))
    if settings.true_rate and settings.true_rate_of:
        has_it = actual[actual >= 0] == scores.tree.classes.index(settings.true_rate_of)
        if has_it.all() or not has_it.any():
            return msgspec.structs.replace(settings, true_rate=msgspec.UNSET), notes
        notes.append(
            message(
                "Of the counted rows, %(found)s in %(rows)s are “%(label)s”. The figures are "
                "corrected to the tree's true rate.",
                found=int(has_it.sum()),
                rows=len(has_it),
                label=settings.true_rate_of,
            )
        )
    return settings, notes


def _weights(
    table: Table, settings: Settings, counted: np.ndarray, file_rows: FileRows | None
) -> Weights:
    if not settings.has_weights:
        return Weights()
    # With a blank target, a row needs no weight and has no say in the rate.
    target = table[settings.target]
    blank = BLANK_CODE if target.kind == "category" else np.nan
    blanked = replace(target, data=np.where(counted, target.data, blank))
    table = Table(tuple(blanked if column is target else column for column in table.columns))
    return weights_of(table, table, settings, file_rows)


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


def _is_training_table(tree: Tree, tested: np.ndarray) -> bool:
    """Whether every leaf has the very sums that it had in training: two, for a number."""
    learned, aside = (
        leaf_sums(tree, side)[:, : 2 if tree.number else None] for side in (False, True)
    )
    return tested.shape == learned.shape and any(
        np.allclose(tested, sums, 1e-9, 1e-9 * np.abs(sums).max())
        for sums in (learned, learned + aside)
    )


def _learned_cases(scores: Scores, training: Sample, counted: np.ndarray) -> np.ndarray | None:
    """The rows that repeat a training row or, where rows are grouped, a person's attributes."""
    names = [name for name in (*training.columns, training.target) if name in scores.table.names]
    learned = training.table.select(names).take(training.train_rows)
    repeated = _repeated(scores.table, learned, counted, training.cases_of(training.train_rows))
    if (groups := training.groups_of(training.train_rows)) is not None:
        attributes = Table(tuple(c for c in learned.columns if is_attribute(c, groups)))
        people = attributes.take(np.unique(groups, return_index=True)[1])
        repeated |= _repeated(scores.table, people, counted)
    return repeated if repeated.any() else None


def _repeated(
    table: Table, learned: Table, counted: np.ndarray, cases: np.ndarray | None = None
) -> np.ndarray:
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
    kinds, kind = np.unique(old, return_inverse=True)
    sizes = np.bincount(kind, cases)
    repeated = (kinds[np.searchsorted(kinds, new).clip(max=len(kinds) - 1)] == new) & counted
    usual = wilson_interval(float(sizes[sizes > 1].sum()), float(sizes.sum()))[1]
    return repeated & (wilson_interval(int(repeated.sum()), int(counted.sum()))[0] > usual)
