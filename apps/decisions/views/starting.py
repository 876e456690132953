"""The list of decision models, and the ways to start one."""

from django import forms
from django.core.paginator import Paginator
from django.http import FileResponse, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST, require_safe

from apps.accounts.requests import SignedInRequest
from apps.decisions.models import DecisionModel
from apps.decisions.tasks import import_file
from apps.jobs.running import start_job
from treeweb.engine.decisions.examples import EXAMPLES, INVESTMENT_SHEET, blank_model
from treeweb.engine.decisions.files import check_file_size
from treeweb.engine.decisions.modelling.naming import amount
from treeweb.engine.i18n import message
from treeweb.engine.rules.wording import one_line
from treeweb.web.responses import download

PAGE_MODELS = 30


class UploadForm(forms.Form):
    file = forms.FileField(label=gettext_lazy("File"))
    sheet = forms.CharField(
        label=gettext_lazy("Sheet"),
        required=False,
        help_text=gettext_lazy("Only for a workbook whose first table is not the one you want."),
    )
    decimal = forms.ChoiceField(
        label=gettext_lazy("Numbers are written"),
        required=False,
        choices=[("", gettext_lazy("As the file shows")), (".", "1,234.5"), (",", "1.234,5")],
    )


@require_safe
def model_list(request: SignedInRequest) -> HttpResponse:
    return _list_page(request, UploadForm())


def _list_page(request: SignedInRequest, form: UploadForm, status: int = 200) -> HttpResponse:
    search = one_line(request.GET.get("q", "")).strip()
    models = DecisionModel.objects.visible_to(request.user).search(search).select_related("owner")
    page = Paginator(models.defer("document"), PAGE_MODELS).get_page(request.GET.get("page"))
    context = {
        "page": page,
        "search": search,
        "lines": [(stored, amount(stored.summary.get("worth", 0))) for stored in page],
        "examples": [(key, _(found.title), _(found.summary)) for key, found in EXAMPLES.items()],
        "form": form,
    }
    return render(request, "decisions/list.html", context, status=status)


@require_POST
def create(request: SignedInRequest) -> HttpResponse:
    if example := EXAMPLES.get(request.POST.get("example", "")):
        return redirect(DecisionModel.store(request.user, _(example.title), example.build()))
    return redirect(DecisionModel.store(request.user, _("Untitled decision"), blank_model()))


@require_POST
def upload(request: SignedInRequest) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES)
    if not form.is_valid():
        return _list_page(request, form, status=422)
    file = form.cleaned_data["file"]
    check_file_size(file.size)
    started = start_job(
        import_file,
        request.user,
        message("Reading %(name)s", name=one_line(file.name)),
        back_url=reverse("decisions:list"),
        upload=file,
        options={name: form.cleaned_data[name] or None for name in ("sheet", "decimal")},
    )
    return redirect(started)


@require_safe
def example_sheet(request: SignedInRequest) -> FileResponse:
    # Excel reads UTF-8 only after a byte order mark.
    content = INVESTMENT_SHEET.read_text(encoding="utf-8").encode("utf-8-sig")
    return download(content, INVESTMENT_SHEET.name)
