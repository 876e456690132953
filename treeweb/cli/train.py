"""`treeweb train`: from a file to a tree's JSON."""

import argparse
from functools import partial
from pathlib import Path
from typing import get_args

from treeweb.cli.findings import findings
from treeweb.cli.reading_options import add_reading_options, warn
from treeweb.cli.source_options import (
    Rows,
    add_source_options,
    rows_from_arguments,
    would_overwrite,
)
from treeweb.cli.weight_options import add_weight_options, weight_settings
from treeweb.engine.errors import InputError
from treeweb.engine.i18n import format_number
from treeweb.engine.i18n import gettext as _
from treeweb.engine.profiling.advice import leak_warnings
from treeweb.engine.profiling.bands import bands_at, row_weights
from treeweb.engine.profiling.verdict import LEFT_OUT_BY_CHOICE, Advice
from treeweb.engine.rules.extraction import rule_count
from treeweb.engine.splits.weights import FileRows
from treeweb.engine.tables.captions import Caption, TableValues, checked_captions
from treeweb.engine.tables.formula_steps import with_formulas
from treeweb.engine.tables.numbers import parse_number
from treeweb.engine.tables.steps import Step
from treeweb.engine.tables.table import Table
from treeweb.engine.trees.advised import Request, train_tree
from treeweb.engine.trees.document import dump_tree
from treeweb.engine.trees.holdout import rows_from, rows_with
from treeweb.engine.trees.settings import Aim, Criterion, Method, Settings, checked_settings
from treeweb.engine.trees.training import is_spread
from treeweb.engine.trees.tree import Tree
lazy from treeweb.engine.sources.training import train_on_source


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_source_options(parser)
    add("--target", required=True, metavar="COL", help=_("the column to predict"))
    add("--out", required=True, type=Path, metavar="TREE", help=_("where to save the tree"))
    add("--method", choices=get_args(Method), default="auto", help=_("default: auto"))
    add(
        "--aim",
        choices=get_args(Aim),
        default=argparse.SUPPRESS,
        help=_("tell an outcome's rate, the class or a number's mean; default: by the table"),
    )
    add(
        "--outcome",
        metavar="VALUE",
        default=argparse.SUPPRESS,
        help=_("the class to look for; default: the rarer one"),
    )
    add(
        "--band",
        nargs="*",
        metavar="LIMIT",
        help=_("predict ranges of a number; default: three of about equal size"),
    )
    add(
        "--formula",
        action="append",
        metavar='"NAME = EXPRESSION"',
        help=_("add a column, written as in Excel; may be repeated"),
    )
    add(
        "--label",
        nargs=2,
        action="append",
        metavar=("COL", "TEXT"),
        help=_("what pages and reports call this column; may be repeated"),
    )
    add(
        "--value-label",
        nargs=3,
        action="append",
        metavar=("COL", "VALUE", "TEXT"),
        help=_("what they call this value; may be repeated"),
    )
    pick = partial(parser.add_mutually_exclusive_group().add_argument, nargs="+", metavar="COL")
    pick("--columns", help=_("use exactly these, not the advised ones"))
    pick("--without", default=(), help=_("leave these out as well"))
    grouping = parser.add_mutually_exclusive_group().add_argument
    grouping(
        "--group",
        metavar="COL",
        help=_("marks the rows of one person or firm; default: an identifier that repeats"),
    )
    grouping(
        "--no-group",
        dest="group",
        action="store_const",
        const="",
        help=_("take each row for a case of its own"),
    )
    add("--criterion", choices=get_args(Criterion), help=_("how splits are scored"))
    add("--max-depth", type=int, metavar="N", help=_("at most this many splits in a row"))
    add("--min-samples-leaf", type=int, metavar="N", help=_("at least this many rows in a leaf"))
    add("--max-rules", type=int, metavar="N", help=_("at most this many rules"))
    add("--no-prune", dest="prune", action="store_false", help=_("keep the tree as it was grown"))
    add(
        "--balance",
        dest="class_weight",
        action="store_const",
        const="balanced",
        help=_("give rare classes as much weight as common ones"),
    )
    optional = partial(add, default=argparse.SUPPRESS)
    optional("--true-rate", metavar="SHARE", help=_("the outcome's rate in real life, as in 0.02"))
    several = partial(optional, nargs="+", action="extend", metavar="COL")
    several("--amount", dest="amounts", help=_("columns to total in every node"))
    several("--average", dest="averages", help=_("columns to average in every node"))
    _add_chaid_options(parser)
    _add_test_options(parser)
    add_weight_options(parser)
    add_reading_options(parser)


def _add_chaid_options(parser: argparse.ArgumentParser) -> None:
    add = partial(parser.add_argument_group("CHAID").add_argument, default=argparse.SUPPRESS)
    add("--alpha-merge", type=float, metavar="P", help=_("merge values while p is above this"))
    add("--alpha-split", type=float, metavar="P", help=_("split if the adjusted p is at most this"))
    add("--min-samples-split", type=int, metavar="N", help=_("fewest cases in a node to split"))


def _add_test_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(_("rows to test on; default: none"))
    add = group.add_mutually_exclusive_group().add_argument
    add("--set-aside", default="0", metavar="SHARE", help=_("this share of them, as in 0.25"))
    add(
        "--test-on",
        nargs="+",
        metavar=("COL", "VALUE"),
        help=_("those with these values or, for a date, in a period such as 2025-03"),
    )
    add(
        "--test-from", nargs=2, metavar=("COL", "DATE"), help=_("those from this date or number on")
    )


def _explain(advice: dict[str, Advice], advised: bool) -> None:
    for name, each in advice.items():
        values = {"name": name, "reason": each.reason}
        if not advised:
            warn(_("“%(name)s” is used against advice. %(reason)s") % values)
        elif not each.use:
            warn(_("“%(name)s” is left out. %(reason)s") % values)
    for leak in leak_warnings(advice) if advised else ():
        warn(leak)


def _report(tree: Tree, path: Path) -> None:
    if tree.settings.group:
        text = _("Rows with the same “%(name)s” are kept together in tuning and testing.")
        if tree.settings.test_rows:
            text = _("Rows with the same “%(name)s” are kept together in tuning.")
        warn(text % {"name": tree.settings.group})
    if tree.blank_targets:
        text = _("Rows left out because “%(name)s” is blank: %(count)s.")
        warn(text % {"name": tree.target.name, "count": format_number(tree.blank_targets)})
    if (node := is_spread(tree)) and node.split:
        text = _("The tree is spread: “%(name)s” has %(count)s branches at one node.")
        warn(text % {"name": node.split.column, "count": format_number(len(node.children))})
    if tree.sample_rows:
        text = _("The splits were found on a sample of %(count)s rows, and counted on all rows.")
        print(text % {"count": format_number(tree.sample_rows)})
    sizes = {"rules": format_number(rule_count(tree)), "rows": format_number(tree.root.rows)}
    print(_("Saved %(path)s. Rules: %(rules)s. Rows: %(rows)s.") % {"path": path, **sizes})
    for line in findings(tree):
        print(line)


def _settings(arguments: argparse.Namespace, table: Table, steps: tuple[Step, ...]) -> Settings:
    """`table` has the columns that the steps add."""
    typed = {k: v for k, v in vars(arguments).items() if k not in ("weight", "sampling_weight")}
    typed |= weight_settings(arguments, table)
    typed |= {k: parse_number(typed[k]) for k in ("true_rate", "set_aside") if k in typed}
    typed |= {k: [table[n].name for n in typed[k]] for k in ("amounts", "averages") if k in typed}
    typed |= {"columns": arguments.columns or (), "blank_markers": arguments.blank or ()}
    typed["group"] = arguments.group or ""
    typed["steps"] = steps
    if arguments.band is not None:
        weights = row_weights(table, (arguments.weight, arguments.sampling_weight))
        typed["steps"] += (bands_at(table[arguments.target], arguments.band, weights),)
    if arguments.test_on:
        typed["test_rows"] = rows_with(table[arguments.test_on[0]], arguments.test_on[1:])
    if arguments.test_from:
        typed["test_rows"] = rows_from(table[arguments.test_from[0]], arguments.test_from[1])
    return checked_settings(typed).captioned(_captions(arguments, table))


def _captions(arguments: argparse.Namespace, table: Table) -> dict[str, Caption]:
    labels = {table[name].name: text for name, text in arguments.label or ()}
    values: dict[str, dict[str, str]] = {}
    for name, value, text in arguments.value_label or ():
        values.setdefault(table[name].name, {})[value] = text
    typed = {n: Caption(labels.get(n, ""), values.get(n, {})) for n in labels | values}
    return checked_captions(typed, TableValues(table))


def run(arguments: argparse.Namespace) -> None:
    if would_overwrite(arguments.out, arguments):
        raise InputError("The tree would overwrite the data. Give --out another name.")
    with rows_from_arguments(arguments, arguments.target) as rows:
        tree = _train(arguments, rows)
    arguments.out.write_bytes(dump_tree(tree))
    _report(tree, arguments.out)


def _train(arguments: argparse.Namespace, rows: Rows) -> Tree:
    reading = rows.reading
    table, steps = with_formulas(reading.table, arguments.formula or ())
    target = table[arguments.target].name
    unwanted = {table[name].name: LEFT_OUT_BY_CHOICE for name in arguments.without}
    if target in unwanted:
        raise InputError("“%(name)s” is to be predicted, and cannot be left out.", name=target)
    request = Request(
        _settings(arguments, table, steps),
        unwanted,
        advise_columns=arguments.columns is None,
        advise_group=arguments.group is None,
        file_rows=FileRows(reading.row_numbers, reading.report.notes),
    )
    if rows.large:
        on_source = train_on_source(*rows.large, request)
        _explain(on_source.advice, request.advise_columns)
        return on_source.tree
    training = train_tree(reading.table, request)
    _explain(training.advice, request.advise_columns)
    return training.tree()
