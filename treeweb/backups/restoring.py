"""Loading a backup: the tables as they were, then their rows, then the migrations since."""

import zlib
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import msgspec
from django.apps import apps
from django.conf import settings
from django.contrib.sessions.models import Session
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management.color import no_style
from django.db import connection, models, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from apps.accounts.access import Owned
from apps.accounts.models import User
from apps.jobs.files import remove_unless_used
from apps.jobs.housekeeping import named_files
from apps.jobs.models import Worker
from treeweb import startup
from treeweb.backups import archive
from treeweb.backups.saving import save_backup
from treeweb.engine.errors import InputError


def restore_backup(path: Path, replace: bool) -> Path | None:
    """Gives the backup that was first made of any data that this replaced."""
    manifest = _checked_manifest(path)
    startup.migrate()
    if Worker.objects.alive().exists():
        raise InputError(
            "TreeWeb is running on this data, so nothing was restored. Stop it and its workers "
            "first, or restore into a new --data-dir."
        )
    former = _set_aside_present_data(replace)
    former_files = named_files()
    MigrationExecutor(connection).migrate([(label, None) for label in archive.own_apps()])
    Session.objects.all().delete()
    _migrate_to(manifest.migrations)
    state = MigrationLoader(connection).project_state(manifest.migrations)
    with ZipFile(path) as bundle:
        loaded_files = _load_files(bundle)
        _load_rows(bundle, archive.backed_up(state.apps.get_models(True)))
    startup.migrate()
    for name in former_files | loaded_files:
        remove_unless_used(name)
    return former


def _checked_manifest(path: Path) -> archive.Manifest:
    try:
        with ZipFile(path) as bundle:
            manifest = msgspec.json.decode(bundle.read(archive.MANIFEST), type=archive.Manifest)
            if bundle.testzip():
                raise BadZipFile
    except (BadZipFile, KeyError, msgspec.DecodeError, zlib.error):
        raise InputError(
            "%(file)s is damaged, or is not a TreeWeb backup.", file=str(path)
        ) from None
    if set(manifest.migrations) - set(MigrationLoader(None).graph.nodes):
        raise InputError(
            "This backup needs TreeWeb %(release)s or later.", release=manifest.release
        )
    return manifest


def _set_aside_present_data(replace: bool) -> Path | None:
    kinds = [model for model in apps.get_models() if issubclass(model, Owned)]
    if User.objects.count() <= 1 and not any(kind.objects.exists() for kind in kinds):
        return None
    if not replace:
        raise InputError(
            "There is data here already, so nothing was restored. Restore into a new --data-dir, "
            "or add --replace."
        )
    path = settings.DATA_DIR / f"before-restore-{timezone.now():%Y%m%d-%H%M%S}.zip"
    save_backup(path)
    return path


def _migrate_to(applied: list[tuple[str, str]]) -> None:
    # Naming an applied migration would undo those after it, so only each app's last is named.
    last_of_app = dict(sorted(applied))
    targets = [(label, last_of_app[label]) for label in archive.own_apps() if label in last_of_app]
    MigrationExecutor(connection).migrate(targets)


def _load_files(bundle: ZipFile) -> set[str]:
    prefix = archive.file_entry("")
    names = {
        entry.removeprefix(prefix)
        for entry in bundle.namelist()
        if entry.startswith(prefix) and not entry.endswith("/")
    }
    for name in names:
        default_storage.delete(name)
        with bundle.open(archive.file_entry(name)) as content:
            default_storage.save(name, File(content))
    return names


@transaction.atomic
def _load_rows(bundle: ZipFile, tables: list[type[models.Model]]) -> None:
    for model in tables:
        # Only the content types have rows yet, and the backup may number them otherwise.
        model._base_manager.all().delete()
    for model in tables:
        with bundle.open(archive.table_entry(model)) as lines:
            for line in lines:
                # Raw, so that rows keep their own times of creation and change.
                archive.decode_row(model, line).save_base(raw=True, force_insert=True)
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), tables):
            cursor.execute(statement)
