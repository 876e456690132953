"""The side panel's account of the selected node."""

from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from apps.trees.studio.amounts import amount_figures
from apps.trees.studio.previews import Preview, branch_totals, gain_words
from apps.trees.studio.state import State
from treeweb.engine.rules.extraction import rule_numbers
from treeweb.engine.rules.wording import Wording
from treeweb.engine.splits.split import CutSplit
from treeweb.engine.trees.editing.merging import can_merge_leaves
from treeweb.engine.trees.target import ClassTarget, NumberTarget
from treeweb.engine.trees.tree import Node, Tree

CLASSES_SHOWN = 6


@dataclass(frozen=True)
class ClassShare:
    index: int
    label: str
    rows: float
    here: float
    overall: float


def class_shares(target: ClassTarget, node: Node, root: Node) -> list[ClassShare]:
    """The node's classes, or its largest ones, against the whole tree's."""
    here, overall = target.mix(node), target.mix(root)
    largest = sorted(range(len(here)), key=lambda i: (i != node.label, -here[i].rows))
    return [ClassShare(i, *here[i], overall[i].share) for i in sorted(largest[:CLASSES_SHOWN])]


def node_title(tree: Tree, node: Node, wording: Wording | None = None, named: bool = True) -> str:
    """The node's name or, failing that, what its path says of the column split last."""
    if named and node.name:
        return node.name
    if node is tree.root:
        return _("All rows")
    split = tree.parents[node.id][0].split
    assert split is not None
    last = next(each for each in tree.path(node.id) if each.column == split.column)
    return (wording or Wording(tree)).condition(last)


def _class_context(target: ClassTarget, tree: Tree, node: Node) -> dict[str, Any]:
    shares = class_shares(target, node, tree.root)
    watched = tree.classes.index(target.outcome) if target.outcome else node.label
    leaves = (each for each in tree.subtree(node.id) if not each.split)
    others = set(range(len(tree.classes))) - {share.index for share in shares}
    return {
        "watched": tree.class_captions[watched],
        "class_shares": shares,
        "other_rows": sum(node.sums[index] for index in others),
        "aside_share": target.hits(node.aside, watched) / (target.size(node.aside) or 1),
        "changes_nothing": not target.ranks and all(leaf.label == node.label for leaf in leaves),
    }


def _number_context(target: NumberTarget, tree: Tree, node: Node) -> dict[str, Any]:
    def figures(segment: Node) -> list[str]:
        low, high = map(target.value_text, target.usual_range(segment))
        median = target.median(segment)
        return [
            "–" if median is None else target.value_text(median),
            target.headline(segment),
            _("%(low)s to %(high)s") % {"low": low, "high": high},
        ]

    titles = _("Median"), pgettext("standard deviation", "Spread"), _("80 rows in 100")
    return {
        "number_figures": list(zip(titles, figures(node), figures(tree.root), strict=True)),
        "aside_mean": target.value_text(target.value(node.aside)),
    }


def node_context(state: State, shares_rules: bool) -> dict[str, Any]:
    """Unless some leaves of the tree share a rule, none can merge, and no time goes on looking."""
    tree, node, target = state.tree, state.node, state.tree.target
    below = tree.subtree(node.id)
    current = Preview.of(tree, node.split, branch_totals(tree, node)) if node.split else None
    listed = zip(current.listed, current.branches, strict=True) if current else ()
    children = [(node.children[index], branch) for index, branch in listed]
    numbers = {} if node.split else rule_numbers(state.grown)
    context = amount_figures(tree, node) | {
        "finding": target.finding(node),
        "overall": target.value_text(target.value(tree.root)),
        "title": node_title(tree, node),
        "conditions": Wording(tree).conditions(tree.path(node.id)),
        "label": target.prediction_text(node),
        "size": target.size_text(node),
        "share": target.share(node),
        "aside_rows": node.aside_rows,
        "disagrees": target.disagrees(node),
        "parent": tree.parents[node.id][0] if node is not tree.root else None,
        "rule": numbers.get(node.id),
        "shares_rule": list(numbers.values()).count(numbers.get(node.id, 0)) > 1,
        "current": current,
        "current_gain": current and gain_words(current.scored, state.order),
        "has_cuts": any(isinstance(each.split, CutSplit) and each.split.cuts for each in below),
        "children": children,
        "locked_below": any(each.locked for each in below),
        "more_locked": any(each.locked for each in below[1:]),
        "all_locked": all(each.locked for each in below),
        "can_merge": shares_rules and can_merge_leaves(state.grown, node.id),
    }
    if isinstance(target, NumberTarget):
        return context | _number_context(target, tree, node)
    return context | _class_context(tree.class_target, tree, node)
