import logging
from collections.abc import Callable

from django.contrib.auth.decorators import login_not_required
from django.core.files.storage import default_storage
from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_safe

from apps.jobs.models import Job, Worker

logger = logging.getLogger(__name__)


def _works(check: Callable[[], object]) -> bool:
    try:
        check()
    except Exception as error:
        logger.error("health check failed: %r", error)
        return False
    return True


@login_not_required
@require_safe
def health(request: HttpRequest) -> JsonResponse:
    """For load balancers: 503 only when this web process cannot serve pages."""
    database = _works(Job.objects.exists)
    storage = _works(lambda: default_storage.exists("health"))
    workers = Worker.objects.alive().count() if database else 0
    serving = database and storage
    answer = {
        "status": "down" if not serving else "ok" if workers else "degraded",
        "database": database,
        "storage": storage,
        # Waiting jobs are rows of the database.
        "queue": database,
        "workers": workers,
    }
    return JsonResponse(answer, status=200 if serving else 503)
