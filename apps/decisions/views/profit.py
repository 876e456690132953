"""The best action for each rule of a learned tree."""

from typing import Any

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from apps.accounts.requests import SignedInRequest
from apps.decisions.models import DecisionModel
from apps.decisions.payoff_table import PayoffTable
from apps.trees.models import StoredTree
from treeweb.engine.decisions.from_tree import ActionPlan
from treeweb.engine.decisions.naming import amount
from treeweb.engine.errors import InputError
from treeweb.engine.exports.decision_tables import actions_csv
from treeweb.engine.rules.extraction import tree_rules
from treeweb.engine.rules.wording import Wording
from treeweb.web.responses import download

PAGE_RULES = 50


@require_http_methods(["GET", "POST"])
def from_tree(request: SignedInRequest, pk: int) -> HttpResponse:
    """The payoffs are in the address. Posting to it keeps them as a decision model."""
    stored = StoredTree.objects.get_for(request.user, pk)
    table = PayoffTable(stored.tree.classes, request.GET)
    context: dict[str, Any] = {"stored": stored, "table": table}
    try:
        if table.is_submitted:
            plan = ActionPlan(tree_rules(stored.tree), table.actions())
            if "csv" in request.GET:
                name = _("%(name)s - actions") % {"name": stored.name}
                return download(actions_csv(plan), f"{name}.csv")
            context |= _shown(plan, request.GET.get("page"))
            if request.method == "POST":
                name = _("Actions for %(name)s") % {"name": stored.name}
                return redirect(DecisionModel.store(request.user, name, plan.model()))
    except InputError as error:
        context["error"] = str(error)
    return render(
        request, "decisions/from_tree.html", context, status=422 if "error" in context else 200
    )


def _shown(plan: ActionPlan, page_number: str | None) -> dict[str, Any]:
    tree, wording = plan.rule_set.tree, Wording(plan.rule_set.tree)
    page = Paginator(plan.by_rule, PAGE_RULES).get_page(page_number)
    is_tested = plan.rule_set.has_aside
    profit = plan.profit(set_aside=is_tested)
    return {
        "actions": plan.actions,
        "page": page,
        "lines": [
            {
                "rule": found.rule,
                "premise": wording.premise(found.rule.conditions),
                "best": [plan.actions[index].name for index in found.best],
                "profits": [(amount(p), i in found.best) for i, p in enumerate(found.profits)],
                "total": amount(found.profit * found.rule.rows),
            }
            for found in page
        ],
        "classes": tree.classes,
        "is_tested": is_tested,
        "tested_rows": profit.rows,
        "by_rule": amount(profit.by_rule),
        "blanket": amount(profit.blanket),
        "blanket_action": plan.actions[plan.blanket].name,
        "advantage": amount(1000 * (profit.by_rule - profit.blanket)),
    }
