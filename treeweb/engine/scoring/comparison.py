"""Several trees of one table, tested on the same rows."""

from collections.abc import Sequence
from functools import reduce
from typing import get_args

import msgspec
import numpy as np

from treeweb.engine.errors import InputError
from treeweb.engine.i18n import Message, message
from treeweb.engine.progress import Progress, no_progress, stage
from treeweb.engine.rules.extraction import rule_count
from treeweb.engine.scoring.standings import Contender, Entry, by_error, by_mistakes, by_ranking
from treeweb.engine.splits.sample import Sample
from treeweb.engine.tables.steps import FilterRows
from treeweb.engine.tables.table import Table
from treeweb.engine.tables.units import Unit
from treeweb.engine.trees.aims import CLASS_METHODS
from treeweb.engine.trees.quality.cross_validation import cross_validate, tried_on
from treeweb.engine.trees.quality.number_evaluation import NumberEvaluation
from treeweb.engine.trees.quality.tested_rows import Source
from treeweb.engine.trees.sampling import make_sample
from treeweb.engine.trees.settings import Method, Settings
from treeweb.engine.trees.training import train
from treeweb.engine.trees.tree import Tree

MOST_ID3_BRANCHES = 20_000


class Comparison(msgspec.Struct, frozen=True):
    """The standings follow the AUC for `outcome`; with none, costs or class weights if `by_cost`,
    and otherwise accuracy. `rows` are real ones.

    A number has a `unit`. Its standings follow the typical error, and `baseline` is that of always
    guessing the mean.
    """

    by_cost: bool
    source: Source
    rows: int
    baseline: float
    baseline_class: str
    entries: list[Entry]
    outcome: str | None = None
    unit: Unit | None = None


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
    contenders: list[Contender | Entry] = []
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
        alpha_merge=msgspec.UNSET,
        alpha_split=msgspec.UNSET,
        min_samples_split=msgspec.UNSET,
    )


def methods_for(settings: Settings) -> list[Method]:
    """Those that can predict this target."""
    return [m for m in get_args(Method) if settings.aim != "number" or m not in CLASS_METHODS]


def compare_methods(
    sample: Sample, settings: Settings, progress: Progress = no_progress
) -> Comparison:
    methods = methods_for(settings)
    contenders: list[Contender | Entry] = []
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
    if _weighting(tree.settings) != _weighting(first_tree.settings):
        return message("Its rows were weighted or dealt out differently.")
    if sample.number is not None and first.number is not None:
        is_same = np.array_equal(sample.number, first.number, equal_nan=True)
        return None if is_same else message("It predicts another number.")
    if sample.classes != first.classes or not np.array_equal(sample.y, first.y):
        return message("It predicts other classes.")
    return None


def _weighting(settings: Settings) -> tuple[object, ...]:
    # Setting aside parts a row's cases, so rows of a table of counts match only if that does.
    dealt = (settings.set_aside, settings.test_rows) if settings.weight else ()
    true_rate = settings.true_rate, settings.true_rate_of
    return settings.weight, settings.sampling_weight, *true_rate, *dealt


def _entry(tree: Tree, problem: Message | None = None) -> Entry:
    return Entry(tree.settings.method, rule_count(tree), len(tree.used_columns), problem=problem)


def _contender(
    tree: Tree, sample: Sample, aside: np.ndarray, progress: Progress
) -> Contender | Entry:
    """Only the entry, with its problem, for a tree that cannot take the test."""
    progress(0)
    if len(aside) and not len(sample.aside_rows):
        return _entry(tree, message("It learned from the rows of this test."))
    if len(aside):
        return Contender(_entry(tree), tried_on(tree, sample, aside))
    if tree.hand_edited:
        return _entry(tree, message("A tree edited by hand cannot be cross-validated."))
    return Contender(_entry(tree), cross_validate(sample, tree.settings, progress))


def _judge(
    sample: Sample, settings: Settings, aside: np.ndarray, entrants: list[Contender | Entry]
) -> Comparison:
    source: Source = "set-aside" if len(aside) else "cross-validation"
    contenders = [each for each in entrants if isinstance(each, Contender)]
    judged: dict[Contender, Entry] = {}
    rows, baseline, baseline_class, outcome, unit = 0, 0.0, "", None, None
    if contenders:
        first = contenders[0].trial.evaluation
        rows = first.real_rows
        if isinstance(first, NumberEvaluation):
            judged, baseline, unit = by_error(sample, contenders), first.baseline_error, first.unit
        else:
            judged = by_mistakes(sample, settings, contenders)
            baseline, baseline_class = first.baseline, first.baseline_class
            # An AUC needs rows with the outcome and rows without.
            present = [first.classes[score.index] for score in first.class_scores if score.rows]
            if len(present) > 1 and settings.outcome and settings.outcome in present:
                outcome = settings.outcome
                judged = by_ranking(sample, judged, sample.classes.index(outcome))
    entries = [judged[each] if isinstance(each, Contender) else each for each in entrants]
    by_cost = settings.is_weighted and outcome is None
    return Comparison(by_cost, source, rows, baseline, baseline_class, entries, outcome, unit)
