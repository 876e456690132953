"""What stands in for the figures of a node that no training row reached."""

from treeweb.engine.trees.tree import Node, Tree


def nearest_with_rows(tree: Tree, node_id: int) -> Node:
    """The node itself, or else the nearest above it that has training rows."""
    node = tree.by_id[node_id]
    while not node.rows and node.id in tree.parents:
        node = tree.parents[node.id][0]
    return node
