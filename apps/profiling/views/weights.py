"""Saying what a row counts for. A table of counts is asked about before any figure is shown."""

import numpy as np
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from apps.accounts.requests import SignedInRequest
from apps.datasets.cells import shown_rows
from apps.profiling.forms.weights import WeightsForm
from apps.profiling.workspace import Workspace
from treeweb.engine.errors import InputError
from treeweb.engine.profiling.counts import find_counts

ROWS_SHOWN, COLUMNS_SHOWN = 5, 10


@require_http_methods(["GET", "HEAD", "POST"])
def choose_weights(request: SignedInRequest, pk: int) -> HttpResponse:
    work = Workspace(request.user, pk)
    if work.version.report.questions:
        return redirect(work.dataset)
    # The answers name columns, not places, so they hold on a page reached with Back as well.
    form = WeightsForm(work.table, work.choices, request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            work.weigh_by(**form.cleaned_data)
        except InputError as error:
            form.add_error(None, str(error))
        else:
            return redirect(work.url())
    context = {"work": work, "dataset": work.dataset, "form": form}
    is_open = not (form.is_bound or work.choices.weights_settled)
    if is_open and (name := find_counts(work.table, work.choices.target)):
        counts = work.table[name].data.astype(float)
        names = [*[other for other in work.table.names if other != name][:COLUMNS_SHOWN], name]
        first = np.flatnonzero(counts > 0)[:ROWS_SHOWN]
        context |= {
            "counts": name,
            "rows": len(work.table),
            "cases": float(counts[counts > 0].sum()),
            "names": names,
            "examples": shown_rows(work.table.select(names).take(first)),
        }
    return render(request, "profiling/weights.html", context, status=422 if form.errors else 200)
