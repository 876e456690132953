"""Changing a tree: edits, and moves through its history."""

import time
from contextlib import suppress
from dataclasses import replace
from typing import Any

from django.http import HttpResponse
from django.views.decorators.http import require_POST

from apps.accounts.access import Access
from apps.accounts.requests import SignedInRequest
from apps.history.actions import STEPS, posted_revision, take_step
from apps.history.models import StaleEdit
from apps.jobs.warm_up import compiling
from apps.trees.counting import start_counting, wants_own_sample
from apps.trees.studio.amounts import with_amounts
from apps.trees.studio.describing import Description
from apps.trees.studio.edits import edited, with_outcome
from apps.trees.studio.growth import GrowForm, grown, start_growing
from apps.trees.studio.page import Studio
from apps.trees.studio.staleness import NODE_GONE, is_as_seen
from apps.trees.studio.state import node_of
from treeweb.engine.errors import Cancelled, InputError
from treeweb.engine.i18n import message

# Growth on up to this many cells is tried in the request first, for up to this long.
QUICK_CELLS = 2_000_000
QUICK_SECONDS = 0.7


@require_POST
def edit(request: SignedInRequest, pk: int) -> HttpResponse:
    # A change that slips in during the first attempt may well concern another branch.
    with suppress(StaleEdit):
        return _edit(Studio.load(request, pk, Access.EDIT))
    studio = Studio.load(request, pk, Access.EDIT)
    try:
        return _edit(studio)
    except StaleEdit as error:
        # A name or note stays in its form, to be saved again.
        studio.follow_change("describe" if studio.state.panel == "describe" else "node")
        return studio.parts(status=409, notice=str(error))


def _edit(studio: Studio) -> HttpResponse:
    stored, data, node = studio.stored, studio.data, studio.state.node
    action, revision = data.get("action"), posted_revision(data)
    if action in STEPS and studio.has_history:
        take_step(stored, data)
        return _changed(studio)
    if action == "outcome" and studio.has_history:
        stored.save_tree(revision, *with_outcome(stored.tree, data))
        return _changed(studio)
    sample = studio.sample
    if action == "count":
        stored.large_version_for(studio.request.user)
        return studio.parts(jobs=[start_counting(studio.request.user, stored)])
    # A node that has since been joined to the one above it must not pass its edit on to that one.
    if node_of(studio.state.tree, data.get("node")) is None:
        studio.follow_change()
        unsaved = "\n".join(filter(None, (data.get("name"), data.get("note"))))
        return studio.parts(status=409, notice=str(NODE_GONE), unsaved=unsaved)
    if action == "describe" and {"was_name", "was_note"} <= data.keys():
        if Description.posted(node, data).clashes:
            return studio.parts(status=409)
    elif not is_as_seen(stored, node.id, revision, data.get("seen", "")):
        raise StaleEdit
    try:
        if action in ("grow", "grow-level"):
            return _grow(studio)
        if action == "amounts":
            what = message("Chose the totals and averages")
            stored.save_tree(revision, with_amounts(stored, sample, data), what)
        else:
            stored.save_tree(stored.revision, *edited(studio.state, sample, data))
    except InputError as error:
        if studio.state.panel == "node" or isinstance(error, StaleEdit):
            raise
        return studio.parts(["panel"], 422, error=str(error))
    return _changed(studio)


def _changed(studio: Studio) -> HttpResponse:
    studio.follow_change()
    return studio.parts()


def _grow(studio: Studio) -> HttpResponse:
    state, stored = studio.state, studio.stored
    options: dict[str, Any] = {"style": state.style, "order": state.order}
    if studio.data["action"] == "grow":
        form = GrowForm(state.tree, studio.data)
        if not form.is_valid():
            studio.state = replace(state, panel="grow")
            return studio.parts(["panel"], 422)
        options = form.cleaned_data
    deadline = time.monotonic() + QUICK_SECONDS

    def give_up_if_slow(share: float) -> None:
        if share < 0.5 and time.monotonic() > deadline:
            raise Cancelled

    is_small = state.node.rows * len(state.tree.columns) <= QUICK_CELLS
    if is_small and not compiling.is_set() and not wants_own_sample(stored, state.node.id):
        try:
            change = grown(state.grown, studio.sample, state.node.id, options, give_up_if_slow)
        except Cancelled:
            pass
        else:
            stored.save_tree(stored.revision, *change)
            return _changed(studio)
    job = start_growing(studio.request.user, stored, state.node.id, options)
    studio.follow_change()
    return studio.parts(["panel"], jobs=[job])
