"""`treeweb restore`: brings back what `treeweb backup` saved."""

import argparse
from pathlib import Path

from treeweb import startup
from treeweb.engine.i18n import gettext as _


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help=_("a file that the backup command made"))
    startup.add_data_dir_argument(parser)
    parser.add_argument(
        "--replace", action="store_true", help=_("replace the present data, after backing it up")
    )


def run(options: argparse.Namespace) -> None:
    startup.start_django(options.data_dir)
    from treeweb.backups.restoring import restore_backup

    with startup.database_explained():
        former = restore_backup(options.file, options.replace)
    if former:
        print(_("The data that was here is kept in %(file)s.") % {"file": former})
    print(_("Restored."))
