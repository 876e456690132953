"""A tree over time: then against now, and period by period."""

from typing import Any

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from apps.accounts.requests import SignedInRequest
from apps.changes.lines import ChangeLine, TrendLine
from apps.datasets.forms import UploadForm
from apps.datasets.models import Dataset
from apps.datasets.reading import largest_upload, too_large
from apps.trees.models import StoredTree
from treeweb.engine.exports.charts.change import waterfall
from treeweb.engine.rules import change_wording
from treeweb.engine.rules.change import Change, change_of, followed_target
from treeweb.engine.rules.periods import MONTHS, date_columns, periods
from treeweb.engine.rules.wording import Wording
from treeweb.engine.splits.sample import Sample
from treeweb.engine.trees.refreshing import new_values
from treeweb.engine.trees.target import Target
from treeweb.engine.trees.tree import Tree
from treeweb.web.queries import chosen_index

SEGMENTS_A_PAGE, DATASETS_OFFERED, VALUES_SHOWN = 50, 100, 10


@require_safe
def changes(request: SignedInRequest, pk: int) -> HttpResponse:
    return changes_page(request, StoredTree.objects.get_for(request.user, pk), UploadForm())


def changes_page(request: SignedInRequest, stored: StoredTree, form: UploadForm) -> HttpResponse:
    tree, chosen = stored.tree, chosen_index(request.GET, "outcome", stored.tree.classes)
    outcome = None if chosen is None else tree.classes[chosen]
    change = change_of(tree, outcome)
    target = change.target if change else followed_target(tree, outcome)
    context: dict[str, Any] = {
        "stored": stored,
        "tree": tree,
        "target": target,
        "subject": change_wording.subject(target),
        "datasets": Dataset.objects.visible_to(request.user)[:DATASETS_OFFERED],
        "upload_form": form,
        "largest_upload": largest_upload(),
        "too_large": str(too_large()),
    }
    if change:
        context |= _then_against_now(request, change)
    if stored.rows_visible_to(request.user):
        sample = stored.sample()
        context |= _by_period(request, tree, sample, target)
        found = new_values(tree, sample).items() if change else ()
        context["new_values"] = [(n, [*v.items()][:VALUES_SHOWN], len(v)) for n, v in found]
    return render(request, "changes/changes.html", context, status=422 if form.errors else 200)


def _then_against_now(request: SignedInRequest, change: Change) -> dict[str, Any]:
    ordered = sorted(
        change.segments, key=lambda s: (not s.value_moved, -abs(s.within) - abs(s.mix))
    )
    page = Paginator(ordered, SEGMENTS_A_PAGE).get_page(request.GET.get("page"))
    wording = Wording(change.tree)
    return {
        "change": change,
        "sides": change_wording.side_names(change),
        "summary": change_wording.summary(change),
        "whole": ChangeLine.of(change, change.whole, wording),
        "sentences": change_wording.part_sentences(change),
        "waterfall": waterfall(change) if change.parts else None,
        "page": page,
        "lines": [ChangeLine.of(change, segment, wording) for segment in page],
        "is_edited": any(len(segment.numbers) > 1 for segment in change.segments),
    }


def _by_period(request: SignedInRequest, tree: Tree, sample: Sample, target: Target) -> dict:
    dates = date_columns(tree, sample)
    if not dates:
        return {}
    column = dates[chosen_index(request.GET, "date", dates) or 0]
    span = next((each for each in MONTHS if each == request.GET.get("by")), None)
    found = periods(tree, sample, target, column, span)
    return {
        "dates": dates,
        "date": column,
        "periods": found,
        "trends": TrendLine.all_of(found, target, Wording(tree)),
    }
