"""The list of rules."""

from typing import Any

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from apps.accounts.requests import SignedInRequest
from apps.rules.forms import ExportForm, FilterForm
from apps.rules.lines import line_of
from apps.rules.rule_sets import own_rules, short_rules, start_shortening
from apps.trees.models import StoredTree
from treeweb.engine.exports.code.caveats import unread_columns
from treeweb.engine.rules import summary
from treeweb.engine.rules.fallback_routes import fallback_sentences, preparation_sentences
from treeweb.engine.rules.rule import RuleSet
from treeweb.engine.rules.selection import Selection, select_rules
from treeweb.engine.rules.wording import Wording

PAGE_RULES = 50


@require_safe
def rule_list(request: SignedInRequest, pk: int) -> HttpResponse:
    stored = StoredTree.objects.get_for(request.user, pk)
    own, short = own_rules(stored), short_rules(stored, request.user)
    wants_short = request.GET.get("set") == "short"
    context: dict[str, Any] = {
        "stored": stored,
        "dataset": stored.dataset_for(request.user),
        "own": own,
        "short": short,
        "wants_short": wants_short,
    }
    if rule_set := short if wants_short else own:
        form = FilterForm(own.tree, request.GET)
        context |= {"form": form} | _table(rule_set, form.selection(), request.GET.get("page"))
    return render(request, "rules/list.html", context)


@require_POST
def shorten(request: SignedInRequest, pk: int) -> HttpResponse:
    stored = StoredTree.objects.get_for(request.user, pk)
    return redirect(start_shortening(request.user, stored))


def _table(rule_set: RuleSet, selection: Selection, page_number: str | None) -> dict[str, Any]:
    rule_set = select_rules(rule_set, selection)
    page = Paginator(rule_set.shown, PAGE_RULES).get_page(page_number)
    wording = Wording(rule_set.tree)
    return {
        "rule_set": rule_set,
        "page": page,
        "lines": [line_of(rule_set, rule, wording) for rule in page],
        "shown_rows": rule_set.shown_share,
        "headings": _headings(selection, rule_set.has_aside),
        "reading": summary.reading_sentence(rule_set),
        "weighting": summary.weighting_note(rule_set),
        "doubts": summary.doubt_sentences(rule_set.tree),
        "meanings": summary.figure_meanings(),
        "steps": preparation_sentences(rule_set.tree),
        "ways": fallback_sentences(rule_set, list(page)),
        "export_form": ExportForm(),
        "unread_columns": unread_columns(rule_set, "sql"),
    }


def _headings(selection: Selection, has_aside: bool) -> list[dict[str, str]]:
    """Each column's title, the sort that a click on it asks for, and how it is sorted now."""
    figures = {
        "rows": _("Rows (share)"),
        "confidence": _("Confidence"),
        "lower_bound": _("Lower bound"),
        "lift": _("Lift"),
    }
    aside = {f"aside_{key}": title for key, title in figures.items()} if has_aside else {}
    headings = []
    for key, title in ({"number": "#", "conditions": _("Rule")} | figures | aside).items():
        is_current = key == selection.sort
        descends = not selection.descending if is_current else key not in ("number", "conditions")
        state = "descending" if selection.descending else "ascending"
        headings.append(
            {"key": key, "title": title, "sort": "-" * descends + key, "state": state * is_current}
        )
    return headings
