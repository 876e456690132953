"""Choosing the column to predict."""

from typing import Literal

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods
from msgspec import UNSET

from apps.accounts.requests import SignedInRequest
from apps.profiling.forms.steps import BandForm
from apps.profiling.step_list import step_lines
from apps.profiling.views.steps import is_repeat, save_step
from apps.profiling.workspace import Workspace
from treeweb.engine.errors import InputError
from treeweb.engine.profiling.counts import find_counts
from treeweb.engine.profiling.targets import target_options
from treeweb.engine.splits.sample import MAX_CLASSES
from treeweb.web.queries import chosen_index

CARDS = 12
AIMS: dict[str, Literal["number", "classes"]] = {"number": "number", "classes": "classes"}


@require_http_methods(["GET", "HEAD", "POST"])
def choose_target(request: SignedInRequest, pk: int) -> HttpResponse:
    work = Workspace(request.user, pk)
    if work.version.report.questions:
        return redirect(work.dataset)
    if not work.choices.weights_settled and find_counts(work.table, work.choices.target):
        return redirect(work.url("weights"))
    places = {name: place for place, name in enumerate(work.table.names)}
    problem = None
    if request.method == "POST":
        work.check_current(request.POST)
        try:
            return _set_target(request, work)
        except InputError as error:
            problem = error
    options = [(places[option.name], option) for option in target_options(work.table)]
    offered = {option.name for _place, option in options}
    options = [(place, option) for place, option in options if option.name not in work.weight_names]
    context = {
        "work": work,
        "dataset": work.dataset,
        "unvarying": [name for name in places if name not in offered],
        "problem": problem,
        "steps": step_lines(work) if work.faults else [],
        "cards": options[:CARDS],
        "others": sorted(options) if len(options) > CARDS else [],
    }
    return render(request, "profiling/target.html", context, status=422 if problem else 200)


def _set_target(request: SignedInRequest, work: Workspace) -> HttpResponse:
    place = chosen_index(request.POST, "column", work.table.columns)
    if place is None:
        raise InputError("Choose the column to predict first.")
    column = work.column(place)
    aim = AIMS.get(request.POST.get("aim", ""))
    work.check_target(work.table, column.name, aim or UNSET)
    with work.changing() as choices:
        choices.target = column.name
        choices.selection.aim = aim or ""
    return redirect(work.url())


@require_http_methods(["GET", "HEAD", "POST"])
def band_target(request: SignedInRequest, pk: int, place: int) -> HttpResponse:
    work = Workspace(request.user, pk)
    if is_repeat(request, work):
        return redirect(work.url())
    column = work.column(place)
    if column.kind == "category":
        return redirect(work.url("target"))
    form = BandForm(
        work.table, column, request.GET, request.POST or None, weights=work.weight_names
    )
    if save_step(request, work, form, column.name, len(work.choices.steps)):
        return redirect(work.url())
    context = {"work": work, "dataset": work.dataset, "form": form, "place": place}
    context |= {"distinct": column.distinct, "can_stay": column.distinct <= MAX_CLASSES}
    return render(
        request, "profiling/band_target.html", context, status=422 if form.errors else 200
    )
