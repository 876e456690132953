"""Looking at a tree in the studio. Nothing here changes it."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST, require_safe

from apps.accounts.access import Access
from apps.accounts.requests import SignedInRequest
from apps.trees.studio.growth import PARTLY_GROWN
from apps.trees.studio.page import EDITING_PANELS, PARTS, Studio
from apps.trees.studio.rounding import range_sentences, ranges_shown
from apps.trees.studio.staleness import NODE_GONE
from apps.trees.studio.state import node_of
from apps.trees.studio.suggestions import suggestions_context


@require_safe
def studio(request: SignedInRequest, pk: int) -> HttpResponse:
    shown = Studio.load(request, pk)
    notice = str(PARTLY_GROWN) if "partly" in request.GET else ""
    if shown.has_lost("node") or shown.has_lost("focus"):
        notice = str(NODE_GONE)
    if node := node_of(shown.state.tree, request.GET.get("fold")):
        shown.state = shown.state.folding(node)
    if node := node_of(shown.state.tree, request.GET.get("unfold")):
        shown.state = shown.state.unfolding(node)
    if not request.htmx or request.htmx.history_restore_request:
        if notice:
            messages.warning(request, notice)
        return shown.page()
    parts = PARTS.intersection(request.GET.get("parts", "panel").split())
    if notice or request.GET.get("revision") != str(shown.stored.revision):
        # A tab that has fallen behind catches up, but a form keeps what is typed in it.
        parts |= PARTS - {"panel"} if shown.state.panel in EDITING_PANELS else PARTS
    if shown.has_lost("node") and "panel" in parts:
        shown.follow_change()
    return shown.parts(parts, notice=notice)


@require_safe
def suggestions(request: SignedInRequest, pk: int) -> HttpResponse:
    shown = Studio.load(request, pk)
    if "ranges" in request.GET:
        return _cut_ranges(shown)
    state, sample = shown.insist_on("node").state, shown.sample
    is_locked = any(each.locked for each in state.tree.subtree(state.node.id))
    context = suggestions_context(state, sample, "all" in request.GET) | {
        "ranges": ranges_shown(state),
        "can_split": shown.editable and not is_locked,
    }
    return render(request, "trees/studio/suggestions.html", shown.context() | context)


def _cut_ranges(shown: Studio) -> HttpResponse:
    """Asked for after the suggestions, since on a large table it takes longer than they do."""
    ranges = [] if shown.has_lost("node") else range_sentences(shown.state, shown.sample)
    return render(shown.request, "trees/studio/cut_ranges.html", {"ranges": ranges})


@require_POST
def preview(request: SignedInRequest, pk: int) -> HttpResponse:
    """What a split would do. Posted only because a long grouping does not fit in an address."""
    shown = Studio.load(request, pk, Access.EDIT).insist_on("node")
    return render(
        request, "trees/studio/draft_update.html", shown.context() | shown.draft_context()
    )
