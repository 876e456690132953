"""`treeweb predict`: score a file with a tree."""

import argparse
import io
import sys
from pathlib import Path

from treeweb.cli.reading_options import add_reading_options, print_notes, reading_options, warn
from treeweb.cli.source_options import (
    add_source_options,
    names_a_source,
    opened_source,
    would_overwrite,
)
from treeweb.cli.streams import needs_byte_order_mark
from treeweb.engine.errors import InputError
from treeweb.engine.exports.scored_file import ScoredTable
from treeweb.engine.i18n import format_number
from treeweb.engine.i18n import gettext as _
from treeweb.engine.scoring.files import score_file
from treeweb.engine.scoring.summary import Summary, expected_sentence, shift_sentence, summarise
from treeweb.engine.tables.limits import TooLarge
from treeweb.engine.trees.document import load_tree
from treeweb.engine.trees.quality.wording import verdict
from treeweb.engine.trees.tree import Tree
lazy from treeweb.engine.sources.engines.files import can_be_large
lazy from treeweb.engine.sources.scoring import scoring_sql, write_scores


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("tree", type=Path, help=_("the tree, as JSON"))
    add_source_options(parser)
    parser.add_argument(
        "--notes",
        action="store_true",
        help=_("add a column that says where a blank or unseen value decided the way"),
    )
    parser.add_argument(
        "--out", type=Path, metavar="F", help=_("a .csv, .xlsx or .parquet file to write")
    )
    parser.add_argument(
        "--sql", action="store_true", help=_("print a query that scores the table in its database")
    )
    add_reading_options(parser)


def run(arguments: argparse.Namespace) -> None:
    out = arguments.out
    if out and (would_overwrite(out, arguments) or (out.exists() and out.samefile(arguments.tree))):
        raise InputError("Writing to “%(name)s” would replace an input file.", name=str(out))
    tree = load_tree(arguments.tree.read_bytes())
    if names_a_source(arguments) or arguments.sql or (out and out.suffix.lower() == ".parquet"):
        _score_source(tree, arguments)
        return
    try:
        scored = score_file(tree, arguments.file, reading_options(arguments))
    except TooLarge:
        if not can_be_large(arguments.file):
            raise
        _score_source(tree, arguments)
        return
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
        guarded = table.write(sys.stdout.buffer, "csv", for_excel=needs_byte_order_mark())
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


def _score_source(tree: Tree, arguments: argparse.Namespace) -> None:
    out, ending = arguments.out, arguments.out.suffix.lower() if arguments.out else ""
    if ending == ".xlsx" or arguments.notes:
        raise InputError("A database or a large file is scored to .csv or .parquet, without notes.")
    with opened_source(arguments) as source:
        if arguments.sql:
            query = scoring_sql(tree, source, arguments.table)
            out.write_text(query, "utf-8") if out else print(query, end="")
        elif out is None:
            write_scores(tree, source, sys.stdout.buffer, "csv", for_excel=needs_byte_order_mark())
        else:
            # A query that is cut off must not leave a file that looks whole.
            draft = out.with_name(f"{out.name}.partial")
            try:
                with draft.open("wb") as file:
                    write_scores(tree, source, file, "parquet" if ending == ".parquet" else "csv")
                draft.replace(out)
            finally:
                draft.unlink(missing_ok=True)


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
