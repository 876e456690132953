"""What is worth knowing about the chosen rows and columns. Loaded after the gain table."""

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from apps.accounts.requests import SignedInRequest
from apps.profiling.workspace import Workspace
from treeweb.engine.profiling.reports import (
    MOST_COLUMNS_COMPARED,
    near_dependencies,
    rare_classes,
    report_rows,
)
from treeweb.engine.splits.sample import Sample

MOST_NAMED = 6


@require_safe
def show_reports(request: SignedInRequest, pk: int) -> HttpResponse:
    work = Workspace(request.user, pk)
    profile = work.profile
    assert profile.target is not None
    used = sorted(work.choices.selection.columns(profile), key=lambda column: -column.gain)
    sample = Sample(work.table, profile.target, [column.name for column in used])
    rare = [
        (label, profile.classes[label], profile.class_counts[label])
        for label in rare_classes(profile.class_counts)
    ]
    lucky = [column.name for column in used if column.within_chance]
    links = near_dependencies(sample.inputs)
    context: dict[str, object] = {
        "profile": profile,
        "strongest": next((column for column in used if not column.within_chance), None),
        "blank_targets": sample.blank_targets,
        "rows": report_rows(sample.inputs, sample.y, sample.train_rows) if used else None,
        "compared": MOST_COLUMNS_COMPARED if len(used) > MOST_COLUMNS_COMPARED else None,
    }
    for name, found in (("rare", rare), ("lucky", lucky), ("links", links)):
        context[name] = {"named": found[:MOST_NAMED], "more": len(found[MOST_NAMED:])}
    return render(request, "profiling/_reports.html", context)
