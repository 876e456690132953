"""Successive splits of one column, as one split with several branches.

A tree is stored as it was grown, so that its working, its rule numbers and each step of pruning
remain. It is joined only to be shown, and a joined split is stored once the user changes it.
"""

from msgspec.structs import replace

from treeweb.engine.splits.split import CutSplit, GroupSplit, Split
from treeweb.engine.tables.conditions import Value
from treeweb.engine.traversal import depth_first
from treeweb.engine.trees.tree import Node, Tree

# As many as the form for a split takes cuts for.
MOST_JOINED = 20

type Fork = tuple[Split, tuple[int, ...]]


def joined(tree: Tree) -> Tree:
    """Every row reaches the same leaf, and every node that remains keeps its id and its rows.

    A node remains if it has a name or a note, or is not locked as the one above it is.
    """
    nodes = tuple(
        depth_first(
            _joined(tree, tree.root), lambda n: [_joined(tree, tree.by_id[c]) for c in n.children]
        )
    )
    return tree if len(nodes) == len(tree.nodes) else replace(tree, nodes=nodes)


def steps_of(tree: Tree, shown: Node) -> list[Node]:
    """The stored nodes whose splits make up that of a node which is shown, depth first."""
    inner = depth_first(
        shown.id, lambda i: [c for c in tree.by_id[i].children if c not in shown.children]
    )
    return [tree.by_id[node_id] for node_id in inner]


def _joined(tree: Tree, node: Node) -> Node:
    branch = 0
    while node.split and branch < len(node.children):
        child = tree.by_id[node.children[branch]]
        is_plain = not (child.name or child.note) and child.locked == node.locked
        fork = _with_child(node, branch, child) if is_plain else None
        if fork and len(fork[1]) <= MOST_JOINED:
            node = replace(node, split=fork[0], children=fork[1])
        else:
            branch += 1
    return node


def _with_child(node: Node, branch: int, child: Node) -> Fork | None:
    """None unless one split can do the work of both, with a way to each of their branches."""
    upper, lower = node.split, child.split
    if upper is None or lower is None or upper.column != lower.column:
        return None
    children = (*node.children[:branch], *child.children, *node.children[branch + 1 :])

    def place(above: int, below: int) -> int:
        """Among `children`, for rows that take these branches of the two splits."""
        if above == branch:
            return branch + below
        return above + (len(child.children) - 1) * (above > branch)

    blank = place(upper.blank_branch, lower.blank_branch)
    if isinstance(upper, GroupSplit) and isinstance(lower, GroupSplit):
        unseen = place(upper.unseen_branch, lower.unseen_branch)
        inner = _parted(upper, branch, lower)
        if not all(group or branch + i in (blank, unseen) for i, group in enumerate(inner)):
            return None
        groups = (*upper.groups[:branch], *inner, *upper.groups[branch + 1 :])
        return GroupSplit(upper.column, groups, blank, unseen), children
    if isinstance(upper, CutSplit) and isinstance(lower, CutSplit) and branch <= len(upper.cuts):
        cuts = (*upper.cuts[:branch], *lower.cuts, *upper.cuts[branch:])
        if list(cuts) != sorted(set(cuts)):
            return None
        if lower.blank_branch > len(lower.cuts):
            if upper.blank_branch != branch:
                return None
            # A branch for blanks alone comes last.
            children = (*children[:blank], *children[blank + 1 :], children[blank])
            blank = len(cuts) + 1
        return CutSplit(upper.column, cuts, blank), children
    return None


def _parted(upper: GroupSplit, branch: int, lower: GroupSplit) -> list[tuple[Value, ...]]:
    """The lower split's groups, of just the values that take this branch of the upper one."""
    branch_of = {value: i for i, group in enumerate(upper.groups) for value in group}
    groups = [
        tuple(value for value in group if branch_of.get(value, upper.unseen_branch) == branch)
        for group in lower.groups
    ]
    named = set().union(*lower.groups)
    groups[lower.unseen_branch] += tuple(v for v in upper.groups[branch] if v not in named)
    return groups
