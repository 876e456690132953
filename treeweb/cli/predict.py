"""`treeweb predict`: score a file with a tree."""

import argparse
import io
import sys
from pathlib import Path

from treeweb.cli.reading_options import add_reading_options, print_notes, reading_options, warn
from treeweb.engine.errors import InputError
from treeweb.engine.exports.scored_file import ScoredTable
from treeweb.engine.i18n import format_number
from treeweb.engine.i18n import gettext as _
from treeweb.engine.scoring.files import score_file
from treeweb.engine.scoring.summary import Summary, expected_sentence, shift_sentence, summarise
from treeweb.engine.trees.document import load_tree
from treeweb.engine.trees.quality.wording import verdict
from treeweb.engine.trees.tree import Tree


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("tree", type=Path, help=_("the tree, as JSON"))
    parser.add_argument("file", type=Path, help=_("the rows to score"))
    parser.add_argument(
        "--notes",
        action="store_true",
        help=_("add a column that says where a blank or unseen value decided the way"),
    )
    parser.add_argument("--out", type=Path, metavar="F", help=_("a .csv or .xlsx file to write"))
    add_reading_options(parser)


def run(arguments: argparse.Namespace) -> None:
    out = arguments.out
    if out and out.exists() and any(map(out.samefile, (arguments.file, arguments.tree))):
        raise InputError("Writing to “%(name)s” would replace an input file.", name=str(out))
    tree = load_tree(arguments.tree.read_bytes())
    scored = score_file(tree, arguments.file, reading_options(arguments))
    print_notes(scored.report)
    summary, _actual = summarise(scored)
    _report(tree, summary)
    table = ScoredTable(scored.cells, scored.cell_types, scored.results(arguments.notes), summary)
    if out and out.suffix.lower() == ".xlsx":
        # In memory first: a cell that Excel cannot hold must not leave half a workbook.
        workbook = io.BytesIO()
        table.write(workbook, "xlsx")
        out.write_bytes(workbook.getbuffer())
        return
    if out is None:
        guarded = table.write(sys.stdout.buffer, "csv", for_excel=False)
        sys.stdout.buffer.flush()
    else:
        with out.open("wb") as file:
            guarded = table.write(file, "csv")
    if guarded:
        sentence = _(
            "Cells that start like a formula get an apostrophe in CSV: %(count)s. "
            "To keep them as they are, write an .xlsx file with --out."
        )
        warn(sentence % {"count": format_number(guarded)})


def _report(tree: Tree, summary: Summary) -> None:
    for sentence, rows in summary.remarks:
        warn(_("%(note)s Rows: %(rows)s.") % {"note": sentence, "rows": format_number(rows)})
    for shift in summary.shifts or ():
        warn(shift_sentence(tree, shift))
    for note in summary.evaluation_notes:
        print(note, file=sys.stderr)
    if expected := expected_sentence(summary):
        print(expected, file=sys.stderr)
    if summary.tested:
        print(verdict(tree, summary.tested), file=sys.stderr)
