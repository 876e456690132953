"""Scored files: their list, and for each what was found, its rows and its download."""

import io
from collections.abc import Callable
from typing import Any

import numpy as np
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST

from apps.accounts.requests import SignedInRequest
from apps.scoring.models import ScoredFile, fingerprint, rule_column
from apps.scoring.tasks import download_name, start_download
from apps.trees.models import StoredTree
from apps.trees.rows import PAGE_COLUMNS, PAGE_ROWS, rows_page
from treeweb.engine.exports.scored_file import Format
from treeweb.engine.scoring.summary import NumberSummary, Summary, expected_sentence, shift_sentence
from treeweb.engine.tables.table import Column, Table
from treeweb.engine.trees.quality.evaluation import captioned
from treeweb.engine.trees.quality.wording import verdict
from treeweb.web.queries import chosen_index
from treeweb.web.responses import download

FILES_ON_A_PAGE = 50
SEGMENTS_LISTED = 200
# A larger download takes over a second to write, so it is a job.
BYTES_AT_ONCE = 1_000_000
CELLS_AT_ONCE = 100_000


@require_GET
def file_list(request: SignedInRequest) -> HttpResponse:
    files = ScoredFile.objects.filter(user=request.user).defer("document")
    page = Paginator(files, FILES_ON_A_PAGE).get_page(request.GET.get("page"))
    visible = StoredTree.objects.visible_to(request.user).only("name")
    trees = visible.in_bulk({file.tree_id for file in page} - {None})
    lines = [(file, trees.get(file.tree_id)) for file in page]
    return render(request, "scoring/list.html", {"page": page, "lines": lines})


@require_GET
def bookmarked_file(request: SignedInRequest, pk: int, file_pk: int) -> HttpResponse:
    """The address under a tree, which bookmarks and finished jobs may hold."""
    return scored_file(request, file_pk)


@require_GET
def scored_file(request: SignedInRequest, pk: int) -> HttpResponse:
    scored = ScoredFile.objects.get_for(request.user, pk)
    summary = scored.summary
    context = {
        "scored": scored,
        "summary": summary,
        "guarded_cells": scored.count_guarded_cells(),
        "expected": expected_sentence(summary),
        "usual_format": _usual_format(scored),
        "predicted": _by_segment(summary.number) if summary.number else _by_class(summary),
    }
    if stored := scored.visible_tree():
        context |= _about_tree(scored, stored)
        if not summary.number:
            context["predicted"] = _by_class(summary, stored.tree.target.class_caption)
    return render(request, "scoring/file.html", context | _rows(request, scored))


def _by_class(summary: Summary, caption: Callable[[str], str] = str) -> list[dict[str, Any]]:
    return [
        {"index": i, "label": caption(label), "rows": rows, "share": rows / summary.rows}
        for i, (label, rows) in enumerate(zip(summary.classes, summary.predicted, strict=True))
        if rows
    ]


def _by_segment(number: NumberSummary) -> list[dict[str, Any]]:
    whole = sum(rows for *_segment, rows in number.segments)
    return [
        {
            "rule": rule,
            "name": name,
            "label": number.text(mean),
            "rows": rows,
            "share": rows / whole,
        }
        for rule, name, mean, rows in number.segments[:SEGMENTS_LISTED]
    ]


def _about_tree(scored: ScoredFile, stored: StoredTree) -> dict[str, Any]:
    """What tells of the tree and its training rows, for those who may still see it."""
    summary, tree = scored.summary, stored.tree
    return {
        "stored": stored,
        "tree": tree,
        "outdated": scored.fingerprint != fingerprint(tree),
        "shifts": [shift_sentence(tree, shift) for shift in summary.shifts or ()],
        "verdict": verdict(tree, captioned(summary.tested, tree)) if summary.tested else "",
        "evaluation_notes": summary.evaluation_notes,
    }


def _usual_format(scored: ScoredFile) -> Format:
    """A CSV file goes back as one, unless that would change a cell."""
    return "csv" if scored.summary.separator and not scored.count_guarded_cells() else "xlsx"


def _rows(request: SignedInRequest, scored: ScoredFile) -> dict[str, Any]:
    results, actual = scored.read_results()
    prediction, note, summary = results[0], results[-1], scored.summary
    classes = summary.evaluation.classes if summary.evaluation else summary.classes
    chosen, filters = np.ones(len(prediction), dtype=bool), {}
    for name, codes in (("predicted", prediction.data), ("actual", actual)):
        if (index := chosen_index(request.GET, name, classes)) is not None:
            chosen &= codes == index
            filters[name] = classes[index]
    rules = [segment[0] for segment in summary.number.segments] if summary.number else []
    if (index := chosen_index(request.GET, "segment", rules)) is not None:
        chosen &= rule_column(results).data == rules[index]
        filters["rule"] = str(rules[index])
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
    if summary.number:
        added[:3] = [_written(column, summary.number) for column in added[:3]]
    # Only this page's rows were read, so the table counts them from the page's start.
    table = rows_page(request, Table((*added, *own)), np.arange(len(rows)) % PAGE_ROWS)
    table["columns_not_shown"] += cells.num_columns - len(own)
    return table | {"filters": filters}


def _written(column: Column, number: NumberSummary) -> Column:
    """A prediction or an end of its range, in its own unit. The download has all the digits."""
    texts = ["" if np.isnan(value) else number.text(value) for value in column.data.tolist()]
    return Column.from_codes(column.name, np.arange(len(texts)), texts)


def is_large(scored: ScoredFile) -> bool:
    return scored.cells.size > BYTES_AT_ONCE or scored.cell_count() > CELLS_AT_ONCE


@require_POST
def download_file(request: SignedInRequest, pk: int) -> HttpResponseBase:
    scored = ScoredFile.objects.get_for(request.user, pk)
    asked = request.POST.get("format") or _usual_format(scored)
    form: Format = "xlsx" if asked == "xlsx" else "csv"
    if is_large(scored):
        return redirect(start_download(request.user, scored, form))
    file = io.BytesIO()
    scored.read_table().write(file, form)
    return download(file.getvalue(), download_name(scored.name, form, scored.summary))


@require_POST
def delete_file(request: SignedInRequest, pk: int) -> HttpResponse:
    scored = ScoredFile.objects.get_for(request.user, pk)
    stored = scored.visible_tree()
    scored.delete()
    messages.success(request, _("“%(name)s” was deleted.") % {"name": scored.name})
    return redirect("scoring:predict", stored.pk) if stored else redirect("scoring:files")
