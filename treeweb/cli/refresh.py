"""`treeweb refresh`: count a tree's splits on new rows, and say what changed."""

import argparse
import sys
from pathlib import Path

import msgspec

from treeweb.cli.reading_options import add_reading_options, print_notes, reading_options, warn
from treeweb.engine.errors import InputError
from treeweb.engine.i18n import format_number, format_percent
from treeweb.engine.i18n import gettext as _
from treeweb.engine.rules import change_wording
from treeweb.engine.rules.change import Change, Side, change_of
from treeweb.engine.rules.wording import Wording, one_line
from treeweb.engine.tables.numbers import parse_number
from treeweb.engine.tables.reading import read_columns
from treeweb.engine.tables.table import Table
from treeweb.engine.tables.values import listed
from treeweb.engine.trees.attaching import (
    matched_columns,
    refuse_missing,
    wanted_columns,
    with_true_rate,
    without_filters,
)
from treeweb.engine.trees.document import dump_tree, load_tree
from treeweb.engine.trees.refreshing import new_values, refresh
from treeweb.engine.trees.tree import Tree

VALUES_SHOWN = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("tree", type=Path, help=_("the tree, as JSON"))
    parser.add_argument("file", type=Path, help=_("the new rows, with the column to predict"))
    parser.add_argument("--out", type=Path, metavar="F", help=_("where to save the refreshed tree"))
    parser.add_argument("--json", action="store_true", help=_("print what changed as JSON"))
    parser.add_argument(
        "--rename",
        action="append",
        default=[],
        metavar="OLD=NEW",
        help=_("the file's name for one of the tree's columns"),
    )
    parser.add_argument("--no-filters", action="store_true", help=_("drop the tree's row filters"))
    rate = parser.add_mutually_exclusive_group()
    rate.add_argument(
        "--true-rate", metavar="SHARE", help=_("the outcome's rate in real life, as in 0.02")
    )
    rate.add_argument(
        "--no-true-rate", action="store_true", help=_("take the rate as it is in the new rows")
    )
    parser.add_argument("--outcome", metavar="VALUE", help=_("the class whose rate is compared"))
    parser.add_argument("--then", default="", metavar="NAME", help=_("what to call the old rows"))
    parser.add_argument("--now", default="", metavar="NAME", help=_("what to call the new rows"))
    add_reading_options(parser)


def run(arguments: argparse.Namespace) -> None:
    out = arguments.out
    if out and out.exists() and out.samefile(arguments.file):
        raise InputError("Writing to “%(name)s” would replace an input file.", name=str(out))
    tree = load_tree(arguments.tree.read_bytes())
    tree = without_filters(tree) if arguments.no_filters else tree
    if arguments.true_rate or arguments.no_true_rate:
        tree = with_true_rate(tree, arguments.true_rate and parse_number(arguments.true_rate))
    elif tree.settings.true_rate:
        warn(_("The tree’s true rate is kept. To change it, pass --true-rate or --no-true-rate."))
    names = dict(_renamed(tree, text) for text in arguments.rename)
    then = arguments.then or (tree.earlier.now if tree.earlier else "")
    refreshed = refresh(tree, _read(tree, names, arguments), names, then, arguments.now)
    change = change_of(refreshed.tree, arguments.outcome)
    assert change is not None
    for name, values in new_values(refreshed.tree, refreshed.sample).items():
        shown = [f"{one_line(value)} ({format_number(rows)})" for value, rows in values.items()]
        sentence = _("“%(name)s” has values that the tree does not name: %(values)s.")
        warn(sentence % {"name": one_line(name), "values": listed(shown, VALUES_SHOWN)})
    if out:
        out.write_bytes(dump_tree(refreshed.tree))
    if arguments.json:
        sys.stdout.write(msgspec.json.format(msgspec.json.encode(change.as_json()).decode()) + "\n")
    else:
        _report(change)


def _renamed(tree: Tree, text: str) -> tuple[str, str]:
    """Either name may hold an equals sign, so the tree's columns are tried one by one."""
    names = [wanted.name for wanted in wanted_columns(tree)]
    for name in sorted(names, key=len, reverse=True):
        if text.startswith(f"{name}="):
            return name, text.removeprefix(f"{name}=")
    raise InputError(
        "“%(text)s” does not start with one of the tree's columns and “=”. They are: %(names)s.",
        text=text,
        names=listed(names, 30),
    )


def _read(tree: Tree, names: dict[str, str], arguments: argparse.Namespace) -> Table:
    """The file, read the way that the tree's own table was."""
    wanted = {names.get(each.name, each.name): each for each in wanted_columns(tree)}
    options = reading_options(arguments)
    markers = (*tree.settings.blank_markers, *options.blank_markers)
    reading = read_columns(
        arguments.file,
        {name: each.info.kind for name, each in wanted.items()},
        {name: each.info.labels for name, each in wanted.items() if each.info.labels},
        msgspec.structs.replace(options, blank_markers=markers),
        notations={name: each.info.notation for name, each in wanted.items()},
    )
    print_notes(reading.report)
    # Here, because the table has only the tree's columns and the message should list them all.
    assert reading.cells is not None
    refuse_missing(tree, matched_columns(tree, reading.table, names), reading.cells.column_names)
    return reading.table


def _report(change: Change) -> None:
    def side(each: Side) -> str:
        value = "–" if each.value is None else change.target.value_text(each.value)
        return f"{value} ({change.target.size_text(each.totals)}, {format_percent(each.share)})"

    print(*change_wording.summary(change), sep="\n", end="\n\n")
    if sentences := change_wording.part_sentences(change):
        print(*sentences, sep="\n", end="\n\n")
    wording = Wording(change.tree)
    for segment in change.segments:
        mark = f"  {_('Beyond chance')}" if segment.value_moved else ""
        premise = wording.premise(segment.conditions) or _("All rows")
        print(f"{change_wording.segment_title(segment)}: {premise}")
        print(f"    {side(segment.then)} → {side(segment.now)}{mark}")
