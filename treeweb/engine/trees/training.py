"""From a table and settings to a stored tree."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from treeweb.engine.errors import InputError
from treeweb.engine.progress import Progress, no_progress, stage
from treeweb.engine.splits.flat import FlatTree
from treeweb.engine.splits.sample import Sample
from treeweb.engine.tables.preparation import prepare
from treeweb.engine.tables.steps import step_column
from treeweb.engine.tables.table import Column, Table
from treeweb.engine.traversal import depth_first
from treeweb.engine.trees.fitting.losses import LossMatrix, loss_matrix
from treeweb.engine.trees.fitting.methods import METHODS
from treeweb.engine.trees.fitting.pruning import PruningPath
from treeweb.engine.trees.fitting.task import Task
from treeweb.engine.trees.prediction import node_counts
from treeweb.engine.trees.quality.drift import histograms
from treeweb.engine.trees.redaction import redacted
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.target import ClassTarget
from treeweb.engine.trees.tree import ColumnInfo, Histogram, Node, SizePoint, Tree

ROWS_TO_SET_ASIDE = 500
FEW_BRANCHES, FEW_ROWS = 5, 30


def default_set_aside(rows: int) -> float:
    """A quarter, unless the table is too small to spare it."""
    return 0.25 if rows >= ROWS_TO_SET_ASIDE else 0.0


def make_sample(
    table: Table,
    settings: Settings,
    prepared: Table | None = None,
    group: Column | None = None,
) -> Sample:
    """The table after the preparation steps, with its rows dealt for training.

    Pass `prepared` if the steps have already been run. `group` replaces the one in `settings`.
    """
    if prepared is None:
        prepared = prepare(table, settings.steps)
    read = (table.find(step_column(step)) for step in settings.steps)
    sources = tuple(dict.fromkeys(column for column in read if column is not None))
    return Sample(
        prepared,
        settings.target,
        settings.columns,
        settings.set_aside,
        sources,
        group=group_column(prepared, settings) if group is None else group,
    )


def group_column(table: Table, settings: Settings) -> Column | None:
    if not settings.group:
        return None
    column = table[settings.group]
    if column is table[settings.target]:
        raise InputError(
            "Rows cannot be grouped by “%(name)s”, the column to predict.", name=column.name
        )
    if column.distinct < 2:
        raise InputError(
            "Rows cannot be grouped by “%(name)s”: it has fewer than two values.", name=column.name
        )
    return column


@dataclass(frozen=True, eq=False)
class Fit:
    """A grown tree, still as arrays, with the class of each node."""

    flat: FlatTree
    labels: np.ndarray
    loss: LossMatrix
    size_curve: tuple[SizePoint, ...]

    def nodes(self, columns: Sequence[Column], first_id: int = 0) -> tuple[Node, ...]:
        flat = self.flat
        firsts = flat.nodes["first_child"].tolist()
        ends = (flat.nodes["first_child"] + flat.nodes["branches"]).tolist()
        order = list(depth_first(0, lambda index: range(firsts[index], ends[index])))
        ids = tuple((np.argsort(order) + first_id).tolist())
        counts, rows = flat.sums.astype(np.int64).tolist(), flat.rows.tolist()
        labels, splits = self.labels.tolist(), flat.splits(columns)
        return tuple(
            Node(
                ids[i],
                splits.get(i),
                ids[firsts[i] : ends[i]],
                rows=rows[i],
                sums=tuple(counts[i]),
                label=labels[i],
            )
            for i in order
        )


def fit(
    sample: Sample,
    rows: np.ndarray,
    settings: Settings,
    progress: Progress = no_progress,
    parent_label: int | None = None,
) -> Fit:
    loss = loss_matrix(settings, sample.classes, sample.train_counts)
    flat, size_curve = METHODS[settings.method](Task(sample, rows, settings, loss, progress))
    if settings.max_rules and flat.leaf_count > settings.max_rules:
        flat = PruningPath.of(flat, loss).subtree(max_leaves=settings.max_rules)
    return Fit(flat, loss.labels(flat, parent_label), loss, size_curve)


def grow(
    sample: Sample,
    rows: np.ndarray,
    settings: Settings,
    progress: Progress = no_progress,
    first_id: int = 0,
    parent_label: int | None = None,
) -> tuple[Node, ...]:
    """A subtree on these training rows, depth first, with no counts of set-aside rows."""
    return fit(sample, rows, settings, progress, parent_label).nodes(sample.inputs, first_id)


def _describe(column: Column, histogram: Histogram | None = None) -> ColumnInfo:
    return ColumnInfo(
        column.name,
        column.kind,
        tuple(column.labels),
        column.ordered,
        column.blanks,
        histogram,
        column.notation,
    )


def _with_columns(tree: Tree, sample: Sample, used: Iterable[str]) -> Tree:
    """With every label, and a histogram for each `used` column. Not yet redacted."""
    spread = histograms(sample.table.select(used).columns, sample.train_rows)
    columns = tuple(_describe(column, spread.get(column.name)) for column in sample.inputs)
    return replace(tree, columns=columns, sources=tuple(map(_describe, sample.sources)))


def described(tree: Tree, sample: Sample) -> Tree:
    """The tree with what its splits need to know of their columns. Call it after adding a split."""
    return redacted(_with_columns(tree, sample, tree.used_columns))


def outline(sample: Sample, settings: Settings, grown: Fit | None = None) -> Tree:
    """All that a tree needs to stand without the sample, except for its nodes."""
    settings = settings.grouped_by(sample.group.name if sample.group else None)
    tree = Tree(
        settings=replace(settings, target=sample.target, columns=sample.columns),
        classes=sample.classes,
        columns=(),
        blank_targets=sample.blank_targets,
        size_curve=grown.size_curve if grown else (),
        design_effect=round(sample.design_effect(sample.train_rows), 2),
        nodes=(),
    )
    used = grown.flat.used_columns if grown else ()
    return _with_columns(tree, sample, (sample.columns[j] for j in used))


def finish(tree: Tree, grown: Fit, sample: Sample) -> Tree:
    """An outline with its nodes, counted on the set-aside rows too."""
    return with_aside(redacted(replace(tree, nodes=grown.nodes(sample.inputs))), sample)


def train(sample: Sample, settings: Settings, progress: Progress = no_progress) -> Tree:
    """With no advice, as for folds and comparisons. Users' trees come from `advised.train_tree`."""
    grown = fit(sample, sample.train_rows, settings, stage(progress, 0, 0.95))
    return finish(outline(sample, settings, grown), grown, sample)


def bare_root(sample: Sample, settings: Settings) -> Tree:
    (whole,) = ClassTarget.totals(sample.train_counts[None])
    label = ClassTarget(settings, sample.classes, whole).best_label(whole, None)
    root = Node(0, rows=whole.rows, sums=whole.sums, label=label)
    tree = replace(outline(sample, settings), nodes=(root,), hand_edited=True)
    return with_aside(redacted(tree), sample)


def with_aside(tree: Tree, sample: Sample) -> Tree:
    """The tree with every node's set-aside rows counted afresh."""
    if not len(sample.aside_rows):
        return tree
    aside = tree.target.totals(node_counts(tree, sample, sample.aside_rows))
    nodes = (
        node.with_totals(node.train, each) for node, each in zip(tree.nodes, aside, strict=True)
    )
    return replace(tree, nodes=tuple(nodes))


def is_spread(tree: Tree) -> Node | None:
    """The first node with more branches than the classes times the tree's depth, if any.

    Every shallow tree would count, so a handful of branches does not, nor do well-filled ones.
    """
    wide = [node for node in tree.nodes if len(node.children) > FEW_BRANCHES]
    limit = max(len(tree.classes), 2) * max(tree.depths.values()) if wide else 0
    for node in wide:
        sizes = [tree.by_id[child].rows for child in node.children]
        if len(sizes) > limit and np.median(sizes) < FEW_ROWS:
            return node
    return None


def warm_up() -> None:
    """Compile every kernel, or load it from disk, so that no user's click has to."""
    row = np.arange(300)
    table = Table(
        (
            Column("few", "number", (row % 7 / 7).astype(np.float32)),
            Column("many", "number", row / 7),
            Column.from_codes("label", row % 3, ("a", "b", "c")),
            Column.from_codes("class", row // 30 % 2, ("no", "yes")),
        )
    )
    for method in ("auto", "c45", "id3"):
        settings = Settings("class", ("few", "many", "label"), method=method, set_aside=0.25)
        train(make_sample(table, settings), settings)
