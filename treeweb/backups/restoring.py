"""Loading a backup: the tables as they were, then their rows, then the migrations since.

The files are stored under new names beside the present ones, and the database changes in one
transaction. Whatever goes wrong, its commit alone decides between the old data and the new.
"""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import msgspec
from django.apps import apps
from django.conf import settings
from django.contrib.sessions.models import Session
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management.color import no_style
from django.core.management.sql import emit_post_migrate_signal
from django.db import DatabaseError, connection, models, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from apps.accounts.access import Owned
from apps.accounts.models import User
from apps.jobs.files import remove_unless_used, unique_path
from apps.jobs.housekeeping import named_files
from apps.jobs.models import Worker
from treeweb import startup
from treeweb.backups import archive
from treeweb.backups.saving import save_backup
from treeweb.engine.errors import InputError
from treeweb.web.unavailable import disk_is_full


def restore_backup(path: Path, replace: bool) -> Path | None:
    """Gives the backup that was first made of any data that this replaced."""
    manifest = _checked_manifest(path)
    startup.migrate()
    if Worker.objects.alive().exists():
        raise InputError(
            "TreeWeb is running on this data, so nothing was restored. Stop it and its workers "
            "first, or restore into a new --data-dir."
        )
    former = _place_for_present_data(replace)
    former_files = named_files()
    new_names: dict[str, str] = {}
    try:
        if former:
            save_backup(former)
        with ZipFile(path) as bundle, _one_transaction():
            _replace_tables(bundle, manifest, new_names)
    except Exception as error:
        if not disk_is_full(error):
            raise
        if former:
            former.unlink(missing_ok=True)
        raise InputError(
            "The disk is full, so nothing was restored and the data here is as it was. A restore "
            "needs room for the backup's contents and for a copy of the present data."
        ) from None
    finally:
        # Those of the side that lost. Housekeeping finds them if the database does not answer now.
        with suppress(DatabaseError):
            for name in former_files | set(new_names.values()):
                remove_unless_used(name)
    return former


def _checked_manifest(path: Path) -> archive.Manifest:
    try:
        with ZipFile(path) as bundle:
            manifest = msgspec.json.decode(bundle.read(archive.MANIFEST), type=archive.Manifest)
            if bundle.testzip():
                raise BadZipFile
    except BadZipFile, KeyError, msgspec.DecodeError, zlib.error:
        raise InputError(
            "%(file)s is damaged, or is not a TreeWeb backup.", file=str(path)
        ) from None
    if set(manifest.migrations) - set(MigrationLoader(None).graph.nodes):
        raise InputError(
            "This backup needs TreeWeb %(release)s or later.", release=manifest.release
        )
    return manifest


def _place_for_present_data(replace: bool) -> Path | None:
    kinds = [model for model in apps.get_models() if issubclass(model, Owned)]
    if User.objects.count() <= 1 and not any(kind.objects.exists() for kind in kinds):
        return None
    if not replace:
        raise InputError(
            "There is data here already, so nothing was restored. Restore into a new --data-dir, "
            "or add --replace."
        )
    for left_by_a_kill in settings.DATA_DIR.glob("before-restore-*.partial"):
        left_by_a_kill.unlink()
    return settings.DATA_DIR / f"before-restore-{timezone.now():%Y%m%d-%H%M%S}.zip"


@contextmanager
def _one_transaction() -> Iterator[None]:
    # SQLite alters tables only with its foreign keys off, which it cannot turn off once inside.
    with connection.constraint_checks_disabled(), transaction.atomic():
        yield


def _replace_tables(bundle: ZipFile, manifest: archive.Manifest, new_names: dict[str, str]) -> None:
    """`new_names` is filled with the name that each of the backup's files is stored under."""
    _drop_own_tables()
    Session.objects.all().delete()
    # Naming an applied migration would undo those after it, so only each app's last is named.
    last_of_app = dict(sorted(manifest.migrations))
    _migrate([(label, last_of_app[label]) for label in archive.own_apps() if label in last_of_app])
    loader = MigrationLoader(connection)
    tables = archive.backed_up(loader.project_state(manifest.migrations).apps.get_models(True))
    _load_rows(bundle, tables, new_names)
    _migrate(loader.graph.leaf_nodes())
    emit_post_migrate_signal(verbosity=0, interactive=False, db=connection.alias)


def _drop_own_tables() -> None:
    with connection.schema_editor() as editor:
        for model in apps.get_models():
            if model._meta.app_label in archive.own_apps():
                editor.delete_model(model)
    MigrationRecorder(connection).migration_qs.filter(app__in=archive.own_apps()).delete()


def _migrate(targets: list[tuple[str, str]]) -> None:
    def check_keys(*_: Any) -> None:
        # PostgreSQL alters no table whose foreign keys are still waiting for the commit.
        connection.check_constraints()

    MigrationExecutor(connection, progress_callback=check_keys).migrate(targets)


def _load_rows(
    bundle: ZipFile, tables: list[type[models.Model]], new_names: dict[str, str]
) -> None:
    for model in tables:
        # Only the content types have rows yet, and the backup may number them otherwise.
        model._base_manager.all().delete()
    for model in tables:
        with bundle.open(archive.table_entry(model)) as lines:
            for line in lines:
                row = archive.decode_row(model, line)
                _load_files_of(row, bundle, new_names)
                # Raw, so that rows keep their own times of creation and change.
                row.save_base(raw=True, force_insert=True)
    connection.check_constraints()
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), tables):
            cursor.execute(statement)


def _load_files_of(row: models.Model, bundle: ZipFile, new_names: dict[str, str]) -> None:
    for column in archive.file_columns(type(row)):
        name = getattr(row, column).name
        # The storage may have lost a file before the backup was made.
        if name and name not in new_names and archive.file_entry(name) in bundle.NameToInfo:
            new_names[name] = unique_path(row, "")
            with bundle.open(archive.file_entry(name)) as content:
                default_storage.save(new_names[name], File(content))
        setattr(row, column, new_names.get(name, name))
