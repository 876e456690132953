"""One rule: its figures worked out, its name and its rows."""

from typing import Any

import numpy as np
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from apps.accounts.access import Access
from apps.accounts.requests import SignedInRequest
from apps.history.actions import posted_revision
from apps.rules.lines import lines_of
from apps.rules.rule_sets import name_rule, rule_set_named
from apps.rules.working import amounts_of, working_of
from apps.trees.models import StoredTree
from apps.trees.rows import dealt_table, pin_rows, reasons_first, rows_csv, rows_page
from treeweb.engine.errors import InputError
from treeweb.engine.rules.fallback_routes import also_taken
from treeweb.engine.rules.rule import Rule, RuleSet
from treeweb.engine.rules.shortening import deciding_rules
from treeweb.engine.rules.summary import weights_note
from treeweb.engine.splits.sample import Sample
from treeweb.engine.trees.editing.edits import MAX_NAME


@require_safe
def rule(request: SignedInRequest, pk: int, number: int) -> HttpResponseBase:
    stored = StoredTree.objects.get_for(request.user, pk)
    rule_set, found = _load(request, stored, number)
    outdated = pin_rows(request, [each.conditions for each in _tried(rule_set, found)])
    if request.GET.get("format") == "csv":
        sample = stored.sample_for(request.user)
        rows = _rows(request, sample, rule_set, found)
        return rows_csv(
            dealt_table(sample, stored.tree.settings), rows, f"{stored.name} {number}.csv"
        )
    context = _context(request, stored, rule_set, found) | {"outdated": outdated}
    return render(request, "rules/rule.html", context)


@require_POST
def name(request: SignedInRequest, pk: int, number: int) -> HttpResponse:
    stored = StoredTree.objects.get_for(request.user, pk, Access.EDIT)
    rule_set, found = _load(request, stored, number)
    typed = request.POST.get("name", "")
    try:
        name_rule(stored, posted_revision(request.POST), rule_set, found, typed)
    except InputError as error:
        context = _context(request, stored, rule_set, found) | {"typed": typed, "error": str(error)}
        return render(request, "rules/rule.html", context, status=422)
    return redirect(reverse("rules:rule", args=[pk, number]) + f"?set={rule_set.kind}")


def _load(request: SignedInRequest, stored: StoredTree, number: int) -> tuple[RuleSet, Rule]:
    rule_set = rule_set_named(stored, request.user, request.GET.get("set"))
    if not 1 <= number <= len(rule_set.rules):
        raise Http404
    return rule_set, rule_set.rules[number - 1]


def _tried(rule_set: RuleSet, rule: Rule) -> tuple[Rule, ...]:
    """The rules that settle which rows this one decides."""
    return rule_set.rules[: rule.number] if rule_set.kind == "short" else (rule,)


def _rows(request: SignedInRequest, sample: Sample, rule_set: RuleSet, rule: Rule) -> np.ndarray:
    among = sample.aside_rows if "aside" in request.GET else sample.train_rows
    tried = _tried(rule_set, rule)
    deciding = deciding_rules([each.conditions for each in tried], sample.table)
    return among[deciding[among] == len(tried) - 1]


def _context(
    request: SignedInRequest, stored: StoredTree, rule_set: RuleSet, rule: Rule
) -> dict[str, Any]:
    tree, dataset = rule_set.tree, stored.dataset_for(request.user)
    context = {
        "stored": stored,
        "dataset": dataset,
        "rule_set": rule_set,
        "rule": rule,
        "line": lines_of(rule_set, [rule])[0],
        "amounts": amounts_of(tree, rule),
        "weights": weights_note(tree),
        **working_of(tree, rule),
        "also": next(also_taken(rule_set.showing((rule,)))),
        "typed": rule.name,
        "longest_name": MAX_NAME,
    }
    if dataset is None or request.method == "POST":
        return context
    sample = stored.sample()
    table = reasons_first(dealt_table(sample, tree.settings), tree.target.name, rule.conditions)
    return context | rows_page(request, table, _rows(request, sample, rule_set, rule))
