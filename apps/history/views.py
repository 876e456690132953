"""What is done to a tree or a decision model as a whole. Datasets share rename and delete."""

from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST

from apps.accounts.access import Access, Owned
from apps.accounts.requests import SignedInRequest
from apps.history.actions import posted_revision
from apps.history.models import NAME_LENGTH, Revisioned, Snapshot, StaleEdit
from treeweb.engine.errors import InputError
from treeweb.engine.rules.wording import one_line
from treeweb.web.responses import go_to


@require_http_methods(["GET", "POST"])
def versions(request: SignedInRequest, pk: int, model: type[Revisioned]) -> HttpResponse:
    """The dialog's content. Where the document behind it is another one now, the page reloads."""
    data = request.POST
    item = model.objects.get_for(
        request.user, pk, Access.EDIT if request.method == "POST" else Access.VIEW
    )
    context = {"item": item, "figures": f"{model._meta.app_label}/version_figures.html"}
    try:
        match data.get("action"):
            case "name":
                item.name_version(posted_revision(data), data.get("name", ""))
            case "forget":
                _version(item, data).delete()
            case "restore":
                item.restore(posted_revision(data), _version(item, data))
                return go_to(request, item.get_absolute_url())
    except StaleEdit as error:
        messages.warning(request, str(error))
        return go_to(request, item.get_absolute_url())
    except InputError as error:
        context |= {"error": str(error), "typed": data.get("name", "")}
    status = 422 if "error" in context else 200
    return render(request, "history/versions.html", context, status=status)


def _version(item: Revisioned, data: QueryDict) -> Snapshot:
    for version in item.versions():
        if str(version.pk) == data.get("version"):
            return version
    raise InputError("This version has been deleted.")


@require_POST
def rename(request: SignedInRequest, pk: int, model: type[Owned]) -> HttpResponse:
    item = model.objects.get_for(request.user, pk, Access.EDIT)
    item.name = one_line(request.POST.get("name", "")).strip()
    if not 0 < len(item.name) <= NAME_LENGTH:
        raise InputError("Give it a name of at most %(limit)s characters.", limit=NAME_LENGTH)
    item.save(update_fields=["name", "updated"])
    return _to_list(request, model) if "from_list" in request.GET else redirect(item)


@require_POST
def duplicate(request: SignedInRequest, pk: int, model: type[Revisioned]) -> HttpResponse:
    copy = model.objects.get_for(request.user, pk).copy_for(request.user)
    messages.success(request, _("You are now working on the copy."))
    return redirect(copy)


@require_POST
def delete(request: SignedInRequest, pk: int, model: type[Owned]) -> HttpResponse:
    item = model.objects.get_for(request.user, pk, Access.OWN)
    item.delete()
    messages.success(request, _("Deleted “%(name)s”.") % {"name": item.name})
    return _to_list(request, model)


def _to_list(request: SignedInRequest, model: type[Owned]) -> HttpResponse:
    """With the search and the page that the list had."""
    query = request.GET.copy()
    query.pop("from_list", None)
    return redirect(reverse(f"{model._meta.app_label}:list", query=query))
