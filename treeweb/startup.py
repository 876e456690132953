"""Starting Django from a command."""

import argparse
import os
from pathlib import Path

import django

from treeweb.engine.i18n import gettext as _


def add_data_dir_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--data-dir", type=Path, help=_("folder that holds all data"))


def start_django(data_dir: Path | None = None) -> None:
    # Through the environment, so that worker processes get the same settings.
    if data_dir:
        os.environ["TREEWEB_DATA_DIR"] = str(data_dir.expanduser().resolve())
    os.environ["DJANGO_SETTINGS_MODULE"] = "treeweb.settings"
    django.setup()
