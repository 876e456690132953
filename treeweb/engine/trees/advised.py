"""Training with the profile's advice. Pages, API, command and Python all come through here."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from msgspec.structs import replace

from treeweb.engine.errors import InputError
from treeweb.engine.i18n import Message
from treeweb.engine.profiling.advice import advise, choose_columns
from treeweb.engine.profiling.cases import written_out
from treeweb.engine.profiling.groups import find_group
from treeweb.engine.profiling.verdict import Advice
from treeweb.engine.progress import Progress, no_progress, stage
from treeweb.engine.splits.measures import shares
from treeweb.engine.splits.sample import Sample
from treeweb.engine.splits.weights import FileRows, Weights
from treeweb.engine.tables.preparation import prepare
from treeweb.engine.tables.table import Column, Table
from treeweb.engine.trees.aims import rarest, with_number_aim, with_settled_aim
from treeweb.engine.trees.fitting.losses import refuse_unknown_classes
from treeweb.engine.trees.sampling import make_sample, reserved_columns, weighed_target, weights_of
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.training import Fit, bare_root, finish, fit, outline
from treeweb.engine.trees.tree import Tree

# A split by a repeated or constant column is merely redundant; by one of these it misleads.
_MISLEADING = ("identifier", "name", "text", "leak")


@dataclass(frozen=True)
class Request:
    """What the user chose, and what is left to the advice.

    `left_out` has the reason for each column that is already ruled out. With `advise_columns`,
    the advised ones among the rest replace those in `settings`; with `advise_group`, an
    identifier that repeats becomes the group. `group` and `weights` are for what is not in
    the table. `file_rows` lets an error about a weight name its row as the user sees it.
    `named` is False for a bare array, whose columns have no headers to judge.
    """

    settings: Settings
    left_out: Mapping[str, Message] = field(default_factory=dict)
    advise_columns: bool = False
    advise_group: bool = False
    group: Column | None = None
    named: bool = True
    weights: Weights | None = None
    file_rows: FileRows | None = None


@dataclass(frozen=True, eq=False)
class Training:
    """`outline` is the tree without its nodes, which can take longer to build than to grow."""

    sample: Sample
    fit: Fit
    outline: Tree
    advice: dict[str, Advice]

    def tree(self) -> Tree:
        return finish(self.outline, self.fit, self.sample)


def train_tree(table: Table, request: Request, progress: Progress = no_progress) -> Training:
    sample, settings, advice = _advised_sample(table, request)
    progress(0.05)
    grown = fit(sample, sample.train_rows, settings, stage(progress, 0.05, 0.95))
    tree = _with_advice(outline(sample, settings, grown), sample, request, advice)
    return Training(sample, grown, tree, advice)


def start_by_hand(table: Table, request: Request) -> Tree:
    """A tree of one node, to be split in the studio."""
    sample, settings, advice = _advised_sample(table, request, by_hand=True)
    return _with_advice(bare_root(sample, settings), sample, request, advice)


def _aimed(settings: Settings, sample: Sample, by_hand: bool = False) -> Settings:
    rows = np.concatenate([sample.train_rows, sample.aside_rows])
    counts = (shares(sample.sums(rows)) * sample.cases(rows)).round(6)
    return with_settled_aim(settings, sample.classes, counts.tolist(), by_hand)


def _with_true_rate_class(settings: Settings, target: Column, weights: Weights) -> Settings:
    """A true rate is that of the outcome or, where none is named, of the rarest class."""
    if not settings.true_rate or settings.true_rate_of:
        return settings
    column = target.as_category().without_unused_labels()
    filled = np.flatnonzero(~column.is_blank())
    counts = np.bincount(column.data[filled], weights.take(filled).combined).tolist()
    return replace(settings, true_rate_of=settings.outcome or rarest(column.labels, counts))


def _settled(
    table: Table, request: Request, by_hand: bool = False
) -> tuple[Table, Settings, Weights]:
    """The prepared table, the settings with what is predicted made plain, and the weights."""
    settings = request.settings
    prepared = prepare(table, settings.steps)
    target = prepared[settings.target]
    if settings.test_rows and prepared[settings.test_rows.column] is target:
        raise InputError("The test rows cannot be chosen by the column to predict.")
    weights = request.weights or weights_of(table, prepared, settings, request.file_rows)
    settings = with_number_aim(settings, weighed_target(prepared, settings, weights), by_hand)
    return prepared, _with_true_rate_class(settings, target, weights), weights


def checked_sample(table: Table, request: Request) -> Sample:
    """Refuses at once what training would refuse later. Gives the sample without the advice."""
    prepared, settings, _weights = _settled(table, request)
    sample = make_sample(table, settings, prepared, request.group, request.weights)
    if settings.is_weighted:
        refuse_unknown_classes(settings, sample.classes)
    _aimed(settings, sample)
    return sample


def _advised_sample(
    table: Table, request: Request, by_hand: bool = False
) -> tuple[Sample, Settings, dict[str, Advice]]:
    prepared, settings, weights = _settled(table, request, by_hand)
    target = prepared[settings.target].name
    as_number, reserved = settings.aim == "number", reserved_columns(prepared, settings)
    usable = prepared.select(name for name in prepared.names if name not in reserved)
    if request.advise_group:
        settings = settings.grouped_by(find_group(written_out(usable, target, weights), target))
    if request.advise_columns:
        offered = usable.select(name for name in usable.names if name not in request.left_out)
        columns, _left_out, advice = choose_columns(
            offered, target, request.named, as_number=as_number, weights=weights
        )
        settings = replace(settings, columns=columns)
    else:
        names = dict.fromkeys(prepared[name].name for name in (*settings.columns, target))
        chosen = prepared.select(name for name in names if name not in reserved)
        advice = advise(chosen, target, request.named, as_number=as_number, weights=weights)
    sample = make_sample(table, settings, prepared, request.group, request.weights)
    return sample, _aimed(settings, sample, by_hand), advice


def _with_advice(tree: Tree, sample: Sample, request: Request, advice: dict[str, Advice]) -> Tree:
    used = set(tree.settings.columns)
    left_out = {name: each.reason for name, each in advice.items() if name not in used}
    left_out |= {**request.left_out, **reserved_columns(sample.table, tree.settings)}
    doubts = {
        n: each.reason for n, each in advice.items() if n in used and each.finding in _MISLEADING
    }
    return replace(tree, left_out=left_out, doubts=doubts)
