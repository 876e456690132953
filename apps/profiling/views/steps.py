"""Adding and removing preparation steps."""

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from apps.accounts.requests import SignedInRequest
from apps.profiling.forms.steps import StepForm, step_forms
from apps.profiling.workspace import Workspace
from treeweb.engine.errors import InputError
from treeweb.engine.splits.sample import Sample
from treeweb.engine.tables.preparation import prepare
from treeweb.web.queries import chosen_index

MOST_STEPS = 100


@require_safe
def pick_column(request: SignedInRequest, pk: int) -> HttpResponse:
    work = Workspace(request.user, pk)
    place = chosen_index(request.GET, "column", work.table.columns)
    return redirect(work.url() if place is None else work.url("step", place, "filter"))


def save_step(
    request: SignedInRequest, work: Workspace, form: StepForm, target: str | None
) -> bool:
    """Keep the form's step if the table can still be trained on after it, or else say why not."""
    if not form.is_valid() or "preview" in request.POST:
        return False
    try:
        work.check_current(request.POST)
        if len(work.choices.steps) >= MOST_STEPS:
            raise InputError("There can be at most %(most)s preparation steps.", most=MOST_STEPS)
        step = form.step()
        prepared = prepare(work.table, [step])
        if target is not None:
            Sample(prepared, target, ())
        with work.changing() as choices:
            work.check_current(request.POST)
            choices.steps, choices.target = (*choices.steps, step), target
    except InputError as error:
        form.add_error(None, str(error))
    return not form.errors


@require_http_methods(["GET", "HEAD", "POST"])
def add_step(request: SignedInRequest, pk: int, place: int, action: str) -> HttpResponse:
    work = Workspace(request.user, pk)
    if work.choices.target is None:
        return redirect(work.url("target"))
    column = work.column(place)
    offered = step_forms(column)
    if action not in offered:
        return redirect(work.url("step", place, "filter"))
    form = offered[action](work.table, column, request.GET, request.POST or None)
    if save_step(request, work, form, work.choices.target):
        return redirect(work.url())
    context = {
        "work": work,
        "dataset": work.dataset,
        "form": form,
        "place": place,
        "action": action,
        "actions": [(name, form_class.title) for name, form_class in offered.items()],
    }
    return render(request, "profiling/step.html", context, status=422 if form.errors else 200)


@require_POST
def remove_step(request: SignedInRequest, pk: int, place: int) -> HttpResponse:
    work = Workspace(request.user, pk)
    with work.changing() as choices:
        work.check_current(request.POST)
        if place >= len(choices.steps):
            raise Http404
        if choices.remove_step(place):
            messages.info(request, _("Later steps that built on this one were removed with it."))
    return redirect(work.url())
