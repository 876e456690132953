"""What is worth knowing about the chosen rows and columns. Loaded after the gain table."""

import numpy as np
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from apps.accounts.requests import SignedInRequest
from apps.profiling.workspace import Workspace
from treeweb.engine.profiling.cases import case_rows
from treeweb.engine.profiling.reports import (
    MOST_COLUMNS_COMPARED,
    near_dependencies,
    rare_classes,
    report_rows,
)

MOST_NAMED = 6


@require_safe
def show_reports(request: SignedInRequest, pk: int) -> HttpResponse:
    work = Workspace(request.user, pk)
    profile = work.profile
    assert profile.target is not None
    used = sorted(work.choices.selection.columns(profile), key=lambda column: -column.gain)
    sample = work.sample(column.name for column in used)
    # Whether a class is rare for the tree goes by its weight; its size is given in cases.
    labelled, frequencies = sample.train_rows, sample.weights.frequencies
    cases = np.bincount(sample.y[labelled], sample.weights.take(labelled).frequencies)
    rare = [(c, profile.classes[c], cases[c]) for c in rare_classes(profile.class_cases)]
    lucky = [column.name for column in used if column.within_chance]
    links = near_dependencies(sample.inputs, case_rows(sample.table, sample.weights))
    y = sample.y if sample.number is None else sample.number
    context: dict[str, object] = {
        "profile": profile,
        "counted": frequencies is not None,
        "strongest": next((column for column in used if not column.within_chance), None),
        "blank_targets": sample.blank_targets,
        "rows": report_rows(sample.inputs, y, labelled, frequencies) if used else None,
        "compared": MOST_COLUMNS_COMPARED if len(used) > MOST_COLUMNS_COMPARED else None,
    }
    for name, found in (("rare", rare), ("lucky", lucky), ("links", links)):
        context[name] = {"named": found[:MOST_NAMED], "more": len(found[MOST_NAMED:])}
    return render(request, "profiling/_reports.html", context)
