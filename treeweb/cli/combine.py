"""`treeweb combine`: append files or sheets, and look up columns in another by a key."""

import argparse
import io
import sys
from pathlib import Path

from msgspec.structs import replace

from treeweb.cli.reading_options import add_reading_options, reading_options, warn
from treeweb.engine.errors import InputError
from treeweb.engine.exports.spreadsheet.csv_rows import csv_bytes
from treeweb.engine.exports.spreadsheet.table_rows import table_rows
from treeweb.engine.i18n import gettext as _
from treeweb.engine.tables.combining.appending import append
from treeweb.engine.tables.combining.lookup import look_up
from treeweb.engine.tables.combining.parts import Combined, Part, PartFile, read_parts
from treeweb.engine.tables.files.described import write_described
from treeweb.engine.tables.options import ReadingOptions
lazy from treeweb.engine.exports.spreadsheet.xlsx import Sheet, write_xlsx


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", type=Path, nargs="+", metavar="file", help=_("the tables to append"))
    add("--sheets", nargs="+", metavar="SHEET", help=_("append these sheets of each file"))
    add("--out", type=Path, metavar="F", help=_("a .csv, .xlsx or .parquet file to write"))
    add = parser.add_argument_group(_("looking up columns")).add_argument
    add("--look-up", type=Path, metavar="F", help=_("the file that has the columns"))
    add("--look-up-sheet", metavar="SHEET", help=_("its sheet, or another of the first file"))
    add("--key", default="", metavar="COL", help=_("the column to match by; guessed if left out"))
    add("--other-key", default="", metavar="COL", help=_("its name in the other table"))
    add("--column", action="append", default=[], metavar="COL", help=_("fetch only these columns"))
    add_reading_options(parser)


def run(arguments: argparse.Namespace) -> None:
    out, paths, options = arguments.out, arguments.files, reading_options(arguments)
    inputs = filter(None, [*paths, arguments.look_up])
    if out and out.exists() and any(map(out.samefile, inputs)):
        raise InputError("Writing to “%(name)s” would replace an input file.", name=str(out))
    files = [
        PartFile(_name(path, sheet, paths), path, replace(options, sheet=sheet or options.sheet))
        for path in paths
        for sheet in arguments.sheets or [None]
    ]
    if arguments.look_up or arguments.look_up_sheet:
        path, sheet = arguments.look_up or paths[0], arguments.look_up_sheet
        *parts, other = read_parts(
            [*files, PartFile(sheet or path.stem, path, _of(options, sheet))]
        )
        main = parts[0] if len(parts) == 1 else Part("", _reported(append(parts)).table)
        combined = look_up(main, other, arguments.key, arguments.other_key, arguments.column)
    elif arguments.key or arguments.other_key or arguments.column:
        raise InputError("Name the table to look in, with --look-up or --look-up-sheet.")
    else:
        combined = append(read_parts(files))
    _write(_reported(combined), out)


def _name(path: Path, sheet: str | None, paths: list[Path]) -> str:
    return " ".join(filter(None, [path.stem if len(paths) > 1 or not sheet else "", sheet]))


def _of(options: ReadingOptions, sheet: str | None) -> ReadingOptions:
    """The rows chosen for one table say nothing about another."""
    return replace(options, sheet=sheet, header_row=None, last_row=None, keep_rows=(), skip_rows=())


def _reported(combined: Combined) -> Combined:
    for note in combined.notes:
        warn(note) if note.warning else print(note, file=sys.stderr)
    return combined


def _write(combined: Combined, out: Path | None) -> None:
    rows = table_rows(combined.table)
    if out is None:
        sys.stdout.buffer.write(csv_bytes(rows, for_excel=False))
    elif out.suffix.lower() == ".parquet":
        write_described(combined.table, combined.notes, out)
    elif out.suffix.lower() == ".xlsx":
        # In memory first: a cell that Excel cannot hold must not leave half a workbook.
        workbook = io.BytesIO()
        write_xlsx(workbook, [Sheet(_("Data"), rows)])
        out.write_bytes(workbook.getbuffer())
    else:
        out.write_bytes(csv_bytes(rows))
