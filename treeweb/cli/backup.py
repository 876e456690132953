"""`treeweb backup`: all data in one file."""

import argparse
import sys
from datetime import datetime
from pathlib import Path

from treeweb import startup
from treeweb.engine.errors import InputError
from treeweb.engine.i18n import gettext as _


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, nargs="?", help=_("the new file, or a folder for it"))
    startup.add_data_dir_argument(parser)


def run(options: argparse.Namespace) -> None:
    startup.start_django(options.data_dir)
    from treeweb.backups.saving import save_backup

    path = options.file or Path()
    if path.is_dir():
        path /= f"treeweb-{datetime.now():%Y%m%d-%H%M%S}.zip"
    if path.exists():
        raise InputError("%(file)s exists already. Choose another name.", file=str(path))
    with startup.database_explained():
        lost = save_backup(path)
    for name in lost:
        warning = _("The stored file %(file)s is missing, so it is not in the backup.")
        print(warning % {"file": name}, file=sys.stderr)
    print(path)
