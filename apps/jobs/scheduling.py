"""Whose job goes next."""

from collections import Counter
from collections.abc import Sequence
from uuid import UUID

from django.db.models import Case, When

from apps.jobs.models import Job, State


def next_jobs(busy_owners: Sequence[int], slots: int) -> list[UUID]:
    """Waiting jobs that a worker may start, best first. It runs jobs of `busy_owners` now.

    People with less under way go first, and half the slots are kept for people with nothing under
    way, so no pile of long jobs holds up somebody else's short one.
    """
    waiting = Job.objects.filter(state=State.QUEUED)
    if 2 * len(busy_owners) >= slots:
        waiting = waiting.exclude(owner__in=busy_owners)
    loads = [When(owner=owner, then=jobs) for owner, jobs in Counter(busy_owners).items()]
    # A Case without a When is a constant, by which PostgreSQL refuses to order.
    in_turn = waiting.order_by(*[Case(*loads, default=0)] if loads else [], "created")
    return list(in_turn.values_list("pk", flat=True)[:10])
