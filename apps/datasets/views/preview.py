"""The Data page: the table, how the file was read, and reading it again in another way."""

from itertools import zip_longest

import msgspec
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.views.decorators.http import require_POST, require_safe

from apps.accounts.access import Access
from apps.accounts.requests import SignedInRequest
from apps.datasets.cells import shown_rows
from apps.datasets.forms import Adjustment, RereadForm
from apps.datasets.models import Dataset, TableLost
from apps.datasets.reading import start_rereading
from apps.datasets.views.adding import follow
from apps.datasets.wording import answers
from treeweb.engine.errors import InputError
from treeweb.engine.profiling.wording import kind_name
from treeweb.engine.tables.files.encodings import encoding_name
from treeweb.engine.tables.values import Kind
from treeweb.web.responses import download

PAGE_ROWS = 50
PAGE_COLUMNS = 60
NOTES_SHOWN = 200
KIND_ICONS: dict[Kind, str] = {"number": "hash", "category": "tag", "date": "calendar3"}


def _data_page(
    request: SignedInRequest, dataset: Dataset, status: int = 200, **shown: object
) -> HttpResponse:
    version = dataset.current
    report, options = version.report, version.options
    page = Paginator(range(version.rows), PAGE_ROWS).get_page(request.GET.get("page"))
    places = Paginator(range(version.column_count), PAGE_COLUMNS).get_page(
        request.GET.get("columns")
    )
    rows = slice(page.start_index() - 1, page.end_index())
    numbers = report.row_numbers()[rows].tolist()
    place_of = {column.name: place for place, column in enumerate(version.columns)}
    notes = report.gravest_first[:NOTES_SHOWN]
    context = {
        "dataset": dataset,
        "version": version,
        "report": report,
        "page": page,
        "column_page": places,
        "headers": [
            {
                "place": place,
                "column": (column := version.columns[place]),
                "kind_name": kind_name(column.kind),
                "icon": KIND_ICONS[column.kind],
                "chosen": column.name in options.types,
            }
            for place in places
        ],
        "kinds": [(kind, kind_name(kind), icon) for kind, icon in KIND_ICONS.items()],
        "numbered": bool(numbers),
        "notes": [(note, place_of.get(note.column or "")) for note in notes],
        "unmerged": [(n, place_of[n]) for n in options.keep_spellings if n in place_of],
        "form": RereadForm(version),
    }
    try:
        context["rows"] = list(zip_longest(numbers, shown_rows(version.load(list(places), rows))))
    except TableLost as error:
        context["lost"] = str(error)
    if report.questions:
        asked = context["question"] = report.questions[0]
        if asked.column:
            context["asked"] = place_of[asked.column]
            context["answers"] = [] if asked.option == "merge_spellings" else answers(asked)
        elif asked.option == "encoding":
            word = asked.cell.encode(report.encoding or "")
            spelled = ((name, word.decode(name, "replace")) for name in asked.readings)
            context["spellings"] = [(name, text, encoding_name(name)) for name, text in spelled]
    return render(request, "datasets/data.html", context | shown, status=status)


@require_safe
def show_data(request: SignedInRequest, pk: int) -> HttpResponse:
    return _data_page(request, Dataset.objects.get_for(request.user, pk))


@require_safe
def download_original(request: SignedInRequest, pk: int) -> HttpResponseBase:
    dataset = Dataset.objects.get_for(request.user, pk)
    if dataset.is_fetched:
        raise Http404
    if not dataset.original.storage.exists(dataset.original.name or ""):
        raise InputError("The uploaded file is missing from the server. Tell your administrator.")
    return download(dataset.original.open("rb"), dataset.original_name, "application/octet-stream")


@require_POST
def reread(request: SignedInRequest, pk: int) -> HttpResponse:
    dataset = Dataset.objects.get_for(request.user, pk, Access.EDIT)
    form = RereadForm(dataset.current, request.POST)
    if not form.is_valid():
        return _data_page(request, dataset, 422, form=form)
    job = start_rereading(request.user, dataset, form.changed_options())
    # With htmx the job is followed in place, so that the options are still there if it fails.
    if request.htmx:
        return _data_page(request, dataset, form=form, job=job)
    return follow(request, job)


@require_POST
def adjust(request: SignedInRequest, pk: int) -> HttpResponse:
    dataset = Dataset.objects.get_for(request.user, pk, Access.EDIT)
    out_of_date = InputError(
        "The file was read again after this page was opened. Reload the page and try again."
    )
    try:
        adjustment = msgspec.convert(request.POST.dict(), Adjustment, strict=False)
        options = adjustment.applied_to(dataset.current)
    except msgspec.ValidationError, KeyError:
        raise out_of_date from None
    if adjustment.version != dataset.current.pk:
        raise out_of_date
    return follow(request, start_rereading(request.user, dataset, options))
