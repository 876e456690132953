"""Writing a backup while the server goes on working."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import msgspec
from django.core.files.storage import default_storage
from django.db import connection
from django.db.migrations.loader import MigrationLoader

from treeweb.backups import archive
from treeweb.engine.errors import InputError


class _FileWasDeleted(Exception):
    """A user deleted something after its row was copied and before its file was."""


def save_backup(path: Path) -> list[str]:
    """The archive appears whole or not at all. Gives the files that the storage has lost."""
    draft = path.with_name(f"{path.name}.partial")
    try:
        while True:
            try:
                lost = _write(draft)
            except _FileWasDeleted:
                continue
            draft.replace(path)
            return lost
    finally:
        draft.unlink(missing_ok=True)


def _write(path: Path) -> list[str]:
    # The tables as they are, which may be older than this release's models.
    loader = MigrationLoader(connection)
    applied = sorted(loader.applied_migrations)
    if not applied:
        raise InputError("There is no TreeWeb data here. Check --data-dir and DATABASE_URL.")
    if set(applied) - set(loader.graph.nodes):
        raise InputError("This data was written by a newer TreeWeb. Install that version.")
    models = archive.backed_up(loader.project_state(applied).apps.get_models(True))
    manifest = archive.Manifest("treeweb-backup-1", version("treeweb"), applied)
    files = {}
    lost = []
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as bundle:
        bundle.writestr(archive.MANIFEST, msgspec.json.encode(manifest))
        with _one_moment():
            for model in models:
                columns = archive.file_columns(model)
                with bundle.open(archive.table_entry(model), "w", force_zip64=True) as entry:
                    for row in model._base_manager.order_by("pk").values().iterator(50):
                        entry.write(archive.encode_row(row))
                        files |= {row[each]: (model, each) for each in columns if row[each]}
        # Stored files never change, so they can be copied at leisure.
        for name, (model, column) in files.items():
            if _copy_file(name, bundle):
                continue
            if not model._base_manager.filter(**{column: name}).exists():
                raise _FileWasDeleted
            lost.append(name)
    return lost


def _copy_file(name: str, bundle: ZipFile) -> bool:
    try:
        source = default_storage.open(name)
    except FileNotFoundError:
        return False
    with source, bundle.open(archive.file_entry(name), "w", force_zip64=True) as entry:
        shutil.copyfileobj(source, entry)
    return True


@contextmanager
def _one_moment() -> Iterator[None]:
    """Reads see the database as it was at the first of them. `atomic` would lock SQLite."""
    with connection.cursor() as cursor:
        is_sqlite = connection.vendor == "sqlite"
        cursor.execute("BEGIN" if is_sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ")
        try:
            yield
        finally:
            cursor.execute("COMMIT")
