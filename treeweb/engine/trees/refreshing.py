"""A tree's splits, names, notes and locks, counted afresh on another table."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from msgspec import UNSET
from msgspec.structs import replace

from treeweb.engine.errors import InputError
from treeweb.engine.splits.sample import Sample
from treeweb.engine.splits.totals import Totals
from treeweb.engine.tables.preparation import prepare
from treeweb.engine.tables.table import Table
from treeweb.engine.tables.units import Unit
from treeweb.engine.tables.values import listed
from treeweb.engine.trees.attaching import attached, with_formula_spellings
from treeweb.engine.trees.earlier import LONGEST_NAME, Earlier, EarlierNode, checksum
from treeweb.engine.trees.sampling import default_set_aside, make_sample
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.training import described, outline, recounted
from treeweb.engine.trees.tree import Tree

CLASSES_SHOWN = 10


@dataclass(frozen=True, eq=False)
class Refreshed:
    tree: Tree
    sample: Sample


def refresh(
    tree: Tree, table: Table, names: Mapping[str, str] | None = None, then: str = "", now: str = ""
) -> Refreshed:
    """`names` maps the tree's columns to the table's. `then` and `now` name the two tables."""
    old = attached(tree, table, names or {})
    prepared = prepare(table, old.settings.steps)
    old = with_formula_spellings(old, prepared)
    settings = _with_classes(old, _with_test_rows(old.settings, prepared), prepared)
    sample = make_sample(table, settings, prepared)
    fresh = outline(sample, settings)
    own = settings.captions or {}
    captions = {name: own.get(name, each) for name, each in (fresh.settings.captions or {}).items()}
    new = replace(
        old,
        # A split can name a value that has no rows this time.
        settings=fresh.settings.captioned(captions),
        classes=fresh.classes,
        number=fresh.number and replace(fresh.number, unit=_target_unit(old, fresh, sample)),
        units={name: _richer(unit, old.units.get(name)) for name, unit in fresh.units.items()},
        blank_targets=fresh.blank_targets,
        design_effect=fresh.design_effect,
        left_out={name: why for name, why in old.left_out.items() if prepared.find(name)},
        doubts={name: why for name, why in old.doubts.items() if name in sample.columns},
        # Both spoke of training on the earlier rows.
        size_curve=(),
        hand_edited=True,
        sample_rows=0,
        estimated=False,
    )
    new = _relabelled(recounted(described(new, sample), sample), old)
    nodes = {
        node.id: EarlierNode(_converted(node.train + node.aside, old, new), checksum(node.split))
        for node in old.nodes
    }
    return Refreshed(
        replace(new, earlier=Earlier(then[:LONGEST_NAME], now[:LONGEST_NAME], nodes)), sample
    )


def new_values(tree: Tree, sample: Sample) -> dict[str, dict[str, int]]:
    """By column, the rows of each value that no split names. They go with the other values."""
    found = {}
    for name in tree.used_columns:
        column, known = sample.table[name], set(tree.column_by_name[name].labels)
        if column.kind == "category":
            rows = np.bincount(column.data[~column.is_blank()], minlength=len(column.labels))
            order = np.argsort(-rows, kind="stable")[: np.count_nonzero(rows)].tolist()
            labels = list(column.labels)
            found[name] = {labels[i]: int(rows[i]) for i in order if labels[i] not in known}
    return {name: values for name, values in found.items() if values}


def _richer(unit: Unit, old: Unit | None) -> Unit:
    """Bare numbers, as a database exports them, are still in the currency that they were in."""
    is_bare = unit.style == "number" and not (unit.before or unit.after)
    return old if is_bare and old and old.style == "number" and (old.before or old.after) else unit


def _target_unit(old: Tree, fresh: Tree, sample: Sample) -> Unit:
    """Refuses a number that is now on another scale, which would read as a change."""
    assert old.number and fresh.number and sample.number is not None
    then, now = old.number.unit, _richer(fresh.number.unit, old.number.unit)
    means = old.target.value(old.root), float(np.nanmean(sample.number))
    signs = {(unit.before + unit.after).strip().casefold() for unit in (then, now)} - {""}
    is_other = len(signs) > 1
    if {then.style, now.style} == {"percent", "number"}:
        sizes = max(map(abs, (means[0], *old.root.quantiles))), np.nanmean(abs(sample.number))
        percent, bare = sizes if then.style == "percent" else sizes[::-1]
        # 12% may come back as 0.12, but not as 12.
        is_other = bare > 10 * percent
    if is_other:
        raise InputError(
            "“%(name)s” is in another unit here: its mean is %(now)s, and the tree’s is %(then)s. "
            "Write it as before, or train a new tree.",
            name=sample.target,
            now=now.text(means[1]),
            then=then.text(means[0]),
        )
    return then if then.style == "percent" else now


def _with_test_rows(settings: Settings, table: Table) -> Settings:
    """A choice such as "test on March" gives way to a share where it no longer parts the rows."""
    if not (test := settings.test_rows):
        return settings
    passes = test.matches(table[test.column])[~table[settings.target].is_blank()]
    if passes.any() and not passes.all():
        return settings
    return replace(settings, test_rows=UNSET, set_aside=default_set_aside(len(passes)))


def _with_classes(old: Tree, settings: Settings, table: Table) -> Settings:
    """A class that no row has now must stay, to be compared."""
    column = table[settings.target]
    if not old.classes or not column.distinct:
        return settings
    present = column.as_category().without_unused_labels().labels
    absent = set(old.classes).difference(present)
    if len(absent) == len(old.classes):
        raise InputError(
            "“%(name)s” has none of the tree's classes, which are: %(classes)s.",
            name=column.name,
            classes=listed(old.classes, CLASSES_SHOWN),
        )
    return replace(settings, classes=old.classes if absent else UNSET)


def _relabelled(new: Tree, old: Tree) -> Tree:
    """Each node predicts what its new rows say. One with no rows keeps its class."""
    if not new.classes:
        return new
    place = [new.classes.index(label) for label in old.classes]
    nodes = []
    for node in new.nodes:
        label = place[node.label]
        if node.rows and not node.label_fixed:
            label = new.target.best_label(node.train, label)
        nodes.append(replace(node, label=label))
    return replace(new, nodes=tuple(nodes))


def _converted(totals: Totals, old: Tree, new: Tree) -> Totals:
    """In the new tree's order of classes, or about its offset."""
    if old.number and new.number:
        (weight, first, second), moved = totals.sums, old.number.offset - new.number.offset
        sums = weight, first + weight * moved, max(second + moved * (2 * first + weight * moved), 0)
        return Totals(totals.rows, sums, totals.squares)
    by_class = dict(zip(old.classes, totals.sums, strict=True))
    return Totals(totals.rows, tuple(by_class.get(c, 0) for c in new.classes), totals.squares)
