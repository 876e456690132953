"""The best action for each rule of a learned tree."""

import math
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from apps.accounts.requests import SignedInRequest
from apps.decisions.amount_columns import amount_choices, tree_totalling, visible_sample
from apps.decisions.editor_state import EditorState
from apps.decisions.models import DecisionModel
from apps.decisions.payoff_table import PayoffTable
from apps.trees.models import StoredTree
from treeweb.engine.decisions.from_tree import ActionPlan
from treeweb.engine.errors import InputError
from treeweb.engine.exports.decisions.tables import actions_csv
from treeweb.engine.rules.extraction import tree_rules
from treeweb.engine.rules.summary import size_title, weights_note
from treeweb.engine.rules.wording import Wording
from treeweb.engine.splits.totals import Totals
from treeweb.web.responses import download

PAGE_RULES = 50


@require_http_methods(["GET", "POST"])
def from_tree(request: SignedInRequest, pk: int) -> HttpResponseBase:
    """The payoffs are in the address. Posting to it keeps them as a decision model."""
    stored = StoredTree.objects.get_for(request.user, pk)
    if stored.tree.number:
        return redirect("decisions:campaign", pk)
    remembered = f"payoffs-{pk}"
    if not request.GET and remembered in request.session:
        return redirect(f"{request.path}?{request.session[remembered]}")
    columns = amount_choices(stored.tree, visible_sample(request.user, stored))
    table = PayoffTable(stored.tree.class_captions, request.GET, columns)
    context: dict[str, Any] = {"stored": stored, "table": table}
    try:
        if table.is_submitted:
            actions = table.actions()
            used = dict.fromkeys(column for action in actions for column in action.margins)
            plan = ActionPlan(tree_rules(tree_totalling(stored, used)), actions)
            if "csv" in request.GET:
                name = _("%(name)s - actions") % {"name": stored.name}
                return download(actions_csv(plan), f"{name}.csv")
            request.session[remembered] = table.query
            context |= _shown(plan, request.GET.get("page"))
            if request.method == "POST":
                return _explore(request, stored, plan)
    except InputError as error:
        context["error"] = str(error)
    return render(
        request, "decisions/from_tree.html", context, status=422 if "error" in context else 200
    )


def _explore(request: SignedInRequest, stored: StoredTree, plan: ActionPlan) -> HttpResponse:
    """The model opens with each rule folded to its best action. A large one folds by itself."""
    model, name = plan.model(), _("Actions for %(name)s") % {"name": stored.name}
    root, *others = model.nodes
    rules = [node.id for node in others if node.kind == "decision"][:PAGE_RULES]
    state = EditorState(root.id, folded=frozenset(rules))
    url = DecisionModel.store(request.user, name, model).get_absolute_url()
    return redirect(f"{url}?{state.query}")


def _shown(plan: ActionPlan, page_number: str | None) -> dict[str, Any]:
    tree, wording = plan.rule_set.tree, Wording(plan.rule_set.tree)
    page = Paginator(plan.by_rule, PAGE_RULES).get_page(page_number)
    is_tested = plan.rule_set.has_aside
    profit = plan.profit(set_aside=is_tested)
    # Two decimals, or enough for three digits of the largest profit.
    largest = max(abs(each) for found in plan.by_rule for each in found.profits)
    decimals = max(2, 2 - math.floor(math.log10(largest or 1)))
    target, chosen = tree.target, [Totals()] * len(plan.actions)
    for found in plan.by_rule:
        chosen[found.best[0]] += found.rule.train
    return {
        "actions": [
            (action.name, target.size_text(totals), target.share(totals))
            for action, totals in zip(plan.actions, chosen, strict=True)
        ],
        "page": page,
        "lines": [
            {
                "rule": found.rule,
                "part": found.part,
                "premise": wording.premise(found.rule.conditions),
                "best": [(index, plan.actions[index].name) for index in found.best],
                "profits": [(p, index in found.best) for index, p in enumerate(found.profits)],
                "total": found.profit * target.size(found.rule),
                "size": target.size(found.rule),
            }
            for found in page
        ],
        "has_parts": any(found.part for found in page),
        "decimals": decimals,
        "total_decimals": decimals - 2,
        "classes": tree.class_captions,
        "size_title": size_title(target),
        "weights": weights_note(tree),
        "is_tested": is_tested,
        "profit": profit,
        "blanket_action": plan.actions[plan.blanket].name,
        "advantage": 1000 * (profit.by_rule - profit.blanket),
    }
