"""The list of trees, and what can be done to a tree as a whole."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from apps.accounts.access import Access
from apps.accounts.requests import SignedInRequest
from apps.datasets.models import Dataset
from apps.trees.models import NAME_LENGTH, StoredTree
from apps.trees.studio.state import whole_number
from apps.trees.training import unused_name
from treeweb.engine.errors import InputError
from treeweb.engine.rules.wording import one_line

PAGE_TREES = 30
VERSION_TEXTS = ("dataset_version__stored_columns", "dataset_version__stored_report")


@require_safe
def tree_list(request: SignedInRequest) -> HttpResponse:
    trees = StoredTree.objects.visible_to(request.user).select_related("owner", "dataset_version")
    search = one_line(request.GET.get("q", "")).strip()
    trees = trees.filter(name__icontains=search).defer("document", *VERSION_TEXTS)
    dataset = None
    if (dataset_id := whole_number(request.GET.get("dataset"))) is not None:
        dataset = Dataset.objects.get_for(request.user, dataset_id)
        trees = trees.filter(dataset_version__dataset=dataset)
    page = Paginator(trees, PAGE_TREES).get_page(request.GET.get("page"))
    sources = {t.pk: t.dataset_version.dataset_id for t in page if t.dataset_version}
    datasets = Dataset.objects.visible_to(request.user).in_bulk(sources.values())
    lines = [(stored, datasets.get(sources.get(stored.pk))) for stored in page]
    context = {"page": page, "lines": lines, "search": search, "dataset": dataset}
    return render(request, "trees/list.html", context)


@require_POST
def rename(request: SignedInRequest, pk: int) -> HttpResponse:
    stored = StoredTree.objects.get_for(request.user, pk, Access.EDIT)
    stored.name = one_line(request.POST.get("name", "")).strip()
    if not 0 < len(stored.name) <= NAME_LENGTH:
        raise InputError("Give the tree a name of at most %(limit)s characters.", limit=NAME_LENGTH)
    stored.save(update_fields=["name", "updated"])
    return redirect("trees:list") if "from_list" in request.GET else redirect(stored)


@require_POST
def duplicate(request: SignedInRequest, pk: int) -> HttpResponse:
    """The copy is the user's own. It gives no more access to the rows than the original did."""
    stored = StoredTree.objects.get_for(request.user, pk)
    name = unused_name(request.user, _("Copy of %(name)s") % {"name": stored.name})
    copy = StoredTree.store(request.user, name, stored.tree, stored.dataset_version)
    messages.success(request, _("You are now working on the copy."))
    return redirect(copy)


@require_POST
def delete(request: SignedInRequest, pk: int) -> HttpResponse:
    stored = StoredTree.objects.get_for(request.user, pk, Access.OWN)
    stored.delete()
    messages.success(request, _("Deleted “%(name)s”.") % {"name": stored.name})
    return redirect("trees:list")
