"""The options of `train` and `inspect` that say what a row counts for."""

import argparse

from treeweb.cli.reading_options import warn
from treeweb.engine.i18n import gettext as _
from treeweb.engine.profiling.counts import find_sampling_weight, refuse_counts
from treeweb.engine.tables.table import Table


def add_weight_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(_("weights"))
    counting = group.add_mutually_exclusive_group().add_argument
    counting("--weight", metavar="COL", help=_("says how many cases each row stands for"))
    counting(
        "--no-weight",
        dest="weight",
        action="store_const",
        const="",
        help=_("each row is one case, though the table looks like one of counts"),
    )
    group.add_argument(
        "--sampling-weight", metavar="COL", help=_("corrects a sample to its population")
    )


def weight_settings(arguments: argparse.Namespace, table: Table) -> dict[str, str]:
    """The fields of `Settings`. Stops at a table of counts about which nothing was said."""
    if arguments.weight is None:
        refuse_counts(table, arguments.target, arguments.sampling_weight)
    is_open = arguments.weight is None and arguments.sampling_weight is None
    if is_open and (name := find_sampling_weight(table, arguments.target)):
        text = _("“%(name)s” looks like a survey's weight. If it is, pass it as --sampling-weight.")
        warn(text % {"name": name})
    names = {"weight": arguments.weight, "sampling_weight": arguments.sampling_weight}
    return {field: table[name].name for field, name in names.items() if name}
