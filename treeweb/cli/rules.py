"""`treeweb rules`: print or export the rules of a saved tree."""

import argparse
import sys
from pathlib import Path
from typing import get_args

from treeweb.cli.reading_options import add_reading_options, read_from_arguments, warn
from treeweb.cli.streams import needs_byte_order_mark
from treeweb.engine.errors import InputError
from treeweb.engine.exports.code.caveats import unread_columns
from treeweb.engine.exports.code.dialects import DIALECTS
from treeweb.engine.exports.rule_formats import EXTENSIONS, ExportOptions, Format, export_rules
from treeweb.engine.i18n import gettext as _
from treeweb.engine.rules.extraction import tree_rules
from treeweb.engine.rules.rule import RuleSet
from treeweb.engine.rules.selection import Selection, select_rules
from treeweb.engine.trees.document import load_tree
from treeweb.engine.trees.editing.report_words import with_report_words
from treeweb.engine.trees.tree import Tree
lazy from treeweb.engine.rules.shortening import shorten
lazy from treeweb.engine.trees.sampling import make_sample


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("tree", type=Path, help=_("a tree saved by `treeweb train` or exported as JSON"))
    add("--format", choices=get_args(Format), help=_("by default text, or what --out ends in"))
    add("--out", type=Path, metavar="FILE", help=_("write here, not to standard output"))
    add("--dialect", choices=DIALECTS, default="sqlite", help=_("the database that runs the SQL"))
    add("--table", default="data", help=_("the table that the SQL reads"))
    add("--paper", choices=("a4", "letter"), default="a4", help=_("the PDF’s page size"))
    add("--title", help=_("the report’s title; --format json saves it with the tree"))
    add("--conclusion", help=_("what you recommend, for the first page; saved likewise"))
    add(
        "--shorten",
        dest="file",
        type=Path,
        metavar="FILE",
        help=_("give the shortened list, worked out from the file that the tree was trained on"),
    )
    add = parser.add_argument_group(_("only some of the rules")).add_argument
    add("--class", dest="label", metavar="CLASS", help=_("rules that predict this class"))
    add("--min-rows", type=int, default=0, metavar="N", help=_("rules with at least N rows"))
    add_reading_options(parser)


def run(arguments: argparse.Namespace) -> None:
    tree = load_tree(arguments.tree.read_bytes())
    tree = with_report_words(tree, arguments.title, arguments.conclusion)
    out: Path | None = arguments.out
    format = arguments.format or _format_of(out)
    if out is None and format in ("pdf", "pptx", "xlsx") and sys.stdout.isatty():
        raise InputError("This format cannot be shown in a terminal. Name a file with --out.")
    if out and out.exists() and any(out.samefile(p) for p in (arguments.tree, arguments.file) if p):
        raise InputError("--out names a file that this command reads. Choose another name.")
    if arguments.label is not None and arguments.label not in tree.class_target.classes:
        raise InputError(
            "The tree has no class “%(label)s”. Its classes are: %(classes)s.",
            label=arguments.label,
            classes=", ".join(tree.classes),
        )
    rule_set = _shortened(tree, arguments) if arguments.file else tree_rules(tree)
    rule_set = select_rules(rule_set, Selection(label=arguments.label, min_rows=arguments.min_rows))
    if not rule_set.shown:
        raise InputError("No rule passes these filters.")
    for_excel = out is not None or needs_byte_order_mark()
    options = ExportOptions(arguments.dialect, arguments.table, arguments.paper, for_excel)
    for sentence in unread_columns(rule_set, format):
        warn(sentence)
    content = export_rules(rule_set, format, options)
    if out:
        out.write_bytes(content)
    else:
        sys.stdout.buffer.write(content)


def _format_of(out: Path | None) -> Format:
    ending = out.suffix.lower().removeprefix(".") if out else ""
    return next((format for format, known in EXTENSIONS.items() if known == ending), "text")


def _shortened(tree: Tree, arguments: argparse.Namespace) -> RuleSet:
    if tree.target.outcome:
        warn(_("A shortened list names the class. It does not give this tree’s segments or rates."))
    return shorten(tree, make_sample(read_from_arguments(arguments).table, tree.settings))
