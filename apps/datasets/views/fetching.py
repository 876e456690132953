"""A dataset from a connection's table, or from a query."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from apps.accounts.requests import SignedInRequest
from apps.connections.models import Connection
from apps.connections.tasks import start_listing
from apps.datasets.forms import FetchForm
from apps.datasets.reading import start_fetching
from apps.datasets.views.adding import follow


def fetch(request: SignedInRequest, pk: int) -> HttpResponse:
    connection = get_object_or_404(Connection.objects.usable_by(request.user), pk=pk)
    form = FetchForm(connection, request.POST if request.method == "POST" else None)
    context = {"connection": connection, "form": form}
    if form.is_valid():
        job = start_fetching(request.user, connection, **form.cleaned_data)
        # With htmx the job is followed in place, so that the query is still there if it fails.
        if not request.htmx:
            return follow(request, job)
        context["job"] = job
    return render(request, "datasets/fetch.html", context, status=422 if form.errors else 200)


@require_POST
def list_tables(request: SignedInRequest, pk: int) -> HttpResponse:
    connection = get_object_or_404(Connection.objects.usable_by(request.user), pk=pk)
    page = reverse("datasets:fetch", args=[pk])
    return follow(request, start_listing(request.user, connection, page, page))
