"""The list of trees."""

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from apps.accounts.requests import SignedInRequest
from apps.datasets.models import Dataset
from apps.trees.models import StoredTree
from apps.trees.studio.state import whole_number
from treeweb.engine.rules.wording import one_line

PAGE_TREES = 30
VERSION_TEXTS = ("dataset_version__stored_columns", "dataset_version__stored_report")


@require_safe
def tree_list(request: SignedInRequest) -> HttpResponse:
    trees = StoredTree.objects.visible_to(request.user).select_related("owner", "dataset_version")
    search = one_line(request.GET.get("q", "")).strip()
    trees = trees.search(search).defer("document", *VERSION_TEXTS)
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
