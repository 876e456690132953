"""A scored file: what was found, its rows and its download."""

import io
from typing import Any

import numpy as np
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST

from apps.accounts.requests import SignedInRequest
from apps.scoring.models import ScoredFile, fingerprint
from apps.scoring.tasks import Format, download_name, start_download, write_scored
from apps.trees.models import StoredTree
from apps.trees.rows import PAGE_COLUMNS, PAGE_ROWS, rows_page
from treeweb.engine.scoring.summary import shift_sentence
from treeweb.engine.tables.table import Column, Table
from treeweb.engine.trees.quality_wording import verdict
from treeweb.web.queries import chosen_index
from treeweb.web.responses import download

# A larger download takes over a second to write, so it is a job.
BYTES_AT_ONCE = 1_000_000
ROWS_AT_ONCE = 20_000


def _load(request: SignedInRequest, pk: int, file_pk: int) -> tuple[StoredTree, ScoredFile]:
    stored = StoredTree.objects.get_for(request.user, pk)
    return stored, get_object_or_404(ScoredFile.objects.of(request.user, stored), pk=file_pk)


@require_GET
def scored_file(request: SignedInRequest, pk: int, file_pk: int) -> HttpResponse:
    stored, scored = _load(request, pk, file_pk)
    summary, tree = scored.summary, stored.tree
    context = {
        "stored": stored,
        "tree": tree,
        "scored": scored,
        "summary": summary,
        "outdated": scored.fingerprint != fingerprint(tree),
        "predicted": [
            {"index": i, "label": label, "rows": rows, "share": rows / summary.rows}
            for i, (label, rows) in enumerate(zip(summary.classes, summary.predicted, strict=True))
            if rows
        ],
        "shifts": [shift_sentence(tree, shift) for shift in summary.shifts or ()],
        "verdict": verdict(tree, summary.evaluation) if summary.evaluation else "",
    }
    return render(request, "scoring/file.html", context | _rows(request, scored))


def _rows(request: SignedInRequest, scored: ScoredFile) -> dict[str, Any]:
    results, actual = scored.read_results()
    prediction, note, summary = results[0], results[-1], scored.summary
    classes = summary.evaluation.classes if summary.evaluation else summary.classes
    chosen, filters = np.ones(scored.rows, dtype=bool), {}
    for name, codes in (("predicted", prediction.data), ("actual", actual)):
        if (index := chosen_index(request.GET, name, classes)) is not None:
            chosen &= codes == index
            filters[name] = classes[index]
    if (index := chosen_index(request.GET, "note", summary.remarks)) is not None:
        filters["note"] = sentence = summary.remarks[index][0]
        chosen &= np.array([*(sentence in label for label in note.labels), False])[note.data]
    rows = np.flatnonzero(chosen)
    page = Paginator(range(len(rows)), PAGE_ROWS).get_page(request.GET.get("page"))
    shown = rows[(page.number - 1) * PAGE_ROWS :][:PAGE_ROWS]
    cells = scored.read_cells(shown)
    own = [
        Column.from_codes(name, np.arange(len(shown)), [t or "" for t in cells[name].to_pylist()])
        for name in cells.column_names[:PAGE_COLUMNS]
    ]
    added = [column.take(shown) for column in (results if summary.noted else results[:-1])]
    # Only this page's rows were read, so the table counts them from the page's start.
    table = rows_page(request, Table((*added, *own)), np.arange(len(rows)) % PAGE_ROWS)
    table["columns_not_shown"] += cells.num_columns - len(own)
    return table | {"filters": filters}


@require_POST
def download_file(request: SignedInRequest, pk: int, file_pk: int) -> HttpResponseBase:
    _stored, scored = _load(request, pk, file_pk)
    form: Format = "xlsx" if request.POST.get("format") == "xlsx" else "csv"
    if scored.rows > ROWS_AT_ONCE or scored.cells.size > BYTES_AT_ONCE:
        return redirect(start_download(request.user, scored, form))
    file = io.BytesIO()
    write_scored(file, form, scored.read_cells(), scored.read_results()[0], scored.summary)
    return download(file, download_name(scored.name, form))


@require_POST
def delete_file(request: SignedInRequest, pk: int, file_pk: int) -> HttpResponse:
    stored, scored = _load(request, pk, file_pk)
    scored.delete()
    messages.success(request, _("“%(name)s” was deleted.") % {"name": scored.name})
    return redirect("scoring:predict", stored.pk)
