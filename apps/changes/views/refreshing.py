"""Bringing a tree and new rows together."""

from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST

from apps.accounts.requests import SignedInRequest
from apps.changes.forms import RefreshForm
from apps.changes.tasks import start_refresh
from apps.changes.views.comparing import changes_page
from apps.datasets.forms import UploadForm
from apps.datasets.models import Dataset
from apps.datasets.reading import start_upload
from apps.datasets.views.adding import follow
from apps.trees.models import StoredTree
from treeweb.engine.errors import InputError
from treeweb.engine.trees.attaching import familiar_options


@require_POST
def upload(request: SignedInRequest, pk: int) -> HttpResponse:
    stored = StoredTree.objects.get_for(request.user, pk)
    form = UploadForm(request.POST, request.FILES)
    if form.is_valid():
        options = familiar_options(stored.tree, form.options())
        then = reverse("changes:refresh", args=[pk])
        try:
            job = start_upload(request.user, form.cleaned_data["file"], options, then=then)
            return follow(request, job)
        except InputError as error:
            form.add_error("file", str(error))
    return changes_page(request, stored, form)


@require_http_methods(["GET", "POST"])
def refresh(request: SignedInRequest, pk: int) -> HttpResponse:
    stored, chosen = StoredTree.objects.get_for(request.user, pk), request.GET.get("dataset", "")
    if not (chosen.isascii() and chosen.isdigit()):
        raise Http404
    new = Dataset.objects.get_for(request.user, int(chosen))
    data = request.POST if request.method == "POST" else None
    form = RefreshForm(stored.tree, stored.dataset_for(request.user), new, data)
    if form.is_valid():
        return follow(request, start_refresh(request.user, stored, new, form.order))
    context = {"stored": stored, "new": new, "form": form}
    return render(request, "changes/refresh.html", context, status=422 if form.errors else 200)
