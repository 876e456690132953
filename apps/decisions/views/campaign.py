"""Whom to act on when there is room for only so many rows."""

import io
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from apps.accounts.requests import SignedInRequest
from apps.decisions.calling_list import list_name, prepare_list, read_list
from apps.decisions.campaign_form import CampaignForm
from apps.jobs.running import start_job
from apps.rules.lines import lines_of
from apps.scoring.models import ScoredFile
from apps.scoring.views.files import is_large
from apps.trees.models import StoredTree
from treeweb.engine.decisions.campaign import Campaign, rows_available
from treeweb.engine.exports.scored_file import Format
from treeweb.engine.i18n import message
from treeweb.web.responses import download

PAGE_SEGMENTS = 50
# Below this, a profit is shown with two decimals.
SMALL_AMOUNT = 100


@require_http_methods(["GET", "POST"])
def campaign(request: SignedInRequest, pk: int) -> HttpResponseBase:
    """The choices are in the address. Posting to it downloads the list."""
    stored = StoredTree.objects.get_for(request.user, pk)
    tree, outcome = stored.tree, stored.tree.target.outcome
    if outcome is None:
        return redirect("decisions:from_tree", pk)
    files = ScoredFile.objects.current(request.user, stored).defer("document")
    form = CampaignForm(request.GET, outcome, list(files))
    context: dict[str, Any] = {"stored": stored, "form": form, "label": outcome}
    if not form.is_valid():
        return render(request, "decisions/campaign.html", context, status=422)
    scored = form.chosen_file
    numbers = scored.read_rule_numbers() if scored else None
    plan = Campaign(tree, form.rows(rows_available(tree, numbers)), numbers)
    if scored and request.method == "POST":
        return _download(request, scored, plan)
    page = Paginator(plan.parts, PAGE_SEGMENTS).get_page(request.GET.get("page"))
    context |= {
        "scored": scored,
        "plan": plan,
        "share": plan.rows / (plan.available or 1),
        "tested_rows": tree.root.aside_rows,
        "page": page,
        "lines": list(
            zip(page, lines_of(plan.rule_set, (part.rule for part in page)), strict=True)
        ),
        "last": next((part for part in plan.parts if part.taken < part.rows), None),
    }
    context |= _money(plan, form.cleaned_data["cost"], form.cleaned_data["gain"])
    return render(request, "decisions/campaign.html", context)


def _money(plan: Campaign, cost: float | None, gain: float | None) -> dict[str, Any]:
    if gain is None:
        each = cost * plan.rows / plan.finds.expected if cost and plan.finds.expected else None
        return {"cost_of_a_find": each, "decimals": 2 * ((each or 0) < SMALL_AMOUNT)}
    profit = plan.profit(cost or 0, gain)
    return {
        "profit": profit,
        "decimals": 2 * (max(map(abs, profit)) < SMALL_AMOUNT),
        "break_even": cost / gain if cost and gain else None,
        "paying_rows": plan.paying_rows(cost or 0, gain),
    }


def _download(request: SignedInRequest, scored: ScoredFile, plan: Campaign) -> HttpResponseBase:
    form: Format = "csv" if request.POST.get("format") == "csv" else "xlsx"
    order, name = [part.rule.number for part in plan.parts], list_name(scored, form)
    if is_large(scored):
        started = start_job(
            prepare_list,
            request.user,
            message("Writing %(name)s", name=name),
            back_url=request.get_full_path(),
            about=scored,
            file_id=scored.pk,
            order=order,
            limit=plan.rows,
            form=form,
        )
        return redirect(started)
    file = io.BytesIO()
    read_list(scored, order, plan.rows).write(file, form)
    return download(file.getvalue(), name)
