"""Trees and methods side by side."""

from collections.abc import Callable
from functools import partial
from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST

from apps.accounts.requests import SignedInRequest
from apps.quality.models import Comparison
from apps.quality.tasks import start_comparison
from apps.trees.models import StoredTree
from apps.trees.naming import METHOD_NAMES
from treeweb.engine.i18n import format_number, format_percent
from treeweb.engine.scoring import comparison
from treeweb.engine.trees.quality.ranking import TOP_SHARE

TREES_OFFERED = 30
COIN_AUC = 0.5


def _rivals(request: SignedInRequest, stored: StoredTree) -> QuerySet[StoredTree]:
    trees = StoredTree.objects.visible_to(request.user).exclude(pk=stored.pk).defer("document")
    alike = trees.filter(
        dataset_version=stored.dataset_version, summary__target=stored.tree.target.name
    )
    return alike.order_by("-updated")[:TREES_OFFERED]


@require_GET
def compare(request: SignedInRequest, pk: int) -> HttpResponse:
    return _page(request, StoredTree.objects.get_for(request.user, pk))


@require_POST
def start(request: SignedInRequest, pk: int) -> HttpResponse:
    stored = StoredTree.objects.get_for(request.user, pk)
    stored.sample_for(request.user)
    ticked = request.POST.getlist("tree")
    others = [rival for rival in _rivals(request, stored) if str(rival.pk) in ticked]
    if not others and request.POST.get("kind") != Comparison.Kind.METHODS:
        return _page(request, stored, _("Tick at least one tree to compare with."))
    return redirect(start_comparison(request.user, stored, others))


def _page(request: SignedInRequest, stored: StoredTree, error: str = "") -> HttpResponse:
    has_rows = stored.rows_visible_to(request.user)
    rivals = list(_rivals(request, stored)) if has_rows else []
    context: dict[str, Any] = {
        "stored": stored,
        "has_rows": has_rows,
        "rivals": rivals,
        "error": error,
    }
    revisions = {each.pk: each.revision for each in (stored, *rivals)}
    for kept in Comparison.objects.filter(tree=stored, user=request.user):
        context[kept.kind] = _result(kept, revisions)
    return render(request, "quality/compare.html", context, status=422 if error else 200)


def _writer(found: comparison.Comparison) -> Callable[[float], str]:
    """Writes the figure that the standings follow."""
    if found.unit:
        return found.unit.distance_text
    return partial(format_number, decimals=3) if found.outcome else format_percent


def _result(kept: Comparison, revisions: dict[int, int]) -> dict[str, Any]:
    found, contestants = kept.read()
    lines: list[dict[str, Any]] = [
        {"entry": entry, "method": METHOD_NAMES[entry.method]} for entry in found.entries
    ]
    for line, contestant in zip(lines, contestants, strict=False):
        revision = revisions.get(contestant.pk)
        line |= {"tree": contestant, "exists": revision is not None}
        line["changed"] = revision not in (None, contestant.revision)
    judged = [entry for entry in found.entries if entry.standing]
    # All intervals share one scale, which spans them and the baseline.
    baseline = found.baseline if found.outcome is None else COIN_AUC
    ends = [baseline, *(end for entry in judged for end in entry.interval)]
    margin = 0.01 * (max(ends) or 1) if found.unit else 0.01
    low, span = min(ends) - margin, max(ends) - min(ends) + 2 * margin
    text = _writer(found)
    for line, entry in zip(lines, found.entries, strict=True):
        figure = next(f for f in (entry.error, entry.auc, entry.accuracy) if f is not None)
        line["marks"] = [(mark - low) / span for mark in (*entry.interval, figure, baseline)]
        line["figure"], line["range"] = text(figure), " – ".join(map(text, entry.interval))
    level = [x for x in lines if x["entry"].beats_guessing and x["entry"].standing != "behind"]
    return {
        "found": found,
        "baseline": text(baseline),
        "lines": lines,
        "top": TOP_SHARE,
        "pick": min(level, key=lambda line: line["entry"].rules, default=None),
        "ticked": [contestant.pk for contestant in contestants],
    }
