"""The columns that a profit can depend on, and the tree with their totals."""

from collections.abc import Iterable
from contextlib import suppress

from msgspec.structs import replace

from apps.accounts.models import User
from apps.datasets.models import TableLost
from apps.trees.models import StoredTree
from apps.trees.samples import sample_of
from treeweb.engine.splits.sample import Sample
from treeweb.engine.trees.editing.edits import set_amounts
from treeweb.engine.trees.tree import Tree


def visible_sample(user: User, stored: StoredTree) -> Sample | None:
    with suppress(TableLost):
        return stored.sample() if stored.rows_visible_to(user) else None
    return None


def amount_choices(tree: Tree, sample: Sample | None) -> list[str]:
    """The tree's own amounts and, for someone who may see its rows, any other number."""
    settings = tree.settings
    others = [c.name for c in sample.table.columns if c.kind == "number"] if sample else []
    unfit = settings.target, settings.weight, settings.sampling_weight
    return [*dict.fromkeys((*settings.amount_columns, *(n for n in others if n not in unfit)))]


def tree_totalling(stored: StoredTree, columns: Iterable[str]) -> Tree:
    """The tree with the totals of these of its `amount_choices`. Nothing is saved."""
    tree, wanted = stored.tree, tuple(columns)
    if set(wanted) <= set(tree.settings.amount_columns):
        return tree
    assert stored.dataset_version is not None
    settings = replace(tree.settings, amounts=wanted, averages=())
    return set_amounts(tree, sample_of(stored.dataset_version, settings), settings)
