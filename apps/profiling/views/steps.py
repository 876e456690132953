"""Adding, editing and removing preparation steps."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST, require_safe
from msgspec import UNSET

from apps.accounts.requests import SignedInRequest
from apps.profiling.choices import Choices
from apps.profiling.forms.step_form import StepForm
from apps.profiling.forms.steps import editing_form, step_forms
from apps.profiling.step_list import step_sentence
from apps.profiling.workspace import Workspace
from treeweb.engine.errors import InputError
from treeweb.engine.tables.step_checks import check_steps
from treeweb.engine.tables.steps import AddFormula, MergeCategories, step_columns
from treeweb.web.addresses import as_last_shown
from treeweb.web.queries import chosen_index

MOST_STEPS = 100


def to_profile(request: SignedInRequest, work: Workspace) -> HttpResponse:
    return redirect(as_last_shown(request, work.url()))


def _fingerprint(request: SignedInRequest) -> str:
    fields = sorted(item for item in request.POST.lists() if item[0] != "csrfmiddlewaretoken")
    return hashlib.sha256(repr((request.path, fields)).encode()).hexdigest()


def is_repeat(request: SignedInRequest, work: Workspace) -> bool:
    """Whether this very form made the last change, and is out of date for that reason alone."""
    return request.POST.get("key") != work.key and work.choices.last_form == _fingerprint(request)


@contextmanager
def _changing_once(request: SignedInRequest, work: Workspace) -> Iterator[Choices | None]:
    """The choices to change, or None if the request is a repeat."""
    with work.changing() as choices:
        if is_repeat(request, work):
            yield None
            return
        work.check_current(request.POST)
        yield choices
        choices.last_form = _fingerprint(request)


@require_safe
def pick_column(request: SignedInRequest, pk: int) -> HttpResponse:
    work = Workspace(request.user, pk)
    place = chosen_index(request.GET, "column", work.table.columns)
    if place is None:
        return to_profile(request, work)
    return redirect(work.url("step", place, "filter"))


def save_step(
    request: SignedInRequest, work: Workspace, form: StepForm, target: str | None, place: int
) -> bool:
    """Put the form's step at that place if the table can be trained on after it, or say why not."""
    if not form.is_valid() or "preview" in request.POST:
        return False
    try:
        work.check_current(request.POST)
        if place >= MOST_STEPS:
            raise InputError("There can be at most %(most)s preparation steps.", most=MOST_STEPS)
        steps = (*work.choices.steps[:place], form.step(), *work.choices.steps[place + 1 :])
        checked = check_steps(work.version.table(), steps)
        if place in checked.faults:
            raise checked.faults[place]
        # Otherwise the profile page says what is left to mend.
        if target is not None and not checked.faults and checked.table.find(target):
            aim = work.basis.aim if target == work.choices.target else UNSET
            work.check_target(checked.table, target, aim)
        with _changing_once(request, work) as choices:
            if choices:
                choices.steps, choices.target = steps, target
    except InputError as error:
        form.add_error(None, str(error))
    return not form.errors


def _step_page(
    request: SignedInRequest, work: Workspace, form: StepForm, place: int, **shown: Any
) -> HttpResponse:
    if save_step(request, work, form, work.choices.target, place):
        return to_profile(request, work)
    context = {"work": work, "dataset": work.dataset, "form": form, **shown}
    return render(request, "profiling/step.html", context, status=422 if form.errors else 200)


@require_http_methods(["GET", "HEAD", "POST"])
def add_step(request: SignedInRequest, pk: int, place: int, action: str) -> HttpResponse:
    work = Workspace(request.user, pk)
    if work.choices.target is None:
        return redirect(work.url("target"))
    if is_repeat(request, work):
        return to_profile(request, work)
    column = work.column(place)
    offered = step_forms(column)
    if action not in offered:
        return redirect(work.url("step", place, "filter"))
    form = offered[action](
        work.table, column, request.GET, request.POST or None, weights=work.weight_names
    )
    kinds = [
        (work.url("step", place, name), kind.title, name == action)
        for name, kind in offered.items()
    ]
    return _step_page(request, work, form, len(work.choices.steps), kinds=kinds)


@require_http_methods(["GET", "HEAD", "POST"])
def edit_step(request: SignedInRequest, pk: int, place: int) -> HttpResponse:
    work = Workspace(request.user, pk)
    if is_repeat(request, work) or place >= len(work.choices.steps):
        return to_profile(request, work)
    step, table = work.choices.steps[place], work.table_before(place)
    if isinstance(step, AddFormula):
        return redirect(work.url("formula", place))
    kind = editing_form(step, table)
    if kind is None:
        messages.warning(request, _("This kind of step does not suit the column any more."))
        return to_profile(request, work)
    column = table[step_columns(step)[0]]
    form = kind(table, column, request.GET, request.POST or None, step, work.weight_names)
    return _step_page(request, work, form, place, fault=work.faults.get(place))


@require_POST
def remove_step(request: SignedInRequest, pk: int, place: int) -> HttpResponse:
    work = Workspace(request.user, pk)
    if is_repeat(request, work):
        return to_profile(request, work)
    work.check_current(request.POST)
    if place >= len(work.choices.steps):
        raise Http404
    step = work.choices.steps[place]
    # Before the lock is taken, as loading the table takes a while.
    merged = isinstance(step, MergeCategories) and work.table_before(place).find(step.column)
    with _changing_once(request, work) as choices:
        if choices is None:
            return to_profile(request, work)
        for lost in choices.remove_step(place):
            text = _("Also removed, because it built on that step: %(step)s")
            messages.info(request, text % {"step": step_sentence(work, lost)})
        if (
            isinstance(step, MergeCategories)
            and merged
            and choices.spell_out(step, place, merged.labels)
        ):
            text = _("Later steps that named “%(name)s” now name the values that it stood for.")
            messages.info(request, text % {"name": step.into})
    return to_profile(request, work)
