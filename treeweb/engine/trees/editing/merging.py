"""Making one leaf of sibling leaves that predict the same class. No prediction changes."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from treeweb.engine.errors import InputError
from treeweb.engine.trees.editing.edits import MAX_NAME, MAX_NOTE
from treeweb.engine.trees.editing.splits import join_branches, joinable_branches
from treeweb.engine.trees.editing.structure import with_nodes
from treeweb.engine.trees.tree import Node, Tree


def can_merge_leaves(tree: Tree, node_id: int) -> bool:
    return any(_mergeable(tree, node, tree.by_id) for node in tree.subtree(node_id))


def merge_leaves(tree: Tree, node_id: int) -> Tree:
    """Merge wherever possible below the node, from the bottom up, except in what is locked."""
    if not can_merge_leaves(tree, node_id):
        raise InputError("There are no leaves of one class side by side here.")
    nodes = {node.id: node for node in tree.subtree(node_id)}
    for node in reversed(list(nodes.values())):
        if not node.split or not (groups := _mergeable(tree, node, nodes)):
            continue
        children = [nodes[child] for child in node.children]
        if len(groups) == 1:
            leaf = replace(node, split=None, children=(), label=children[0].label)
            nodes[node.id] = _with_words_of(leaf, [node, *children])
            continue
        siblings = ([children[branch] for branch in group] for group in groups)
        merged = [_with_words_of(leaves[0].covering(leaves), leaves) for leaves in siblings]
        nodes |= {child.id: child for child in merged}
        into = {branch: place for place, group in enumerate(groups) for branch in group}
        split = join_branches(node.split, [into[branch] for branch in sorted(into)])
        nodes[node.id] = replace(node, split=split, children=tuple(child.id for child in merged))
    return with_nodes(tree, nodes.values())


def _mergeable(tree: Tree, node: Node, nodes: Mapping[int, Node]) -> list[list[int]]:
    """The node's branches in the groups that merging would leave; empty if it joins none."""
    if node.split is None or node.locked:
        return []
    children = (nodes[child] for child in node.children)
    keys = [
        None if child.split or child.locked else tree.target.rule_key(child) for child in children
    ]
    groups = joinable_branches(node.split, keys)
    return groups if len(groups) < len(keys) else []


def _with_words_of(leaf: Node, sources: Sequence[Node]) -> Node:
    """The leaf with all that the user said about the nodes that it replaces."""
    names = dict.fromkeys(source.name for source in sources if source.name)
    notes = dict.fromkeys(source.note for source in sources if source.note)
    return replace(
        leaf,
        name=" / ".join(names)[:MAX_NAME],
        note="\n".join(notes)[:MAX_NOTE],
        label_fixed=any(source.label_fixed for source in sources),
    )
