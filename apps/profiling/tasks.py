"""Profiling a table that is too large to wait for."""

from typing import Any

import msgspec
from django.urls import reverse

from apps.datasets.models import DatasetVersion
from apps.jobs.models import Job
from apps.jobs.running import Run, job, start_job
from apps.profiling.workspace import Workspace, profile_key, store_profile
from treeweb.engine.i18n import message
from treeweb.engine.profiling.profile import profile_table
from treeweb.engine.tables.preparation import prepare
from treeweb.engine.tables.steps import Step


@job
def work_out_profile(run: Run, version_id: int, target: str, steps_json: str) -> None:
    version = DatasetVersion.objects.get(pk=version_id)
    steps = msgspec.json.decode(steps_json, type=tuple[Step, ...])
    profile = profile_table(prepare(version.table(), steps), target, run.progress)
    with run.commit() as result:
        store_profile(version, profile_key(version, target, steps), profile)
        result.url = reverse("profiling:profile", args=[version.dataset_id])


def start_profiling(work: Workspace) -> Job:
    """A reload of the waiting page joins the job that is already under way."""
    arguments: dict[str, Any] = {
        "version_id": work.version.pk,
        "target": work.choices.target,
        "steps_json": msgspec.json.encode(work.choices.steps).decode(),
    }
    plan = work.plans.first()
    earlier = plan.profile_job if plan else None
    if earlier and earlier.is_unfinished and earlier.arguments == arguments:
        return earlier
    title = message("Profiling %(name)s", name=work.dataset.name)
    started = start_job(
        work_out_profile,
        work.user,
        title,
        back_url=work.url("target"),
        about=work.dataset,
        **arguments,
    )
    work.plans.update(profile_job=started)
    return started
