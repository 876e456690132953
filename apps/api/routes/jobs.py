from uuid import UUID

from django.http import FileResponse
from ninja import Router

from apps.accounts.requests import SignedInRequest
from apps.api.schemas import JobOut
from apps.jobs import views
from apps.jobs.models import Job

router = Router()


@router.get("/{uuid:id}", response=JobOut)
def get_job(request: SignedInRequest, id: UUID) -> Job:
    """Ask until `state` is done, failed or cancelled."""
    return views.own_job(request.user, id)


@router.post("/{uuid:id}/cancel", response=JobOut)
def cancel_job(request: SignedInRequest, id: UUID) -> Job:
    return views.cancel_own_job(request.user, id)


@router.get("/{uuid:id}/download")
def download_result(request: SignedInRequest, id: UUID) -> FileResponse:
    return views.download(request, id)
