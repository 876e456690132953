"""Rules out as files, and trees in."""

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_http_methods, require_POST
from django_htmx.http import trigger_client_event

from apps.accounts.access import Access
from apps.accounts.requests import SignedInRequest
from apps.rules.export_forms import ExportForm, ReportWordsForm
from apps.rules.exporting import Order, exported, is_quick, save_report_words, start_export
from apps.rules.forms import FilterForm, ImportForm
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


@require_POST
def report_words(request: SignedInRequest, pk: int) -> HttpResponse:
    """Save the dialog's title and conclusion, then start its download if that was asked for."""
    stored = StoredTree.objects.get_for(request.user, pk, Access.EDIT)
    form = ReportWordsForm(request.POST)
    title, conclusion, clashes = form.combined_with(stored.tree)
    error = _("Someone else has written here meanwhile. Check both texts, then try again.")
    if not clashes:
        try:
            save_report_words(stored, title, conclusion)
            error = ""
        except InputError as refusal:
            error = str(refusal)
    context = {
        "words_form": ReportWordsForm.showing(stored.tree, title=title, conclusion=conclusion),
        "words_error": error,
        "words_saved": bool(title or conclusion),
    }
    response = render(request, "rules/report_words.html", context, status=422 if error else 200)
    if error or "save" in request.POST:
        return response
    choices = request.POST.copy()
    for name in form.fields:
        choices.pop(name, None)
    url = f"{reverse('rules:export', args=[pk])}?{choices.urlencode()}"
    return trigger_client_event(response, "export-ready", {"url": url})


@require_http_methods(["GET", "POST"])
def import_tree(request: SignedInRequest) -> HttpResponse:
    if request.method == "GET":
        return render(request, "rules/import.html", {"form": ImportForm()})
    form = ImportForm(request.POST, request.FILES)
    if not form.is_valid():
        return render(request, "rules/import.html", {"form": form}, status=422)
    return redirect(start_import(request.user, form.cleaned_data["file"]))
