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
from apps.scoring.sources import SourceForm, start_scoring_source
from apps.scoring.tasks import start_scoring
from apps.trees.models import StoredTree
from treeweb.engine.errors import InputError
from treeweb.engine.exports.tree_picture import draw_tree
from treeweb.engine.i18n import format_percent
from treeweb.engine.scoring.case import score_case
from treeweb.engine.trees.editing.joining import joined
from treeweb.engine.trees.quality.empty_leaves import nearest_with_rows
from treeweb.engine.trees.target import NumberTarget
from treeweb.engine.trees.tree import Node, Tree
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


@require_POST
def score_source(request: SignedInRequest, pk: int) -> HttpResponse:
    stored = StoredTree.objects.get_for(request.user, pk)
    form = SourceForm(request.user, request.POST)
    if not form.is_valid():
        raise InputError("Choose one of the datasets that come from a connection you may use.")
    return go_to(
        request, start_scoring_source(request.user, stored, **form.cleaned_data).get_absolute_url()
    )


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
        "source_form": SourceForm(request.user, initial={"dataset": stored.source}),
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
    hidden, drawn = [], joined(tree)
    for node in (drawn.by_id[above] for above in drawn.ancestors(leaf)):
        largest = sorted(node.children, key=lambda child: -drawn.by_id[child].rows)
        hidden += largest[BRANCHES_SHOWN:]
    picture = draw_tree(drawn, folded=drawn.by_id, hidden=hidden, lit=leaf)
    shown = {
        "answer": answer,
        "picture": mark_safe(picture.svg),
        "picture_width": round(picture.width),
    }
    if isinstance(tree.target, NumberTarget):
        return shown | {"number": _of_number(tree.target, nearest_with_rows(tree, leaf))}
    target = tree.class_target
    counted = rule.label if target.outcome is None else tree.classes.index(target.outcome)
    return shown | {
        "outcome": target.outcome_caption,
        "hits": target.hits(rule.train, counted),
        "size": target.size(rule),
        "confidence": format_percent(target.confidence(rule)) if rule.rows else "",
        "interval": target.interval(rule.train, counted),
        "aside_size": target.size(rule.aside),
        "aside_hits": target.hits(rule.aside, counted),
        "outvoted": target.is_outvoted(rule),
    }


def _of_number(target: NumberTarget, node: Node) -> dict[str, Any]:
    return {
        "range": list(map(target.value_text, target.usual_range(node))),
        "interval": list(map(target.value_text, target.interval(node.train))),
        "size": target.size_text(node),
        "aside_mean": target.value_text(target.value(node.aside)),
        "aside_size": target.size_text(node.aside),
    }
