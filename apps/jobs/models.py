import uuid
from typing import Self

import msgspec
from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from apps.jobs.files import unique_path
from treeweb.engine.i18n import Message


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


class Job(models.Model):
    """The one record of a piece of background work. The queue only carries its id."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="jobs")
    function = models.CharField(max_length=200)
    arguments = models.JSONField(default=dict)
    upload = models.FileField(upload_to=unique_path, blank=True)
    upload_name = models.TextField(blank=True)
    language = models.CharField(max_length=10, default="en")
    stored_title = models.JSONField()
    back_url = models.TextField(blank=True)

    state = models.CharField(max_length=10, choices=State, default=State.QUEUED, db_index=True)
    attempt = models.PositiveSmallIntegerField(default=0)
    worker = models.CharField(max_length=200, blank=True)
    progress = models.FloatField(default=0)
    compiling = models.BooleanField(default=False)
    created = models.DateTimeField(auto_now_add=True)
    heartbeat = models.DateTimeField(default=timezone.now)
    finished = models.DateTimeField(null=True)

    stored_error = models.JSONField(null=True)
    result_url = models.TextField(blank=True)
    result = models.JSONField(default=dict)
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
        return str(msgspec.convert(self.stored_error, Message)) if self.stored_error else ""

    @property
    def is_unfinished(self) -> bool:
        return self.state in (State.QUEUED, State.RUNNING)
