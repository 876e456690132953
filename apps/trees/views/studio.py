"""Looking at a tree in the studio. Nothing here changes it."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST, require_safe

from apps.accounts.access import Access
from apps.accounts.requests import SignedInRequest
from apps.trees.studio.growth import PARTLY_GROWN
from apps.trees.studio.page import EDITING_PANELS, PARTS, Studio
from apps.trees.studio.previews import Preview
from apps.trees.studio.staleness import NODE_GONE
from apps.trees.studio.state import node_of
from apps.trees.studio.suggestions import ranked_splits

SUGGESTIONS_SHOWN = 25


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
    shown = Studio.load(request, pk).insist_on("node")
    tree, node = shown.state.tree, shown.state.node
    ranked = ranked_splits(tree, shown.sample, node, shown.state.style, shown.state.order)
    listed = ranked if "all" in request.GET else ranked[:SUGGESTIONS_SHOWN]
    by_gain = shown.state.order == "gain"
    scores = [found.measures.gain if by_gain else found.lasting_gain for found in ranked]
    previews = [Preview.of(tree, found.split, found.totals) for found in listed]
    context = {
        "suggestions": previews,
        "scored": zip(previews, scores, strict=False),
        "not_listed": len(ranked) - len(listed),
        "unable": len(tree.columns) - len(ranked),
        "top_gain": max(scores, default=0),
        "pure": tree.target.is_pure(node),
        "can_split": shown.editable and not any(each.locked for each in tree.subtree(node.id)),
    }
    return render(request, "trees/studio/suggestions.html", shown.context() | context)


@require_POST
def preview(request: SignedInRequest, pk: int) -> HttpResponse:
    """What a split would do. Posted only because a long grouping does not fit in an address."""
    shown = Studio.load(request, pk, Access.EDIT).insist_on("node")
    return render(
        request, "trees/studio/draft_update.html", shown.context() | shown.draft_context()
    )
