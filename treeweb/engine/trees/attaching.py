"""Which columns of another table stand for those of a tree."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import get_args

from msgspec import UNSET
from msgspec.structs import replace

from treeweb.engine.errors import InputError
from treeweb.engine.tables.options import ClockUnit, DateOrder, DecimalMark, ReadingOptions
from treeweb.engine.tables.steps import FilterRows, made_column, source_columns, step_columns
from treeweb.engine.tables.table import Column, Table
from treeweb.engine.tables.typing.respelling import known_spellings
from treeweb.engine.tables.values import Kind, listed
from treeweb.engine.trees.redaction import formula_labels
from treeweb.engine.trees.renaming import Renaming
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.tree import ColumnInfo, Tree

NAMES_SHOWN = 30


@dataclass(frozen=True)
class Wanted:
    """A column of the file, as the tree knew it. Without one that is `needed`, nothing can be
    counted. `kinds` are the types that will do."""

    info: ColumnInfo
    needed: bool
    kinds: tuple[Kind, ...]

    @property
    def name(self) -> str:
        return self.info.name

    def fits(self, column: Column) -> bool:
        return column.kind in self.kinds


def without_filters(tree: Tree) -> Tree:
    steps = tuple(step for step in tree.settings.steps if not isinstance(step, FilterRows))
    return replace(tree, settings=replace(tree.settings, steps=steps))


def with_true_rate(tree: Tree, rate: float | None) -> Tree:
    """For new rows whose population has another rate. None is for rows that need no correction."""
    settings = tree.settings
    if rate is None:
        return replace(tree, settings=replace(settings, true_rate=UNSET, true_rate_of=UNSET))
    if not settings.true_rate:
        raise InputError("This tree is not corrected to a true rate.")
    if not 0 < rate < 1:
        raise InputError("A true rate lies between 0 and 1.")
    return replace(tree, settings=replace(settings, true_rate=rate))


def wanted_columns(tree: Tree) -> list[Wanted]:
    """Every column that the tree reads; the needed ones first."""
    settings, any_kind = tree.settings, ("category", "number", "date")
    weights = [name for name in (settings.weight, settings.sampling_weight) if name]
    filtered = (s.condition.column for s in settings.steps if isinstance(s, FilterRows))
    needed = source_columns(
        settings.steps, (settings.target, *tree.used_columns, *weights, *filtered)
    )
    others = [settings.group or "", settings.test_rows.column if settings.test_rows else ""]
    optional = source_columns(
        settings.steps, (*settings.columns, *settings.amount_columns, *filter(None, others))
    )
    known = {name: ColumnInfo(name, "number") for name in (*weights, *settings.amount_columns)}
    if (test := settings.test_rows) and (test.low, test.high) != (None, None):
        known.setdefault(test.column, ColumnInfo(test.column, "date"))
    known |= {column.name: column for column in tree.columns}
    # A class is known by its label, whatever type the column has.
    loose = {settings.target} if tree.classes else set()
    known[settings.target] = ColumnInfo(settings.target, tree.target.kind, tree.classes)
    for source in tree.sources:
        known[source.name] = source
        loose.discard(source.name)
    return [
        Wanted(
            known.get(name) or ColumnInfo(name, "category"),
            name in needed,
            any_kind if name in loose or name not in known else (known[name].kind,),  # type: ignore[arg-type]
        )
        for name in dict.fromkeys((*needed, *optional))
    ]


def familiar_options(tree: Tree, options: ReadingOptions) -> ReadingOptions:
    """For reading a new file as the tree's own was read, where `options` do not say otherwise."""
    wanted = wanted_columns(tree)
    types = {each.name: each.kinds[0] for each in wanted if len(each.kinds) == 1}
    conventions = {each.info.notation.convention for each in wanted}
    usual: dict[str, str] = {}
    for option, choices in (
        ("decimal", DecimalMark),
        ("date_order", DateOrder),
        ("clock", ClockUnit),
    ):
        found = conventions.intersection(get_args(choices))
        if len(found) == 1 and getattr(options, option) is None:
            usual[option] = found.pop()
    markers = tuple(dict.fromkeys((*tree.settings.blank_markers, *options.blank_markers)))
    return replace(options, types=types | options.types, blank_markers=markers, **usual)


def matched_columns(tree: Tree, table: Table, names: Mapping[str, str]) -> dict[str, Column | None]:
    """For each wanted column, the one that `names` gives it, or else the one of its own name."""
    chosen = {own: table.find(other) for own, other in names.items()}
    taken = set(chosen.values())
    found: dict[str, Column | None] = {}
    for wanted in wanted_columns(tree):
        column = table.find(wanted.name) or table.find(wanted.info.notation.header)
        found[wanted.name] = chosen.get(wanted.name, None if column in taken else column)
    return found


def refuse_missing(tree: Tree, found: Mapping[str, Column | None], present: list[str]) -> None:
    if missing := [
        each.name for each in wanted_columns(tree) if each.needed and not found[each.name]
    ]:
        raise InputError(
            "The tree needs columns that are missing: %(missing)s. Say which column stands for "
            "each (--rename OLD=NEW). The columns found are: %(names)s.",
            missing=", ".join(f"“{name}”" for name in missing),
            names=listed(present, NAMES_SHOWN),
        )


def attached(tree: Tree, table: Table, names: Mapping[str, str]) -> Tree:
    """The tree under the table's names and spellings, less what it can do without and the table
    lacks. Its counts are still the old ones."""
    wanted, found = wanted_columns(tree), matched_columns(tree, table, names)
    refuse_missing(tree, found, table.names)
    kept: dict[str, Column] = {}
    for each in wanted:
        if (column := found[each.name]) is None or not (each.needed or each.fits(column)):
            continue
        if not each.fits(column):
            raise InputError(
                "“%(name)s” is of another type here than the tree knows. Change its type on the "
                "Data page, or choose another column.",
                name=column.name,
            )
        if column in kept.values():
            raise InputError("“%(name)s” cannot stand for two columns.", name=column.name)
        kept[each.name] = column
    labels = {each.name: each.info.labels for each in wanted}
    renaming = Renaming(
        {name: column.name for name, column in kept.items()},
        {name: _spellings(labels[name], column) for name, column in kept.items()},
    )
    return renaming.tree(replace(tree, settings=_limited_to(tree.settings, set(kept))))


def with_formula_spellings(tree: Tree, prepared: Table) -> Tree:
    """A formula's text follows the spelling of what it reads, which may have changed."""
    made = formula_labels(tree).items()
    spellings = {name: _spellings(labels, prepared[name]) for name, labels in made}
    return Renaming(spellings=spellings).tree(tree) if any(spellings.values()) else tree


def _spellings(known: tuple[str, ...], column: Column) -> dict[str, str]:
    """How the column spells those of the known labels that it does not have letter for letter."""
    if not known:
        return {}
    labels = list(column.as_category().labels)
    absent = set(known).difference(labels)
    read_as = zip(known_spellings(labels, known), labels, strict=True) if absent else ()
    return {own: other for own, other in read_as if own in absent}


def _limited_to(settings: Settings, present: set[str]) -> Settings:
    steps = []
    for step in settings.steps:
        if present.issuperset(step_columns(step)):
            steps.append(step)
            present = present | {made_column(step) or ""}

    def kept(names: Iterable[str]) -> tuple[str, ...]:
        return tuple(name for name in names if name in present)

    test_rows = settings.test_rows
    return replace(
        settings,
        steps=tuple(steps),
        columns=kept(settings.columns),
        amounts=kept(settings.amounts or ()) or UNSET,
        averages=kept(settings.averages or ()) or UNSET,
        group=settings.group if settings.group in present else UNSET,
        test_rows=test_rows if test_rows and test_rows.column in present else UNSET,
    )
