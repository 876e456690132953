"""The columns that new rows must bring, as they are before the tree's preparation steps."""

from collections.abc import Iterable

from treeweb.engine.errors import InputError
from treeweb.engine.tables.notation import PLAIN
from treeweb.engine.tables.steps import FilterRows, source_columns
from treeweb.engine.tables.values import listed, spelling_key
from treeweb.engine.trees.tree import ColumnInfo, Tree

NAMES_SHOWN = 30


def needed_inputs(tree: Tree) -> list[ColumnInfo]:
    """The columns that the splits read, from the root down."""
    splits = sorted((n for n in tree.nodes if n.split), key=lambda node: tree.depths[node.id])
    return _sources(tree, (node.split.column for node in splits if node.split))


def known_inputs(tree: Tree, unused: bool = False) -> list[ColumnInfo]:
    """The needed inputs, the target, its weights and what filters read; with `unused`, the other
    inputs too."""
    filtered = (s.condition.column for s in tree.settings.steps if isinstance(s, FilterRows))
    inputs = tree.column_by_name if unused else tree.used_columns
    return _sources(tree, (*inputs, tree.target.name, *filtered, *_weight_names(tree)))


def target_column(tree: Tree) -> ColumnInfo:
    notation = tree.number.notation if tree.number else PLAIN
    return ColumnInfo(tree.target.name, tree.target.kind, tree.classes, notation=notation)


def _weight_names(tree: Tree) -> list[str]:
    return [name for name in (tree.settings.weight, tree.settings.sampling_weight) if name]


def missing_columns(missing: list[str], present: Iterable[str]) -> InputError:
    names = list(present)
    keys = [spelling_key(name) for name in names]
    if twice := [name for name in missing if keys.count(spelling_key(name)) > 1]:
        return InputError("Several columns are called “%(name)s”. Keep one.", name=twice[0])
    return InputError(
        "The tree needs columns that are missing: %(missing)s. The columns found are: %(names)s.",
        missing=", ".join(f"“{name}”" for name in missing),
        names=listed(names, NAMES_SHOWN),
    )


def _sources(tree: Tree, names: Iterable[str]) -> list[ColumnInfo]:
    weights = (ColumnInfo(name, "number") for name in _weight_names(tree))
    columns = (*weights, target_column(tree), *tree.columns, *tree.sources)
    known = {column.name: column for column in columns}
    wanted = source_columns(tree.settings.steps, names)
    return [known[name] for name in wanted if name in known]
