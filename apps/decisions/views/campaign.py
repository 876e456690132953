"""Whom to act on when there is room for only so many rows."""

import io
import unicodedata
from collections.abc import Callable
from functools import partial
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from apps.accounts.requests import SignedInRequest
from apps.decisions.calling_list import list_name, prepare_list, read_list
from apps.decisions.campaign_form import CampaignForm
from apps.decisions.campaign_plan import planned
from apps.jobs.running import start_job
from apps.rules.lines import lines_of
from apps.scoring.models import ScoredFile
from apps.scoring.views.files import is_large
from apps.trees.models import StoredTree
from treeweb.engine.decisions.campaign import Campaign, Part, has_campaign
from treeweb.engine.exports.scored_file import Format
from treeweb.engine.i18n import format_number, message
from treeweb.engine.rules.amounts import amount_text
from treeweb.engine.rules.summary import weights_note
from treeweb.web.responses import download
from treeweb.web.tags import NO_VALUE

PAGE_SEGMENTS = 50
# Below this, a profit is shown with two decimals.
SMALL_AMOUNT = 100


@require_http_methods(["GET", "POST"])
def campaign(request: SignedInRequest, pk: int) -> HttpResponseBase:
    """The choices are in the address. Posting to it downloads the list."""
    stored = StoredTree.objects.get_for(request.user, pk)
    tree = stored.tree
    if not has_campaign(tree):
        if tree.number:
            return render(request, "decisions/campaign.html", {"stored": stored})
        return redirect("decisions:from_tree", pk)
    form, plan = planned(request.user, stored, request.GET)
    label = tree.target.outcome_caption or tree.target.caption
    context: dict[str, Any] = {"stored": stored, "form": form, "label": label}
    if plan is None:
        return render(request, "decisions/campaign.html", context, status=422)
    scored = form.chosen_file
    if scored and request.method == "POST":
        return _download(request, stored, scored, form, plan)
    page = Paginator(plan.parts, PAGE_SEGMENTS).get_page(request.GET.get("page"))
    lines = lines_of(plan.rule_set, (part.rule for part in page))
    count = tree.number.unit.text if tree.number else format_number
    context |= {
        "scored": scored,
        "plan": plan,
        "share": plan.rows / (plan.available or 1),
        "finds": [*map(count, plan.finds)],
        "finds_at_random": count(plan.finds_at_random),
        "tested_rows": tree.root.aside_rows,
        "weights": weights_note(tree),
        "page": page,
        "lines": [
            (part, line, _figures(plan, part, count))
            for part, line in zip(page, lines, strict=True)
        ],
        "has_own_stakes": plan.stake is not None and plan.stake.own is not None,
        "is_drawn": any(part.taken < part.rows for part in plan.parts),
    }
    return render(
        request, "decisions/campaign.html", context | _money(plan, form.row_cost, form.unit_gain)
    )


def _figures(plan: Campaign, part: Part, count: Callable[[float], str]) -> dict[str, Any]:
    text, highest = plan.tree.target.value_text, max(each.rate for each in plan.parts)
    return {
        "promised": text(part.promised),
        "rate": text(part.rate) if part.evidence.rows else NO_VALUE,
        "bar": part.rate / (highest or 1) if plan.tree.number else part.rate,
        "finds": count(part.finds),
        "worth": amount_text(plan.tree, plan.stake.column, part.worth) if plan.stake else "",
    }


def _money(plan: Campaign, cost: float, gain: float | None) -> dict[str, Any]:
    if gain is None:
        if plan.tree.number or not (cost and plan.finds.expected):
            return {}
        each = cost * plan.rows / plan.finds.expected
        return {"cost_of_a_find": format_number(each, 2 * (each < SMALL_AMOUNT))}
    profit, tree = plan.profit(cost, gain), plan.tree
    money: Callable[[float], str]
    money = partial(format_number, decimals=2 * (max(map(abs, profit)) < SMALL_AMOUNT))
    unit = tree.units.get(plan.stake.column) if plan.stake else tree.number and tree.number.unit
    if unit and _has_currency(unit.before + unit.after):
        money = unit.text
    found: dict[str, Any] = {
        "profit": profit,
        "profit_texts": [*map(money, profit)],
        "has_cost": bool(cost and gain),
        "paying_rows": plan.paying_rows(cost, gain),
    }
    if plan.stake:
        found["worth"] = [amount_text(tree, plan.stake.column, each) for each in plan.worth]
    elif cost and gain:
        found["break_even"] = tree.target.value_text(cost / gain)
    return found


def _has_currency(text: str) -> bool:
    return any(unicodedata.category(character) == "Sc" for character in text)


def _download(
    request: SignedInRequest,
    stored: StoredTree,
    scored: ScoredFile,
    choices: CampaignForm,
    plan: Campaign,
) -> HttpResponseBase:
    form: Format = "csv" if request.POST.get("format") == "csv" else "xlsx"
    name, query = list_name(scored, form), request.GET.copy()
    query["file"] = str(scored.pk)
    if is_large(scored):
        started = start_job(
            prepare_list,
            request.user,
            message("Writing %(name)s", name=name),
            back_url=request.get_full_path(),
            about=scored,
            tree_id=stored.pk,
            query=query.urlencode(),
            form=form,
        )
        return redirect(started)
    file = io.BytesIO()
    read_list(scored, choices, plan).write(file, form)
    return download(file.getvalue(), name)
