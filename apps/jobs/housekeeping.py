"""Clearing away what has expired, and what a killed process left behind."""

import logging
import shutil
import threading
from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.contrib.sessions.models import Session
from django.core.files.storage import default_storage
from django.db import connection
from django.utils import timezone

from apps.jobs.files import file_fields, installation_mark, remove_unless_used
from apps.jobs.models import Job, Worker

logger = logging.getLogger(__name__)

JOB_LIFE = timedelta(days=2)
# Far longer than any file waits between being stored and being named by its row.
STRAY_FILE_LIFE = timedelta(hours=12)
SECONDS_BETWEEN_ROUNDS = 600


def keep_house(stopping: threading.Event) -> None:
    delay = 5
    while not stopping.wait(delay):
        try:
            tidy_up()
        except Exception:
            logger.exception("housekeeping failed")
        connection.close()
        delay = SECONDS_BETWEEN_ROUNDS


def tidy_up() -> None:
    now = timezone.now()
    Job.objects.release_uploads()
    Job.objects.filter(finished__lt=now - JOB_LIFE).delete()
    Worker.objects.filter(seen__lt=now - JOB_LIFE).delete()
    Session.objects.filter(expire_date__lt=now).delete()
    for name in _stored_names() - named_files():
        with suppress(FileNotFoundError):
            if default_storage.get_modified_time(name) < now - STRAY_FILE_LIFE:
                remove_unless_used(name)
    for path in settings.SCRATCH_DIR.iterdir():
        # What is open on Windows stays until a later round.
        with suppress(FileNotFoundError, PermissionError):
            if path.stat().st_mtime < (now - STRAY_FILE_LIFE).timestamp():
                shutil.rmtree(path, ignore_errors=True) if path.is_dir() else path.unlink()


def _stored_names() -> set[str]:
    names = set()
    for folder in {model._meta.app_label for model, _ in file_fields()}:
        with suppress(FileNotFoundError):
            files = default_storage.listdir(folder)[1]
            names |= {f"{folder}/{file}" for file in files if file.startswith(installation_mark())}
    return names


def named_files() -> set[str]:
    return {
        name
        for model, field in file_fields()
        for name in model._base_manager.values_list(field, flat=True)
        if name
    }
