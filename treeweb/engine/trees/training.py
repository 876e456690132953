"""From a table and settings to a stored tree."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from treeweb.engine.progress import Progress, no_progress, stage
from treeweb.engine.splits.flat import FlatTree
from treeweb.engine.splits.sample import Sample
from treeweb.engine.splits.split import GroupSplit
from treeweb.engine.splits.tallies import tally
from treeweb.engine.splits.totals import Totals
from treeweb.engine.tables.conditions import Value
from treeweb.engine.tables.table import Column, Table
from treeweb.engine.tables.units import Unit
from treeweb.engine.traversal import depth_first
from treeweb.engine.trees.captioning import captions_for
from treeweb.engine.trees.fitting.losses import Loss, loss_for
from treeweb.engine.trees.fitting.methods import METHODS
from treeweb.engine.trees.fitting.pruning import PruningPath
from treeweb.engine.trees.fitting.task import Task
from treeweb.engine.trees.prediction import node_totals
from treeweb.engine.trees.quality.drift import histograms
from treeweb.engine.trees.redaction import redacted
from treeweb.engine.trees.sampling import make_sample
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.target.number import NumberInfo, is_amount
from treeweb.engine.trees.tree import ColumnInfo, Histogram, Node, SizePoint, Tree

FEW_BRANCHES, FEW_ROWS = 5, 30


@dataclass(frozen=True, eq=False)
class Fit:
    """A grown tree, still as arrays, with the class of each node.

    It has each node's `totals` unless the flat tree's counts are all there is to know.
    """

    flat: FlatTree
    labels: np.ndarray
    loss: Loss
    size_curve: tuple[SizePoint, ...]
    totals: list[Totals] | None

    def nodes(self, columns: Sequence[Column], first_id: int = 0) -> tuple[Node, ...]:
        flat = self.flat
        firsts = flat.nodes["first_child"].tolist()
        ends = (flat.nodes["first_child"] + flat.nodes["branches"]).tolist()
        order = list(depth_first(0, lambda index: range(firsts[index], ends[index])))
        ids = tuple((np.argsort(order) + first_id).tolist())
        labels, splits = self.labels.tolist(), flat.splits(columns)
        counts = map(tuple, flat.sums.astype(np.int64).tolist()) if not self.totals else iter(())
        totals = self.totals or list(map(Totals, flat.cases.tolist(), counts, strict=True))
        return tuple(
            Node(
                ids[i],
                splits.get(i),
                ids[firsts[i] : ends[i]],
                rows=totals[i].rows,
                sums=totals[i].sums,
                squares=totals[i].squares,
                amounts=totals[i].amounts,
                quantiles=totals[i].quantiles,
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
    normalised = sample.normalised(rows)
    loss = loss_for(normalised, rows, settings)
    flat, size_curve = METHODS[settings.method](Task(normalised, rows, settings, loss, progress))
    if settings.max_rules and flat.leaf_count > settings.max_rules:
        flat = PruningPath.of(flat, loss).subtree(max_leaves=settings.max_rules)
    totals = None
    if not sample.has_only_counts:
        totals = tally(sample, flat.leaves_of(sample.inputs, rows), flat.parents, rows)
    return Fit(flat, loss.labels(flat, parent_label), loss, size_curve, totals)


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
    fresh = _with_columns(tree, sample, tree.used_columns)
    named: dict[str, set[Value]] = defaultdict(set)
    for node in tree.nodes:
        if isinstance(node.split, GroupSplit):
            named[node.split.column].update(*node.split.groups)
    columns = tuple(
        _with_absent_labels(c, tree.column_by_name.get(c.name, c), named[c.name])
        for c in fresh.columns
    )
    return redacted(replace(fresh, columns=columns))


def _with_absent_labels(column: ColumnInfo, old: ColumnInfo, named: set[Value]) -> ColumnInfo:
    """After a refresh a split can name values that no row has. Each keeps its place in order."""
    absent = named.intersection(old.labels).difference(column.labels)
    if not absent:
        return column
    present, last = set(column.labels), ""
    following: dict[str, list[str]] = defaultdict(list)
    for label in old.labels:
        if label in absent:
            following[last].append(label)
        elif label in present:
            last = label
    labels = [each for label in column.labels for each in (label, *following[label])]
    return replace(column, labels=(*following[""], *labels))


def _number_info(sample: Sample) -> NumberInfo | None:
    if sample.number is None:
        return None
    unit = Unit.of(sample.table[sample.target])
    adds_up = unit.style != "date" and is_amount(sample.number)
    return NumberInfo(sample.offset, unit, adds_up, sample.table[sample.target].notation)


def outline(sample: Sample, settings: Settings, grown: Fit | None = None) -> Tree:
    """All that a tree needs to stand without the sample, except for its nodes."""
    settings = settings.grouped_by(sample.group.name if sample.group else None)
    settings = settings.captioned(captions_for(settings, sample))
    tree = Tree(
        settings=replace(settings, target=sample.target, columns=sample.columns),
        classes=sample.classes,
        columns=(),
        blank_targets=sample.blank_targets,
        size_curve=grown.size_curve if grown else (),
        design_effect=round(sample.design_effect(sample.train_rows), 2),
        number=_number_info(sample),
        units={name: Unit.of(sample.table[name]) for name in sample.amounts},
        nodes=(),
    )
    used = grown.flat.used_columns if grown else ()
    return _with_columns(tree, sample, (sample.columns[j] for j in used))


def finish(tree: Tree, grown: Fit, sample: Sample) -> Tree:
    """An outline with its nodes, counted on the set-aside rows too."""
    tree = redacted(replace(tree, nodes=grown.nodes(sample.inputs)))
    return recounted(tree, sample, training_rows=False)


def train(sample: Sample, settings: Settings, progress: Progress = no_progress) -> Tree:
    """With no advice, as for folds and comparisons. Users' trees come from `advised.train_tree`."""
    grown = fit(sample, sample.train_rows, settings, stage(progress, 0, 0.95))
    return finish(outline(sample, settings, grown), grown, sample)


def bare_root(sample: Sample, settings: Settings) -> Tree:
    tree, whole = outline(sample, settings), sample.totals(sample.train_rows)
    label = tree.target_over(whole).best_label(whole, None)
    root = Node(0, sums=(), label=label).with_totals(whole, Totals())
    return with_totals(redacted(replace(tree, nodes=(root,), hand_edited=True)), sample)


def with_totals(tree: Tree, sample: Sample) -> Tree:
    """A tree whose nodes come from growth, with all that growth does not count."""
    return recounted(tree, sample, training_rows=not sample.has_only_counts)


def recounted(tree: Tree, sample: Sample, training_rows: bool = True) -> Tree:
    """The tree with every node's set-aside rows, and perhaps its training rows, counted afresh."""
    if not training_rows and not len(sample.aside_rows):
        return tree
    train, aside = [node.train for node in tree.nodes], [Totals()] * len(tree.nodes)
    if training_rows:
        train = node_totals(tree, sample, sample.train_rows)
    if len(sample.aside_rows):
        aside = node_totals(tree, sample, sample.aside_rows)
    return replace(tree, nodes=tuple(map(Node.with_totals, tree.nodes, train, aside, strict=True)))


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


def warm_up_table() -> Table:
    row = np.arange(300)
    return Table(
        (
            Column("few", "number", (row % 7 / 7).astype(np.float32)),
            Column("many", "number", row / 7),
            Column.from_codes("label", row % 3, ("a", "b", "c")),
            Column.from_codes("class", row // 30 % 2, ("no", "yes")),
        )
    )


def warm_up() -> None:
    """Compile every kernel, or load it from disk, so that no user's click has to."""
    table = warm_up_table()
    for method in ("auto", "c45", "id3", "chaid"):
        settings = Settings("class", ("few", "many", "label"), method=method, set_aside=0.25)
        train(make_sample(table, settings), settings)
    settings = Settings("many", ("few",), aim="number")
    train(make_sample(table, settings), settings)
