"""Keeping both of two changes that were made to one tree at the same time."""

from msgspec.structs import replace

from treeweb.engine.errors import InputError
from treeweb.engine.i18n import gettext_noop
from treeweb.engine.trees.editing.structure import fresh_ids, renumbered, reshaped
from treeweb.engine.trees.tree import Node, Tree


class GrowthClash(InputError):
    def __init__(self) -> None:
        super().__init__(
            gettext_noop(
                "The branch was edited while it was growing. That edit is kept, and nothing was "
                "added. You can grow it again."
            )
        )


def graft_growth(base: Tree, grown: Tree, latest: Tree) -> tuple[Tree, bool]:
    """`latest` with what was grown on `base`, and whether all of that found its place.

    Growth below a node is left out if the node has gone, has other rows, was reshaped, locked or
    given a class, or if it would replace a node that has been named since.
    """
    grown = renumbered(grown, base, max(next(fresh_ids(base)), next(fresh_ids(latest))))
    starts = [
        node
        for node in grown.nodes
        if node.id in base.by_id and node.children != base.by_id[node.id].children
    ]
    fitting = [start for start in starts if _is_untouched(base, latest, start.id)]
    if not fitting:
        raise GrowthClash
    changed: list[Node] = []
    for start in fitting:
        now = latest.by_id[start.id]
        changed += [replace(start, name=now.name, note=now.note), *grown.subtree(start.id)[1:]]
    return reshaped(latest, changed), len(fitting) == len(starts)


def _is_untouched(base: Tree, latest: Tree, node_id: int) -> bool:
    """Whether nothing at or below the node has changed, other than its own name and note."""
    if node_id not in latest.by_id or latest.path(node_id) != base.path(node_id):
        return False
    (was, *was_below), (now, *now_below) = base.subtree(node_id), latest.subtree(node_id)
    return replace(was, name=now.name, note=now.note) == now and was_below == now_below


def combine_texts(was: str, typed: str, stored: str, separator: str) -> tuple[str, bool]:
    """The text after it was changed from `was` to both `typed` and `stored`, and if they clash.

    On a clash it is the stored text followed by the parts of the typed one that it lacks.
    """
    if typed in (was, stored):
        return stored, False
    if stored == was:
        return typed, False
    known = stored.split(separator)
    added = [part for part in typed.split(separator) if part not in known]
    return separator.join(filter(None, [stored, *added])), True
