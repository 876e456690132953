from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from apps.accounts.requests import SignedInRequest
from apps.profiling.forms.train import TrainForm
from apps.profiling.views.profile import apply_ticks, render_profile
from apps.profiling.workspace import Workspace
from apps.trees.training import start_training
from treeweb.engine.profiling.verdict import LEFT_OUT_BY_CHOICE


@require_http_methods(["GET", "POST"])
def train_tree(request: SignedInRequest, pk: int) -> HttpResponse:
    work = Workspace(request.user, pk)
    if request.method == "GET":
        # A form sent back with errors has this address, and its links lead here.
        return redirect(f"{work.url()}?{request.GET.urlencode()}")
    work.check_current(request.POST)
    profile = work.profile
    with work.changing() as choices:
        selection = choices.selection
        # The ticks come along, so that one made a moment before the click is not lost.
        apply_ticks(selection, profile, request.POST)
        form = TrainForm(profile, choices, request.POST)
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
    settings = form.settings(choices)
    return redirect(start_training(request.user, work.version, settings, left_out, "", by_hand))
