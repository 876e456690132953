"""A model as a file."""

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from apps.accounts.requests import SignedInRequest
from apps.decisions.models import DecisionModel
from apps.decisions.tasks import write_report
from apps.jobs.running import start_job
from treeweb.engine.decisions.modelling.model import dump_model
from treeweb.engine.exports.decisions.tables import branches_csv, branches_xlsx, options_csv
from treeweb.engine.i18n import message
from treeweb.web.responses import download


@require_safe
def export(request: SignedInRequest, pk: int) -> HttpResponseBase:
    """A draft has no table of options: its results page says what to mend."""
    stored = DecisionModel.objects.get_for(request.user, pk)
    table = request.GET.get("table")
    if table is None:
        return download(dump_model(stored.model, indent=1), f"{stored.name}.json")
    if table == "branches":
        is_workbook = request.GET.get("format") == "xlsx"
        write, ending = (branches_xlsx, ".xlsx") if is_workbook else (branches_csv, ".csv")
        name = _("%(name)s - branches") % {"name": stored.name}
        return download(write(stored.model, stored.evaluation), name + ending)
    if stored.evaluation is None:
        return redirect("decisions:results", pk)
    name = _("%(name)s - options") % {"name": stored.name}
    return download(options_csv(stored.evaluation), name + ".csv")


@require_POST
def report(request: SignedInRequest, pk: int) -> HttpResponse:
    stored = DecisionModel.objects.get_for(request.user, pk)
    if stored.evaluation is None:
        return redirect("decisions:results", pk)
    started = start_job(
        write_report,
        request.user,
        message("Writing the report on “%(name)s”", name=stored.name),
        back_url=reverse("decisions:results", args=[pk]),
        about=stored,
        pk=pk,
        paper="letter" if request.POST.get("paper") == "letter" else "a4",
    )
    return redirect(started)
