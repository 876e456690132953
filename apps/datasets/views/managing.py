"""What can be done to a dataset as a whole."""

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from apps.accounts.access import Access
from apps.accounts.requests import SignedInRequest
from apps.datasets.models import Dataset
from apps.datasets.reading import NAME_LENGTH
from treeweb.engine.errors import InputError
from treeweb.engine.rules.wording import one_line
from treeweb.web.responses import download


@require_safe
def download_original(request: SignedInRequest, pk: int) -> HttpResponseBase:
    dataset = Dataset.objects.get_for(request.user, pk)
    return download(dataset.original.open("rb"), dataset.original_name, "application/octet-stream")


@require_POST
def rename(request: SignedInRequest, pk: int) -> HttpResponse:
    dataset = Dataset.objects.get_for(request.user, pk, Access.EDIT)
    dataset.name = one_line(request.POST.get("name", "")).strip()
    if not 0 < len(dataset.name) <= NAME_LENGTH:
        raise InputError(
            "Give the dataset a name of at most %(limit)s characters.", limit=NAME_LENGTH
        )
    dataset.save(update_fields=["name", "updated"])
    return redirect("datasets:list") if "from_list" in request.GET else redirect(dataset)


@require_POST
def delete(request: SignedInRequest, pk: int) -> HttpResponse:
    dataset = Dataset.objects.get_for(request.user, pk, Access.OWN)
    dataset.delete()
    messages.success(request, _("Deleted “%(name)s”.") % {"name": dataset.name})
    return redirect("datasets:list")
