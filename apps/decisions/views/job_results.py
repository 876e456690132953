from typing import Any
from uuid import UUID

from apps.accounts.requests import SignedInRequest
from apps.decisions.models import DecisionModel


def job_result(request: SignedInRequest, stored: DecisionModel) -> dict[str, Any]:
    """What the user's own job, named in the address, found for this model. Empty if nothing."""
    try:
        job = request.user.jobs.filter(pk=UUID(request.GET.get("job", ""))).first()
    except ValueError:
        return {}
    return job.result if job and job.result.get("decision") == stored.pk else {}
