"""Profiling a table that is too large to wait for."""

import time
from collections.abc import Callable
from typing import Any

import msgspec
from django.urls import reverse

from apps.accounts.models import User
from apps.datasets.models import DatasetVersion
from apps.jobs.models import Job, State, Worker
from apps.jobs.running import Run, job, job_under_way, start_job
from apps.jobs.warm_up import compiling
from apps.profiling.workspace import Workspace, profile_key, store_profile, stored_profile
from apps.trees.training import file_rows
from treeweb.engine.errors import InputError
from treeweb.engine.i18n import message
from treeweb.engine.profiling.profile import Profile
from treeweb.engine.tables.table import Table
from treeweb.engine.trees.aims import with_number_aim
from treeweb.engine.trees.profiled import profile_for
from treeweb.engine.trees.settings import Settings
from treeweb.web.unavailable import EngineNotReady, NotReady

# A table up to this size is profiled in well under a second.
CELLS_WITHOUT_A_JOB = 4_000_000
# Time and memory grow with the classes too: each this many cost about as much as the table again.
CLASSES_A_PASS = 10


def takes_long(version: DatasetVersion, basis: Settings, table: Callable[[], Table]) -> bool:
    """`table` is called only if the table is small."""
    cells = version.rows * version.column_count
    if cells > CELLS_WITHOUT_A_JOB or compiling.is_set():
        return True
    if not basis.target or with_number_aim(basis, table()[basis.target]).aim == "number":
        return False
    classes = table()[basis.target].distinct
    return cells * (classes // CLASSES_A_PASS) > CELLS_WITHOUT_A_JOB


@job
def work_out_profile(run: Run, version_id: int, basis_json: str) -> None:
    version = DatasetVersion.objects.get(pk=version_id)
    basis = msgspec.json.decode(basis_json, type=Settings)
    profile = profile_for(version.table(), basis, file_rows(version), run.progress)
    with run.commit() as result:
        store_profile(version, profile_key(version, basis), profile)
        result.url = reverse("profiling:profile", args=[version.dataset_id])


def _start(user: User, version: DatasetVersion, basis: Settings) -> Job:
    """Asking again joins the job that is already under way."""
    arguments: dict[str, Any] = {
        "version_id": version.pk,
        "basis_json": msgspec.json.encode(basis).decode(),
    }
    return job_under_way(work_out_profile, user, **arguments) or start_job(
        work_out_profile,
        user,
        message("Profiling %(name)s", name=version.dataset.name),
        back_url=reverse("profiling:target", args=[version.dataset_id]),
        about=version.dataset,
        **arguments,
    )


def start_profiling(work: Workspace) -> Job:
    return _start(work.user, work.version, work.basis)


def wait_for_profile(user: User, version: DatasetVersion, basis: Settings) -> Profile:
    """For a script, which takes its answer in one request however long that is."""
    if not takes_long(version, basis, version.table):
        return profile_for(version.table(), basis, file_rows(version))
    key = profile_key(version, basis)
    while (profile := stored_profile(version, key)) is None:
        if compiling.is_set():
            raise EngineNotReady
        started = _start(user, version, basis)
        while started.is_unfinished:
            if not Worker.objects.alive().exists():
                raise NotReady(message("No worker is running. Try again when one is."))
            time.sleep(0.1)
            started.refresh_from_db()
        if started.state == State.CANCELLED:
            raise InputError("The job was cancelled.")
        if started.state == State.FAILED:
            raise started.failure()
    return profile
