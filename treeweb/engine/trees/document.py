"""A tree as versioned JSON."""

import codecs

import msgspec
from msgspec.structs import replace

from treeweb.engine.errors import InputError
from treeweb.engine.trees.redaction import redacted
from treeweb.engine.trees.schema_checks import check_tree
from treeweb.engine.trees.tree import FORMAT_VERSION, Tree


class _Header(msgspec.Struct):
    format: int


def _from_format_1(tree: Tree) -> Tree:
    """Its nodes had only class counts, whose sum is the number of rows."""
    nodes = (replace(n, rows=sum(n.sums), aside_rows=sum(n.aside_sums)) for n in tree.nodes)
    return replace(tree, format=FORMAT_VERSION, nodes=tuple(nodes))


def dump_tree(tree: Tree) -> bytes:
    return msgspec.json.encode(redacted(tree))


def load_tree(document: bytes | str, check: bool = True) -> Tree:
    """Raises InputError unless this is a valid tree. Skip `check` only for JSON stored by us."""
    if isinstance(document, bytes):
        document = document.removeprefix(codecs.BOM_UTF8)
    try:
        version = msgspec.json.decode(document, type=_Header).format
        tree = msgspec.json.decode(document, type=Tree) if 1 <= version <= FORMAT_VERSION else None
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(
            "This is not a tree saved by TreeWeb (%(cause)s). Choose a file exported as tree JSON.",
            cause=str(error)[:200],
        ) from error
    if tree is None:
        raise InputError(
            "This tree has format %(found)s, and this release of TreeWeb reads formats up to "
            "%(known)s. Open it with the release that saved it, or a later one.",
            found=str(version)[:20],
            known=FORMAT_VERSION,
        )
    if version == 1:
        tree = _from_format_1(tree)
    if check:
        check_tree(tree)
    return redacted(tree)
