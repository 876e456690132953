"""The side panel's account of the selected node."""

from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _

from apps.trees.studio.suggestions import Preview, branch_counts
from treeweb.engine.rules.extraction import rule_numbers
from treeweb.engine.rules.wording import Wording
from treeweb.engine.trees.editing.merging import can_merge_leaves
from treeweb.engine.trees.tree import Node, Tree

CLASSES_SHOWN = 6


@dataclass(frozen=True)
class ClassShare:
    index: int
    label: str
    rows: float
    here: float
    overall: float


def class_shares(tree: Tree, node: Node) -> list[ClassShare]:
    """The node's classes, or its largest ones, against the whole tree's."""
    here, overall = tree.target.mix(node), tree.target.mix(tree.root)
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


def node_context(tree: Tree, node: Node, shares_rules: bool) -> dict[str, Any]:
    """Unless some leaves of the tree share a rule, none can merge, and no time goes on looking."""
    below, shares = tree.subtree(node.id), class_shares(tree, node)
    current = Preview.of(tree, node.split, branch_counts(tree, node)) if node.split else None
    listed = zip(current.listed, current.branches, strict=True) if current else ()
    children = [(node.children[index], branch) for index, branch in listed]
    numbers = {} if node.split else rule_numbers(tree)
    finding = tree.target.finding(node)
    watched = tree.classes.index(tree.target.outcome) if finding else node.label
    return {
        "finding": finding,
        "overall": tree.target.finding(tree.root),
        "watched": tree.classes[watched],
        "title": node_title(tree, node),
        "conditions": Wording(tree).conditions(tree.path(node.id)),
        "label": tree.target.prediction(node),
        "share": node.rows / max(tree.root.rows, 1),
        "class_shares": shares,
        "other_rows": node.rows - sum(share.rows for share in shares),
        "aside_rows": node.aside_rows,
        "aside_share": tree.target.hits(node.aside, watched) / max(node.aside_rows, 1),
        "disagrees": tree.target.disagrees(node),
        "parent": tree.parents[node.id][0] if node is not tree.root else None,
        "rule": numbers.get(node.id),
        "shares_rule": list(numbers.values()).count(numbers.get(node.id, 0)) > 1,
        "changes_nothing": not finding
        and all(each.label == node.label for each in below if not each.split),
        "current": current,
        "children": children,
        "locked_below": any(each.locked for each in below),
        "more_locked": any(each.locked for each in below[1:]),
        "all_locked": all(each.locked for each in below),
        "can_merge": shares_rules and can_merge_leaves(tree, node.id),
    }
