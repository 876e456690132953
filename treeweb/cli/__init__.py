"""The `treeweb` command. Each subcommand is a module with `add_arguments` and `run`."""

import argparse
import io
import sys
from collections.abc import Sequence
from importlib import import_module

from treeweb.cli.streams import write_utf8
from treeweb.engine.errors import InputError
from treeweb.engine.i18n import LANGUAGES, gettext_noop, use_language
from treeweb.engine.i18n import gettext as _

COMMANDS = {
    "serve": gettext_noop("start the web application"),
    "inspect": gettext_noop("show how a file is read, and its profile"),
    "combine": gettext_noop("append tables, or look up columns by a key"),
    "train": gettext_noop("train a tree on a file"),
    "rules": gettext_noop("print or export a tree's rules"),
    "predict": gettext_noop("score a file with a tree"),
    "refresh": gettext_noop("count a tree on new rows, and say what changed"),
    "solution": gettext_noop("set out the calculation at every node of a small tree"),
    "decide": gettext_noop("evaluate a decision model"),
    "worker": gettext_noop("run background jobs"),
    "backup": gettext_noop("save all data to one file"),
    "restore": gettext_noop("bring back the data from a backup"),
    "manage": gettext_noop("run a Django management command"),
}
BAD_INPUT = 2


def _parser(chosen: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="treeweb", description=_("Decision trees and readable rules from a spreadsheet.")
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=_(summary), description=_(summary))
        # Only the chosen command is imported: start-up is most of a small file's time.
        if name == chosen:
            module = import_module(f"{__name__}.{name}")
            command.add_argument("--language", choices=LANGUAGES, help=_("language of the output"))
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser


def _language(arguments: Sequence[str]) -> str:
    """Read ahead of the other arguments, whose help and errors are in that language."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--language", nargs="?")
    return parser.parse_known_args(arguments)[0].language or "en"


def main(arguments: Sequence[str] | None = None) -> int:
    if arguments is None:
        arguments = sys.argv[1:]
    write_utf8()
    with use_language(_language(arguments)):
        options = _parser(arguments[0] if arguments else None).parse_args(arguments)
    with use_language(options.language or "en"):
        try:
            options.run(options)
        except BrokenPipeError:
            # The reader, such as `head`, has seen enough.
            sys.stdout = io.StringIO()
        except InputError as error:
            print(f"treeweb: {error}", file=sys.stderr)
            return BAD_INPUT
        except OSError as error:
            cause = f"{error.filename}: {error.strerror}" if error.filename else error
            if isinstance(error, PermissionError) and sys.platform == "win32":
                cause = f"{cause}. " + _("If the file is open in Excel, close it and try again.")
            print(f"treeweb: {cause}", file=sys.stderr)
            return BAD_INPUT
    return 0
