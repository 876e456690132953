"""Adding and editing a formula column."""

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from apps.accounts.requests import SignedInRequest
from apps.profiling.forms.formula import FormulaForm
from apps.profiling.views.steps import is_repeat, save_step, to_profile
from apps.profiling.workspace import Workspace
from treeweb.engine.tables.steps import AddFormula


@require_http_methods(["GET", "HEAD", "POST"])
def write_formula(request: SignedInRequest, pk: int, place: int | None = None) -> HttpResponse:
    """With `place`, that step is edited. With "predict" in the query, the column is the target."""
    work = Workspace(request.user, pk)
    if work.version.report.questions:
        return redirect(work.dataset)
    steps = work.choices.steps
    formulas = {at: step for at, step in enumerate(steps) if isinstance(step, AddFormula)}
    if is_repeat(request, work) or place not in (None, *formulas):
        return to_profile(request, work)
    place = len(steps) if place is None else place
    edited = formulas.get(place)
    keeps_name = edited is not None and work.choices.depends_on(edited.name)
    form = FormulaForm(work.table_before(place), request.POST or None, edited, keeps_name)
    context = {"work": work, "dataset": work.dataset, "form": form}
    if "preview" in request.POST:
        return render(request, "profiling/_formula_preview.html", context)
    is_target = "predict" in request.GET and form.is_valid()
    target = form.cleaned_data["name"] if is_target else work.choices.target
    if save_step(request, work, form, target, place):
        return to_profile(request, work)
    return render(request, "profiling/formula.html", context, status=422 if form.errors else 200)
