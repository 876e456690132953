"""`treeweb solution`: the calculation at every node of a small tree, as a PDF."""

import argparse
from pathlib import Path

from treeweb.cli.reading_options import add_reading_options, read_from_arguments
from treeweb.engine.errors import InputError
from treeweb.engine.exports.working.solution import worked_solution
from treeweb.engine.i18n import gettext as _
from treeweb.engine.trees.document import load_tree
from treeweb.engine.trees.sampling import make_sample


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("tree", type=Path, help=_("the tree, as JSON"))
    add("file", type=Path, help=_("the file that the tree was trained on"))
    add("--out", type=Path, metavar="F", required=True, help=_("the PDF to write"))
    add("--paper", choices=("a4", "letter"), default="a4", help=_("the PDF’s page size"))
    add_reading_options(parser)


def run(arguments: argparse.Namespace) -> None:
    out = arguments.out
    if out.exists() and any(map(out.samefile, (arguments.file, arguments.tree))):
        raise InputError("Writing to “%(name)s” would replace an input file.", name=str(out))
    tree = load_tree(arguments.tree.read_bytes())
    sample = make_sample(read_from_arguments(arguments).table, tree.settings)
    out.write_bytes(worked_solution(tree, sample, tree.title, arguments.paper))
