"""Whether what a page showed of a tree still holds, after the tree has been changed elsewhere."""

import hashlib

import msgspec
from msgspec.structs import replace

from apps.trees.models import StoredTree
from treeweb.engine.i18n import message
from treeweb.engine.trees.tree import Tree

NODE_GONE = message("That node is no longer in the tree: a later edit removed it.")


def fingerprint(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value)).hexdigest()[:16]


def branch_fingerprint(tree: Tree, node_id: int) -> str:
    """Of all that an edit of the node builds on or may remove. Its own name and note stay."""
    node, *below = tree.subtree(node_id)
    return fingerprint((tree.path(node_id), replace(node, name="", note=""), below))


def is_as_seen(stored: StoredTree, node_id: int, revision: int, seen: str) -> bool:
    """Whether the node is as it was at that revision, when its fingerprint was `seen`."""
    return revision == stored.revision or seen == branch_fingerprint(stored.tree, node_id)
