"""Stored files live exactly as long as a FileField names them."""

import logging
import uuid
from collections.abc import Iterator
from functools import cache
from typing import Any

from django.apps import apps
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import TemporaryUploadedFile
from django.db import connection, models, transaction
from django.db.migrations.recorder import MigrationRecorder
from django.db.models.signals import post_delete

logger = logging.getLogger(__name__)


@cache
def installation_mark() -> str:
    """Tells this database's files from those of another that is given the same folder or bucket."""
    born = MigrationRecorder(connection).migration_qs.earliest("pk").applied
    return f"{round(born.timestamp() * 1e6):x}-"


def unique_path(instance: models.Model, filename: str) -> str:
    """For `upload_to`. What a user called a file never becomes part of a path."""
    return f"{instance._meta.app_label}/{installation_mark()}{uuid.uuid4().hex}"


def scratch_file() -> TemporaryUploadedFile:
    """The kind of temporary file that local storage moves into place instead of copying."""
    return TemporaryUploadedFile("scratch", None, None, None)


def file_fields() -> Iterator[tuple[type[models.Model], str]]:
    for model in apps.get_models():
        for field in model._meta.fields:
            if isinstance(field, models.FileField):
                yield model, field.name


def remove_unless_used(name: str) -> None:
    if not any(
        model._base_manager.filter(**{field: name}).exists() for model, field in file_fields()
    ):
        try:
            default_storage.delete(name)
        except PermissionError:
            # Windows cannot delete a file that is open, as for a download.
            logger.warning("%s cannot be deleted now, and is left to housekeeping", name)


def _remove_files_of(instance: models.Model, **_: Any) -> None:
    fields = [field for field in instance._meta.fields if isinstance(field, models.FileField)]
    names = [file.name for field in fields if (file := getattr(instance, field.name))]

    def remove() -> None:
        for name in names:
            remove_unless_used(name)

    transaction.on_commit(remove, robust=True)


def remove_files_with_their_rows() -> None:
    for model, _ in file_fields():
        post_delete.connect(_remove_files_of, model)
