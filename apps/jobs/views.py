from uuid import UUID

from django.http import FileResponse, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from apps.accounts.requests import SignedInRequest
from apps.jobs.models import State
from treeweb.web import responses


def detail(request: SignedInRequest, pk: UUID) -> HttpResponse:
    job = get_object_or_404(request.user.jobs, pk=pk)
    if job.state == State.DONE and job.result_url:
        return redirect(job.result_url)
    return render(request, "jobs/detail.html", {"job": job})


def status(request: SignedInRequest, pk: UUID) -> HttpResponse:
    job = get_object_or_404(request.user.jobs, pk=pk)
    return render(request, "jobs/progress.html", {"job": job})


@require_POST
def cancel(request: SignedInRequest, pk: UUID) -> HttpResponse:
    job = get_object_or_404(request.user.jobs, pk=pk)
    request.user.jobs.filter(pk=pk).cancel()
    return redirect(job)


def download(request: SignedInRequest, pk: UUID) -> FileResponse:
    job = get_object_or_404(request.user.jobs.exclude(result_file=""), pk=pk)
    return responses.download(job.result_file.open("rb"), job.result_name)
