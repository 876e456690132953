"""What the card of one node says: its branch, finding, bar, size, amounts and split."""

from dataclasses import dataclass
from typing import NamedTuple

from treeweb.engine.exports import shading
from treeweb.engine.exports.palette import ACCENT, INK, class_colour
from treeweb.engine.exports.shading import Scale
from treeweb.engine.i18n import format_percent
from treeweb.engine.i18n import gettext as _
from treeweb.engine.rules.amounts import amount_text, is_totalled
from treeweb.engine.rules.wording import branch_text
from treeweb.engine.splits.split import CutSplit
from treeweb.engine.trees.tree import Node, Tree

# In points: a card's least width, and its largest and smallest text.
WIDTH = 148
LARGE, SMALL = 13, 11
VALUES_NAMED = 6
_LEAF_TINT = 0.12
_MARK = 0.008


class Stretch(NamedTuple):
    """A part of the bar, whose length is 1."""

    start: float
    end: float
    colour: str


@dataclass(frozen=True)
class Card:
    """`label` is the finding with its lift as `figure`, or the class with its confidence.

    `value` is the part of a finding that must stay on one line. `branches` are ever shorter ways to
    label the branch that leads here. `details` are names with their figures. `tint` is a colour
    with its opacity, and `dot` the colour of the class.
    """

    node: Node
    branches: tuple[str, ...]
    is_cut: bool
    label: str
    value: str
    figure: str
    bar: tuple[Stretch, ...]
    size: str
    details: tuple[tuple[str, str], ...]
    footer: str
    folded: bool
    warned: bool
    summary: str
    tint: tuple[str, float] | None
    dot: str | None

    @classmethod
    def of(
        cls,
        tree: Tree,
        node: Node,
        scale: Scale | None,
        folded: bool = False,
        caption: str = "",
        warning: str = "",
    ) -> Card:
        """`caption` takes the footer's place on a folded node."""
        target = tree.target
        branches, way_in, is_cut = _way_in(tree, node)
        tint = dot = None
        if scale and (finding := target.finding(node)):
            label, figure = (finding.text, finding.lift_text) if node.rows else ("–", "")
            tint = shading.COLOUR, scale.opacity(finding.value) if node.rows else 0
        else:
            label, figure = target.prediction_text(node), target.headline(node)
            dot = class_colour(node.label)
            tint = (dot, _LEAF_TINT) if node.rows and not node.split else None
        size = target.size_text(node) if node.rows else _("no rows")
        if node.rows and node.id != tree.root.id:
            size += f" ({format_percent(target.share(node), 0)})"
        details = (*target.spread_figures(node), *_amounts(tree, node)) if node.rows else ()
        parts = (
            *(node.name, way_in, f"{label} {figure}".strip(), size, *map(" ".join, details)),
            *(caption, _("Locked") if node.locked else "", warning, node.note),
        )
        return cls(
            node,
            branches,
            is_cut,
            label,
            target.value_text(target.value(node)) if scale else "",
            figure,
            _bar(tree, node, scale) if node.rows else (),
            size,
            details,
            tree.caption(node.split.column) if node.split and not folded else caption,
            folded,
            bool(warning),
            " · ".join(filter(None, parts)),
            tint,
            dot,
        )


def _way_in(tree: Tree, node: Node) -> tuple[tuple[str, ...], str, bool]:
    """The labels of the branch, its words for a tooltip, and whether it is a range."""
    if node.id not in tree.parents:
        return (), _("All rows"), False
    parent, index = tree.parents[node.id]
    split = parent.split
    assert split is not None
    column = tree.column_by_name[split.column]
    named = 1 if isinstance(split, CutSplit) else min(len(split.groups[index]), VALUES_NAMED) or 1
    labels = tuple(branch_text(split, index, column, limit) for limit in range(named, 0, -1))
    return labels, f"{column.caption}: {labels[0]}", isinstance(split, CutSplit)


def _bar(tree: Tree, node: Node, scale: Scale | None) -> tuple[Stretch, ...]:
    """The mix of classes, or the target's span with a mark at the median."""
    if scale:
        start, end = map(scale.place, tree.target.span(node))
        if (median := tree.target.median(node)) is None:
            return (Stretch(start, end, ACCENT),)
        middle = min(max(scale.place(median), _MARK), 1 - _MARK)
        return Stretch(start, end, ACCENT), Stretch(middle - _MARK, middle + _MARK, INK)
    stretches, start = [], 0.0
    for index, (_class, _rows, share) in enumerate(tree.class_target.mix(node)):
        if share >= 0.002:
            stretches.append(Stretch(start, start + share, class_colour(index)))
        start += share
    return tuple(stretches)


def _amounts(tree: Tree, node: Node) -> list[tuple[str, str]]:
    """Totals with their share of the table's, and averages; each also for the outcome's rows."""

    def figure(column: str, value: float | None, share: float | None = None) -> str:
        text = amount_text(tree, column, value)
        is_part = share is not None and node.id != tree.root.id
        return f"{text} ({format_percent(share or 0, 0)})" if is_part else text

    lines, outcome = [], tree.target.outcome_caption
    among = _("in “%(outcome)s”") % {"outcome": outcome}
    for amount in tree.target.amounts(node):
        name = amount.column
        if is_totalled(tree, name):
            title = _("Total %(column)s") % {"column": tree.caption(name)}
            lines.append((title, figure(name, amount.total, amount.share)))
            if outcome:
                lines.append((among, figure(name, amount.outcome_total, amount.outcome_share)))
        if name in (tree.settings.averages or ()):
            lines.append(
                (
                    _("Average %(column)s") % {"column": tree.caption(name)},
                    figure(name, amount.average),
                )
            )
            if outcome:
                lines.append((among, figure(name, amount.outcome_average)))
    return lines
