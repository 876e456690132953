from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_safe

from apps.accounts.requests import SignedInRequest
from apps.profiling.forms.train import TrainForm
from apps.profiling.views.profile import apply_ticks, render_profile
from apps.profiling.workspace import Workspace
from apps.trees.training import start_training
from treeweb.engine.profiling.verdict import LEFT_OUT_BY_CHOICE


@require_safe
def offer_test_rows(request: SignedInRequest, pk: int) -> HttpResponse:
    """The fields that follow from the choice of rows to set aside."""
    form = TrainForm(Workspace(request.user, pk), set_aside=request.GET.get("set_aside", ""))
    return render(request, "profiling/_test_rows.html", {"form": form})


@require_http_methods(["GET", "POST"])
def train_tree(request: SignedInRequest, pk: int) -> HttpResponse:
    work = Workspace(request.user, pk)
    if request.method == "GET":
        # A form sent back with errors has this address, and its links lead here.
        return redirect(f"{work.url()}?{request.GET.urlencode()}")
    work.check_current(request.POST)
    profile = work.profile
    if profile.counts and not work.choices.weights_settled:
        return redirect(work.url("weights"))
    with work.changing() as choices:
        selection = choices.selection
        # The ticks come along, so that one made a moment before the click is not lost.
        apply_ticks(selection, profile, request.POST)
        form = TrainForm(work, request.POST)
        if form.is_valid():
            selection.options = form.options()
    if form.is_valid() and not selection.columns(profile):
        form.add_error(None, _("Tick at least one column for the tree to use."))
    if form.errors:
        return render_profile(request, work, form)
    left_out = {
        column.name: column.advice.reason if column.advice else LEFT_OUT_BY_CHOICE
        for column in profile.inputs
        if not selection.uses(column)
    }
    by_hand = "by_hand" in request.POST
    settings = form.settings()
    return redirect(start_training(request.user, work.version, settings, left_out, "", by_hand))
