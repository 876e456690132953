"""The tree as it is stored, edited and exported. It holds no rows and stands without its table."""

from functools import cached_property
from typing import Annotated

import msgspec
from msgspec.structs import replace

from treeweb.engine.errors import InputError
from treeweb.engine.i18n import Message
from treeweb.engine.splits.split import Split
from treeweb.engine.splits.totals import Count, Totals
from treeweb.engine.tables.captions import Caption
from treeweb.engine.tables.conditions import Condition, Value, merge_conditions
from treeweb.engine.tables.notation import PLAIN, Notation
from treeweb.engine.tables.units import Unit
from treeweb.engine.tables.values import Kind
from treeweb.engine.trees.earlier import Earlier, checksum
from treeweb.engine.trees.settings import Positive, Settings
from treeweb.engine.trees.target import ClassTarget, NumberTarget, RateTarget, Target
from treeweb.engine.trees.target.number import FEW_LOSSES, NumberInfo
from treeweb.engine.trees.totals import Segment

FORMAT_VERSION = 2
# As much as a report's first page has room for.
MAX_TITLE, MAX_CONCLUSION = 120, 600


class Node(Segment, frozen=True, omit_defaults=True, gc=False):
    """`children` are node ids, one for each branch of `split`. An id stays with its node through
    edits. `label_fixed` says that the user chose the class."""

    id: Annotated[int, msgspec.Meta(ge=0, lt=2**31)]
    split: Split | None = None
    children: tuple[int, ...] = ()
    name: str = ""
    note: str = ""
    locked: bool = False
    label_fixed: bool = False


class Histogram(msgspec.Struct, frozen=True, omit_defaults=True):
    """A column in a sample of the training rows, for telling later whether it has shifted.

    `counts` has the ranges around `cuts` or, for a category, each of `values` and then all other
    values. The blanks come last. Cuts that are not `rounded` are cells of the table.
    """

    counts: tuple[Count, ...]
    cuts: tuple[float, ...] = ()
    values: tuple[str, ...] = ()
    rounded: bool = False


class ColumnInfo(msgspec.Struct, frozen=True, omit_defaults=True):
    """What the tree knows of a column: its type, its labels and how many cells were blank.

    `labels` are only those that `redaction` lets it keep; `unnamed` counts the others.
    `wording` is not stored: `Tree.column_by_name` fills it in from the settings.
    """

    name: str
    kind: Kind
    labels: tuple[str, ...] = ()
    ordered: bool = False
    blanks: Count = 0
    histogram: Histogram | None = None
    notation: Notation = PLAIN
    unnamed: Count = 0
    wording: Caption | None = None

    @property
    def caption(self) -> str:
        return (self.wording and self.wording.label) or self.name

    def value_caption[V: Value](self, value: V) -> V | str:
        return self.wording.of(self.kind, value) if self.wording else value


class SizePoint(msgspec.Struct, frozen=True, omit_defaults=True):
    """Cross-validated accuracy at one number of rules. It tuned the tree, so it is no test.

    With balancing or costs, each row counts for what its mistake costs. A tree of rates has an
    estimate of its `auc` instead, and a tree for a number the share of variance explained, `r2`.
    """

    rules: Positive
    accuracy: Annotated[float, msgspec.Meta(ge=0, le=1)] | None = None
    auc: Annotated[float, msgspec.Meta(ge=0, le=1)] | None = None
    r2: Annotated[float, msgspec.Meta(le=1)] | None = None


class Tree(msgspec.Struct, frozen=True, dict=True, kw_only=True):
    """`nodes` are in depth-first order, the root first.

    `columns` are the inputs after the preparation steps, and `sources` the columns that the steps
    read, as they were before them. `left_out` gives the reason for each column not used.
    `doubts` gives the advice against each column that is used all the same.
    `hand_edited` says that training with `settings` would not give these splits and classes.
    `design_effect` is how many rows are worth one independent row, where they come in groups.
    A tree that predicts a `number` has no `classes`. `units` says how each amount is written.
    A tree that was counted afresh on new rows remembers the `earlier` counts.
    `title` and `conclusion` are the user's words for its report.
    On a large source the splits are found on `sample_rows` rows, and the figures counted on all.
    Between an edit and that count, those of the new nodes are `estimated`.
    """

    format: int = FORMAT_VERSION
    settings: Settings
    classes: tuple[str, ...]
    columns: tuple[ColumnInfo, ...]
    sources: tuple[ColumnInfo, ...] = ()
    left_out: dict[str, Message] = {}
    doubts: dict[str, Message] = {}
    blank_targets: Count = 0
    size_curve: tuple[SizePoint, ...] = ()
    hand_edited: bool = False
    design_effect: Annotated[float, msgspec.Meta(ge=1)] = 1.0
    number: NumberInfo | None = None
    units: dict[str, Unit] = {}
    title: Annotated[str, msgspec.Meta(max_length=MAX_TITLE)] = ""
    conclusion: Annotated[str, msgspec.Meta(max_length=MAX_CONCLUSION)] = ""
    earlier: Earlier | None = None
    sample_rows: Count = 0
    estimated: bool = False
    nodes: tuple[Node, ...]

    @cached_property
    def target(self) -> Target:
        return self.target_over(self.root.train)

    def target_over(self, whole: Totals) -> Target:
        """The target with other rows than the root's as the whole."""
        common = self.settings, whole, self.design_effect
        if self.number:
            return NumberTarget(*common, self.number, balances=self._balances)
        kind = RateTarget if self.settings.aim == "rates" else ClassTarget
        return kind(*common, self.classes, balances=self._balances)

    @cached_property
    def _balances(self) -> frozenset[str]:
        width, found = max(len(self.classes), 1), set()
        for place, name in enumerate(self.settings.amount_columns):
            own = slice(2 * width * place, 2 * width * place + width)
            totals = [t for n in self.leaves for t in (*n.amounts[own], *n.aside_amounts[own])]
            gains, losses = sum(t for t in totals if t > 0), -sum(t for t in totals if t < 0)
            if min(gains, losses) > FEW_LOSSES * max(gains, losses):
                found.add(name)
        return frozenset(found)

    @property
    def class_target(self) -> ClassTarget:
        """For what exists only for classes, such as costs and the confusion matrix."""
        if not isinstance(self.target, ClassTarget):
            raise InputError("This needs a tree of classes, and this tree predicts a number.")
        return self.target

    @property
    def is_just_refreshed(self) -> bool:
        """Whether all its splits are older than its rows, so that none was chosen by them."""
        old = self.earlier.nodes if self.earlier else {}
        return all(n.id in old and old[n.id].split == checksum(n.split) for n in self.nodes)

    @property
    def root(self) -> Node:
        return self.nodes[0]

    @cached_property
    def by_id(self) -> dict[int, Node]:
        return {node.id: node for node in self.nodes}

    @cached_property
    def positions(self) -> dict[int, int]:
        """Each node id's place in `nodes`."""
        return {node.id: position for position, node in enumerate(self.nodes)}

    @cached_property
    def column_by_name(self) -> dict[str, ColumnInfo]:
        captions = self.settings.captions or {}
        return {
            c.name: replace(c, wording=captions[c.name]) if c.name in captions else c
            for c in self.columns
        }

    def caption(self, name: str) -> str:
        """What readers see for a column."""
        return self.settings.caption_of(name).label or name

    @cached_property
    def class_captions(self) -> tuple[str, ...]:
        return tuple(map(self.target.class_caption, self.classes))

    @cached_property
    def parents(self) -> dict[int, tuple[Node, int]]:
        """For each node id but the root's, its parent and its branch there."""
        return {c: (node, i) for node in self.nodes for i, c in enumerate(node.children)}

    @cached_property
    def depths(self) -> dict[int, int]:
        """The number of splits above each node."""
        depths = {self.root.id: 0}
        for node in self.nodes:
            depths.update(dict.fromkeys(node.children, depths[node.id] + 1))
        return depths

    @cached_property
    def leaves(self) -> tuple[Node, ...]:
        return tuple(node for node in self.nodes if node.split is None)

    @cached_property
    def used_columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(node.split.column for node in self.nodes if node.split))

    def subtree(self, node_id: int) -> tuple[Node, ...]:
        """The node and all below it, depth first."""
        last = node_id
        while children := self.by_id[last].children:
            last = children[-1]
        return self.nodes[self.positions[node_id] : self.positions[last] + 1]

    def ancestors(self, node_id: int) -> list[int]:
        """The ids of the nodes above this one, the root first."""
        found = []
        while node_id in self.parents:
            node_id = self.parents[node_id][0].id
            found.append(node_id)
        return found[::-1]

    def path(self, node_id: int) -> tuple[Condition, ...]:
        """What a row must pass to reach the node: one condition a column."""
        conditions = []
        while node_id in self.parents:
            parent, branch = self.parents[node_id]
            assert parent.split is not None
            conditions.append(parent.split.condition(branch))
            node_id = parent.id
        return merge_conditions(reversed(conditions))
