"""Changing a tree: edits, and moves through its history."""

import time
from dataclasses import replace
from typing import Any

from django.http import HttpResponse
from django.views.decorators.http import require_POST

from apps.accounts.access import Access
from apps.accounts.requests import SignedInRequest
from apps.history.actions import STEPS, posted_revision, take_step
from apps.history.models import StaleEdit
from apps.jobs.warm_up import compiling
from apps.trees.studio.edits import edited
from apps.trees.studio.growth import GrowForm, grown, start_growing
from apps.trees.studio.page import Studio
from apps.trees.studio.state import node_of
from treeweb.engine.errors import Cancelled, InputError

# Growth on up to this many cells is tried in the request first, for up to this long.
QUICK_CELLS = 2_000_000
QUICK_SECONDS = 0.7


@require_POST
def edit(request: SignedInRequest, pk: int) -> HttpResponse:
    studio = Studio.load(request, pk, Access.EDIT)
    stored, sample = studio.stored, studio.sample
    try:
        revision = stored.expect(posted_revision(request.POST)).revision
        action = request.POST.get("action")
        if action in STEPS:
            take_step(stored, request.POST)
        elif node_of(stored.tree, request.POST.get("node")) is None:
            raise StaleEdit
        elif action in ("grow", "grow-level"):
            return _grow(studio)
        else:
            stored.save_tree(revision, *edited(studio.state, sample, request.POST))
    except StaleEdit as error:
        return _stale(studio, error)
    except InputError as error:
        if studio.state.panel == "node":
            raise
        return studio.parts(["panel"], 422, error=str(error))
    return _changed(studio)


def _changed(studio: Studio) -> HttpResponse:
    studio.follow_change()
    return studio.parts()


def _stale(studio: Studio, error: StaleEdit) -> HttpResponse:
    """Show the latest tree. A name or note stays in its form, to be saved again if still wanted."""
    studio.stored.refresh_from_db()
    still_there = node_of(studio.stored.tree, studio.data.get("node")) is not None
    studio.follow_change("describe" if studio.state.panel == "describe" and still_there else "node")
    return studio.parts(status=409, notice=str(error))


def _grow(studio: Studio) -> HttpResponse:
    state, stored = studio.state, studio.stored
    options: dict[str, Any] = {"style": state.style}
    if studio.data["action"] == "grow":
        form = GrowForm(studio.data)
        if not form.is_valid():
            studio.state = replace(state, panel="grow")
            return studio.parts(["panel"], 422)
        options = form.cleaned_data
    deadline = time.monotonic() + QUICK_SECONDS

    def give_up_if_slow(share: float) -> None:
        if share < 0.5 and time.monotonic() > deadline:
            raise Cancelled

    if state.node.rows * len(state.tree.columns) <= QUICK_CELLS and not compiling.is_set():
        try:
            change = grown(state.tree, studio.sample, state.node.id, options, give_up_if_slow)
        except Cancelled:
            pass
        else:
            stored.save_tree(stored.revision, *change)
            return _changed(studio)
    job = start_growing(studio.request.user, stored, state.node.id, options)
    studio.follow_change()
    return studio.parts(["panel"], job=job)
