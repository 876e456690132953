"""Splits are found on a sample, by the one grower. Every figure is then counted on all rows."""

import dataclasses
from dataclasses import dataclass

import numpy as np
from msgspec import UNSET
from msgspec.structs import replace

from treeweb.engine.profiling.groups import find_group
from treeweb.engine.profiling.verdict import LEFT_OUT_BY_CHOICE, Advice
from treeweb.engine.progress import Progress, no_progress, stage
from treeweb.engine.sources.counting import counted
from treeweb.engine.sources.sampling import ASIDE, WEIGHT, Drawn, draw
from treeweb.engine.sources.source import Source
from treeweb.engine.splits.sample import Sample
from treeweb.engine.tables.conditions import Condition
from treeweb.engine.tables.preparation import prepare
from treeweb.engine.tables.steps import FilterRows, step_columns
from treeweb.engine.tables.table import Column, Table
from treeweb.engine.trees.advised import Request, start_by_hand, train_tree
from treeweb.engine.trees.sampling import make_sample, weights_of
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.tree import Tree


@dataclass(frozen=True, eq=False)
class SourceTraining:
    tree: Tree
    drawn: Drawn
    advice: dict[str, Advice]


def _weighted(drawn: Drawn, settings: Settings) -> tuple[Table, Settings]:
    """With the sample's weights, and any of the user's, as one sampling weight."""
    table, weights = drawn.table, drawn.weights
    if (weights == 1).all():
        return table, settings
    if settings.sampling_weight:
        own = replace(settings, weight=UNSET, true_rate=UNSET)
        weights = weights * weights_of(table, prepare(table, settings.steps), own).sampling
    weighted = table.with_column(Column(WEIGHT, "number", weights))
    return weighted, replace(settings, sampling_weight=WEIGHT)


def sample_of_drawn(drawn: Drawn, settings: Settings) -> Sample:
    """For editing a stored tree. Its sums are of the sample: `estimates` makes figures of them."""
    table, settings = _weighted(drawn, replace(settings, set_aside=0))
    if drawn.aside.any() and not drawn.aside.all():
        table = table.with_column(Column(ASIDE, "number", drawn.aside.astype(float)))
        settings = replace(settings, test_rows=Condition(ASIDE, low=1))
    sample = make_sample(table, settings)
    sample.table = sample.table.select(n for n in sample.table.names if n not in (WEIGHT, ASIDE))
    return sample


def _suits(first: Drawn, settings: Settings) -> bool:
    """Whether drawing again would give the same rows."""
    changes = any(
        isinstance(step, FilterRows) or settings.target in step_columns(step)
        for step in settings.steps
    )
    return first.target == settings.target and not (changes or settings.set_aside)


def train_on_source(
    source: Source,
    first: Drawn,
    request: Request,
    progress: Progress = no_progress,
    by_hand: bool = False,
) -> SourceTraining:
    """`first` is the sample that settled how the source is read."""
    settings = request.settings
    if request.advise_group and settings.set_aside:
        # The group decides which rows are set aside, so it is needed before they are drawn.
        group = find_group(prepare(first.table, settings.steps), settings.target)
        settings = settings.grouped_by(group)
        request = dataclasses.replace(request, advise_group=False)
    source.watch(progress, 0.05)
    drawn = first if _suits(first, settings) else draw(source, settings)
    training_rows = drawn.take(np.flatnonzero(~drawn.aside)) if drawn.aside.any() else drawn
    # Where no class is rare the rows are all alike, and growth is quicker without weights.
    training_rows = dataclasses.replace(
        training_rows, weights=training_rows.weights / training_rows.weights.max()
    )
    table, on_sample = _weighted(training_rows, replace(settings, set_aside=0))
    weighing = [settings.sampling_weight, WEIGHT] if on_sample.sampling_weight == WEIGHT else []
    left_out = {name: LEFT_OUT_BY_CHOICE for name in weighing if name} | dict(request.left_out)
    columns = tuple(name for name in settings.columns if name not in weighing)
    request = dataclasses.replace(
        request, settings=replace(on_sample, columns=columns), left_out=left_out, file_rows=None
    )
    advice: dict[str, Advice] = {}
    if by_hand:
        tree = start_by_hand(table, request)
    else:
        training = train_tree(table, request, stage(progress, 0.3, 0.7))
        tree, advice = training.tree(), training.advice
        del training
    tree = replace(
        tree,
        settings=replace(
            tree.settings, sampling_weight=settings.sampling_weight, set_aside=settings.set_aside
        ),
        left_out={name: reason for name, reason in tree.left_out.items() if name != WEIGHT},
        sample_rows=tree.root.rows,
    )
    advice.pop(WEIGHT, None)
    return SourceTraining(counted(tree, source, stage(progress, 0.7, 1)), drawn, advice)
