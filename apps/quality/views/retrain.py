"""Training the tree again: at another size, with other stakes or by another method."""

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from apps.accounts.requests import SignedInRequest
from apps.quality.forms import CostsForm, SizeForm, reweighed
from apps.quality.tasks import start_retraining
from apps.quality.views.report import report_page
from apps.trees.models import StoredTree
from apps.trees.naming import METHOD_NAMES, marked_name, unmarked_name
from treeweb.engine.errors import InputError
from treeweb.engine.scoring.comparison import method_settings, methods_for
from treeweb.engine.trees.quality.wording import choice_words
from treeweb.engine.trees.settings import Settings


def _with_rows(request: SignedInRequest, pk: int) -> StoredTree:
    stored = StoredTree.objects.get_for(request.user, pk)
    stored.sample_for(request.user)
    return stored


def _retrain(request: SignedInRequest, stored: StoredTree, settings: Settings) -> HttpResponse:
    """The new tree's name says all that sets it apart, not only the latest change."""
    marks = choice_words(settings)
    if settings.method != "auto" or not marks:
        marks.insert(0, str(METHOD_NAMES[settings.method]))
    name = marked_name(unmarked_name(stored.name), marks)
    return redirect(start_retraining(request.user, stored, settings, name))


@require_POST
def resize(request: SignedInRequest, pk: int) -> HttpResponse:
    stored, form = _with_rows(request, pk), SizeForm(request.POST)
    if not form.is_valid():
        return report_page(request, stored, form)
    return _retrain(request, stored, form.settings(stored.tree))


@require_POST
def balance(request: SignedInRequest, pk: int) -> HttpResponse:
    stored = _with_rows(request, pk)
    settings = reweighed(stored.tree, class_weight="balanced", costs=None)
    return _retrain(request, stored, settings)


@require_http_methods(["GET", "POST"])
def costs(request: SignedInRequest, pk: int) -> HttpResponse:
    stored = _with_rows(request, pk)
    form = CostsForm(stored.tree, request.POST if request.method == "POST" else None)
    if form.is_valid():
        return _retrain(request, stored, form.settings())
    context = {"stored": stored, "tree": stored.tree, "form": form}
    return render(request, "quality/costs.html", context, status=422 if form.errors else 200)


@require_POST
def keep_method(request: SignedInRequest, pk: int) -> HttpResponse:
    stored = _with_rows(request, pk)
    for method in methods_for(stored.tree.settings):
        if method == request.POST.get("method"):
            settings = method_settings(stored.tree.settings, method)
            return _retrain(request, stored, settings)
    raise InputError("Choose a method.")
