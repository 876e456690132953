"""The editor: its page and its edits."""

from dataclasses import replace

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST, require_safe

from apps.accounts.access import Access
from apps.accounts.requests import SignedInRequest
from apps.decisions.editor_page import EditorPage
from apps.decisions.editor_state import EditorState
from apps.decisions.edits import edited
from apps.decisions.models import DecisionModel
from apps.decisions.views.job_results import job_result
from apps.history.actions import STEPS, posted_revision, take_step
from treeweb.engine.errors import InputError


@require_safe
def editor(request: SignedInRequest, pk: int) -> HttpResponse:
    stored = DecisionModel.objects.get_for(request.user, pk)
    state = EditorState.read(stored.model, request.GET)
    if request.htmx:
        # The canvas marks a new selection itself, so an up-to-date picture can stay.
        return _parts(
            request, stored, state, keeps=request.GET.get("drawn") == str(stored.revision)
        )
    for warning in job_result(request, stored).get("warnings", []):
        messages.warning(request, warning)
    context = {"stored": stored, "editor": EditorPage(stored, state)}
    return render(request, "decisions/editor.html", context)


@require_POST
def edit(request: SignedInRequest, pk: int) -> HttpResponse:
    stored = DecisionModel.objects.get_for(request.user, pk, Access.EDIT)
    try:
        revision = stored.expect(posted_revision(request.POST)).revision
        if request.POST.get("action") in STEPS:
            take_step(stored, request.POST)
            return _parts(request, stored, EditorState.read(stored.model, request.GET))
        change = edited(stored.model, request.POST)
        stored.save_model(revision, change.model, change.what)
    except InputError as error:
        stored.refresh_from_db()
        state = EditorState.read(stored.model, request.GET)
        return _parts(request, stored, state, 422, notice=str(error))
    state = EditorState.read(stored.model, request.GET)
    if change.select is not None:
        state = replace(
            state,
            node=change.select,
            shows_values=False,
            branch=change.branch,
            folded=state.folded - {change.select},
            opened=state.opened | {change.select},
        )
    focus = "" if change.branch is None else f"set-label-{change.branch}"
    return _parts(request, stored, state, focus=focus)


def _parts(
    request: SignedInRequest,
    stored: DecisionModel,
    state: EditorState,
    status: int = 200,
    **more: str | bool,
) -> HttpResponse:
    context = {"stored": stored, "editor": EditorPage(stored, state), **more}
    return render(request, "decisions/editor/parts.html", context, status=status)
