"""Starting a job, and what its function may do while it runs.

    @job
    def count_rows(run: Run, dataset_id: int) -> None:
        rows = slow_count(dataset_id, run.progress)
        with run.commit() as result:
            result.url = Count.objects.create(rows=rows).get_absolute_url()

    start_job(count_rows, user, message("Counting rows"), dataset_id=dataset.pk)

A job whose worker dies is run again, so it writes to the database only inside `commit`.
"""

import logging
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import IO, Any
from uuid import UUID

import msgspec
from django.conf import settings
from django.core.exceptions import ObjectDoesNotExist, PermissionDenied
from django.core.files.base import ContentFile, File
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import F, Model
from django.db.models.functions import Now
from django.http import Http404
from django.utils import timezone, translation
from django.utils.module_loading import import_string

from apps.accounts.models import User
from apps.jobs.files import remove_unless_used, unique_path
from apps.jobs.models import Job, JobQuerySet, State, lock_referenced, reference
from treeweb import reserve
from treeweb.engine.errors import Cancelled, InputError
from treeweb.engine.i18n import Message, current_language, message, speak_to_site
from treeweb.web.deletions import follows_deletion, noting_reads
from treeweb.web.unavailable import exhaustion

logger = logging.getLogger(__name__)
SECONDS_BETWEEN_REPORTS = 0.25

_registered: set[Callable[..., None]] = set()
_in_a_job = ContextVar("in_a_job", default=False)


@dataclass
class Result:
    """Where the user is sent when the job is done, and JSON data for pages and the API."""

    url: str = ""
    data: dict[str, Any] = field(default_factory=dict)


class Run:
    """One attempt at a job."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.user = job.owner
        self.committed = False
        self.saved_files: list[str] = []
        # Matches nothing once the job is cancelled or handed to another worker.
        self.own_row = Job.objects.attempt_of(job).filter(state=State.RUNNING)
        self._reported = time.monotonic()
        self._download: dict[str, str] = {}

    def progress(self, share: float) -> None:
        """The engine's progress callback. Raises Cancelled when the work is no longer wanted."""
        if time.monotonic() - self._reported < SECONDS_BETWEEN_REPORTS:
            return
        if not self.own_row.update(progress=share):
            raise Cancelled
        self._reported = time.monotonic()

    def save_file(self, content: bytes | IO[bytes] | File) -> str:
        """Store a file and give its name, for a FileField. It goes unless the commit uses it."""
        file = ContentFile(content) if isinstance(content, bytes) else content
        file.flush()
        name = unique_path(self.job, "")
        self.saved_files.append(name)
        return default_storage.save(name, file)

    def offer_download(self, content: bytes | IO[bytes], filename: str) -> None:
        """Before the commit: make this file the job's result, for its owner to download."""
        self._download = {"result_file": self.save_file(content), "result_name": filename}

    @contextmanager
    def commit(self) -> Iterator[Result]:
        """The one transaction in which the job writes. Of all attempts, at most one gets in."""
        result = Result()
        with transaction.atomic():
            # A deletion locks the object and then its jobs. The other order could deadlock.
            lock_referenced(self.job.about)
            if not self.own_row.update(state=State.DONE, progress=1, finished=timezone.now()):
                raise Cancelled
            yield result
            Job.objects.filter(pk=self.job.pk).update(
                result_url=result.url, result=msgspec.to_builtins(result.data), **self._download
            )
        self.committed = True


def job[JobFunction: Callable[..., None]](function: JobFunction) -> JobFunction:
    """Allow a module-level function to be run as a job."""
    _registered.add(function)
    return function


def start_job(
    function: Callable[..., None],
    user: User,
    title: Message,
    /,
    *,
    back_url: str = "",
    about: Model | None = None,
    upload: File | None = None,
    **arguments: Any,
) -> Job:
    """Queue the function. Arguments reach it as JSON values, an upload as `run.job.upload`.

    Deleting the object that a job is `about` deletes the job, and with it any file it made.
    """
    if b"\\u0000" in msgspec.json.encode(arguments).replace(b"\\\\", b""):
        # PostgreSQL cannot store it, and both databases are to behave alike.
        raise InputError("The text holds a NUL character. Remove it and try again.")
    started = Job.objects.create(
        owner=user,
        function=_path_of(function),
        arguments=msgspec.to_builtins(arguments),
        upload=upload,
        upload_name=upload.name or "" if upload else "",
        language=current_language(),
        stored_title=msgspec.to_builtins(title),
        back_url=back_url,
        about=reference(about) if about else "",
    )
    if settings.JOBS_INLINE:
        if claimed := claim(started.pk, "inline"):
            execute(claimed)
        started.refresh_from_db()
    return started


def jobs_of(function: Callable[..., None], user: User, **arguments: Any) -> JobQuerySet:
    """The user's jobs that were started with this function and these arguments."""
    alike = {f"arguments__{name}": value for name, value in arguments.items()}
    return Job.objects.all().filter(owner=user, function=_path_of(function), **alike)


def job_under_way(function: Callable[..., None], user: User, **arguments: Any) -> Job | None:
    return jobs_of(function, user, **arguments).unfinished().first()


def in_a_job() -> bool:
    return _in_a_job.get()


def _path_of(function: Callable[..., None]) -> str:
    return f"{function.__module__}.{function.__name__}"


def claim(job_id: UUID, worker: str) -> Job | None:
    """Take a waiting job. Of several workers that try, one succeeds."""
    with transaction.atomic():
        taken = Job.objects.filter(pk=job_id, state=State.QUEUED).update(
            state=State.RUNNING, attempt=F("attempt") + 1, worker=worker, heartbeat=Now()
        )
        return Job.objects.select_related("owner").get(pk=job_id) if taken else None


@noting_reads()
def execute(claimed: Job) -> bool:
    """False after an error that may have left the process unfit, such as a lack of memory."""
    run, outside = Run(claimed), _in_a_job.set(True)
    started = time.monotonic()
    logger.info("job %s: attempt %d for user=%d", claimed, claimed.attempt, claimed.owner_id)
    try:
        function = import_string(claimed.function)
        if function not in _registered:
            raise LookupError(f"{claimed.function} is not marked with @job")
        with translation.override(claimed.language), speak_to_site(claimed.language):
            function(run, **claimed.arguments)
        if not run.committed:
            with run.commit():
                pass
        logger.info("job %s: done in %.1fs", claimed, time.monotonic() - started)
    except Cancelled:
        logger.info("job %s: stopped", claimed)
    except Exception as error:
        # The failed calls' variables may hold all the memory there is.
        traceback.clear_frames(error.__traceback__)
        reserve.release_if_short()
        reason = _explain(error)
        run.own_row.fail(reason or message("Something went wrong. The server's log has details."))
        if reason is not None:
            level = logging.INFO if isinstance(error, InputError) else logging.WARNING
            logger.log(level, "job %s: failed: %s", claimed, reason.template)
        else:
            logger.exception("job %s: failed", claimed)
            if settings.JOBS_INLINE:
                raise
        return isinstance(error, InputError)
    finally:
        _in_a_job.reset(outside)
        claimed.upload.close()
        Job.objects.filter(pk=claimed.pk).release_uploads()
        for name in run.saved_files:
            remove_unless_used(name)
    return True


def _explain(error: Exception) -> Message | None:
    if isinstance(error, InputError):
        return error.message
    if reason := exhaustion(error):
        return reason
    refused = isinstance(error, ObjectDoesNotExist | Http404 | PermissionDenied)
    if refused or follows_deletion(error):
        return message("What this job needs was deleted, or is no longer shared with you.")
    return None
