"""Making one leaf of sibling leaves that predict the same class. No prediction changes."""

from collections.abc import Sequence

from msgspec.structs import replace

from treeweb.engine.errors import InputError
from treeweb.engine.splits.split import CutSplit
from treeweb.engine.trees.editing.edits import MAX_NAME, MAX_NOTE
from treeweb.engine.trees.editing.splits import join_branches
from treeweb.engine.trees.editing.structure import with_nodes
from treeweb.engine.trees.tree import Node, Tree


def can_merge_leaves(tree: Tree, node_id: int) -> bool:
    for node in tree.subtree(node_id):
        if not node.children:
            continue
        children = [tree.by_id[child] for child in node.children]
        labels = [child.label for child in children if not child.children]
        if len(set(labels)) < len(labels) and len(set(_places(node, children))) < len(children):
            return True
    return False


def merge_leaves(tree: Tree, node_id: int) -> Tree:
    """Merge wherever possible below the node, from the bottom up, except in what is locked."""
    if not can_merge_leaves(tree, node_id):
        raise InputError("There are no leaves of one class side by side here.")
    nodes = {node.id: node for node in tree.subtree(node_id)}
    for node in reversed(list(nodes.values())):
        children = [nodes[child] for child in node.children]
        into = _places(node, children)
        if node.split is None or len(set(into)) == len(into):
            continue
        groups: dict[int, list[Node]] = {}
        for place, child in zip(into, children, strict=True):
            groups.setdefault(place, []).append(child)
        if len(groups) == 1:
            leaf = replace(node, split=None, children=(), label=children[0].label)
            nodes[node.id] = _with_words_of(leaf, [node, *children])
            continue
        merged = [_merged(group) for group in groups.values()]
        nodes |= {child.id: child for child in merged}
        split = join_branches(node.split, into)
        nodes[node.id] = replace(node, split=split, children=tuple(child.id for child in merged))
    return with_nodes(tree, nodes.values())


def _places(node: Node, children: Sequence[Node]) -> list[int]:
    """The branch that each child would have after merging. Only neighbouring ranges can merge."""
    ranges = len(node.split.cuts) + 1 if isinstance(node.split, CutSplit) else 0
    places: list[int] = []
    latest: dict[int, int] = {}
    used = 0
    for branch, child in enumerate(children):
        free = child.split is None and not child.locked and not node.locked
        place = latest.get(child.label) if free else None
        if place is None or (branch < ranges and place != places[-1]):
            place, used = used, used + 1
        if free:
            latest[child.label] = place
        places.append(place)
    return places


def _merged(leaves: Sequence[Node]) -> Node:
    counts = tuple(map(sum, zip(*(leaf.counts for leaf in leaves), strict=True)))
    aside = tuple(map(sum, zip(*(leaf.aside for leaf in leaves), strict=True)))
    return _with_words_of(replace(leaves[0], counts=counts, aside=aside), leaves)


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
