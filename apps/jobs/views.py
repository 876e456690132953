from uuid import UUID

from django.http import FileResponse, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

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


def recent(request: SignedInRequest) -> HttpResponse:
    return render(
        request, "jobs/recent.html", {"jobs": request.user.jobs.order_by("-created")[:50]}
    )


def detail(request: SignedInRequest, pk: UUID) -> HttpResponse:
    job = own_job(request.user, pk)
    if job.state == State.DONE and job.result_url:
        return redirect(job.result_url)
    return render(request, "jobs/detail.html", {"job": job})


def status(request: SignedInRequest, pk: UUID) -> HttpResponse:
    job = own_job(request.user, pk)
    return render(request, "jobs/progress.html", {"job": job})


@require_POST
def cancel(request: SignedInRequest, pk: UUID) -> HttpResponse:
    job = own_job(request.user, pk)
    request.user.jobs.filter(pk=pk).cancel()
    return redirect(job)


def download(request: SignedInRequest, pk: UUID) -> FileResponse:
    job = get_object_or_404(request.user.jobs.exclude(result_file=""), pk=pk)
    return responses.download(job.result_file.open("rb"), job.result_name)
