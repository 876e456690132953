"""Starting Django from a command."""

import argparse
import os
import signal
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import django
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from treeweb import reserve
from treeweb.engine.errors import InputError
from treeweb.engine.i18n import gettext as _
from treeweb.engine.locks import exclusively


def add_data_dir_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--data-dir", type=Path, help=_("folder that holds all data"))


def start_django(data_dir: Path | None = None) -> None:
    # Through the environment, so that worker processes get the same settings.
    if data_dir:
        os.environ["TREEWEB_DATA_DIR"] = str(data_dir.expanduser().resolve())
    os.environ["DJANGO_SETTINGS_MODULE"] = "treeweb.settings"
    # The folder that --data-dir names may be open to the machine's other users.
    os.umask(0o077)
    try:
        django.setup()
    except ImproperlyConfigured as error:
        raise InputError("The settings cannot be used. %(hint)s", hint=str(error)) from None


@contextmanager
def database_explained() -> Iterator[None]:
    try:
        yield
    except (DatabaseError, sqlite3.Error) as error:
        raise InputError("The database cannot be used: %(cause)s", cause=str(error)) from None


def migrate() -> None:
    """Bring the database up to date. Any number of processes may start at once."""
    with suppress(OSError):
        reserve.hold()
    reserve.release_if_short()
    with database_explained(), _only_migrator():
        executor = MigrationExecutor(connection)
        refuse_newer_data(executor.loader)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, skip_checks=True)


def refuse_newer_data(loader: MigrationLoader) -> None:
    if set(loader.applied_migrations) - set(loader.graph.nodes):
        raise InputError("This data was written by a newer TreeWeb. Install that version.")


@contextmanager
def _only_migrator() -> Iterator[None]:
    if connection.vendor == "sqlite":
        with exclusively(settings.DATA_DIR / "migration.lock"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(hashtext('treeweb migrations'))")
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(hashtext('treeweb migrations'))")


def stop_on_terminate() -> None:
    """A service manager's stop is handled like Ctrl+C. On Windows it comes as Ctrl+Break."""
    if sys.platform == "win32":
        signal.signal(signal.SIGBREAK, signal.default_int_handler)
    else:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
