"""The gain table, with the ticks that choose the columns."""

from datetime import timedelta
from typing import Any

from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from apps.accounts.requests import SignedInRequest
from apps.profiling.choices import Selection
from apps.profiling.forms.train import TrainForm
from apps.profiling.gain_table import GainTable
from apps.profiling.step_list import step_lines
from apps.profiling.tasks import start_profiling, takes_long
from apps.profiling.workspace import Workspace
from treeweb.engine.errors import InputError
from treeweb.engine.profiling.profile import Profile
from treeweb.engine.profiling.targets import MOST_OUTCOMES
from treeweb.engine.trees.profiled import summary_figures
from treeweb.web.responses import go_to

CLASSES_NAMED = 6
FIGURES_COOKIE = "treeweb_figures"


@require_safe
def show_profile(request: SignedInRequest, pk: int) -> HttpResponse:
    work = Workspace(request.user, pk)
    if work.version.report.questions:
        return redirect(work.dataset)
    if work.choices.target is None:
        return redirect(work.url("target"))
    context = {"work": work, "dataset": work.dataset}
    try:
        if work.stored_profile is None and not work.faults and _takes_long(work):
            return render(request, "profiling/waiting.html", context | _steps(work))
        if work.profile.counts and not work.choices.weights_settled:
            return redirect(work.url("weights"))
        form = TrainForm(work)
    except InputError as problem:
        return render(
            request, "profiling/waiting.html", context | _steps(work) | {"problem": problem}
        )
    response = render_profile(request, work, form)
    if "figures" in request.GET:
        choice = "all" if _wants_all_figures(request) else "main"
        response.set_cookie(FIGURES_COOKIE, choice, max_age=timedelta(days=365), samesite="Lax")
    return response


def _wants_all_figures(request: SignedInRequest) -> bool:
    return request.GET.get("figures", request.COOKIES.get(FIGURES_COOKIE)) == "all"


def _takes_long(work: Workspace) -> bool:
    return takes_long(work.version, work.basis, lambda: work.table)


def _steps(work: Workspace) -> dict[str, Any]:
    return {"steps": step_lines(work)}


def _context(request: SignedInRequest, work: Workspace, form: TrainForm) -> dict[str, Any]:
    table = GainTable(
        work.profile, work.choices.selection, request.GET, _wants_all_figures(request)
    )
    shared = {"work": work, "dataset": work.dataset, "profile": work.profile}
    return shared | {"table": table, "page": table.page, "form": form}


def render_profile(request: SignedInRequest, work: Workspace, form: TrainForm) -> HttpResponse:
    profile = work.profile
    place = next(i for i, column in enumerate(profile.columns) if column.name == profile.target)
    column, size = profile.columns[place], work.target.size(profile.whole)
    largest = sorted(range(len(profile.classes)), key=lambda label: -profile.class_counts[label])
    context = {
        "target_place": place,
        "size": work.target.size_text(profile.whole),
        "number": summary_figures(work.target),
        "few_values": column.distinct <= MOST_OUTCOMES,
        "has_mean": column.kind != "category" and column.distinct > 2,
        "offer_bands": column.kind != "category" and len(largest) > MOST_OUTCOMES,
        "classes": [
            (label, work.class_caption(profile.classes[label]), profile.class_counts[label] / size)
            for label in sorted(largest[:CLASSES_NAMED])
        ],
        "more_classes": max(len(largest) - CLASSES_NAMED, 0),
    }
    context |= _context(request, work, form) | _steps(work)
    return render(request, "profiling/profile.html", context, status=422 if form.errors else 200)


@require_POST
def start_profile(request: SignedInRequest, pk: int) -> HttpResponse:
    work = Workspace(request.user, pk)
    if work.choices.target is None or work.stored_profile or work.faults:
        return go_to(request, work.url())
    started = start_profiling(work)
    if started.result_url:
        return go_to(request, started.result_url)
    return render(request, "jobs/progress.html", {"job": started})


def apply_ticks(selection: Selection, profile: Profile, posted: QueryDict) -> None:
    """Only the columns that were `shown` can have been ticked or unticked."""
    shown, ticked = set(posted.getlist("shown")), set(posted.getlist("use"))
    for place, column in enumerate(profile.columns):
        # An answer about a leak outweighs the tick, also on a page reached with Back.
        if (answer := posted.get(f"leak-{place}")) in ("use", "leave"):
            selection.ticks[column.name] = answer == "use"
        elif str(place) in shown:
            selection.tick(column, str(place) in ticked)


@require_POST
def tick_columns(request: SignedInRequest, pk: int) -> HttpResponse:
    work = Workspace(request.user, pk)
    work.check_current(request.POST)
    profile, preset = work.profile, request.POST.get("preset")
    with work.changing() as choices:
        selection = choices.selection
        asked = set(TrainForm(work).leaks)
        if preset == "advised":
            selection.ticks.clear()
        elif preset in ("all", "none", "telling"):
            for row in GainTable(profile, selection, request.GET).rows:
                telling = preset == "telling" and row.used and not row.column.within_chance
                selection.tick(row.column, preset == "all" or telling)
        else:
            apply_ticks(selection, profile, request.POST)
    if preset or not request.htmx:
        return go_to(request, work.url() + (f"?{request.GET.urlencode()}" if request.GET else ""))
    form = TrainForm(work)
    context = _context(request, work, form) | {"answered": asked.difference(form.leaks)}
    shown = set(request.POST.getlist("shown"))
    rows = GainTable(profile, selection, QueryDict()).rows
    context["shown"] = [row for row in rows if str(row.place) in shown]
    return render(request, "profiling/_after_tick.html", context)
