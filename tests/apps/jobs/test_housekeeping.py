import errno
import os
from datetime import timedelta
from pathlib import Path

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from apps.jobs.files import installation_mark, unique_path
from apps.jobs.housekeeping import tidy_up
from apps.jobs.models import Job
from apps.jobs.running import start_job
from tests.job_functions import add_user
from treeweb.engine.i18n import message


def test_old_jobs_go_with_their_files(owner, stored_files, django_capture_on_commit_callbacks):
    old, new = (start_job(add_user, owner, message("Working"), username=name) for name in "ab")
    Job.objects.filter(pk=old.pk).update(finished=timezone.now() - timedelta(days=3))
    with django_capture_on_commit_callbacks(execute=True):
        tidy_up()
    assert Job.objects.get() == new
    assert [str(path) for path in stored_files()] == [new.result_file.path]


def test_only_our_old_unnamed_files_are_swept(owner, stored_files):
    named = start_job(add_user, owner, message("Working"), username="a").result_file.name
    stray, fresh, foreign = (
        default_storage.save(name, ContentFile(b"x"))
        for name in (unique_path(Job(), ""), unique_path(Job(), ""), "jobs/notes.txt")
    )
    for name in (named, stray, foreign):
        os.utime(default_storage.path(name), (0, 0))
    tidy_up()
    assert {f"jobs/{path.name}" for path in stored_files()} == {named, fresh, foreign}


def test_a_new_database_leaves_the_files_of_the_one_before_alone(db, stored_files):
    """As when DATABASE_URL is set, or the database file is moved away, on a folder in use."""
    theirs = default_storage.save(unique_path(Job(), ""), ContentFile(b"x"))
    os.utime(default_storage.path(theirs), (0, 0))
    MigrationRecorder.Migration.objects.update(applied=timezone.now())
    installation_mark.cache_clear()
    tidy_up()
    installation_mark.cache_clear()
    assert len(stored_files()) == 1


def test_a_file_that_is_open_on_windows_waits_for_a_later_round(
    db, stored_files, settings, tmp_path, monkeypatch
):
    settings.SCRATCH_DIR = tmp_path
    names = [default_storage.save(unique_path(Job(), ""), ContentFile(b"x")) for _ in range(3)]
    paths = [*(Path(default_storage.path(name)) for name in names), tmp_path / "a", tmp_path / "b"]
    for path in paths:
        path.touch()
        os.utime(path, (0, 0))
    in_use, unlink = [paths[1], paths[3]], os.unlink

    def as_on_windows(path):
        if Path(path) in in_use:
            raise PermissionError(errno.EACCES, "used by another process")
        unlink(path)

    with monkeypatch.context() as windows:
        windows.setattr(os, "remove", as_on_windows)
        windows.setattr(os, "unlink", as_on_windows)
        tidy_up()
    assert list(filter(Path.exists, paths)) == in_use
    tidy_up()
    assert not any(map(Path.exists, paths))
