"""Writing a backup while the server goes on working."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import msgspec
from django.conf import settings
from django.core.files.storage import default_storage
from django.db import connection, models
from django.db.migrations.loader import MigrationLoader

from treeweb.backups import archive
from treeweb.engine.errors import InputError
from treeweb.engine.scratch import scratch_folder
from treeweb.startup import refuse_newer_data
from treeweb.storage import flush_to_disk

Tables = list[type[models.Model]]
# For each stored file, a table and a column that name it.
Files = dict[str, tuple[type[models.Model], str]]


def save_backup(path: Path) -> list[str]:
    """The archive appears whole or not at all. Gives the files that the storage has lost."""
    # The tables as they are, which may be older than this release's models.
    loader = MigrationLoader(connection)
    applied = sorted(loader.applied_migrations)
    if not applied:
        raise InputError("There is no TreeWeb data here. Check --data-dir and DATABASE_URL.")
    refuse_newer_data(loader)
    tables = archive.backed_up(loader.project_state(applied).apps.get_models(True))
    manifest = archive.Manifest("treeweb-backup-1", version("treeweb"), applied)
    draft = path.with_name(f"{path.name}.partial")
    try:
        with ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1) as bundle:
            bundle.writestr(archive.MANIFEST, msgspec.json.encode(manifest))
            lost = _write(tables, bundle)
        flush_to_disk(draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    return lost


def _write(tables: Tables, bundle: ZipFile) -> list[str]:
    """If a user deletes something between its row's copy and its file's, the rows are read again.

    Stored files never change, so each round copies only the new ones and is shorter than the last.
    """
    copied: set[str] = set()
    with scratch_folder(settings.SCRATCH_DIR) as folder:
        while True:
            files = _copy_rows(tables, Path(folder))
            copied |= {name for name in files.keys() - copied if _copy_file(name, bundle)}
            missing = {name: files[name] for name in files.keys() - copied}
            if all(
                model._base_manager.filter(**{column: name}).exists()
                for name, (model, column) in missing.items()
            ):
                break
        for model in tables:
            bundle.write(Path(folder, model._meta.db_table), archive.table_entry(model))
    return sorted(missing)


def _copy_rows(tables: Tables, folder: Path) -> Files:
    files: Files = {}
    with _one_moment():
        for model in tables:
            columns = archive.file_columns(model)
            with (folder / model._meta.db_table).open("wb") as lines:
                for row in model._base_manager.order_by("pk").values().iterator(50):
                    lines.write(archive.encode_row(row))
                    files |= {row[each]: (model, each) for each in columns if row[each]}
    return files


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
