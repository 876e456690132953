"""The Predict page: one case, or a file."""

from typing import Any

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.safestring import mark_safe
from django.views.decorators.http import require_GET, require_POST

from apps.accounts.requests import SignedInRequest
from apps.datasets.forms import UploadForm
from apps.datasets.reading import largest_upload, too_large
from apps.scoring.forms import CaseForm
from apps.scoring.models import ScoredFile
from apps.scoring.tasks import start_scoring
from apps.trees.models import StoredTree
from treeweb.engine.exports.tree_picture import draw_tree
from treeweb.engine.i18n import format_percent
from treeweb.engine.scoring.case import score_case
from treeweb.engine.trees.tree import Tree
from treeweb.web.responses import go_to

FILES_ON_A_PAGE = 10
BRANCHES_SHOWN = 3


@require_GET
def predict(request: SignedInRequest, pk: int) -> HttpResponse:
    return _page(request, StoredTree.objects.get_for(request.user, pk), UploadForm())


@require_POST
def upload(request: SignedInRequest, pk: int) -> HttpResponse:
    stored = StoredTree.objects.get_for(request.user, pk)
    form = UploadForm(request.POST, request.FILES)
    if not form.is_valid():
        return _page(request, stored, form, status=422)
    started = start_scoring(request.user, stored, form.cleaned_data["file"], form.options())
    return go_to(request, started.get_absolute_url())


def _page(
    request: SignedInRequest, stored: StoredTree, upload_form: UploadForm, status: int = 200
) -> HttpResponse:
    tree = stored.tree
    asked = "case" in request.GET or not tree.used_columns
    form = CaseForm(tree, request.GET if asked else None)
    files = ScoredFile.objects.of(request.user, stored).defer("document")
    context = {
        "stored": stored,
        "tree": tree,
        "form": form,
        "upload_form": upload_form,
        "largest_upload": largest_upload(),
        "too_large": too_large(),
        "page": Paginator(files, FILES_ON_A_PAGE).get_page(request.GET.get("page")),
    }
    if form.is_valid():
        context |= _answer(tree, form.values())
    return render(request, "scoring/predict.html", context, status=status)


def _answer(tree: Tree, values: dict[str, str]) -> dict[str, Any]:
    answer = score_case(tree, values)
    rule, leaf = answer.rule, answer.leaf.id
    hidden = []
    for node in (tree.by_id[above] for above in tree.ancestors(leaf)):
        largest = sorted(node.children, key=lambda child: -tree.by_id[child].rows)
        hidden += largest[BRANCHES_SHOWN:]
    picture = draw_tree(tree, folded=tree.by_id, hidden=hidden, lit=leaf)
    outcome = tree.target.outcome
    counted = rule.label if outcome is None else tree.classes.index(outcome)
    return {
        "answer": answer,
        "outcome": outcome,
        "hits": tree.target.hits(rule.train, counted),
        "confidence": format_percent(tree.target.confidence(rule)) if rule.rows else "",
        "interval": tree.target.interval(rule.train, counted),
        "aside_rows": rule.aside_rows,
        "aside_hits": tree.target.hits(rule.aside, counted),
        "outvoted": tree.target.is_outvoted(rule),
        "picture": mark_safe(picture.svg),
        "picture_width": round(picture.width),
    }
