import uuid
from datetime import timedelta
from typing import Self

import msgspec
from django.apps import apps
from django.conf import settings
from django.db import models
from django.db.models.functions import Now
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.jobs import warm_up
from apps.jobs.fields import JSONText
from apps.jobs.files import remove_unless_used, unique_path
from treeweb.engine.errors import InputError
from treeweb.engine.i18n import Message, message
from treeweb.web.unavailable import PREPARING

# Workers report every second or so. Times come from the database, so machines' clocks may differ.
SILENCE_OF_THE_DEAD = timedelta(seconds=15)
MAX_ATTEMPTS = 3


def reference(instance: models.Model) -> str:
    return f"{instance._meta.label_lower}:{instance.pk}"


def lock_referenced(about: str) -> None:
    if about:
        label, _colon, pk = about.partition(":")
        apps.get_model(label)._base_manager.select_for_update().filter(pk=pk).exists()


def _recent(field: str) -> models.Q:
    """A time far ahead is as stale as one long past: the clock has been set back since."""
    span = (Now() - SILENCE_OF_THE_DEAD, Now() + SILENCE_OF_THE_DEAD)
    return models.Q(**{f"{field}__range": span})


class State(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


class JobQuerySet(models.QuerySet["Job"]):
    def unfinished(self) -> Self:
        return self.filter(state__in=[State.QUEUED, State.RUNNING])

    def cancel(self) -> int:
        """Takes effect at once: work that is still under way can no longer commit."""
        return self.unfinished().update(state=State.CANCELLED, finished=timezone.now())

    def fail(self, reason: Message) -> int:
        return self.unfinished().update(
            state=State.FAILED, stored_error=msgspec.to_builtins(reason), finished=timezone.now()
        )

    def attempt_of(self, job: Job) -> Self:
        """Matches nothing once the job has been claimed again."""
        return self.filter(pk=job.pk, attempt=job.attempt)

    def abandoned(self) -> Self:
        return self.filter(~_recent("heartbeat"), state=State.RUNNING)

    def run_again(self) -> int:
        """For jobs whose process died. One that keeps killing its process is given up."""
        running = self.filter(state=State.RUNNING)
        running.filter(attempt__gte=MAX_ATTEMPTS).fail(
            message(
                "The job was interrupted %(times)s times, most likely because the server ran out "
                "of memory. Try fewer rows or columns.",
                times=MAX_ATTEMPTS,
            )
        )
        return running.update(state=State.QUEUED, progress=0, compiling=False, worker="")

    def release_uploads(self) -> None:
        """A finished job must not keep a copy of a file that its owner may go on to delete."""
        holding = self.filter(finished__isnull=False).exclude(upload="")
        for pk, name in list(holding.values_list("pk", "upload")):
            Job.objects.filter(pk=pk).update(upload="")
            remove_unless_used(name)


class Job(models.Model):
    """A piece of background work. The waiting ones are the queue, which workers poll."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="jobs")
    function = models.CharField(max_length=200)
    arguments = models.JSONField(default=dict)
    upload = models.FileField(upload_to=unique_path, blank=True)
    upload_name = models.TextField(blank=True)
    language = models.CharField(max_length=10, default="en")
    stored_title = JSONText()
    back_url = models.TextField(blank=True)
    about = models.CharField(max_length=100, blank=True, db_index=True)

    state = models.CharField(max_length=10, choices=State, default=State.QUEUED, db_index=True)
    attempt = models.PositiveSmallIntegerField(default=0)
    worker = models.TextField(blank=True)
    progress = models.FloatField(default=0)
    compiling = models.BooleanField(default=False)
    created = models.DateTimeField(auto_now_add=True)
    heartbeat = models.DateTimeField(null=True)
    finished = models.DateTimeField(null=True)

    stored_error = JSONText(null=True)
    result_url = models.TextField(blank=True)
    result = JSONText(default=dict)
    result_file = models.FileField(upload_to=unique_path, blank=True)
    result_name = models.TextField(blank=True)

    objects = JobQuerySet.as_manager()

    def __str__(self) -> str:
        return f"{self.function} {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("jobs:detail", args=[self.pk])

    @property
    def title(self) -> str:
        return str(msgspec.convert(self.stored_title, Message))

    @property
    def error(self) -> str:
        return str(self.failure()) if self.stored_error else ""

    def failure(self, kind: type[InputError] = InputError) -> InputError:
        """For a request that waited for this job, to raise."""
        reason = msgspec.convert(self.stored_error, Message)
        return kind(reason.template, **reason.values)

    @property
    def is_unfinished(self) -> bool:
        return self.state in (State.QUEUED, State.RUNNING)

    @property
    def delay(self) -> str:
        """What holds the job up, other than its own work and its turn."""
        if self.state == State.QUEUED and not Worker.objects.alive().exists():
            return _(
                "Waiting: no worker is running. The job starts as soon as one is. "
                "If this lasts, tell your administrator."
            )
        if self.is_unfinished and (self.compiling or warm_up.compiling.is_set()):
            return str(PREPARING)
        return ""


class WorkerQuerySet(models.QuerySet["Worker"]):
    def alive(self) -> Self:
        return self.filter(_recent("seen"))


class Worker(models.Model):
    """A running `treeweb worker`, or the one inside `treeweb serve`."""

    name = models.TextField(primary_key=True)
    seen = models.DateTimeField()

    objects = WorkerQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name
