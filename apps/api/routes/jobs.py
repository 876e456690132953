from uuid import UUID

from django.http import FileResponse
from ninja import Router

from apps.accounts.requests import SignedInRequest
from apps.api.schemas import JobOut
from apps.jobs import views
from apps.jobs.models import Job

router = Router()


@router.get("/{uuid:pk}", response=JobOut)
def get_job(request: SignedInRequest, pk: UUID) -> Job:
    """Ask until `state` is done, failed or cancelled."""
    return views.own_job(request.user, pk)


@router.post("/{uuid:pk}/cancel", response=JobOut)
def cancel_job(request: SignedInRequest, pk: UUID) -> Job:
    return views.cancel_own_job(request.user, pk)


@router.get("/{uuid:pk}/download")
def download_result(request: SignedInRequest, pk: UUID) -> FileResponse:
    return views.download(request, pk)
