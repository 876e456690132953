"""Several trees of one table, tested on the same rows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Literal, get_args

import msgspec
import numpy as np

from treeweb.engine.errors import InputError
from treeweb.engine.i18n import Message, message
from treeweb.engine.progress import Progress, no_progress, stage
from treeweb.engine.rules.extraction import rule_count
from treeweb.engine.splits.measures import shares
from treeweb.engine.splits.sample import Sample
from treeweb.engine.tables.steps import FilterRows
from treeweb.engine.tables.table import Table
from treeweb.engine.trees.fitting.losses import loss_matrix
from treeweb.engine.trees.prediction import leaf_positions
from treeweb.engine.trees.quality.cross_validation import cross_validate
from treeweb.engine.trees.quality.evaluation import (
    Evaluation,
    Source,
    leaf_places,
    training_evaluation,
)
from treeweb.engine.trees.quality.intervals import Z_95, Interval, wilson_interval
from treeweb.engine.trees.quality.ranking import rank_groups
from treeweb.engine.trees.sampling import make_sample
from treeweb.engine.trees.settings import Method, Settings
from treeweb.engine.trees.training import train
from treeweb.engine.trees.tree import Tree

MOST_ID3_BRANCHES = 20_000

Standing = Literal["best", "level", "behind"]


class Entry(msgspec.Struct, frozen=True):
    """One tree's result, or the `problem` that left it without one.

    `standing` is "level" where chance could explain the gap to the best. `cost` is that of its
    mistakes, as a share of the cheapest single guess's. Where an outcome is looked for, `interval`
    is that of `auc`, not of `accuracy`, and `found` is the outcome's share in the top rows.
    """

    method: Method
    rules: int = 0
    columns: int = 0
    accuracy: float = 0.0
    interval: Interval = (0.0, 1.0)
    mean_recall: float = 0.0
    cost: float | None = None
    beats_guessing: bool = False
    standing: Standing | None = None
    problem: Message | None = None
    auc: float | None = None
    found: float | None = None


class Comparison(msgspec.Struct, frozen=True):
    """The standings follow the AUC for `outcome`; with none, costs or class weights if `by_cost`,
    and otherwise accuracy."""

    by_cost: bool
    source: Source
    rows: int
    baseline: float
    baseline_class: str
    entries: list[Entry]
    outcome: str | None = None


@dataclass(frozen=True, eq=False)
class _Contender:
    """`leaves` has each tested row's leaf in `evaluation`."""

    entry: Entry
    evaluation: Evaluation
    leaves: np.ndarray

    @property
    def predicted(self) -> np.ndarray:
        return np.array(self.evaluation.labels)[self.leaves]

    def priorities(self, index: int) -> np.ndarray:
        return self.evaluation.priorities(index)[self.leaves]


def compare_trees(
    table: Table, trees: Sequence[Tree], progress: Progress = no_progress
) -> Comparison:
    """On the rows that every tree set aside or, if one has none, on the same folds.

    A tree whose classes, filters or groups differ from the first's gets a problem, not a result.
    """
    first = make_sample(table, trees[0].settings)
    problems, asides = [], []
    for tree in trees:
        sample = make_sample(table, tree.settings)
        problems.append(_mismatch(tree, sample, trees[0], first))
        if problems[-1] is None:
            asides.append(sample.aside_rows)
    shared = reduce(np.intersect1d, [rows for rows in asides if len(rows)] or asides)
    # A tree that learned from every row can only be cross-validated, and an edited one cannot be.
    edited = any(tree.hand_edited and tree.root.aside_rows for tree in trees)
    aside = shared if edited or all(map(len, asides)) else shared[:0]
    contenders: list[_Contender | Entry] = []
    for i, (tree, problem) in enumerate(zip(trees, problems, strict=True)):
        if problem:
            contenders.append(_entry(tree, problem))
            continue
        part = stage(progress, i / len(trees), (i + 1) / len(trees))
        contenders.append(_contender(tree, make_sample(table, tree.settings), aside, part))
    return _judge(first, trees[0].settings, aside, contenders)


def method_settings(settings: Settings, method: Method) -> Settings:
    """The same columns, rows and costs, with everything else left to the method."""
    return msgspec.structs.replace(
        settings,
        method=method,
        criterion=None,
        max_depth=None,
        min_samples_leaf=None,
        max_rules=None,
        prune=True,
    )


def compare_methods(
    sample: Sample, settings: Settings, progress: Progress = no_progress
) -> Comparison:
    methods = get_args(Method)
    contenders: list[_Contender | Entry] = []
    for i, method in enumerate(methods):
        part = stage(progress, i / len(methods), (i + 1) / len(methods))
        trained = 1 if len(sample.aside_rows) else 0.1
        try:
            _refuse_a_branch_for_every_row(sample, method)
            tree = train(sample, method_settings(settings, method), stage(part, 0, trained))
            contenders.append(_contender(tree, sample, sample.aside_rows, stage(part, trained, 1)))
        except InputError as error:
            contenders.append(Entry(method, problem=error.message))
    return _judge(sample, settings, sample.aside_rows, contenders)


def _refuse_a_branch_for_every_row(sample: Sample, method: Method) -> None:
    widest = max(sample.columns, key=sample.distinct, default=None) if method == "id3" else None
    if widest and sample.distinct(widest) > MOST_ID3_BRANCHES:
        raise InputError(
            "Not tried: it would make a branch for each of the %(count)s values of “%(name)s”.",
            count=sample.distinct(widest),
            name=widest,
        )


def _mismatch(tree: Tree, sample: Sample, first_tree: Tree, first: Sample) -> Message | None:
    own, theirs = (
        {step for step in each.settings.steps if isinstance(step, FilterRows)}
        for each in (tree, first_tree)
    )
    if own != theirs:
        return message("It was trained on differently filtered rows.")
    if tree.settings.group != first_tree.settings.group:
        return message("Its rows were grouped differently for testing.")
    if sample.classes != first.classes or not np.array_equal(sample.y, first.y):
        return message("It predicts other classes.")
    return None


def _entry(tree: Tree, problem: Message | None = None) -> Entry:
    return Entry(tree.settings.method, rule_count(tree), len(tree.used_columns), problem=problem)


def _contender(
    tree: Tree, sample: Sample, aside: np.ndarray, progress: Progress
) -> _Contender | Entry:
    """Only the entry, with its problem, for a tree that cannot take the test."""
    progress(0)
    if len(aside) and not len(sample.aside_rows):
        return _entry(tree, message("It learned from the rows of this test."))
    if len(aside):
        leaves = leaf_places(tree, leaf_positions(tree, sample.table, aside))
        return _Contender(_entry(tree), training_evaluation(tree), leaves)
    if tree.hand_edited:
        return _entry(tree, message("A tree edited by hand cannot be cross-validated."))
    validated = cross_validate(sample, tree.settings, progress)
    return _Contender(_entry(tree), validated.evaluation, validated.leaves[sample.y >= 0])


def _judge(
    sample: Sample, settings: Settings, aside: np.ndarray, entrants: list[_Contender | Entry]
) -> Comparison:
    rows = aside if len(aside) else np.flatnonzero(sample.y >= 0)
    actual, effect = sample.y[rows], sample.design_effect(rows)
    sizes = np.bincount(actual, minlength=len(sample.classes))
    contenders = [each for each in entrants if isinstance(each, _Contender)]
    # An AUC needs rows with the outcome and rows without.
    mixed = [c for c, n in zip(sample.classes, sizes, strict=True) if 0 < n < len(actual)]
    outcome = next((label for label in mixed if label == settings.outcome), None)
    judged = _by_mistakes(sample, settings, actual, effect, contenders)
    if outcome is not None:
        index = sample.classes.index(outcome)
        judged = _by_ranking(judged, index, actual == index, effect)
    return Comparison(
        by_cost=settings.is_weighted and outcome is None,
        source="set-aside" if len(aside) else "cross-validation",
        rows=len(actual),
        baseline=float(sizes.max() / len(actual)),
        baseline_class=sample.classes[int(sizes.argmax())],
        entries=[judged[each] if isinstance(each, _Contender) else each for each in entrants],
        outcome=outcome,
    )


def _by_mistakes(
    sample: Sample,
    settings: Settings,
    actual: np.ndarray,
    effect: float,
    contenders: list[_Contender],
) -> dict[_Contender, Entry]:
    sizes = np.bincount(actual, minlength=len(sample.classes))
    loss = loss_matrix(settings, sample.classes, sample.train_sums)
    guessing = loss.matrix[actual, loss.label(sizes, None)]
    losses = {c: loss.matrix[actual, c.predicted] for c in contenders}

    def judged(contender: _Contender) -> Entry:
        best = min(losses, key=lambda c: (losses[c].sum(), c.entry.rules))
        hits, loss = np.asarray(contender.predicted == actual), losses[contender]
        found = np.bincount(actual[hits], minlength=len(sizes))
        interval = wilson_interval(int(hits.sum()), len(hits), effect)
        standing = "behind" if _clearly_less(losses[best], loss, effect) else "level"
        return msgspec.structs.replace(
            contender.entry,
            accuracy=float(hits.mean()),
            interval=interval,
            mean_recall=float((found[sizes > 0] / sizes[sizes > 0]).mean()),
            cost=float(loss.sum() / guessing.sum()) if guessing.any() else None,
            beats_guessing=_clearly_less(loss, guessing, effect)
            if settings.is_weighted
            else interval[0] > float(sizes.max() / len(actual)),
            standing="best" if contender is best else standing,
        )

    return {contender: judged(contender) for contender in contenders}


def _by_ranking(
    entries: dict[_Contender, Entry], index: int, has_outcome: np.ndarray, effect: float
) -> dict[_Contender, Entry]:
    """The entries with their AUC, and with standings by DeLong's paired test."""
    placements = {c: _placements(c.priorities(index), has_outcome) for c in entries}
    aucs = {c: float(placed[has_outcome].mean()) for c, placed in placements.items()}

    def margin(placed: np.ndarray) -> float:
        sides = (placed[has_outcome], placed[~has_outcome])
        return Z_95 * math.sqrt(effect * sum(side.var() / max(len(side) - 1, 1) for side in sides))

    def judged(contender: _Contender) -> Entry:
        best = max(aucs, key=lambda c: (round(aucs[c], 12), -c.entry.rules))
        auc, reach = aucs[contender], margin(placements[contender])
        behind = aucs[best] - auc > margin(placements[best] - placements[contender])
        label, rows = contender.evaluation.classes[index], np.ones(len(has_outcome))
        ranking = rank_groups(
            label, contender.priorities(index), rows, has_outcome, (effect, effect)
        )
        return msgspec.structs.replace(
            entries[contender],
            auc=auc,
            interval=(max(auc - reach, 0.0), min(auc + reach, 1.0)),
            found=ranking.gain_at(),
            beats_guessing=ranking.beats_chance,
            standing="best" if contender is best else "behind" if behind else "level",
        )

    return {contender: judged(contender) for contender in entries}


def _placements(chances: np.ndarray, has_outcome: np.ndarray) -> np.ndarray:
    """For each row, the share of the other side's rows that it is rightly ordered with."""
    levels, level = np.unique(chances, return_inverse=True)
    found, others = (
        shares(np.bincount(level[side], minlength=len(levels)))
        for side in (has_outcome, ~has_outcome)
    )
    others_below, found_above = others.cumsum() - others / 2, 1 - found.cumsum() + found / 2
    return np.where(has_outcome, others_below[level], found_above[level])


def _clearly_less(losses: np.ndarray, others: np.ndarray, design_effect: float) -> bool:
    """A paired test on the rows where the losses differ. With equal costs it is McNemar's."""
    gaps = (others - losses)[others != losses]
    spread = math.sqrt(design_effect * (gaps @ gaps))
    return bool(len(gaps) and gaps.sum() - np.abs(gaps).mean() > Z_95 * spread)
