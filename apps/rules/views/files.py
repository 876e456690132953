"""Rules out as files, and trees in."""

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_http_methods

from apps.accounts.requests import SignedInRequest
from apps.rules.exporting import Order, exported, is_quick, start_export
from apps.rules.forms import ExportForm, FilterForm, ImportForm
from apps.rules.importing import start_import
from apps.trees.models import StoredTree
from treeweb.engine.errors import InputError
from treeweb.engine.rules.selection import Selection
from treeweb.web.responses import download


@require_GET
def export(request: SignedInRequest, pk: int) -> HttpResponseBase:
    stored = StoredTree.objects.get_for(request.user, pk)
    form, filters = ExportForm(request.GET), FilterForm(stored.tree, request.GET)
    if not form.is_valid():
        raise InputError("Choose one of the formats and options on the Rules page.")
    chosen = form.cleaned_data
    order = Order(
        chosen["format"],
        "short" if request.GET.get("set") == "short" else "tree",
        Selection() if chosen["whole"] else filters.selection(),
        **{name: chosen[name] for name in ("dialect", "table", "paper") if chosen[name]},
    )
    if is_quick(stored, order):
        return download(*exported(stored, request.user, order))
    return redirect(start_export(request.user, stored, order))


@require_http_methods(["GET", "POST"])
def import_tree(request: SignedInRequest) -> HttpResponse:
    if request.method == "GET":
        return render(request, "rules/import.html", {"form": ImportForm()})
    form = ImportForm(request.POST, request.FILES)
    if not form.is_valid():
        return render(request, "rules/import.html", {"form": form}, status=422)
    return redirect(start_import(request.user, form.cleaned_data["file"]))
