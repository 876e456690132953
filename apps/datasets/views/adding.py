"""The first page: drop a file, paste cells or open a sample; and the datasets there are."""

from django.core.files.base import ContentFile
from django.core.paginator import Paginator
from django.db.models import BigIntegerField, OuterRef, Subquery
from django.db.models.functions import Greatest
from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from apps.accounts.requests import SignedInRequest
from apps.connections.models import Connection
from apps.datasets.combining import start_appending
from apps.datasets.forms import OptionsForm, PasteForm, UploadForm
from apps.datasets.models import Dataset, DatasetVersion
from apps.datasets.reading import largest_upload, start_upload, too_large
from apps.datasets.samples import SAMPLES
from apps.jobs.models import Job, State
from treeweb import samples
from treeweb.engine.errors import InputError
from treeweb.engine.rules.wording import one_line
from treeweb.engine.tables.options import ReadingOptions
from treeweb.web.responses import go_to

PAGE_DATASETS = 20


def _first_page(request: SignedInRequest, status: int = 200, **shown: object) -> HttpResponse:
    current = DatasetVersion.objects.filter(dataset=OuterRef("pk")).order_by("-pk")
    search = one_line(request.GET.get("q", "")).strip()
    datasets = (
        Dataset.objects.visible_to(request.user)
        .search(search)
        .select_related("owner")
        .annotate(
            rows=Subquery(
                current.values(all=Greatest("rows", "source_rows", output_field=BigIntegerField()))[
                    :1
                ]
            ),
            column_count=Subquery(current.values("column_count")[:1]),
        )
    )
    context = {
        "page": Paginator(datasets, PAGE_DATASETS).get_page(request.GET.get("page")),
        "search": search,
        "samples": SAMPLES,
        "connections": Connection.objects.usable_by(request.user).only("name"),
        "options": OptionsForm(),
        "paste": PasteForm(),
        "largest_upload": largest_upload(),
        "too_large": str(too_large()),
    }
    return render(request, "datasets/list.html", context | shown, status=status)


def follow(request: SignedInRequest, job: Job) -> HttpResponse:
    return go_to(request, job.result_url if job.state == State.DONE else job.get_absolute_url())


@require_safe
def dataset_list(request: SignedInRequest) -> HttpResponse:
    return _first_page(request)


@require_POST
def upload(request: SignedInRequest) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES)
    if form.is_valid():
        try:
            if len(files := request.FILES.getlist("file")) > 1:
                job = start_appending(request.user, (), files, options=form.options())
            else:
                job = start_upload(request.user, form.cleaned_data["file"], form.options())
            return follow(request, job)
        except InputError as error:
            form.add_error("file", str(error))
    options = OptionsForm(request.POST)
    return _first_page(request, 422, options=options, file_errors=form.errors.get("file"))


@require_POST
def paste(request: SignedInRequest) -> HttpResponse:
    form = PasteForm(request.POST)
    if not form.is_valid():
        return _first_page(request, 422, paste=form)
    cells = ContentFile(form.cleaned_data["cells"].encode(), "pasted.txt")
    options = ReadingOptions(encoding="utf-8")
    job = start_upload(request.user, cells, options, _("Pasted cells"))
    # With htmx the job is followed in place, so that the cells are still there if it fails.
    if request.htmx:
        return _first_page(request, paste=form, paste_job=job)
    return follow(request, job)


@require_POST
def open_sample(request: SignedInRequest) -> HttpResponse:
    name = request.POST.get("sample", "")
    if name not in (sample.file for sample in SAMPLES):
        raise Http404
    content = ContentFile((samples.FOLDER / name).read_bytes(), name)
    return follow(request, start_upload(request.user, content))
