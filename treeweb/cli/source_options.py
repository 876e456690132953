"""The options that name a database or a large file, for the commands that read rows."""

import argparse
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from treeweb.cli.reading_options import print_notes, read_from_arguments, reading_options, warn
from treeweb.engine.errors import InputError
from treeweb.engine.i18n import gettext as _
from treeweb.engine.sources.address import Address, Guard, is_sqlite
from treeweb.engine.tables.limits import TooLarge
lazy from treeweb.engine.sources.engines import connect
lazy from treeweb.engine.sources.engines.files import ENDINGS, can_be_large
lazy from treeweb.engine.sources.sampling import Drawn, first_sample
lazy from treeweb.engine.sources.source import Source, open_source
lazy from treeweb.engine.tables.reading import Reading
lazy from treeweb.engine.tables.values import listed


@dataclass(frozen=True)
class Rows:
    """`reading` has all the rows or, where they stay in a `large` source, its first sample."""

    reading: Reading
    large: tuple[Source, Drawn] | None = None


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(_("Enter a whole number above zero."))
    return int(text)


def add_source_options(parser: argparse.ArgumentParser) -> None:
    text = _("a spreadsheet, a CSV or Parquet file of any size, or a folder of them")
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help=text)
    group = parser.add_argument_group(_("databases and large files"))
    add, one = group.add_argument, group.add_mutually_exclusive_group().add_argument
    add(
        "--database", metavar="URL", help=_("in place of the file, as in postgresql://user@host/db")
    )
    one("--table", default="", metavar="NAME", help=_("a table or view of the database"))
    one("--query", default="", metavar="SQL", help=_("one SELECT statement"))
    number: dict[str, Any] = {"type": _positive, "metavar": "N"}
    add("--sample-rows", **number, help=_("find splits on this many rows of a larger source"))
    add("--time-limit", **number, default=3600, help=_("seconds for each query; default: 3600"))


def names_a_source(arguments: argparse.Namespace) -> bool:
    if bool(arguments.file) == bool(arguments.database):
        raise InputError("Name either a file or a database (--database).")
    asks = arguments.table or arguments.query or arguments.sample_rows
    if arguments.database or asks or arguments.file.is_dir():
        return True
    return arguments.file.is_file() and is_sqlite(arguments.file)


def would_overwrite(out: Path, arguments: argparse.Namespace) -> bool:
    """A file that is added to a folder of data counts: next time it would be read as part of it."""
    address = _address(arguments) if arguments.database else None
    data = Path(address.path) if address and address.is_on_disk else arguments.file
    if data and data.is_dir():
        return out.resolve().is_relative_to(data.resolve()) and out.suffix.lower() in ENDINGS
    return bool(data and data.exists() and out.exists() and out.samefile(data))


def _address(arguments: argparse.Namespace) -> Address:
    if not arguments.database:
        is_database = arguments.file.is_file() and is_sqlite(arguments.file)
        return Address("sqlite" if is_database else "file", str(arguments.file))
    address = Address.parse(arguments.database)
    # Other users of the machine can see a command's arguments, but not its environment.
    return replace(address, password=address.password or os.environ.get("TREEWEB_PASSWORD", ""))


@contextmanager
def opened_source(arguments: argparse.Namespace) -> Iterator[Source]:
    address = _address(arguments)
    with connect(address, Guard(arguments.time_limit)) as database:
        if address.engine != "file" and not (arguments.table or arguments.query):
            raise InputError(
                "Name a table (--table) or give a query (--query). The tables are: %(names)s.",
                names=listed(list(database.tables()), 30),
            )
        chosen = arguments.table, arguments.query, reading_options(arguments), arguments.sample_rows
        source = open_source(database, *chosen)
        yield source
        for note in source.warnings():
            warn(note)


@contextmanager
def rows_from_arguments(arguments: argparse.Namespace, target: str = "") -> Iterator[Rows]:
    """A sample has enough rows of each class of `target`."""
    if not names_a_source(arguments):
        try:
            reading = read_from_arguments(arguments)
        except TooLarge:
            if not can_be_large(arguments.file):
                raise
        else:
            yield Rows(reading)
            return
    with opened_source(arguments) as source:
        if source.is_large:
            reading, drawn = first_sample(source, target)
            rows = Rows(reading, (source, drawn))
        else:
            rows = Rows(source.copy())
        print_notes(rows.reading.report)
        yield rows
