from uuid import UUID

from django.http import FileResponse, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from apps.accounts.models import User
from apps.accounts.requests import SignedInRequest
from apps.jobs.models import Job, State
from treeweb.web import responses


def own_job(user: User, pk: UUID) -> Job:
    """Jobs are never shared. Looking at one also notices that its worker has died."""
    job = get_object_or_404(user.jobs, pk=pk)
    abandoned = user.jobs.filter(pk=pk).abandoned()
    if job.state == State.RUNNING and abandoned.exists():
        abandoned.run_again()
        job.refresh_from_db()
    return job


def cancel_own_job(user: User, pk: UUID) -> Job:
    job = own_job(user, pk)
    user.jobs.filter(pk=pk).cancel()
    job.refresh_from_db()
    return job


@require_safe
def recent(request: SignedInRequest) -> HttpResponse:
    return render(
        request, "jobs/recent.html", {"jobs": request.user.jobs.order_by("-created")[:50]}
    )


@require_safe
def detail(request: SignedInRequest, pk: UUID) -> HttpResponse:
    job = own_job(request.user, pk)
    if job.state == State.DONE and job.result_url:
        return redirect(job.result_url)
    return render(request, "jobs/detail.html", {"job": job})


@require_safe
def status(request: SignedInRequest, pk: UUID) -> HttpResponse:
    job = own_job(request.user, pk)
    return render(request, "jobs/progress.html", {"job": job})


@require_POST
def cancel(request: SignedInRequest, pk: UUID) -> HttpResponse:
    return redirect(cancel_own_job(request.user, pk))


@require_safe
def download(request: SignedInRequest, pk: UUID) -> FileResponse:
    job = get_object_or_404(request.user.jobs.exclude(result_file=""), pk=pk)
    return responses.download(job.result_file.open("rb"), job.result_name)
