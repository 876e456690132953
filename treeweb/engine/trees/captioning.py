"""Which captions a tree holds, and changing them without training again."""

from collections import Counter
from collections.abc import Mapping

from msgspec.structs import replace

from treeweb.engine.splits.sample import Sample
from treeweb.engine.tables.captions import LONGEST_CAPTION, Caption, checked_captions
from treeweb.engine.tables.values import spelling_key
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.tree import Tree


def captions_for(settings: Settings, sample: Sample) -> dict[str, Caption]:
    """Those of the columns that the tree can name, and of the values that its rows have.

    A column with none has its label from a statistics file, unless another reads the same.
    """
    names = (sample.target, *sample.columns, *sample.amounts)
    columns = {c.name: c for c in (*sample.sources, *map(sample.table.__getitem__, names))}
    own = settings.captions or {}
    labels = {
        n: own[n].label if n in own else c.label[:LONGEST_CAPTION] for n, c in columns.items()
    }
    readings = Counter(spelling_key(label or name) for name, label in labels.items())
    captions = {}
    for name, label in labels.items():
        if name in own:
            present = set(columns[name].as_category().labels if own[name].values else ())
            captions[name] = Caption(
                label, {v: t for v, t in own[name].values.items() if v in present}
            )
        elif label and readings[spelling_key(label)] == 1:
            captions[name] = Caption(label)
    return captions


def named_values(tree: Tree) -> dict[str, tuple[str, ...]]:
    """The columns that a tree can name, each with the values of it that it holds. The target and
    the columns of the splits come first."""
    known = {column.name: column.labels for column in (*tree.sources, *tree.columns)}
    known[tree.target.name] = tree.classes
    names = (tree.target.name, *tree.used_columns, *tree.settings.amount_columns, *known)
    return {
        name: tuple(dict.fromkeys((*known.get(name, ()), *tree.settings.caption_of(name).values)))
        for name in names
    }


def with_captions(tree: Tree, typed: Mapping[str, Caption]) -> Tree:
    """The other columns keep theirs."""
    known = named_values(tree)
    kept = {name: each for name, each in (tree.settings.captions or {}).items() if name in known}
    # An empty caption is kept where it overrules one, which may have come from the file.
    changed = {name: each for name, each in typed.items() if name in kept or each != Caption()}
    return replace(tree, settings=tree.settings.captioned(checked_captions(kept | changed, known)))
