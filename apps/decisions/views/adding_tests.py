"""The page that adds a test of one chance node."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from apps.accounts.access import Access
from apps.accounts.requests import SignedInRequest
from apps.decisions.models import DecisionModel
from apps.decisions.trial_form import TrialForm
from apps.decisions.views.results import draft_page
from apps.history.actions import posted_revision
from treeweb.engine.decisions.editing.adding_tests import Subject, add_test
from treeweb.engine.decisions.editing.nodes import next_id, position_of
from treeweb.engine.errors import InputError
from treeweb.engine.i18n import message


@require_http_methods(["GET", "POST"])
def new_test(request: SignedInRequest, pk: int, node: int) -> HttpResponse:
    stored = DecisionModel.objects.get_for(request.user, pk, Access.EDIT)
    if stored.evaluation is None:
        return draft_page(request, stored)
    try:
        subject = Subject(stored.evaluation.figures, position_of(stored.model, node))
    except InputError as refusal:
        messages.error(request, str(refusal))
        return redirect(f"{stored.get_absolute_url()}?node={node}")
    form, error = TrialForm(subject, request.POST), ""
    if request.method == "POST" and "more" not in request.POST:
        try:
            test_id, trial = next_id(stored.model), form.trial()
            what = message("Added the test “%(name)s”", name=trial.name)
            stored.save_model(posted_revision(request.POST), add_test(subject, trial), what)
        except InputError as refusal:
            error = str(refusal)
        else:
            messages.success(request, _("The test was added. Results says what it is worth."))
            return redirect(f"{stored.get_absolute_url()}?node={test_id}")
    context = {"stored": stored, "form": form, "node": str(node), "error": error}
    return render(request, "decisions/new_test.html", context, status=422 if error else 200)
