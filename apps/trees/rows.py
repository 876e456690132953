"""Some rows of a table, a page at a time or as a file."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from django.core.paginator import Paginator
from django.http import HttpRequest, StreamingHttpResponse

from apps.datasets.cells import shown_rows
from apps.trees.studio.staleness import fingerprint
from treeweb.engine.exports.spreadsheet.csv_rows import CsvDialect, csv_pieces
from treeweb.engine.exports.spreadsheet.table_rows import table_rows
from treeweb.engine.splits.sample import Sample
from treeweb.engine.tables.conditions import Condition
from treeweb.engine.tables.table import Table
from treeweb.engine.trees.settings import Settings
from treeweb.web.responses import download

PAGE_ROWS = 50
PAGE_COLUMNS = 100


def dealt_table(sample: Sample, settings: Settings) -> Table:
    """A row of counts can be on both sides, so it shows just the cases that it has on its own."""
    if not settings.weight or sample.weights.frequencies is None:
        return sample.table
    cases = sample.weights.frequencies.astype(float)
    return sample.table.with_column(replace(sample.table[settings.weight], data=cases))


def reasons_first(table: Table, target: str, conditions: Iterable[Condition]) -> Table:
    """What is predicted and what the rows were chosen by come first, where they can be seen."""
    leading = (target, *(condition.column for condition in conditions))
    return table.select(dict.fromkeys((*leading, *table.names)))


def pin_rows(request: HttpRequest, paths: Sequence[Sequence[Condition]]) -> bool:
    """Make the page's own links say which rows it shows. True if this request meant other rows.

    Such a request gets the page, and never a file.
    """
    query, now = request.GET.copy(), fingerprint(paths)
    outdated = query.get("of", now) != now
    if outdated:
        query.pop("format", None)
        query.pop("page", None)
    query["of"] = now
    request.GET = query  # type: ignore[assignment]
    return outdated


def rows_page(request: HttpRequest, table: Table, rows: np.ndarray) -> dict[str, Any]:
    """The context of trees/rows_table.html, for the page that the request names."""
    page = Paginator(range(len(rows)), PAGE_ROWS).get_page(request.GET.get("page"))
    start = (page.number - 1) * PAGE_ROWS
    shown = Table(table.columns[:PAGE_COLUMNS]).take(rows[start : start + PAGE_ROWS])
    return {
        "page": page,
        "row_columns": shown.columns,
        "row_cells": shown_rows(shown),
        "columns_not_shown": len(table.columns) - len(shown.columns),
    }


def rows_csv(table: Table, rows: np.ndarray, filename: str) -> StreamingHttpResponse:
    response = download(b"", filename, "text/csv; charset=utf-8")
    response.streaming_content = csv_pieces(table_rows(table.take(rows)), CsvDialect.of_language())
    del response["Content-Length"]
    return response
