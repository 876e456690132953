"""The options of every command that reads a table."""

import argparse
import sys
from typing import TYPE_CHECKING, Any, get_args

from treeweb.engine.errors import InputError
from treeweb.engine.i18n import gettext as _
from treeweb.engine.tables.options import ClockUnit, DateOrder, DecimalMark, ReadingOptions
from treeweb.engine.tables.row_ranges import parse_ranges
from treeweb.engine.tables.values import Kind

if TYPE_CHECKING:
    from treeweb.engine.tables.reading import Reading
    from treeweb.engine.tables.report import Report

_DECIMALS: dict[str, DecimalMark] = {"point": ".", "comma": ",", ".": ".", ",": ","}
_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";", "pipe": "|"}
_KINDS: dict[str, Kind] = {kind: kind for kind in get_args(Kind)}


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group(_("reading the file")).add_argument
    add("--sheet", help=_("name or number of the sheet"))
    add("--header-row", type=int, metavar="N", help=_("row of the column names; 0 for none"))
    add("--last-row", type=int, metavar="N", help=_("last row of the table"))
    rows: dict[str, Any] = {"action": "append", "metavar": "ROWS"}
    add("--keep-rows", **rows, help=_("rows that are data whatever they look like, as in 5,9-12"))
    add("--skip-rows", **rows, help=_("rows to leave out"))
    add("--separator", metavar="S", help=_("one character, or tab or space"))
    add("--encoding", metavar="E", help=_("such as utf-8 or windows-1258"))
    add("--decimal", choices=_DECIMALS, metavar="{point,comma}", help=_("the decimal mark"))
    add("--date-order", choices=get_args(DateOrder), help=_("order of day, month and year"))
    add("--clock", choices=get_args(ClockUnit), help=_("what a time such as 12:30 starts with"))
    add("--century", type=int, choices=(1900, 2000), help=_("the century of a year such as 45"))
    add("--blank", action="append", metavar="TEXT", help=_("a cell that counts as blank"))
    add(
        "--type",
        action="append",
        metavar="COL=TYPE",
        help=_("read a column as number, category or date"),
    )
    add(
        "--keep-spellings",
        action="append",
        metavar="COL",
        help=_("do not merge values that differ in letter case"),
    )
    add(
        "--merge-spellings",
        action="append",
        metavar="COL",
        help=_("merge values that differ in letter case"),
    )
    add(
        "--skip-long-rows",
        action="store_true",
        help=_("leave out rows with more cells than the header"),
    )


def reading_options(arguments: argparse.Namespace) -> ReadingOptions:
    return ReadingOptions(
        sheet=arguments.sheet,
        header_row=arguments.header_row,
        last_row=arguments.last_row,
        keep_rows=parse_ranges(",".join(arguments.keep_rows or ())),
        skip_rows=parse_ranges(",".join(arguments.skip_rows or ())),
        separator=_SEPARATORS.get(arguments.separator, arguments.separator),
        encoding=arguments.encoding,
        decimal=_DECIMALS.get(arguments.decimal),
        date_order=arguments.date_order,
        clock=arguments.clock,
        century=arguments.century,
        blank_markers=tuple(arguments.blank or ()),
        types=dict(map(_column_type, arguments.type or ())),
        keep_spellings=tuple(arguments.keep_spellings or ()),
        merge_spellings=tuple(arguments.merge_spellings or ()),
        skip_long_rows=arguments.skip_long_rows,
    )


def _column_type(text: str) -> tuple[str, Kind]:
    name, _equals, kind = text.rpartition("=")
    if not name or kind not in _KINDS:
        raise InputError(
            "“%(text)s” is not of the form COLUMN=number, COLUMN=category or COLUMN=date.",
            text=text,
        )
    return name, _KINDS[kind]


def warn(text: object) -> None:
    print(_("warning: %(text)s") % {"text": text}, file=sys.stderr)


def print_notes(report: Report) -> None:
    for note in report.warnings:
        warn(note)


def read_from_arguments(arguments: argparse.Namespace) -> Reading:
    """Read `arguments.file`, and warn of anything skipped, merged or unreadable."""
    # Imported here: a command that only offers these options need not wait for pyarrow.
    from treeweb.engine.tables.reading import read_file

    reading = read_file(arguments.file, reading_options(arguments))
    print_notes(reading.report)
    return reading
